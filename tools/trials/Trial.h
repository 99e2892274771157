// One run of the user's program.
#ifndef APPROX_TOOLS_TRIALS_TRIAL_H
#define APPROX_TOOLS_TRIALS_TRIAL_H

#include "Reports.h"
#include "Setup.h"

namespace approx {

struct Run {
  Command Program;
  /// Is made, gets all that the run leaves, and must be visible wherever the program runs.
  std::string Folder;
  bool Approximates = true;
  /// Beside the tool's own, such as APPROX_CONFIG.
  std::map<std::string, std::string> Environment = {};
  bool Reports = false, Meters = false;
  /// Its standard error is shown only if it fails.
  bool IsQuiet = false;
  double TimeLimit = 0;
};

struct Trial {
  /// Fails with the reason if the program does. Several threads may call it at once.
  static llvm::Expected<Trial> run(const Setup &How, const Run &Wanted);

  double Seconds = 0;
  /// Such as "the whole process".
  const char *Timed = "";
  std::optional<double> Joules;
  Outputs Results;
  std::vector<RegionReport> Regions;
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

struct Spread {
  explicit Spread(std::vector<double> Values);

  double Least, Median, Most;
};

/// The ratio of the medians, and the least and the greatest ratio of a pair.
Spread gainOf(const std::vector<double> &Off, const std::vector<double> &On);

} // namespace approx

#endif
