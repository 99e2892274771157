// From repeated times to a gain, and to whether noise could explain it.
#ifndef APPROX_TOOLS_TRIALS_STATISTICS_H
#define APPROX_TOOLS_TRIALS_STATISTICS_H

#include <vector>

namespace approx {

struct Spread {
  explicit Spread(std::vector<double> Values);

  double Least, Median, Most;
};

/// The ratio of the medians, and the least and the greatest ratio of a pair.
Spread gainOf(const std::vector<double> &Off, const std::vector<double> &On);

/// The gain that these pairs of runs show at the least, and at the most, each with 99.99%
/// confidence.
struct GainInterval {
  GainInterval(const std::vector<double> &Off, const std::vector<double> &On);

  double Least, Most;
};

} // namespace approx

#endif
