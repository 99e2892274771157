// All that the runtime asks of OpenMP. These calls go straight to its library, past Intercept.cpp.
// A program may have been linked without it.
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

enum MapType : int64_t {
  To = 0x1,
  From = 0x2,
  Always = 0x4,
  /// The base is the address of a pointer, which is attached to the mapped object.
  Attach = 0x10,
  Parameter = 0x20,
  /// `use_device_ptr`.
  Return = 0x40,
  Private = 0x80,
  Literal = 0x100,
  Present = 0x1000,
  Strided = int64_t(1) << 44,
};

/// A construct's map clauses, as Clang 19 lists them.
struct Maps {
  int32_t Count;
  void **Bases, **Pointers;
  int64_t *Sizes, *Types;
  void **Names, **Mappers;

  /// The entry that this one is a member of, or -1.
  int parentOf(int Entry) const { return int(uint64_t(Types[Entry]) >> 48) - 1; }
  /// The value of the program's pointer, which the mapped section may start after.
  char *baseOf(int Entry) const {
    return static_cast<char *>(Types[Entry] & Attach ? *static_cast<void **>(Bases[Entry])
                                                     : Bases[Entry]);
  }
  /// False for a value or a private copy.
  bool isMapped(int Entry) const { return !(Types[Entry] & (Literal | Private)); }
};

/// libomptarget's `KernelArgsTy`.
struct KernelArguments {
  uint32_t Version, Count;
  void **Bases, **Pointers;
  int64_t *Sizes, *Types;
  void **Names, **Mappers;
  uint64_t TripCount;
  uint64_t NoWait : 1, OtherFlags : 63;
  /// 0 where the program does not say.
  uint32_t Teams[3], Threads[3];
  uint32_t SharedBytes;

  Maps maps() const { return {int32_t(Count), Bases, Pointers, Sizes, Types, Names, Mappers}; }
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

/// `target data`, `target enter data`, `target exit data` or `target update`.
struct Transfer {
  enum Step { Begin, End, Update } Kind;
  void *Location;
  int64_t Device;
  Maps Listed;
  bool NoWait = false;
};
void transfer(const Transfer &T);

/// Whether the program's own calls come to Intercept.cpp first.
bool isIntercepted();

/// The device that a construct with this `device` clause runs on, which may be `Host`.
int resolveDevice(int64_t Clause);

/// Where a host address is mapped to, or null. The device is numbered as OpenMP does.
char *mapped(const void *Pointer, int Device);

/// OpenMP's own `omp_target_associate_ptr` and `omp_target_disassociate_ptr`.
int associate(const void *Pointer, const void *Memory, size_t Size, size_t Offset, int Device);
int disassociate(const void *Pointer, int Device);

/// The device's copy of a variable of the program, or a null address. Loads the device's code.
Place findGlobal(int Device, const void *Variable);

/// Where the data at `Pointer` is current: on a device it is mapped to or points into, else here.
Place locate(const void *Pointer);

/// Returns nonzero at a fault. The devices are numbered as OpenMP does.
int tryCopy(Place To, Place From, size_t Size);
void copy(Place To, Place From, size_t Size);
/// A null address where there is no room.
Place allocate(int Device, size_t Size);
void release(Place Memory);
bool inParallel();

} // namespace approx::host::offload

#endif
