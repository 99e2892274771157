// What a run is asked to observe or to change, and what it says afterwards.
// runtime/host/Observation.h explains each part.
#ifndef APPROX_TOOLS_TRIALS_PROBE_H
#define APPROX_TOOLS_TRIALS_PROBE_H

#include "llvm/Support/JSON.h"

namespace approx {

struct Probe {
  bool Watches = false, RecordsWhole = false, Exports = false;
  std::string LeftOut = "", Clock = "";
  std::vector<int64_t> Checkpoints = {};
  double Perturbation = 0;

  /// The value of APPROX_OBSERVE.
  std::string text(bool IsReference) const;
  /// What the exact run must record, for this one to be compared with it.
  Probe ofReference() const {
    // A perturbed run's checkpoints are compared with each other.
    return Checkpoints.empty() || Perturbation > 0
               ? Probe{true, RecordsWhole}
               : Probe{true, RecordsWhole, false, "", Clock, Checkpoints};
  }
};

/// A kernel or a transfer.
struct Activity {
  struct Region {
    std::string Label;
    uint64_t Identity, Techniques;
  };
  struct Binding {
    std::vector<int> Path;
    std::string Label, Array;
    int64_t Bytes;
  };

  std::string Name, Title;
  bool IsKernel;
  /// `Bytes` are those of the arrays that its launches were given.
  double Seconds, Bytes;
  int64_t Launches;
  /// Of `KernelEntry`.
  uint64_t Flags;
  /// The digest of its saved IR, in hexadecimal, and the specializer's path.
  std::string Saved, Specializer;
  std::vector<Region> Regions;
  std::vector<std::vector<Binding>> Bindings;
};

struct Observed {
  /// Adds up each rank's processes, and takes the slowest rank. Nothing if none was watched.
  static llvm::Expected<std::optional<Observed>> read(llvm::StringRef Folder);

  std::vector<Activity> Parts;
  bool HasDeviceClock = false, HasLeftOut = false;
  /// `idle` found nothing at all left to do.
  bool OnlyRepeats = false;
  /// In seconds, and in bytes per second or 0.
  double Paused = 0, Bandwidth = 0;
  int64_t Perturbed = 0;

  double seconds(bool WithTransfers) const;
  /// Of the kernels that hold a region with this label.
  double secondsOf(llvm::StringRef Label) const;
  int64_t launchesOf(llvm::StringRef Kernel) const;
};

bool fromJSON(const llvm::json::Value &From, Observed &Into, llvm::json::Path Where);
llvm::json::Value toJSON(const Observed &Seen);

} // namespace approx

#endif
