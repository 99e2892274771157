// Fits the networks of `memo(model)` to a region's samples.
#ifndef APPROX_TOOLS_FIT_FIT_H
#define APPROX_TOOLS_FIT_FIT_H

#include <string>
#include <variant>
#include <vector>

namespace approx::fit {

struct Samples {
  int Keys = 0, Results = 0;
  /// As `model::Recording` has them.
  std::vector<bool> IsSmooth;
  std::vector<std::vector<double>> Rows;
};

struct Fitted {
  int Width;
  /// The relative L1 error of its worst result, on samples that it was not trained on.
  double Error;
  /// A `model::Network` and its parts.
  std::string Network;
};

/// Tries wider networks until one has well under this error. Returns those that come near it, the
/// most accurate first, or says why there are none. `Effort` is roughly in seconds, but counts
/// operations, so that a busy machine gives the same networks.
std::variant<std::vector<Fitted>, std::string> fitNetworks(Samples Given, double Bound,
                                                           double Effort);

} // namespace approx::fit

#endif
