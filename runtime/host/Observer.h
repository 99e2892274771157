// Watches a run for the tools, and leaves them a summary. Its own time is no part of the program's.
#ifndef APPROX_RUNTIME_HOST_OBSERVER_H
#define APPROX_RUNTIME_HOST_OBSERVER_H

#include "Observation.h"
#include "Request.h"
#include "Timeline.h"
#include "WatchedArrays.h"
#include "approx/Kernels.h"

namespace approx::host {

class Region;

class Observer {
public:
  /// Null unless the tools have asked for it, and after the summary is written.
  static Observer *ifEnabled();
  /// Writes the summary, once.
  static void finish();
  /// The seconds that it has held the program up.
  static double pausedSeconds();

  void aroundTransfer(int Device, const offload::Transfer &Call, const std::function<void()> &Act);
  void noteAllocation(offload::Place Start, size_t Size);
  void aroundCopy(offload::Place To, offload::Place From, size_t Size,
                  const std::function<void()> &Act);
  void noteRelease(offload::Place Start);
  /// Does the launch's maps apart from it, so that `Act` only runs the kernel. `Regions` are the
  /// kernel's.
  int aroundLaunch(int Device, KernelEntry *Entry, const std::vector<Region *> &Regions,
                   const offload::Launch &Call,
                   const std::function<int(const offload::Launch &)> &Act);

  /// An array of `storage` that a kernel could take narrow.
  struct Binding {
    PointerPath Path;
    std::string Label, Array;
    int64_t Bytes;

    bool operator<(const Binding &Other) const {
      return std::tie(Path, Label, Array) < std::tie(Other.Path, Other.Label, Other.Array);
    }
  };
  void noteBindings(const KernelEntry &Entry, std::vector<Binding> Bound);
  void noteLeftOut() { HasLeftOut = true; }
  /// Where no loop with `idle` ever has work left, the launches only repeat one another.
  void noteIdleReview(bool HasWork) { (HasWork ? HasBusyLoop : HasRestingLoop) = true; }

  WatchedArrays Arrays;

private:
  struct KernelSeen {
    std::string Title, SavedFile, Specializer;
    uint64_t Flags = 0, Launches = 0;
    double Bytes = 0;
    /// The label, the identity, and the techniques that apply inside.
    std::vector<std::tuple<std::string, uint64_t, uint64_t>> Regions;
    std::set<std::vector<Binding>> Bindings;
  };
  class Pause;

  const pid_t Process = getpid();
  std::atomic<bool> IsFinished = false, HasLeftOut = false, HasBusyLoop = false,
                    HasRestingLoop = false;
  std::atomic<int64_t> PausedNanoseconds = 0, Perturbed = 0;
  std::once_flag Started;
  std::mutex Lock;
  std::set<int> Prepared;
  /// By name.
  std::map<std::string, KernelSeen> Kernels;

  void prepare(int Device);
  uint64_t countLaunch(int Device, KernelEntry *Entry, const std::vector<Region *> &Regions,
                       int64_t Bytes);
  std::string summary();
};

} // namespace approx::host

#endif
