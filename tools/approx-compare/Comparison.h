// What approx-compare finds, and its two ways to say it.
#ifndef APPROX_TOOLS_APPROX_COMPARE_COMPARISON_H
#define APPROX_TOOLS_APPROX_COMPARE_COMPARISON_H

#include "tools/trials/Controls.h"
#include "tools/trials/Statistics.h"

namespace approx {

struct Comparison {
  /// One entry for each run. `Joules` is shorter where there is no counter.
  struct Side {
    std::vector<double> Seconds, Joules;
    /// Where the runs were watched: of the kernels, of those and the transfers, and of the process.
    std::array<std::vector<double>, 3> Levels;
    /// The worst of the runs: against the first exact run, and against the reference.
    ErrorsByOutput Errors, FromReference;
  } Off, On;
  std::string Timed;
  bool IsInSeconds;
  std::vector<RegionReport> Regions;
  /// Of a run that ended well, but gave no result that can be accepted.
  std::string Failure;
  std::optional<Controls> Tested;

  /// Empty where the energy is known.
  std::string whyNoEnergy() const;
  /// One sentence for each output that fails.
  std::vector<std::string> faults(const Setup &How) const;

  void print(const Setup &How, llvm::raw_ostream &Out) const;
  llvm::json::Value toJson(const Setup &How) const;
};

/// Whether the clauses in force approximate anything.
bool isActive(const RegionReport &Region);

} // namespace approx

#endif
