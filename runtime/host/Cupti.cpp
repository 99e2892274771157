#include "Cupti.h"

#include "Messages.h"
#include "VendorLibrary.h"

#include <cstring>
#include <mutex>
#include <unordered_map>

namespace approx::host::cupti {
namespace {

// From cupti_activity.h and cupti_callbacks.h. Each release has added members only after these.
enum Kind : uint32_t { Memcpy = 1, Memset = 2, ConcurrentKernel = 10 };
constexpr int DriverDomain = 1, FlushForced = 1;
constexpr size_t StartOffset = 16, EndOffset = 24, CopyIdOffset = 44, KernelIdOffset = 92;
constexpr size_t CallSiteOffset = 0, CallNameOffset = 8, CallIdOffset = 64;

template <class T> T memberAt(const void *Record, size_t Offset) {
  T Value;
  std::memcpy(&Value, static_cast<const char *>(Record) + Offset, sizeof Value);
  return Value;
}

struct Session {
  void *Library = nullptr;
  void *(*TagOfThread)() = nullptr;
  void (*Charge)(void *, bool, int64_t) = nullptr;
  std::mutex Lock;
  /// By the number of the driver's call.
  std::unordered_map<uint32_t, void *> Tags;
};
Session *Running;

void *openLibrary() {
  const std::string Home = environment("CUDA_HOME"), Root = Home.empty() ? "/usr/local/cuda" : Home;
  for (const std::string &Folder : {std::string(), Root + "/lib64/", Root + "/extras/CUPTI/lib64/"})
    for (const char *Name : {"libcupti.so", "libcupti.so.13", "libcupti.so.12"})
      if (void *Library = dlopen((Folder + Name).c_str(), RTLD_LAZY))
        return Library;
  return nullptr;
}

void onDriverCall(void *, int, uint32_t, const void *Call) {
  const std::string_view Name = memberAt<const char *>(Call, CallNameOffset);
  const auto Starts = [&](std::string_view Prefix) {
    return Name.substr(0, Prefix.size()) == Prefix;
  };
  if (memberAt<int>(Call, CallSiteOffset) != 0 ||
      !(Starts("cuLaunch") || Starts("cuMemcpy") || Starts("cuMemset")))
    return;
  void *Tag = Running->TagOfThread();
  const std::lock_guard Held(Running->Lock);
  Running->Tags[memberAt<uint32_t>(Call, CallIdOffset)] = Tag;
}

void provideBuffer(uint8_t **Buffer, size_t *Size, size_t *MostRecords) {
  *Size = size_t(1) << 20;
  *Buffer = static_cast<uint8_t *>(std::calloc(*Size, 1));
  *MostRecords = 0;
}

void takeBuffer(void *, uint32_t, uint8_t *Buffer, size_t, size_t Filled) {
  for (void *Record = nullptr;
       call(Running->Library, "cuptiActivityGetNextRecord", Buffer, Filled, &Record);) {
    const bool IsKernel = memberAt<Kind>(Record, 0) == ConcurrentKernel;
    const auto Start = memberAt<int64_t>(Record, StartOffset),
               End = memberAt<int64_t>(Record, EndOffset);
    std::unique_lock Held(Running->Lock);
    const auto Tagged =
        Running->Tags.extract(memberAt<uint32_t>(Record, IsKernel ? KernelIdOffset : CopyIdOffset));
    Held.unlock();
    if (Start && End > Start)
      Running->Charge(Tagged ? Tagged.mapped() : nullptr, IsKernel, End - Start);
  }
  std::free(Buffer);
}

} // namespace

bool start(void *(*TagOfThread)(), void (*Charge)(void *, bool, int64_t)) {
  void *Context = nullptr, *Subscriber = nullptr;
  if (!call(cudaDriver(), "cuCtxGetCurrent", &Context) || !Context)
    return false;
  void *Library = openLibrary();
  Running = new Session{Library, TagOfThread, Charge, {}, {}};
  return call(Library, "cuptiSubscribe", &Subscriber, onDriverCall, nullptr) &&
         call(Library, "cuptiEnableDomain", 1U, Subscriber, DriverDomain) &&
         call(Library, "cuptiActivityRegisterCallbacks", provideBuffer, takeBuffer) &&
         call(Library, "cuptiActivityEnable", ConcurrentKernel) &&
         call(Library, "cuptiActivityEnable", Memcpy) &&
         call(Library, "cuptiActivityEnable", Memset);
}

void finish() { call(Running->Library, "cuptiActivityFlushAll", FlushForced); }

double peakBandwidth() {
  constexpr int MemoryKilohertz = 36, BusBits = 37;
  int Kilohertz = 0, Bits = 0;
  call(cudaDriver(), "cuDeviceGetAttribute", &Kilohertz, MemoryKilohertz, 0);
  call(cudaDriver(), "cuDeviceGetAttribute", &Bits, BusBits, 0);
  return 2e3 * Kilohertz * Bits / 8;
}

} // namespace approx::host::cupti
