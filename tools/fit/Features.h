// From samples to the well-scaled numbers that a network learns from.
#ifndef APPROX_TOOLS_FIT_FEATURES_H
#define APPROX_TOOLS_FIT_FEATURES_H

#include "Fit.h"
#include "approx/Surrogates.h"

#include <Eigen/Core>

namespace approx::fit {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// Each matrix has a column for each sample.
struct Features {
  /// Or says why no network could take these.
  static std::variant<Features, std::string> of(Samples Given);

  std::vector<model::KeyUse> Uses;
  std::vector<model::Output> Outputs;
  /// With its bias, into [-1, 1].
  Matrix Whitening;
  std::vector<uint32_t> Covered;
  /// The whitened inputs, less their `Means` and over their `Deviations`.
  Matrix Inputs;
  Vector Means, Deviations;
  /// What the network should give, how much an error in that matters, and the results themselves.
  Matrix Targets, Importance, Exact;

  /// Of the network's outputs for the samples from `First` on.
  double errorOf(const Matrix &Estimates, Eigen::Index First) const;

private:
  void addKey(const Vector &Values, std::vector<Vector> &Scaled);
  void addResult(const Vector &Values, Eigen::Index Row);
  void whiten(const std::vector<Vector> &Scaled);
};

} // namespace approx::fit

#endif
