// Independent Markov chains over the fields, all on the device at once.
#ifndef APPROX_BENCHMARKS_QMC_WALKERS_H
#define APPROX_BENCHMARKS_QMC_WALKERS_H

#include "Model.h"

namespace qmc {

/// The number of points must be a multiple of this.
constexpr int TileSize = 64;

struct Plan {
  int Walkers, WarmUpSweeps, MeasuredSweeps;
  int Seed;
};

/// One walker's means over its measured sweeps. The occupations are weighted by the sign.
struct Tally {
  double Sign, Density, DoubleOccupancy;
};

struct Samples {
  std::vector<Tally> Tallies;
  /// Where the last walker ends, and what its updates have made of its Green's functions and sign.
  std::vector<int> LastFields;
  Solution Last;
  double Seconds;
};

Samples sample(const Model &M, const Plan &P);

} // namespace qmc

#endif
