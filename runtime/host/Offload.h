// All that the runtime asks of OpenMP. These calls go straight to its library, past Intercept.cpp.
// A program may have been linked without it.
#ifndef APPROX_RUNTIME_HOST_OFFLOAD_H
#define APPROX_RUNTIME_HOST_OFFLOAD_H

#include "approx/OpenMPAbi.h"

#include <initializer_list>
#include <vector>

namespace approx::host::offload {

constexpr int Host = -1;

/// An address, and whose memory it lies in.
struct Place {
  int Device = Host;
  char *Address = nullptr;

  Place operator+(ptrdiff_t Offset) const { return {Device, Address + Offset}; }
};

/// Bytes of one memory.
struct Range {
  Range(const void *Start, int64_t Size)
      : Begin(static_cast<char *>(const_cast<void *>(Start))), End(Begin ? Begin + Size : nullptr) {
  }

  char *Begin, *End;

  int64_t size() const { return End - Begin; }
  bool operator==(const Range &Other) const { return Begin == Other.Begin && End == Other.End; }
  bool holds(const void *Address) const { return Address >= Begin && Address < End; }
  bool holds(const Range &Part) const { return Part.Begin >= Begin && Part.End <= End; }
  bool overlaps(const Range &Other) const { return Other.Begin < End && Begin < Other.End; }
};

inline Place onHost(const void *Address) {
  return {Host, static_cast<char *>(const_cast<void *>(Address))};
}

using openmp::KernelArguments;
using openmp::Maps;

inline Range rangeOf(const Maps &Listed, int Entry) {
  return {Listed.Pointers[Entry], Listed.Sizes[Entry]};
}

/// The size of a team where the runtime must choose one.
constexpr uint32_t UsualThreads = 128;

struct Launch {
  void *Location;
  int64_t Device;
  int32_t Teams, Threads;
  void *Kernel;
  KernelArguments *Arguments;
};

/// Nonzero if the caller must run the kernel's host version.
int launch(const Launch &L);

constexpr int ItemsPerThread = 4;
/// Runs one of the runtime's own kernels, with enough threads for `Items` steps, on values of one
/// word. Returns false at a fault.
bool launchOwn(void *Kernel, int Device, int64_t Items, std::initializer_list<uint64_t> Values);
/// Runs a kernel of one thread that fills `Answer`.
bool askDevice(void *Kernel, int Device, void *Answer, size_t Size);

/// Makes more kernels known. The list must stay.
void registerImages(openmp::ImageList &Images);

/// `target data`, `target enter data`, `target exit data` or `target update`.
struct Transfer {
  enum Step { Begin, End, Update } Kind;
  void *Location;
  int64_t Device;
  Maps Listed;
  bool NoWait = false;
  /// The maps of a launch, taken out of it.
  bool IsOfLaunch = false;
};
void transfer(const Transfer &T);

/// Whether the program's own calls come to Intercept.cpp first.
bool isIntercepted();

int deviceCount();

/// The device that a construct with this `device` clause runs on, which may be `Host`.
int resolveDevice(int64_t Clause);

/// Where a host address is mapped to, or null. The device is numbered as OpenMP does.
char *mapped(const void *Pointer, int Device);

/// OpenMP's own function of this name, which the runtime also defines.
void *realFunction(const char *Name);
#define APPROX_OPENMPS(Name)                                                                       \
  [] {                                                                                             \
    static const auto Found = reinterpret_cast<decltype(&Name)>(offload::realFunction(#Name));     \
    return Found;                                                                                  \
  }()

/// Puts the program's code and variables on the device, as the first construct does.
void loadImages(int Device);

/// The device's copy of a variable of the program, or a null address. Loads the device's code.
Place findGlobal(int Device, const void *Variable);

/// The `declare target` variables of this executable or library.
std::vector<Range> declaredVariables();

/// Whether the host cannot read the address, which is then a device's.
bool isOutsideHostMemory(const void *Pointer);

void copy(Place To, Place From, size_t Size);
void clear(Place Start, size_t Size);
/// A null address where there is no room.
Place allocate(int Device, size_t Size);
void release(Place Memory);
/// Host memory that a device copies from at full speed, or null. It is never freed.
char *allocatePinned(int Device, size_t Size);
/// Maps host memory to device memory of the runtime's own. OpenMP then counts no references.
bool associate(Range OnHost, Place Memory);
void disassociate(const void *Start, int Device);
bool inParallel();
/// `#pragma omp taskwait`, where the program has OpenMP.
void awaitTasks();

} // namespace approx::host::offload

#endif
