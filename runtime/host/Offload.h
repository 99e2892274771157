// All that the runtime asks of OpenMP. A program may have been linked without it.
#ifndef APPROX_RUNTIME_HOST_OFFLOAD_H
#define APPROX_RUNTIME_HOST_OFFLOAD_H

#include <cstddef>
#include <cstdint>

namespace approx::host::offload {

constexpr int Host = -1;

/// An address, and whose memory it lies in.
struct Place {
  int Device = Host;
  char *Address = nullptr;

  Place operator+(ptrdiff_t Offset) const { return {Device, Address + Offset}; }
};

inline Place onHost(const void *Address) {
  return {Host, static_cast<char *>(const_cast<void *>(Address))};
}

/// The start of libomptarget's `KernelArgsTy`, as Clang 19 fills it in.
struct KernelArguments {
  uint32_t Version, Count;
  void **Bases, **Pointers;
  int64_t *Sizes, *Types;
  void **Names, **Mappers;
  uint64_t TripCount, Flags;
  /// 0 where the program does not say.
  uint32_t Teams[3], Threads[3];
};

struct Launch {
  void *Location;
  int64_t Device;
  int32_t Teams, Threads;
  void *Kernel;
  KernelArguments *Arguments;
};

/// Nonzero if the caller must run the kernel's host version.
int launch(const Launch &L);

/// The device that a launch with this `device` clause runs on, which may be `Host`.
int resolveDevice(int64_t Clause);

/// The device's copy of a variable of the program, or a null address. Loads the device's code.
Place findGlobal(int Device, const void *Variable);

/// Where the data at `Pointer` is current: on a device it is mapped to or points into, else here.
Place locate(const void *Pointer);

void copy(Place To, Place From, size_t Size);
Place allocate(int Device, size_t Size);
void release(Place Memory);
bool inParallel();

} // namespace approx::host::offload

#endif
