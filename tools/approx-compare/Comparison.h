// What approx-compare finds, and its two ways to say it.
#ifndef APPROX_TOOLS_APPROX_COMPARE_COMPARISON_H
#define APPROX_TOOLS_APPROX_COMPARE_COMPARISON_H

#include "tools/trials/Trial.h"

namespace approx {

struct Comparison {
  /// One entry for each run. `Joules` is shorter where there is no counter.
  struct Side {
    std::vector<double> Seconds, Joules;
    /// The worst of the runs: against the first exact run, and against the reference.
    ErrorsByOutput Errors, FromReference;
  } Off, On;
  const char *Timed;
  std::vector<RegionReport> Regions;

  /// Empty where the energy is known.
  std::string whyNoEnergy() const;
  /// One sentence for each output that fails.
  std::vector<std::string> faults(const Setup &How) const;

  void print(const Setup &How, llvm::raw_ostream &Out) const;
  llvm::json::Value toJson(const Setup &How) const;
};

} // namespace approx

#endif
