// The Cox-Ross-Rubinstein tree of one European call, rolled back by one team.
//
// The team keeps two rows of the tree in its shared memory. In each pass a thread loads a tile of
// one row, takes it several steps back in registers and stores it in the other. Tiles overlap by
// as many nodes as they take steps, so the team needs one barrier for each pass, not each step.
#ifndef APPROX_BENCHMARKS_BINOMIAL_OPTIONS_TREE_H
#define APPROX_BENCHMARKS_BINOMIAL_OPTIONS_TREE_H

#include "Pricing.h"

#include <cmath>

namespace bench::tree {

constexpr int TeamSize = 32;
constexpr int StepsPerPass = 16;
/// Odd, so that neighbouring threads' tiles start in different banks of shared memory.
constexpr int WideTile = 17, NarrowTile = 9;
/// A row's last tile may reach past its end.
constexpr int RowLength = MaxSteps + WideTile;

/// One step back takes a node to DownWeight * (lower child + Odds * upper child).
struct Weights {
  double DownWeight, Odds;
};

/// \p Move is the logarithm of an upward step and \p Growth that of a step's interest. Both are
/// tiny, so differences of their exponentials would cancel; expm1 keeps the digits.
inline Weights stepWeights(double Move, double Growth) {
  const double Interest = std::expm1(Growth);
  const double Up = Interest - std::expm1(-Move), Down = std::expm1(Move) - Interest;
  return {Down / ((Up + Down) * (1 + Interest)), Up / Down};
}

/// Computes the first \p Nodes nodes of the row that lies \p Steps before \p From. Every thread of
/// the team calls this.
template <int Width, int Steps>
[[gnu::always_inline]] inline void rollBack(const double *From, double *To, int Nodes, Weights W) {
  // With the common factor left to the end, a node costs one fused multiply-add.
  static_assert((Steps & (Steps - 1)) == 0, "the factor comes from repeated squaring");
  double Factor = W.DownWeight;
  for (int Power = 1; Power < Steps; Power *= 2)
    Factor *= Factor;

#pragma omp for schedule(static, 1)
  for (int First = 0; First < Nodes; First += Width) {
    double Tile[Width + Steps];
#pragma unroll
    for (int J = 0; J < Width + Steps; ++J)
      Tile[J] = From[First + J];
#pragma unroll
    for (int Left = Steps - 1; Left >= 0; --Left)
#pragma unroll
      for (int J = 0; J < Width + Left; ++J)
        Tile[J] += W.Odds * Tile[J + 1];
#pragma unroll
    for (int J = 0; J < Width; ++J)
      To[First + J] = Factor * Tile[J];
  }
}

/// Called by a team's initial thread. Out of line, it would spill registers at every call.
/// Each kernel has its own instance: NVIDIA's linker would make every kernel in the file, caller or
/// not, set aside shared memory for rows that several kernels use.
template <Technique Kind>
[[gnu::always_inline]] inline double callPrice(double Spot, double Strike, double Years,
                                               double Rate, double Volatility, int Steps) {
  double Rows[2][RowLength];
#pragma omp parallel
  {
    const double Move = Volatility * std::sqrt(Years / Steps);
    const Weights W = stepWeights(Move, Rate * Years / Steps);
#pragma omp for schedule(static, 1)
    for (int J = 0; J < Steps + WideTile; ++J) {
      Rows[0][J] =
          J <= Steps ? std::fmax(Spot * std::exp(Move * (2 * J - Steps)) - Strike, 0.0) : 0;
      Rows[1][J] = 0;
    }

    int Row = 0, Nodes = Steps + 1;
    for (; Nodes > StepsPerPass; Row ^= 1) {
      Nodes -= StepsPerPass;
      // Near the root, wide tiles would leave most of the team idle.
      if (Nodes > TeamSize * NarrowTile)
        rollBack<WideTile, StepsPerPass>(Rows[Row], Rows[Row ^ 1], Nodes, W);
      else
        rollBack<NarrowTile, StepsPerPass>(Rows[Row], Rows[Row ^ 1], Nodes, W);
    }
    for (; Nodes > 1; Row ^= 1)
      rollBack<1, 1>(Rows[Row], Rows[Row ^ 1], --Nodes, W);
  }
  const int Passes = Steps / StepsPerPass + Steps % StepsPerPass;
  return Rows[Passes % 2][0];
}

} // namespace bench::tree

#endif
