// What one object file left on each device, and on the host: its saved IR, and the summaries of the
// kernels that were built.
#ifndef APPROX_RUNTIME_HOST_SAVEDFILE_H
#define APPROX_RUNTIME_HOST_SAVEDFILE_H

#include "Offload.h"
#include "approx/Kernels.h"

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace approx::host {

/// One version of a kernel on one device.
struct KernelVersion {
  /// The address by which OpenMP launches it.
  void *Id = nullptr;
  std::vector<PointerUse> Pointers;
  bool HasUnknownAccesses = false;
  /// Its table of members, and what that holds now.
  offload::Place Members;
  std::vector<Retarget> Retargeted;
};

class SavedFile {
public:
  struct OnTarget {
    int Device;
    /// Its pointers are the device's.
    SavedModule Header;
    /// By the hash of the name. They have no `Id`.
    std::map<uint64_t, KernelVersion> Built;

    std::string digest() const {
      return {reinterpret_cast<const char *>(Header.Digest), sizeof Header.Digest};
    }
    std::string read(const void *Start, size_t Size) const;
  };

  /// Made on first use. The device may be the host.
  static const OnTarget &on(FileEntry &File, int Device);

private:
  std::mutex Lock;
  std::map<int, OnTarget> Targets;
};

/// The object that the runtime keeps in an entry's `State`, so that it goes when a library does.
template <class Object, class... Arguments> Object &stateIn(void *&State, Arguments &...Given) {
  void *Known = __atomic_load_n(&State, __ATOMIC_ACQUIRE);
  if (Known)
    return *static_cast<Object *>(Known);
  auto *New = new Object(Given...);
  if (__atomic_compare_exchange_n(&State, &Known, New, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return *New;
  delete New;
  return *static_cast<Object *>(Known);
}

/// Takes a `KernelSummary` and its pointers from `Bytes`, and returns what follows them.
const char *readSummary(const char *Bytes, int Device, KernelVersion &Into);

} // namespace approx::host

#endif
