#include "Offload.h"

#include "Messages.h"

#include <cerrno>
#include <cstring>
#include <sys/uio.h>
#include <unistd.h>

#define APPROX_IF_LINKED extern "C" __attribute__((weak, visibility("default")))

APPROX_IF_LINKED int __tgt_target_kernel(void *, int64_t, int32_t, int32_t, void *, void *);
APPROX_IF_LINKED void __tgt_target_data_update_mapper(void *, int64_t, int32_t, void **, void **,
                                                      int64_t *, int64_t *, void **, void **);
APPROX_IF_LINKED int omp_get_num_devices();
APPROX_IF_LINKED int omp_get_default_device();
APPROX_IF_LINKED int omp_get_level();
APPROX_IF_LINKED void *omp_get_mapped_ptr(const void *, int);
APPROX_IF_LINKED void *omp_target_alloc(size_t, int);
APPROX_IF_LINKED void omp_target_free(void *, int);
APPROX_IF_LINKED int omp_target_memcpy(void *, const void *, size_t, size_t, size_t, int, int);

namespace approx::host::offload {
namespace {

int deviceCount() { return __tgt_target_kernel ? omp_get_num_devices() : 0; }

/// OpenMP numbers the host after the last device.
int number(int Device) { return Device == Host ? deviceCount() : Device; }

bool isOutsideHostMemory(const void *Pointer) {
  char Byte = 0;
  const iovec Into = {&Byte, 1}, From = {const_cast<void *>(Pointer), 1};
  return process_vm_readv(getpid(), &Into, 1, &From, 1, 0) < 0 && errno == EFAULT;
}

} // namespace

int launch(const Launch &L) {
  return __tgt_target_kernel(L.Location, L.Device, L.Teams, L.Threads, L.Kernel, L.Arguments);
}

int resolveDevice(int64_t Clause) {
  const int Count = deviceCount();
  const int64_t Device = Count && Clause == -1 ? omp_get_default_device() : Clause;
  return Device >= 0 && Device < Count ? int(Device) : Host;
}

Place findGlobal(int Device, const void *Variable) {
  if (!omp_get_mapped_ptr(Variable, Device))
    __tgt_target_data_update_mapper(nullptr, Device, 0, nullptr, nullptr, nullptr, nullptr, nullptr,
                                    nullptr);
  return {Device, static_cast<char *>(omp_get_mapped_ptr(Variable, Device))};
}

Place locate(const void *Pointer) {
  const int Default = resolveDevice(-1);
  const int Count = deviceCount();
  for (int I = 0; I < Count; ++I) {
    const int Device = (I + (Default == Host ? 0 : Default)) % Count;
    if (void *Mapped = omp_get_mapped_ptr(Pointer, Device))
      return {Device, static_cast<char *>(Mapped)};
  }
  Place Found = onHost(Pointer);
  if (Default != Host && isOutsideHostMemory(Pointer))
    Found.Device = Default;
  return Found;
}

void copy(Place To, Place From, size_t Size) {
  if (Size == 0)
    return;
  if (To.Device == Host && From.Device == Host)
    std::memcpy(To.Address, From.Address, Size);
  else if (omp_target_memcpy(To.Address, From.Address, Size, 0, 0, number(To.Device),
                             number(From.Device)))
    stop("cannot copy " + std::to_string(Size) + " bytes of a device's memory");
}

Place allocate(int Device, size_t Size) {
  void *Memory = Device == Host ? std::malloc(Size) : omp_target_alloc(Size, Device);
  if (!Memory && Size)
    stop("out of memory for " + std::to_string(Size) + " bytes of saved values");
  return {Device, static_cast<char *>(Memory)};
}

void release(Place Memory) {
  if (Memory.Device == Host)
    std::free(Memory.Address);
  else
    omp_target_free(Memory.Address, Memory.Device);
}

bool inParallel() { return omp_get_level && omp_get_level() > 0; }

} // namespace approx::host::offload
