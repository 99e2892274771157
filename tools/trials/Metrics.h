// How far an approximate output lies from the exact one.
#ifndef APPROX_TOOLS_TRIALS_METRICS_H
#define APPROX_TOOLS_TRIALS_METRICS_H

#include "Outputs.h"

#include <array>
#include <cmath>

namespace approx {

/// The last three are no choice of `--metric`. `OfTheRest` is `L1` without the largest values,
/// where a few of them make up nearly all of the sum; else it is 0. `NotFinite` is the share of the
/// exact values that are NaN or infinite.
enum Metric { L1, L2, Mape, Max, Mismatch, Absolute, OfTheRest, NotFinite, ErrorCount };

constexpr std::array<const char *, Absolute> MetricNames = {"l1", "l2", "mape", "max", "mismatch"};

/// Fractions, not percentages. Infinite where a finite value became NaN or infinite.
using Errors = std::array<double, ErrorCount>;

using ErrorsByOutput = std::map<std::string, Errors>;

inline bool isLost(const Errors &Found) { return std::isinf(Found[Mape]); }

void keepWorst(ErrorsByOutput &Worst, const ErrorsByOutput &Found);

/// Of the outputs that the program or the options name, or else of the mapped arrays. Fails if the
/// two runs' outputs differ in name or length.
llvm::Expected<ErrorsByOutput> compareOutputs(const Outputs &Exact, const Outputs &Approximate,
                                              llvm::ArrayRef<std::string> Ignored);
/// Of the mapped arrays at each checkpoint that both runs reached.
std::map<uint32_t, ErrorsByOutput> compareCheckpoints(const Outputs &Exact,
                                                      const Outputs &Approximate,
                                                      llvm::ArrayRef<std::string> Ignored);

/// How far each mapped array lies, at one run's last checkpoint, from where it stood at the first.
ErrorsByOutput movementOf(const Outputs &Run, llvm::ArrayRef<std::string> Ignored);

constexpr const char *NoOutputs = "the program names no result with approx_output, and its kernels "
                                  "change no array that it copies to or from the device, "
                                  "so no error can be bounded. Name what it prints with "
                                  "--output-regex or --output-file, or call approx_output";

} // namespace approx

#endif
