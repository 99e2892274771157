#include "Features.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cstring>
#include <random>

namespace approx::fit {
namespace {

constexpr size_t FewestSamples = 200;

double deviationOf(const Vector &Values) {
  return (Values.array() - Values.mean()).matrix().stableNorm() / std::sqrt(double(Values.size()));
}

/// The values' sign if their logarithms spread them better, and else 0. Values that reach down to
/// zero have logarithms with a long tail.
int signForLogarithm(const Vector &Values) {
  const int Sign = Values.minCoeff() > 1e-290 ? 1 : Values.maxCoeff() < -1e-290 ? -1 : 0;
  if (!Sign || Values.cwiseAbs().maxCoeff() < 2 * Values.cwiseAbs().minCoeff())
    return 0;
  const Vector Logs = Values.array().abs().log();
  const double Skewness = ((Logs.array() - Logs.mean()) / deviationOf(Logs)).cube().mean();
  return Skewness > -1.5 ? Sign : 0;
}

Vector log2Of(const Vector &Values) { return Values.array().abs().log() / std::log(2.0); }

bool isSame(double A, double B) { return !std::memcmp(&A, &B, sizeof A); }

} // namespace

void Features::addKey(const Vector &Values, std::vector<Vector> &Scaled) {
  const int Input = int(Scaled.size());
  if (const int Sign = signForLogarithm(Values)) {
    Uses.push_back({std::round(log2Of(Values).mean()), 1, Input, Sign});
    Scaled.emplace_back(log2Of(Values).array() - Uses.back().Centre);
  } else {
    Uses.push_back({Values.mean(), 1 / std::max(deviationOf(Values), 1e-300), Input, 0});
    Scaled.emplace_back((Values.array() - Uses.back().Centre) * Uses.back().Scale);
  }
}

void Features::addResult(const Vector &Values, Eigen::Index Row) {
  const bool IsConstant = Values.minCoeff() == Values.maxCoeff();
  const int Sign = signForLogarithm(Values);
  const Vector Own = Sign ? log2Of(Values) : Values;
  const double Deviation = IsConstant ? 0 : deviationOf(Own), Size = Values.cwiseAbs().mean();
  Outputs.push_back({IsConstant ? Values[0] : Own.mean(), Deviation, Sign});
  Exact.row(Row) = Values;
  if (IsConstant)
    return;
  Targets.row(Row) = (Own.array() - Own.mean()) / Deviation;
  // An error in a logarithm costs in proportion to the value. The root of that, once squared, comes
  // nearest to what the L1 norm asks.
  if (Sign)
    Importance.row(Row) = (Values.array().abs() / Size + 1e-3).sqrt() * Deviation * std::log(2.0);
  else
    Importance.row(Row).fill(Deviation / Size);
}

/// By principal components, so that inputs which move together still differ where it matters.
void Features::whiten(const std::vector<Vector> &Scaled) {
  const auto Count = Eigen::Index(Scaled.size()), Length = Scaled.front().size();
  Matrix Given(Count, Length);
  Vector Spreads(Count);
  for (Eigen::Index I = 0; I < Count; ++I) {
    Given.row(I) = Scaled[I];
    Spreads[I] = std::max(deviationOf(Scaled[I]), 1e-30);
  }
  const Matrix Standard =
      Spreads.cwiseInverse().asDiagonal() * (Given.colwise() - Given.rowwise().mean());
  const Eigen::SelfAdjointEigenSolver<Matrix> Components(Standard * Standard.transpose());
  const Matrix Rotation =
      Components.eigenvectors().transpose() * Spreads.cwiseInverse().asDiagonal();
  Inputs = Rotation * Given;
  Whitening.resize(Count, Count + 1);
  Means.resize(Count);
  Deviations.resize(Count);
  for (Eigen::Index I = 0; I < Count; ++I) {
    // A kernel whitens in float, whose rounding must not fill a thin component.
    const double Low = Inputs.row(I).minCoeff(), High = Inputs.row(I).maxCoeff(),
                 Scale = 1 / std::max(0.55 * (High - Low), 2e-3), Middle = (Low + High) / 2;
    Whitening.row(I) << Scale * Rotation.row(I), -Scale * Middle;
    const Vector Whitened = (Inputs.row(I).array() - Middle) * Scale;
    uint32_t Bins = 0;
    for (const double Value : Whitened)
      Bins |= 1U << model::binOf(float(Value));
    Covered.push_back(Bins | Bins << 1 | Bins >> 1);
    Means[I] = Whitened.mean();
    Deviations[I] = std::max(deviationOf(Whitened), 0.1);
    Inputs.row(I) = (Whitened.array() - Means[I]) / Deviations[I];
  }
}

std::variant<Features, std::string> Features::of(Samples Given) {
  auto &Rows = Given.Rows;
  const int Columns = Given.Keys + Given.Results;
  std::vector<bool> Varies(Columns);
  for (const std::vector<double> &Row : Rows)
    for (int I = 0; I < Columns; ++I)
      Varies[I] = Varies[I] || !isSame(Row[I], Rows.front()[I]);
  for (int I = 0; I < Columns; ++I)
    if (Varies[I] && !Given.IsSmooth[I])
      return I < Given.Keys ? "an input varies that is no number" : "an integer result varies";
  if (const auto Inputs = std::count(Varies.begin(), Varies.begin() + Given.Keys, true);
      Inputs > model::MostInputs || !Inputs)
    return std::to_string(Inputs) + " of its inputs vary, and a model takes 1 to 32";

  // A network has no way to give what is not finite, and would hide it.
  for (const std::vector<double> &Row : Rows)
    for (int I = 0; I < Columns; ++I)
      if ((Varies[I] || I >= Given.Keys) && !std::isfinite(Row[I]))
        return "some of its inputs or results are NaN or infinite";
  const auto ByBits = [](const std::vector<double> &A, const std::vector<double> &B) {
    return std::memcmp(A.data(), B.data(), A.size() * sizeof(double));
  };
  std::sort(Rows.begin(), Rows.end(), [&](auto &A, auto &B) { return ByBits(A, B) < 0; });
  Rows.erase(std::unique(Rows.begin(), Rows.end(), [&](auto &A, auto &B) { return !ByBits(A, B); }),
             Rows.end());
  if (Rows.size() < FewestSamples)
    return "it has only " + std::to_string(Rows.size()) + " different visits to learn from";
  std::shuffle(Rows.begin(), Rows.end(), std::mt19937(1));

  Features Made;
  Made.Targets = Made.Importance = Made.Exact =
      Matrix::Zero(Given.Results, Eigen::Index(Rows.size()));
  std::vector<Vector> Scaled;
  for (int I = 0; I < Columns; ++I) {
    const Vector Values = Vector::NullaryExpr(Eigen::Index(Rows.size()),
                                              [&](Eigen::Index Row) { return Rows[Row][I]; });
    if (I >= Given.Keys)
      Made.addResult(Values, I - Given.Keys);
    else if (Varies[I])
      Made.addKey(Values, Scaled);
    else
      Made.Uses.push_back({Values[0], 0, -1, 0});
  }
  Made.whiten(Scaled);
  return Made;
}

double Features::errorOf(const Matrix &Estimates, Eigen::Index First) const {
  double Worst = 0;
  for (Eigen::Index I = 0; I < Estimates.rows(); ++I) {
    const auto [Offset, Scale, Sign] = Outputs[I];
    Eigen::ArrayXd Own = Offset + Scale * Estimates.row(I).array();
    if (Sign)
      Own = double(Sign) * (Own * std::log(2.0)).exp();
    const Eigen::ArrayXd Wanted = Exact.row(I).segment(First, Estimates.cols());
    if (const double Sum = (Own - Wanted).abs().sum(); Sum != 0)
      Worst = std::max(Worst, std::isnan(Sum) ? HUGE_VAL : Sum / Wanted.abs().sum());
  }
  return Worst;
}

} // namespace approx::fit
