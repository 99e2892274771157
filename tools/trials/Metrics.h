// How far an approximate output lies from the exact one.
#ifndef APPROX_TOOLS_TRIALS_METRICS_H
#define APPROX_TOOLS_TRIALS_METRICS_H

#include "Outputs.h"

#include <array>
#include <cmath>

namespace approx {

enum Metric { L1, L2, Mape, Max, Mismatch, MetricCount };

constexpr std::array<const char *, MetricCount> MetricNames = {"l1", "l2", "mape", "max",
                                                               "mismatch"};

/// Fractions, not percentages. Infinite where a finite value became NaN or infinite.
using Errors = std::array<double, MetricCount>;

using ErrorsByOutput = std::map<std::string, Errors>;

inline bool isLost(const Errors &Found) { return std::isinf(Found[Mape]); }

/// Raises `Worst` to this run's errors. Fails if the two runs' outputs differ in name or length.
llvm::Error keepWorst(ErrorsByOutput &Worst, const Outputs &Exact, const Outputs &Approximate);

constexpr const char *NoOutputs =
    "the program names no result with approx_output, so no error can be bounded; "
    "--output-regex or --output-file would find one";

} // namespace approx

#endif
