// A table of `memo(table)`: its axes, and interpolation between its nodes.
#ifndef APPROX_RUNTIME_DEVICE_GRID_H
#define APPROX_RUNTIME_DEVICE_GRID_H

#include "Surrogate.h"

namespace approx::table {

using namespace device;

/// Nodes lie evenly in x, or with a sign in log2(Sign * x).
struct Axis {
  double Low, Step, InverseStep;
  int32_t Nodes, Sign;

  /// In steps from the first node. NaN where there is no logarithm.
  APPROX_INLINE double positionOf(double X) const {
    if (Sign)
      X = hasLogarithm(Sign * X) ? log2Of<double>(Sign * X) : __builtin_nan("");
    return (X - Low) * InverseStep;
  }
  APPROX_INLINE double valueAt(double Position) const {
    return Sign ? Sign * exp2Of(Low + Position * Step) : Low + Position * Step;
  }
};

/// An input that is a polynomial of an axis's, in Newton's form.
struct Follower {
  static constexpr int MostTerms = 8;

  int32_t Leader, Terms;
  double Slack, At[MostTerms], Coefficients[MostTerms];

  APPROX_INLINE double valueFor(double X) const {
    double Sum = 0;
    for (int I = Terms - 1; I >= 0; --I)
      Sum = Sum * (X - At[I]) + Coefficients[I];
    return Sum;
  }
  APPROX_INLINE bool holds(double X, double Own) const {
    return __builtin_fabs(valueFor(X) - Own) <= Slack;
  }
};

struct KeyUse {
  /// The axes come first, and then the followers. -1 for a key that must be `Fixed`.
  int64_t Slot;
  Bits Fixed;
};

/// A `KeyUse` for each key follows.
struct Grid {
  uint64_t Code;
  double Accuracy;
  int32_t Axes, Followers;
  /// Nodes along each axis of a stencil: 2 for linear interpolation, and 4 for cubic.
  int32_t Taps;
  /// The worst grade of a cell that may be used.
  int32_t Cutoff;
  /// From the start of the region's memory: each node's results, and each cell's grade.
  uint32_t Values, Grades;
  Axis Along[MostAxes];
  Follower Following[MostVarying - 1];

  APPROX_INLINE uint32_t cells() const {
    uint32_t Cells = 1;
    for (int A = 0; A < Axes; ++A)
      Cells *= Along[A].Nodes - 1;
    return Cells;
  }
  APPROX_INLINE const KeyUse *uses() const { return reinterpret_cast<const KeyUse *>(this + 1); }
  APPROX_INLINE KeyUse *uses() { return reinterpret_cast<KeyUse *>(this + 1); }
};

/// A point in a grid.
struct Spot {
  uint32_t Cell, FirstNode;
  uint32_t Strides[MostAxes];
  int Taps[MostAxes];
  double Weights[MostAxes][4];
};

/// Code that is not inlined does not know its layout, and must not ask for unrolling.
template <bool Unrolls, class Body> APPROX_INLINE void repeat(int Count, const Body &Each) {
  if constexpr (Unrolls) {
    APPROX_UNROLL
    for (int I = 0; I < Count; ++I)
      Each(I);
  } else {
    for (int I = 0; I < Count; ++I)
      Each(I);
  }
}

APPROX_INLINE bool mayVary(const Scalar &Key) { return isReal(Key) && !Key.Discrete; }

/// Whether the grid's fixed keys are these. `Varying` gets the others, by their slots.
template <bool Unrolls>
APPROX_INLINE bool matches(const Grid &G, const Layout &L, const Bits *Keys, double *Varying) {
  bool Same = true;
  repeat<Unrolls>(L.Keys, [&](int I) __attribute__((always_inline)) {
    const KeyUse &Use = G.uses()[I];
    if (mayVary(L.key(I)) && Use.Slot >= 0)
      Varying[Use.Slot % MostVarying] = toDouble(L.key(I), Keys[I]);
    else
      Same &= Keys[I] == Use.Fixed;
  });
  return Same;
}

/// At an axis's ends the stencil leans inward, so no node lies outside it.
APPROX_INLINE bool locate(const Grid &G, const double *Varying, Spot &At) {
  bool IsInside = true;
  for (int I = 0; I < G.Followers; ++I)
    IsInside &= G.Following[I].holds(Varying[G.Following[I].Leader], Varying[G.Axes + I]);
  At.Cell = At.FirstNode = 0;
  uint32_t Cells = 1, Nodes = 1;
  for (int I = 0; I < MostAxes; ++I) {
    double *W = At.Weights[I];
    W[0] = 1;
    W[1] = W[2] = W[3] = 0;
    At.Taps[I] = I < G.Axes ? G.Taps : 1;
    At.Strides[I] = Nodes;
    if (I >= G.Axes)
      continue;
    const Axis &Own = G.Along[I];
    const double Position = Own.positionOf(Varying[I]);
    if (!(Position >= 0 && Position <= Own.Nodes - 1))
      return false;
    const int Cell = least(int(Position), Own.Nodes - 2),
              First = G.Taps == 2 ? Cell : least(most(Cell - 1, 0), Own.Nodes - 4);
    const double T = Position - First, Outer = T * (T - 3), Inner = (T - 1) * (T - 2);
    W[0] = G.Taps == 2 ? 1 - T : Inner * (3 - T) * (1.0 / 6);
    W[1] = G.Taps == 2 ? T : Outer * (T - 2) * 0.5;
    W[2] = Outer * (1 - T) * 0.5;
    W[3] = Inner * T * (1.0 / 6);
    At.Cell += Cell * Cells;
    At.FirstNode += First * Nodes;
    Cells *= Own.Nodes - 1;
    Nodes *= Own.Nodes;
  }
  return IsInside;
}

APPROX_INLINE double weightOf(const double *Weights, int Tap) {
  // A computed index would move them all from registers to memory.
  return Tap == 0 ? Weights[0] : Tap == 1 ? Weights[1] : Tap == 2 ? Weights[2] : Weights[3];
}

/// `Count` results, as doubles, of nodes that lie `Stride` apart.
template <bool Unrolls>
APPROX_INLINE void interpolate(const Spot &At, const double *Values, uint32_t Stride, int Count,
                               Bits *Sums) {
#pragma clang fp contract(fast)
  repeat<Unrolls>(Count, [&](int I) __attribute__((always_inline)) { Sums[I] = 0; });
  for (int D = 0; D < At.Taps[3]; ++D)
    for (int C = 0; C < At.Taps[2]; ++C)
      for (int B = 0; B < At.Taps[1]; ++B) {
        const double Weight =
            weightOf(At.Weights[3], D) * weightOf(At.Weights[2], C) * weightOf(At.Weights[1], B);
        const uint64_t Node =
            At.FirstNode + D * At.Strides[3] + C * At.Strides[2] + B * At.Strides[1];
        repeat<Unrolls>(Count, [&](int I) __attribute__((always_inline)) {
          double Line = 0;
          for (int A = 0; A < 4; ++A)
            if (A < At.Taps[0])
              Line += At.Weights[0][A] * Values[(Node + A) * Stride + I];
          Sums[I] = bitCast<Bits>(bitCast<double>(Sums[I]) + Weight * Line);
        });
      }
}

} // namespace approx::table

#endif
