// The physics that every part shares: hydrogen in a unit cube. Lengths are in cubes, densities in
// the mean density, and times in that density's recombination time.
#ifndef APPROX_BENCHMARKS_RADIATION_MODEL_H
#define APPROX_BENCHMARKS_RADIATION_MODEL_H

namespace radiation {

struct Cell {
  int X, Y, Z;
};

struct Mesh {
  int Side;

  int cells() const { return Side * Side * Side; }
  int indexOf(Cell At) const { return (At.Z * Side + At.Y) * Side + At.X; }
  Cell cellAt(int Index) const { return {Index % Side, Index / Side % Side, Index / Side / Side}; }
};

struct Source {
  /// The source sits at this cell's centre.
  Cell At;
  /// Photons in unit time.
  double Luminosity;
};

/// At the ionization threshold. It is also the optical depth of the neutral cube.
constexpr double ThresholdCrossSection = 40;
/// The share of recombinations that go to the ground state, and so emit an ionizing photon.
constexpr double GroundShare = 0.38;

// Photons above the threshold thin out as exp(-E / kT). The bands are the nodes of a three-point
// Gauss-Laguerre rule for that spectrum.
constexpr int Bands = 3;
/// kT over the threshold energy, for 50,000 K and 10,000 K.
constexpr double StarTemperature = 0.317, GasTemperature = 0.0634;

constexpr double bandShare(int Band) {
  return Band == 0 ? 0.7110930099 : Band == 1 ? 0.2785177336 : 0.0103892565;
}

constexpr double crossSection(int Band, double Temperature) {
  const double Node = Band == 0 ? 0.4157745568 : Band == 1 ? 2.2942803603 : 6.2899450829;
  const double Energy = 1 + Node * Temperature;
  return ThresholdCrossSection / (Energy * Energy * Energy);
}

/// The kernels give each thread one iteration, since iterations are long and unequal.
constexpr int TeamSize = 128;
constexpr int teamsFor(int Iterations) { return (Iterations + TeamSize - 1) / TeamSize; }

} // namespace radiation

#endif
