#include "Offload.h"

#include "Messages.h"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/uio.h>
#include <unistd.h>

extern "C" __attribute__((weak, visibility("default"))) int omp_get_level();

namespace approx::host::offload {
namespace {

/// Null until the program, or a library that it loads, brings it in.
void *library() {
  static std::atomic<void *> Handle;
  static std::atomic<unsigned long long> LoadsAtLastTry;
  if (Handle)
    return Handle;
  // A search that fails goes through the file system, so it is repeated only after another load.
  unsigned long long Loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Into) {
        *static_cast<unsigned long long *>(Into) = Info->dlpi_adds;
        return 1;
      },
      &Loads);
  if (LoadsAtLastTry != Loads) {
    Handle = dlopen("libomptarget.so.19.1", RTLD_LAZY | RTLD_NOLOAD);
    LoadsAtLastTry = Loads;
  }
  return Handle;
}

template <class Signature> Signature *find(const char *Name) {
  void *Found = library() ? dlsym(library(), Name) : nullptr;
  if (!Found)
    stop(std::string("the program calls ") + Name +
         ", but is not linked with LLVM 19's libomptarget");
  return reinterpret_cast<Signature *>(Found);
}

int deviceCount() {
  if (!library())
    return 0;
  static const auto Ask = find<int()>("omp_get_num_devices");
  return Ask();
}

bool isOutsideHostMemory(const void *Pointer) {
  char Byte = 0;
  const iovec Into = {&Byte, 1}, From = {const_cast<void *>(Pointer), 1};
  return process_vm_readv(getpid(), &Into, 1, &From, 1, 0) < 0 && errno == EFAULT;
}

} // namespace

int launch(const Launch &L) {
  static const auto Call =
      find<int(void *, int64_t, int32_t, int32_t, void *, void *)>("__tgt_target_kernel");
  return Call(L.Location, L.Device, L.Teams, L.Threads, L.Kernel, L.Arguments);
}

void transfer(const Transfer &T) {
  // The `nowait` forms ignore their dependences: the task round the call has them.
  using Signature = void(void *, int64_t, int32_t, void **, void **, int64_t *, int64_t *, void **,
                         void **, int32_t, void *, int32_t, void *);
  static Signature *const Calls[3][2] = {
      {find<Signature>("__tgt_target_data_begin_mapper"),
       find<Signature>("__tgt_target_data_begin_nowait_mapper")},
      {find<Signature>("__tgt_target_data_end_mapper"),
       find<Signature>("__tgt_target_data_end_nowait_mapper")},
      {find<Signature>("__tgt_target_data_update_mapper"),
       find<Signature>("__tgt_target_data_update_nowait_mapper")}};
  const Maps &M = T.Listed;
  Calls[T.Kind][T.NoWait](T.Location, T.Device, M.Count, M.Bases, M.Pointers, M.Sizes, M.Types,
                          M.Names, M.Mappers, 0, nullptr, 0, nullptr);
}

bool isIntercepted() {
  constexpr const char *Name = "__tgt_target_data_begin_mapper";
  return library() && dlsym(RTLD_DEFAULT, Name) != dlsym(library(), Name);
}

int resolveDevice(int64_t Clause) {
  const int Count = deviceCount();
  if (Count && Clause == -1) {
    static const auto Ask = find<int()>("omp_get_default_device");
    Clause = Ask();
  }
  return Clause >= 0 && Clause < Count ? int(Clause) : Host;
}

char *mapped(const void *Pointer, int Device) {
  static const auto Ask = find<char *(const void *, int)>("omp_get_mapped_ptr");
  return Ask(Pointer, Device);
}

int associate(const void *Pointer, const void *Memory, size_t Size, size_t Offset, int Device) {
  static const auto Call = find<decltype(associate)>("omp_target_associate_ptr");
  return Call(Pointer, Memory, Size, Offset, Device);
}

int disassociate(const void *Pointer, int Device) {
  static const auto Call = find<decltype(disassociate)>("omp_target_disassociate_ptr");
  return Call(Pointer, Device);
}

Place findGlobal(int Device, const void *Variable) {
  if (!mapped(Variable, Device))
    transfer({Transfer::Update, nullptr, Device, {}});
  return {Device, mapped(Variable, Device)};
}

Place locate(const void *Pointer) {
  const int Default = resolveDevice(-1);
  const int Count = deviceCount();
  for (int I = 0; I < Count; ++I) {
    const int Device = (I + (Default == Host ? 0 : Default)) % Count;
    if (char *Copy = mapped(Pointer, Device))
      return {Device, Copy};
  }
  Place Found = onHost(Pointer);
  if (Default != Host && isOutsideHostMemory(Pointer))
    Found.Device = Default;
  return Found;
}

int tryCopy(Place To, Place From, size_t Size) {
  static const auto Call =
      find<int(void *, const void *, size_t, size_t, size_t, int, int)>("omp_target_memcpy");
  return Call(To.Address, From.Address, Size, 0, 0, To.Device, From.Device);
}

void copy(Place To, Place From, size_t Size) {
  if (Size == 0)
    return;
  if (To.Device == Host && From.Device == Host)
    return void(std::memcpy(To.Address, From.Address, Size));
  // OpenMP numbers the host after the last device.
  for (Place *End : {&To, &From})
    End->Device = End->Device == Host ? deviceCount() : End->Device;
  if (tryCopy(To, From, Size))
    stop("cannot copy " + std::to_string(Size) + " bytes of a device's memory");
}

Place allocate(int Device, size_t Size) {
  if (Device == Host)
    return onHost(std::malloc(Size));
  static const auto Call = find<char *(size_t, int)>("omp_target_alloc");
  return {Device, Call(Size, Device)};
}

void release(Place Memory) {
  if (Memory.Device == Host)
    return std::free(Memory.Address);
  static const auto Call = find<void(void *, int)>("omp_target_free");
  Call(Memory.Address, Memory.Device);
}

bool inParallel() { return omp_get_level && omp_get_level() > 0; }

} // namespace approx::host::offload
