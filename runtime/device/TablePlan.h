// How fine a table must be. Along each axis and in each scale, short lines of exact results give
// the differences that interpolation errs by.
#ifndef APPROX_RUNTIME_DEVICE_TABLEPLAN_H
#define APPROX_RUNTIME_DEVICE_TABLEPLAN_H

#include "TableSurvey.h"

namespace approx::table {

/// For each axis and scale, so many lines of five points, each round one of the samples.
constexpr int ProbeLines = 12, ProbePoints = 5, ProbesPerAxis = 2 * ProbeLines * ProbePoints;
constexpr int FirstProbeCells = 12, MostCells = 1 << 16;

/// In units of the error that the user allows. Results near zero are measured by the typical one.
APPROX_INLINE double relativeError(double Error, double Exact, double Typical, double Accuracy) {
  return Error == 0 ? 0
                    : 2 * __builtin_fabs(Error) / (Accuracy * (__builtin_fabs(Exact) + Typical));
}

struct AxisPlan {
  /// The steps of the probes.
  int32_t ProbeCells;
  bool IsLogarithmic;
  /// The cells that linear and cubic interpolation need.
  double Linear, Cubic;
};

/// The mean second and fourth differences of some lines. The largest is left out, since a line
/// across a jump says nothing of the rest.
APPROX_INLINE void meanDifferences(const double *Lines, const Column *Results, int Count,
                                   double Accuracy, double (&Means)[2]) {
  double Sums[2] = {}, Largest[2] = {};
  int Finite = 0;
  for (int Line = 0; Line < ProbeLines; ++Line) {
    double Worst[2] = {}, Any = 0;
    for (int I = 0; I < Count; ++I) {
      const double *F = Lines + (int64_t(Line) * Count + I) * ProbePoints;
      const double Second = (F[1] - F[2]) + (F[3] - F[2]),
                   Fourth = (F[0] - F[2]) + (F[4] - F[2]) - 4 * Second;
      Any += Fourth;
      Worst[0] = most(Worst[0], relativeError(Second, F[2], Results[I].Typical, Accuracy));
      Worst[1] = most(Worst[1], relativeError(Fourth, F[2], Results[I].Typical, Accuracy));
    }
    if (!__builtin_isfinite(Any + Worst[0] + Worst[1]))
      continue;
    ++Finite;
    for (int Order = 0; Order < 2; ++Order) {
      Sums[Order] += Worst[Order];
      Largest[Order] = most(Largest[Order], Worst[Order]);
    }
  }
  for (int Order = 0; Order < 2; ++Order)
    Means[Order] = Finite > 1 ? most(Sums[Order] - Largest[Order], 0.0) / (Finite - 1) : 0;
}

/// Returns true if the probes were too coarse to tell, and are to be repeated finer.
APPROX_INLINE bool planAxis(AxisPlan &P, const Column &Key, const double *Probes,
                            const Column *Results, int Count, const Grid &G) {
  // The mean errors over a cell, as shares of the differences, and the axis's share of the error.
  constexpr double OfLinear = 1.0 / 12, OfCubic = 11.0 / 720;
  const double Allowed = 0.2 / G.Axes;
  for (int Scale = 0; Scale < (axisFor(Key, true, 1).Nodes ? 2 : 1); ++Scale) {
    double Means[2];
    meanDifferences(Probes + int64_t(Scale) * ProbeLines * ProbePoints * Count, Results, Count,
                    G.Accuracy, Means);
    const double Cubic =
        P.ProbeCells * __builtin_sqrt(__builtin_sqrt(OfCubic * Means[1] / Allowed));
    if (Scale && Cubic >= 0.8 * P.Cubic)
      continue;
    P.IsLogarithmic = Scale;
    P.Cubic = Cubic;
    P.Linear = P.ProbeCells * __builtin_sqrt(OfLinear * Means[0] / Allowed);
  }
  if (P.Cubic <= 3 * P.ProbeCells || P.ProbeCells >= MostCells / 8)
    return false;
  P.ProbeCells = int32_t(least(P.Cubic, 8.0 * P.ProbeCells));
  return true;
}

/// Roughly the operations of one look-up, as `Descriptor::Cost` counts them.
APPROX_INLINE uint64_t lookUpCost(int Axes, int Taps, int Results) {
  return 30 + 10 * Axes + (uint64_t(2) * Results << Axes * Taps / 2);
}

/// The cells along each axis for this order. Returns the number of nodes, which it brings near
/// `Wanted` if that is more than the error needs. A finer table loses fewer inputs to a jump.
APPROX_INLINE double spreadCells(const AxisPlan *Plans, int Axes, int Taps, double Wanted,
                                 double *Cells) {
  double Nodes = 1;
  for (int A = 0; A < Axes; ++A) {
    Cells[A] = most(__builtin_ceil(Taps == 2 ? Plans[A].Linear : Plans[A].Cubic), 3.0);
    Nodes *= Cells[A] + 1;
  }
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (int A = 0; A < Axes; ++A) {
      const double More = __builtin_ceil(1.1 * Cells[A]),
                   Next = Nodes / (Cells[A] + 1) * (More + 1);
      if (!(Next <= Wanted && More <= MostCells / 8.0))
        continue;
      Cells[A] = More;
      Nodes = Next;
      Grew = true;
    }
  }
  return Nodes;
}

} // namespace approx::table

#endif
