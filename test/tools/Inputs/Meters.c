// Stands in for NVML and for ROCm SMI: two GPUs, which draw 100 W and 300 W.
#include <stdint.h>
#include <time.h>

static double joules(uintptr_t Device) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (Device ? 300 : 100) * ((double)Now.tv_sec + 1e-9 * (double)Now.tv_nsec);
}

#ifdef NVML
int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *Count) { return *Count = 2, 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned Index, uintptr_t *Device) { return *Device = Index, 0; }
int nvmlDeviceGetTotalEnergyConsumption(uintptr_t Device, unsigned long long *Millijoules) {
  return *Millijoules = (unsigned long long)(1e3 * joules(Device)), 0;
}
#else
int rsmi_init(uint64_t Flags) { return Flags != 0; }
int rsmi_num_monitor_devices(uint32_t *Count) { return *Count = 2, 0; }
int rsmi_dev_energy_count_get(uint32_t Device, uint64_t *Ticks, float *Microjoules,
                              uint64_t *Time) {
  *Microjoules = 16;
  return *Time = 0, *Ticks = (uint64_t)(1e6 / 16 * joules(Device)), 0;
}
#endif
