// How far an approximate output lies from the exact one.
#ifndef APPROX_TOOLS_APPROX_COMPARE_METRICS_H
#define APPROX_TOOLS_APPROX_COMPARE_METRICS_H

#include "Trial.h"

#include <array>

namespace approx {

enum Metric { L1, L2, Mape, Max, Mismatch, MetricCount };

constexpr std::array<const char *, MetricCount> MetricNames = {"l1", "l2", "mape", "max",
                                                               "mismatch"};

/// Fractions, not percentages. Infinite where a finite value became NaN or infinite.
using Errors = std::array<double, MetricCount>;

/// For each output. Fails if the two runs' outputs differ in name or length.
llvm::Expected<std::map<std::string, Errors>> compareOutputs(const Trial &Exact,
                                                             const Trial &Approximate);

} // namespace approx

#endif
