// The Hubbard model on a 2 x 2 cluster, which is a ring of four sites:
//
//   H = -sum over bonds and spins (c+ c + h.c.) + U sum (n_up - 1/2) (n_down - 1/2) - mu sum n
//
// Imaginary time is cut into slices. A *point* is one site in one slice, and holds one Ising field
// that stands in for the repulsion there.
#ifndef APPROX_BENCHMARKS_QMC_MODEL_H
#define APPROX_BENCHMARKS_QMC_MODEL_H

#include "Matrix.h"

#include <cmath>

namespace qmc {

constexpr int Sites = 4;
constexpr int Spins = 2;

/// Energies are in units of the hopping.
struct Model {
  double Repulsion, ChemicalPotential, Beta;
  int Slices;

  int points() const { return Sites * Slices; }
  double timeStep() const { return Beta / Slices; }
  /// A field s weighs an up electron by exp(coupling s), and a down one by exp(-coupling s).
  double coupling() const { return std::acosh(std::exp(timeStep() * Repulsion / 2)); }
};

/// Means for one site.
struct Occupation {
  double Density, DoubleOccupancy;
};

/// The closed form for U = 0.
Occupation freeOccupation(const Model &M);

struct Diagonalized {
  /// Of exp(-beta H).
  Occupation Continuous;
  /// Of the product of slices that the walkers sample, so with the same Trotter error as theirs.
  Occupation Sliced;
};

/// Works in the space of all 256 many-electron states, with no fields and no Green's function.
Diagonalized diagonalize(const Model &M);

struct Solution {
  /// <T c c+> between all pairs of points, for each spin.
  Matrix Green[Spins];
  /// That of the fields' weight.
  int Sign;
};

/// Solves Dyson's equation for one value, 1 or -1, of the field at each point.
Solution solveDyson(const Model &M, const int *Fields);

} // namespace qmc

#endif
