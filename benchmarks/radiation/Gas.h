// The gas: how it starts, how it is ionized, and a medium in which the answers are known.
#ifndef APPROX_BENCHMARKS_RADIATION_GAS_H
#define APPROX_BENCHMARKS_RADIATION_GAS_H

#include "Field.h"

#include <vector>

namespace radiation {

constexpr double MaxDensity = 8;
constexpr double TimeStep = 0.05;

struct Gas {
  explicit Gas(Mesh Grid)
      : Grid(Grid), Density(Grid), Neutral(Grid), DirectRate(Grid), DiffuseRate(Grid) {}

  Mesh Grid;
  /// Of all hydrogen, and of its neutral atoms.
  Field Density, Neutral;
  Field DirectRate, DiffuseRate;
};

std::vector<Source> scatterSources(Mesh Grid, int Count, unsigned Seed);

/// Neutral gas with a log-normal density.
void fillWithClouds(Gas &State, unsigned Seed);

/// One backward-Euler step of ionization and recombination, on the device.
void ionize(Gas &State);

/// Gas whose neutral density is linear in x, y and z, and whose source function is uniform.
void fillWithRamp(Gas &State);

/// Relative L1 errors.
struct RampErrors {
  double Direct, Diffuse, Ionization;
};

/// Compares the device's fields, one step after `fillWithRamp`, with the closed forms.
RampErrors checkRamp(Gas &State, const std::vector<Source> &Sources);

} // namespace radiation

#endif
