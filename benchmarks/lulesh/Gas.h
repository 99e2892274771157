// The material: an ideal gas with gamma = 5/3, and the artificial viscosity that spreads its
// shocks.
#ifndef APPROX_BENCHMARKS_LULESH_GAS_H
#define APPROX_BENCHMARKS_LULESH_GAS_H

#include <cmath>

namespace lulesh {

constexpr double GammaMinusOne = 2.0 / 3;

/// Energies, pressures and viscosities below this count as zero.
constexpr double GasCutoff = 1e-7;

struct Gas {
  double Energy, Pressure, Viscosity, SoundSpeed;
};

/// The viscosity of a compressed element is Linear * sound speed + Quadratic.
struct ViscosityTerms {
  double Linear, Quadratic;
};

/// How smooth the flow is along one axis, from 0 at a shock to 1, given the velocity gradients of
/// an element and its two neighbours. This is the monotonic limiter.
inline double smoothness(double Below, double Own, double Above) {
  double PerOwn = 1 / (Own + 1e-36);
  double Left = Below * PerOwn, Right = Above * PerOwn;
  double Limited = std::fmin(0.5 * (Left + Right), 2 * std::fmin(Left, Right));
  return std::fmin(std::fmax(Limited, 0.0), 1.0);
}

/// Adds the share of one axis, along which the velocity jumps by `Jump` <= 0.
inline void addCompression(ViscosityTerms &Terms, double Density, double Jump, double Smoothness) {
  Terms.Linear -= 0.5 * Density * Jump * (1 - Smoothness);
  Terms.Quadratic += 2.0 / 3 * Density * Jump * Jump * (1 - Smoothness * Smoothness);
}

inline double cutOff(double Value) { return std::fabs(Value) < GasCutoff ? 0 : Value; }

/// The equation of state.
inline Gas gasAt(double Energy, double Density, double Volume, ViscosityTerms Terms) {
  double Pressure = GammaMinusOne * Density * Energy;
  if (Pressure < GasCutoff)
    Pressure = 0;
  double Squared = GammaMinusOne * (Energy + Volume * Pressure);
  double SoundSpeed = std::sqrt(std::fmax(Squared, 1.111111e-37));
  return {Energy, Pressure, Terms.Linear * SoundSpeed + Terms.Quadratic, SoundSpeed};
}

inline double stress(const Gas &G) { return G.Pressure + G.Viscosity; }

/// Integrates de = -(p + q) dv from one relative volume to the next, by Kutta's third-order rule.
inline Gas compress(double Energy, double Stress, double From, double To, ViscosityTerms Terms) {
  const double Change = To - From, Halfway = To - 0.5 * Change, Density = 1 / To;
  if (Change > 0)
    Terms = {0, 0};
  Gas Middle = gasAt(Energy - 0.5 * Change * Stress, 1 / Halfway, Halfway, Terms);
  Gas Guess = gasAt(cutOff(Energy - Change * (2 * stress(Middle) - Stress)), Density, To, Terms);
  double Correction = (7 * Stress - 8 * stress(Middle) + stress(Guess)) * Change * (1.0 / 6);
  Gas End = gasAt(cutOff(Guess.Energy - Correction), Density, To, Terms);
  End.Viscosity = cutOff(End.Viscosity);
  return End;
}

} // namespace lulesh

#endif
