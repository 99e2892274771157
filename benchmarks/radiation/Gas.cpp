#include "Gas.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace radiation {
namespace {

using Point = std::array<double, 3>;

/// In [0, 1). The standard distributions differ between libraries.
double uniform(std::mt19937 &Random) { return Random() * 0x1p-32; }

Point centreOf(Mesh Grid, Cell At) {
  return {(At.X + 0.5) / Grid.Side, (At.Y + 0.5) / Grid.Side, (At.Z + 0.5) / Grid.Side};
}

/// The ramp's neutral density. The cube is about three optical depths across.
double rampAt(Point At) { return 0.02 + 0.07 * At[0] + 0.04 * At[1] + 0.02 * At[2]; }

/// A linear density's mean along a line is that of its ends.
double rampColumn(Point From, Point To, double Length) {
  return Length * (rampAt(From) + rampAt(To)) / 2;
}

/// L exp(-tau) / (4 pi r^2), for each source and band.
double analyticDirectRate(Mesh Grid, Point At, const std::vector<Source> &Sources) {
  double Rate = 0;
  for (const Source &Star : Sources) {
    const Point From = centreOf(Grid, Star.At);
    const double Distance =
        std::max(std::hypot(At[0] - From[0], At[1] - From[1], At[2] - From[2]), 0.5 / Grid.Side);
    for (int Band = 0; Band < Bands; ++Band) {
      const double Sigma = crossSection(Band, StarTemperature);
      Rate += Star.Luminosity * bandShare(Band) * Sigma *
              std::exp(-Sigma * rampColumn(From, At, Distance)) / (4 * M_PI * Distance * Distance);
    }
  }
  return Rate;
}

/// S (1 - exp(-tau)), with tau taken to the cube's wall. The mean over the sky is a midpoint rule
/// that shares no direction with the kernel.
double analyticDiffuseRate(Point At) {
  constexpr int Rings = 32, Spokes = 64;
  double Sum = 0;
  for (int Ring = 0; Ring < Rings; ++Ring)
    for (int Spoke = 0; Spoke < Spokes; ++Spoke) {
      const double Z = (2 * Ring + 1.0) / Rings - 1, Radius = std::sqrt(1 - Z * Z);
      const double Angle = 2 * M_PI * (Spoke + 0.5) / Spokes;
      const Point Way = {Radius * std::cos(Angle), Radius * std::sin(Angle), Z};
      double Length = INFINITY;
      for (int Axis = 0; Axis < 3; ++Axis)
        Length = std::min(Length, ((Way[Axis] > 0) - At[Axis]) / Way[Axis]);
      const Point Wall = {At[0] + Length * Way[0], At[1] + Length * Way[1],
                          At[2] + Length * Way[2]};
      const double Column = rampColumn(At, Wall, Length);
      for (int Band = 0; Band < Bands; ++Band)
        Sum += bandShare(Band) * (1 - std::exp(-crossSection(Band, GasTemperature) * Column));
    }
  return GroundShare * Sum / (Rings * Spokes);
}

struct ErrorSum {
  double Distance = 0, Size = 0;

  void add(double Value, double Expected) {
    Distance += std::abs(Value - Expected);
    Size += std::abs(Expected);
  }
  double relative() const { return Distance / Size; }
};

} // namespace

std::vector<Source> scatterSources(Mesh Grid, int Count, unsigned Seed) {
  // Enough to ionize about half of the gas in one recombination time.
  constexpr double TotalLuminosity = 1;
  std::mt19937 Random(2 * Seed);
  const auto Coordinate = [&] { return static_cast<int>(uniform(Random) * Grid.Side); };
  std::vector<Source> Sources(Count);
  for (Source &Star : Sources)
    Star = {{Coordinate(), Coordinate(), Coordinate()},
            (0.25 + 1.5 * uniform(Random)) * TotalLuminosity / Count};
  return Sources;
}

void fillWithClouds(Gas &State, unsigned Seed) {
  // The density's logarithm is a sum of plane waves, none of them periodic in the cube.
  constexpr int WaveCount = 48;
  constexpr double Deviation = 0.8, MaxWaveNumber = 30;
  struct Wave {
    double X, Y, Z, Phase;
  } Waves[WaveCount];
  std::mt19937 Random(2 * Seed + 1);
  const auto Number = [&] { return (2 * uniform(Random) - 1) * MaxWaveNumber / State.Grid.Side; };
  for (Wave &Each : Waves)
    Each = {Number(), Number(), Number(), 2 * M_PI * uniform(Random)};

  const int Side = State.Grid.Side, Cells = State.Grid.cells();
  const double Amplitude = Deviation * std::sqrt(2.0 / WaveCount);
  double *Density = State.Density.data(), *Neutral = State.Neutral.data();
#pragma omp target teams distribute parallel for map(to : Waves)
  for (int Index = 0; Index < Cells; ++Index) {
    const Cell At = Mesh{Side}.cellAt(Index);
    double Logarithm = -Deviation * Deviation / 2;
    for (const Wave &Each : Waves)
      Logarithm += Amplitude * std::cos(Each.X * At.X + Each.Y * At.Y + Each.Z * At.Z + Each.Phase);
    Density[Index] = Neutral[Index] = std::fmin(std::exp(Logarithm), MaxDensity);
  }
}

void ionize(Gas &State) {
  const int Cells = State.Grid.cells();
  const double *Density = State.Density.data();
  const double *Direct = State.DirectRate.data(), *Diffuse = State.DiffuseRate.data();
  double *Neutral = State.Neutral.data();
#pragma omp target teams distribute parallel for
  for (int Index = 0; Index < Cells; ++Index) {
    // The smaller root of n = n0 + dt ((Total - n)^2 - Rate n), in the form that does not cancel.
    const double Total = Density[Index];
    const double Linear = 1 + TimeStep * (Direct[Index] + Diffuse[Index] + 2 * Total);
    const double Constant = Neutral[Index] + TimeStep * Total * Total;
    Neutral[Index] = 2 * Constant / (Linear + std::sqrt(Linear * Linear - 4 * TimeStep * Constant));
  }
}

void fillWithRamp(Gas &State) {
  for (int Index = 0; Index < State.Grid.cells(); ++Index) {
    const double Atoms = rampAt(centreOf(State.Grid, State.Grid.cellAt(Index)));
    State.Neutral[Index] = Atoms;
    State.Density[Index] = Atoms + std::sqrt(Atoms);
  }
  State.Neutral.upload();
  State.Density.upload();
}

RampErrors checkRamp(Gas &State, const std::vector<Source> &Sources) {
  State.Neutral.download();
  State.DirectRate.download();
  State.DiffuseRate.download();
  constexpr int Samples = 200;
  std::mt19937 Random;
  ErrorSum Direct, Diffuse, Ionization;
  for (int Sample = 0; Sample < Samples; ++Sample) {
    const int Index = static_cast<int>(uniform(Random) * State.Grid.cells());
    const Point At = centreOf(State.Grid, State.Grid.cellAt(Index));
    Direct.add(State.DirectRate[Index], analyticDirectRate(State.Grid, At, Sources));
    Diffuse.add(State.DiffuseRate[Index], analyticDiffuseRate(At));

    const double Atoms = State.Neutral[Index], Ions = State.Density[Index] - Atoms;
    const double Rate = State.DirectRate[Index] + State.DiffuseRate[Index];
    Ionization.add((Atoms - rampAt(At)) / TimeStep, Ions * Ions - Rate * Atoms);
  }
  return {Direct.relative(), Diffuse.relative(), Ionization.relative()};
}

} // namespace radiation
