// Stands in for NVML and for ROCm SMI: two GPUs, which draw 100 W and 300 W.
#include <stdint.h>
#include <time.h>

static double joules(uintptr_t Device) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (Device ? 300 : 100) * ((double)Now.tv_sec + 1e-9 * (double)Now.tv_nsec);
}

#ifdef CUDA
// CUDA sees one GPU, which is NVML's second.
int cuInit(unsigned Flags) { return Flags != 0; }
int cuDeviceGet(int *Device, int Ordinal) { return *Device = 0, Ordinal != 0; }
int cuDeviceGetPCIBusId(char *Bus) { return *Bus = '1', 0; }
#elif defined NVML
int nvmlDeviceGetHandleByPciBusId_v2(const char *Bus, uintptr_t *Device) {
  return *Device = *Bus - '0', 0;
}
int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *Count) { return *Count = 2, 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned Index, uintptr_t *Device) { return *Device = Index, 0; }
int nvmlDeviceGetTotalEnergyConsumption(uintptr_t Device, unsigned long long *Millijoules) {
  return *Millijoules = (unsigned long long)(1e3 * joules(Device)), 0;
}
#else
int rsmi_init(uint64_t Flags) { return Flags != 0; }
int rsmi_dev_unique_id_get(uint32_t Device, uint64_t *Id) { return *Id = 0xA0 + Device, 0; }
int rsmi_num_monitor_devices(uint32_t *Count) { return *Count = 2, 0; }
int rsmi_dev_energy_count_get(uint32_t Device, uint64_t *Ticks, float *Microjoules,
                              uint64_t *Time) {
  *Microjoules = 16;
  return *Time = 0, *Ticks = (uint64_t)(1e6 / 16 * joules(Device)), 0;
}
#endif
