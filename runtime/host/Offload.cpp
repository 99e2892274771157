#include "Offload.h"

#include "Messages.h"
#include "ProcessWide.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <sys/syscall.h>
#include <unistd.h>
#include <vector>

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
    Handle = dlopen(openmp::OffloadLibrary, RTLD_LAZY | RTLD_NOLOAD);
    LoadsAtLastTry = Loads;
  }
  return Handle;
}

template <class Signature> Signature *find(const char *Name) {
  return reinterpret_cast<Signature *>(realFunction(Name));
}

/// While libomptarget registers an image, its new table names an older one for a moment, and
/// another thread's construct would load that. So constructs share this lock, and registering waits
/// for them.
class ImageLock {
public:
  static ImageLock &get() { return processWide<Shared::Images, ImageLock>(); }

  // NOLINTBEGIN(readability-identifier-naming)
  void lock() { pthread_rwlock_wrlock(&Own); }
  void lock_shared() { pthread_rwlock_rdlock(&Own); }
  void unlock() { pthread_rwlock_unlock(&Own); }
  void unlock_shared() { unlock(); }
  // NOLINTEND(readability-identifier-naming)

private:
  pthread_rwlock_t Own = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
};

bool launchWith(void *Kernel, int Device, uint32_t Teams, uint32_t Threads,
                std::vector<void *> Values, int64_t Size, int64_t Type) {
  std::vector<int64_t> Sizes(Values.size(), Size), Types(Values.size(), Type | openmp::Parameter);
  KernelArguments Arguments = {KernelArguments::CurrentVersion,
                               uint32_t(Values.size()),
                               Values.data(),
                               Values.data(),
                               Sizes.data(),
                               Types.data(),
                               nullptr,
                               nullptr,
                               0,
                               0,
                               0,
                               {Teams},
                               {Threads},
                               0};
  return launch({nullptr, Device, int32_t(Teams), int32_t(Threads), Kernel, &Arguments}) == 0;
}

} // namespace

void *realFunction(const char *Name) {
  void *Found = library() ? dlsym(library(), Name) : nullptr;
  if (!Found)
    stop(std::string("the program calls ") + Name + ", but is not linked with " +
         openmp::OffloadLibrary);
  return Found;
}

int deviceCount() {
  if (!library())
    return 0;
  static const auto Ask = find<int()>("omp_get_num_devices");
  return Ask();
}

/// A pipe tells. Containers may refuse the calls that read another process's memory.
bool isOutsideHostMemory(const void *Pointer) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC))
    stop(std::string("cannot open a pipe: ") + std::strerror(errno));
  const bool Faults = syscall(SYS_write, Ends[1], Pointer, 1) < 0 && errno == EFAULT;
  close(Ends[0]);
  close(Ends[1]);
  return Faults;
}

int launch(const Launch &L) {
  static const auto Call =
      find<int(void *, int64_t, int32_t, int32_t, void *, void *)>(openmp::LaunchKernel);
  const std::shared_lock Using(ImageLock::get());
  return Call(L.Location, L.Device, L.Teams, L.Threads, L.Kernel, L.Arguments);
}

bool launchOwn(void *Kernel, int Device, int64_t Items, std::initializer_list<uint64_t> Values) {
  constexpr uint32_t Threads = 256, MostTeams = 1 << 20;
  std::vector<void *> Words;
  for (const uint64_t Value : Values)
    Words.push_back(reinterpret_cast<void *>(Value));
  return launchWith(Kernel, Device,
                    std::clamp<int64_t>(Items / Threads / ItemsPerThread, 1, MostTeams), Threads,
                    Words, 0, openmp::Literal);
}

bool askDevice(void *Kernel, int Device, void *Answer, size_t Size) {
  return launchWith(Kernel, Device, 1, 1, {Answer}, int64_t(Size), openmp::From | openmp::Close);
}

void registerImages(openmp::ImageList &Images) {
  static const auto Call = find<void(openmp::ImageList *)>(openmp::RegisterImages);
  const std::lock_guard Alone(ImageLock::get());
  Call(&Images);
}

void transfer(const Transfer &T) {
  using Signature = void(void *, int64_t, int32_t, void **, void **, int64_t *, int64_t *, void **,
                         void **, int32_t, void *, int32_t, void *);
  static const auto Calls = [] {
    std::array<std::array<Signature *, 2>, 3> Found = {};
#define APPROX_FIND(Name, Step, NoWait) Found[Transfer::Step][NoWait] = find<Signature>(#Name);
    APPROX_DATA_ENTRY_POINTS(APPROX_FIND)
    return Found;
  }();
  const Maps &M = T.Listed;
  const std::shared_lock Using(ImageLock::get());
  Calls[T.Kind][T.NoWait](T.Location, T.Device, M.Count, M.Bases, M.Pointers, M.Sizes, M.Types,
                          M.Names, M.Mappers, 0, nullptr, 0, nullptr);
}

bool isIntercepted() {
  return library() && dlsym(RTLD_DEFAULT, openmp::DataBegin) != dlsym(library(), openmp::DataBegin);
}

int resolveDevice(int64_t Clause) {
  const int Count = deviceCount();
  if (!Count)
    return Host;
  static const bool IsDisabled = !find<int()>(openmp::OffloadPolicy)();
  if (IsDisabled)
    return Host;
  if (Clause == -1) {
    static const auto Ask = find<int()>("omp_get_default_device");
    Clause = Ask();
  }
  return Clause >= 0 && Clause < Count ? int(Clause) : Host;
}

char *mapped(const void *Pointer, int Device) {
  static const auto Ask = find<char *(const void *, int)>("omp_get_mapped_ptr");
  char *Found = Ask(Pointer, Device);
  // Under unified shared memory, the host's data is the device's.
  return Found == Pointer ? nullptr : Found;
}

void loadImages(int Device) { transfer({Transfer::Update, nullptr, Device, {}}); }

Place findGlobal(int Device, const void *Variable) {
  if (!mapped(Variable, Device))
    loadImages(Device);
  return {Device, mapped(Variable, Device)};
}

std::vector<Range> declaredVariables() {
  std::vector<Range> Found;
  for (const openmp::OffloadEntry *Own = openmp::FirstEntry; Own != openmp::EndOfEntries; ++Own)
    if (Own->Size)
      Found.emplace_back(Own->Address, Own->Size);
  return Found;
}

void copy(Place To, Place From, size_t Size) {
  if (Size == 0)
    return;
  if (To.Device == Host && From.Device == Host)
    return void(std::memcpy(To.Address, From.Address, Size));
  // OpenMP numbers the host after the last device.
  for (Place *End : {&To, &From})
    End->Device = End->Device == Host ? deviceCount() : End->Device;
  static const auto Call =
      find<int(void *, const void *, size_t, size_t, size_t, int, int)>("omp_target_memcpy");
  if (Call(To.Address, From.Address, Size, 0, 0, To.Device, From.Device))
    stop("cannot copy " + std::to_string(Size) + " bytes of a device's memory");
}

/// omp_target_memset would take a host buffer of the whole size.
void clear(Place Start, size_t Size) {
  const std::vector<char> Zeros(std::min<size_t>(Size, 1 << 24));
  for (size_t Done = 0; Done < Size; Done += Zeros.size())
    copy(Start + ptrdiff_t(Done), onHost(Zeros.data()), std::min(Zeros.size(), Size - Done));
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

char *allocatePinned(int Device, size_t Size) {
  static const auto Call = find<char *(size_t, int)>("llvm_omp_target_alloc_host");
  return Call(Size, Device);
}

bool associate(Range OnHost, Place Memory) {
  static const auto Call =
      find<int(const void *, const void *, size_t, size_t, int)>("omp_target_associate_ptr");
  return !Call(OnHost.Begin, Memory.Address, OnHost.size(), 0, Memory.Device);
}

void disassociate(const void *Start, int Device) {
  static const auto Call = find<int(const void *, int)>("omp_target_disassociate_ptr");
  Call(Start, Device);
}

bool inParallel() { return omp_get_level && omp_get_level() > 0; }

void awaitTasks() {
  // The threads' library lies behind the offload library, or else in the program itself.
  const auto Find = [](const char *Name) {
    return dlsym(library() ? library() : RTLD_DEFAULT, Name);
  };
  static const auto Number = reinterpret_cast<int32_t (*)(void *)>(Find(openmp::ThreadNumber));
  static const auto Wait = reinterpret_cast<int32_t (*)(void *, int32_t)>(Find(openmp::TaskWait));
  if (Number && Wait)
    Wait(nullptr, Number(nullptr));
}

} // namespace approx::host::offload
