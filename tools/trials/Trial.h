// One run of the user's program.
#ifndef APPROX_TOOLS_TRIALS_TRIAL_H
#define APPROX_TOOLS_TRIALS_TRIAL_H

#include "Probe.h"
#include "Reports.h"
#include "Setup.h"

namespace approx {

/// What sets one run of a command apart from another.
struct Experiment {
  bool Approximates = true;
  /// The text of the file for APPROX_CONFIG. Without it, the variable stays as the user has it.
  std::optional<std::string> Configuration = {};
  Probe Asked = {};
  bool Reports = false, Meters = false;
  /// Its standard error is shown only if it fails.
  bool IsQuiet = true;
  std::map<std::string, std::string> Environment = {};
};

/// All that is known of a run, but for its outputs.
struct Measurement {
  /// Of what is timed. A printed time may be in an unknown unit.
  double Seconds = 0;
  bool IsInSeconds = true;
  /// Such as "the whole process".
  std::string Timed;
  /// Without the time that specializing and observing took, and with that and the checking.
  double ProcessSeconds = 0, Wall = 0;
  std::optional<double> Joules;
  std::vector<RegionReport> Regions;
  bool HasPartialReport = false;
  std::optional<Observed> Seen;
  /// Whether the outputs are named ones. Else they are the mapped arrays, of which it may have only
  /// samples.
  bool NamesOutputs = true, IsSampled = false;

  /// Empty unless it failed. A lasting failure would happen again.
  std::string Failure;
  bool IsLasting = false;
  /// Of the worst output, as `Bounds::scaled`.
  double Error = 0;
  ErrorsByOutput Errors;
  /// For each output, its scaled error after some launches of the probe's clock.
  std::map<std::string, std::map<int64_t, double>> Growth;
  /// As a scaled error: how far the mapped arrays moved from the first checkpoint to the last.
  std::optional<double> Movement;
  std::vector<std::string> Warnings;
};

struct Trial : Measurement {
  /// Fails with the reason if the program does. Several threads may call it at once. The folder is
  /// made, gets all that the run leaves, and must be visible wherever the program runs.
  static llvm::Expected<Trial> run(const Setup &How, const Command &Program,
                                   const Experiment &Wanted, const std::string &Folder,
                                   double TimeLimit, bool IsReference);

  Outputs Results;
};

/// The energy counters move about every 0.1 s, so a shorter time than this cannot be metered.
constexpr double ShortestMetered = 1;

/// Removes its folder when it goes.
struct TemporaryFolder {
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::string Path;
};

} // namespace approx

#endif
