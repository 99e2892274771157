// Diffuse radiation, by bundles of parallel rays. A bundle has one ray for each cell of the face
// that it enters most squarely. A ray that leaves by a side comes back dark on the opposite side,
// so every ray is equally long and a bundle meets every cell once.
//
// Bundles add to a cell in any order. They do so in fixed point, so that runs repeat bit for bit.
#include "Transfer.h"

#include <algorithm>
#include <cmath>
#include <tuple>

// Define this on the command line to try other techniques on the same region.
#ifndef DIFFUSE_CLAUSES
#define DIFFUSE_CLAUSES precision(float) math(fast)
#endif

namespace radiation {
namespace {

constexpr int SlopeBits = 16;

/// For the unit vector (X, Y, Z). Rows are contiguous, so a warp's rays touch adjacent cells. For
/// that, bundles that run along x use the swapped copy of the mesh, in which they run along y.
Direction directionOf(Mesh Grid, double X, double Y, double Z) {
  const int Side = Grid.Side;
  int Start = 0, PlaneStride = Side * Side, RowStride = Side;
  if (std::abs(X) > std::max(std::abs(Y), std::abs(Z))) {
    std::swap(X, Y);
    Start = Grid.cells();
  }
  if (std::abs(Y) > std::abs(Z)) {
    std::swap(Y, Z);
    std::swap(PlaneStride, RowStride);
  }
  if (Z < 0) {
    Start += (Side - 1) * PlaneStride;
    PlaneStride = -PlaneStride;
  }
  const auto SlopeOf = [&](double Part) {
    return static_cast<int>(std::lround(Part / std::abs(Z) * (1 << SlopeBits)));
  };
  return {Start, PlaneStride, RowStride, SlopeOf(X), SlopeOf(Y), 0.5 / (std::abs(Z) * Side)};
}

/// A Fibonacci spiral, whose points stand for equal solid angles. Bundles that cross the same
/// planes in the same order are adjacent, and share the cache.
std::vector<Direction> spreadDirections(Mesh Grid, int Count) {
  const double GoldenAngle = M_PI * (3 - std::sqrt(5.0));
  std::vector<Direction> Result;
  for (int I = 0; I < Count; ++I) {
    const double Z = 1 - (2 * I + 1.0) / Count, Radius = std::sqrt(1 - Z * Z);
    Result.push_back(directionOf(Grid, Radius * std::cos(GoldenAngle * I),
                                 Radius * std::sin(GoldenAngle * I), Z));
  }
  std::sort(Result.begin(), Result.end(), [](const Direction &A, const Direction &B) {
    return std::tie(A.Start, A.PlaneStride) < std::tie(B.Start, B.PlaneStride);
  });
  return Result;
}

/// A ray's place along one sideways axis, in the units of a slope.
struct Track {
  int Position, Slope;

  Track(int Cell, int Slope) : Position((2 * Cell + 1) << (SlopeBits - 1)), Slope(Slope) {}

  int cell() const { return Position >> SlopeBits; }

  /// Moves on by one plane. True if the ray left the mesh and came back.
  bool advance(int Side) {
    const int Width = Side << SlopeBits;
    Position += Slope;
    const int Jump = Position < 0 ? Width : Position >= Width ? -Width : 0;
    Position += Jump;
    return Jump != 0;
  }
};

int swappedIndex(Mesh Grid, int Index) {
  const Cell At = Grid.cellAt(Index);
  return Grid.cells() + Grid.indexOf({At.Y, At.X, At.Z});
}

} // namespace

DiffuseLight::DiffuseLight(Mesh Grid, int DirectionCount, double MaxDensity)
    : Grid(Grid), Directions(spreadDirections(Grid, DirectionCount)) {
  // No ray is brighter than the densest gas, fully ionized, along the cube's diagonal.
  const double MaxRate =
      ThresholdCrossSection * GroundShare * MaxDensity * MaxDensity * std::sqrt(3.0);
  TallyScale = 0x1p62 / (MaxRate * DirectionCount);

  const int Size = 2 * Grid.cells();
  Absorbers.reset(new double[Size]);
  Glow.reset(new double[Size]);
  Tallies.reset(new int64_t[Size]);
  [[maybe_unused]] const Direction *Bundles = Directions.data();
  [[maybe_unused]] double *Atoms = Absorbers.get(), *Emitted = Glow.get();
  [[maybe_unused]] int64_t *Sums = Tallies.get();
#pragma omp target enter data map(to : Bundles[0 : DirectionCount])                                \
    map(alloc : Atoms[0 : Size], Emitted[0 : Size], Sums[0 : Size])
}

DiffuseLight::~DiffuseLight() {
  [[maybe_unused]] const int Size = 2 * Grid.cells();
  [[maybe_unused]] const Direction *Bundles = Directions.data();
  [[maybe_unused]] double *Atoms = Absorbers.get(), *Emitted = Glow.get();
  [[maybe_unused]] int64_t *Sums = Tallies.get();
#pragma omp target exit data map(delete : Bundles[0 : Directions.size()])                          \
    map(delete : Atoms[0 : Size], Emitted[0 : Size], Sums[0 : Size])
}

void DiffuseLight::traceBundles(int First, int End) const {
  const int Side = Grid.Side, Rays = (End - First) * Side * Side;
  const double Scale = TallyScale;
  const Direction *Bundles = &Directions[First];
  const double *Atoms = Absorbers.get(), *Emitted = Glow.get();
  int64_t *Sums = Tallies.get();

#pragma approx DIFFUSE_CLAUSES label("diffuse")
#pragma omp target teams distribute parallel for num_teams(teamsFor(Rays)) thread_limit(TeamSize)
  for (int Ray = 0; Ray < Rays; ++Ray) {
    const Cell Entry = Mesh{Side}.cellAt(Ray);
    const Direction Bundle = Bundles[Entry.Z];
    Track Along(Entry.X, Bundle.SlopeAlong), Across(Entry.Y, Bundle.SlopeAcross);
    double Light[Bands] = {};
    for (int Plane = 0; Plane < Side; ++Plane) {
      const int Index = Bundle.Start + Plane * Bundle.PlaneStride +
                        Across.cell() * Bundle.RowStride + Along.cell();
      const double Column = Atoms[Index] * Bundle.HalfPath, Limit = Emitted[Index];
      const bool LeftRow = Along.advance(Side), LeftPlane = Across.advance(Side);
      double Rate = 0;
#pragma unroll
      for (int Band = 0; Band < Bands; ++Band) {
        // Two equal steps: to the cell's centre, and out.
        const double Absorbed = -std::expm1(-crossSection(Band, GasTemperature) * Column);
        const double AtCentre = Light[Band] + Absorbed * (Limit - Light[Band]);
        Light[Band] = LeftRow || LeftPlane ? 0 : AtCentre + Absorbed * (Limit - AtCentre);
        Rate += bandShare(Band) * AtCentre;
      }
      const auto Share = static_cast<int64_t>(Rate * Scale);
#pragma omp atomic
      Sums[Index] += Share;
    }
  }
}

void DiffuseLight::computeRates(const double *Density, const double *Neutral, double *Rates,
                                const std::function<void()> &Pause) const {
  const int Side = Grid.Side, Cells = Grid.cells(), BundleCount = Directions.size();
  const double Scale = TallyScale;
  double *Atoms = Absorbers.get(), *Emitted = Glow.get();
  int64_t *Sums = Tallies.get();

#pragma omp target teams distribute parallel for
  for (int Index = 0; Index < Cells; ++Index) {
    const int Swapped = swappedIndex({Side}, Index);
    const double Ions = Density[Index] - Neutral[Index];
    Atoms[Index] = Atoms[Swapped] = Neutral[Index];
    // The source function: the rate in gas so thick that each photon is absorbed where it is made.
    Emitted[Index] = Emitted[Swapped] = GroundShare * Ions * Ions / Neutral[Index];
    Sums[Index] = Sums[Cells + Index] = 0;
  }

  const int Halfway = Pause ? BundleCount / 2 : 0;
  if (Halfway)
    traceBundles(0, Halfway);
  if (Pause)
    Pause();
  traceBundles(Halfway, BundleCount);

#pragma omp target teams distribute parallel for
  for (int Index = 0; Index < Cells; ++Index)
    Rates[Index] = (Sums[Index] + Sums[swappedIndex({Side}, Index)]) / (Scale * BundleCount);
}

} // namespace radiation
