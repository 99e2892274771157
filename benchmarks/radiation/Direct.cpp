// Point sources, by long characteristics: one ray from every source to every cell.
#include "Transfer.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

// Define this on the command line to try other techniques on the same region.
#ifndef DIRECT_CLAUSES
#define DIRECT_CLAUSES precision(float) math(fast)
#endif

namespace radiation {
namespace {

/// A ray's extent along one axis, in cells, and the stride that leads towards its end.
struct Leg {
  int Cells, Stride;
};

Leg legOf(int Offset, int Stride) {
  return {std::abs(Offset), Offset > 0 ? Stride : Offset < 0 ? -Stride : 0};
}

/// A ray's sideways motion. Integers choose the cells, so no rounding can lead out of the mesh.
struct Drift {
  Leg Way;
  double Slope;
  int Remainder = 0;
  /// How far the ray is on its way to the next cell.
  double Fraction = 0;

  /// Moves on by one of `Planes` planes, and returns the change of index.
  int advance(int Planes) {
    Remainder += Way.Cells;
    Fraction += Slope;
    if (Remainder < Planes)
      return 0;
    Remainder -= Planes;
    Fraction -= 1;
    return Way.Stride;
  }
};

double mix(double From, double To, double Fraction) { return From + Fraction * (To - From); }

/// The mean of `Values` between two cells' centres: the trapezoid rule over the planes across the
/// longest axis, with bilinear interpolation in each.
double meanAlongRay(Mesh Grid, const double *Values, Cell From, Cell To) {
  Leg Main = legOf(To.Z - From.Z, Grid.Side * Grid.Side);
  Leg First = legOf(To.X - From.X, 1), Second = legOf(To.Y - From.Y, Grid.Side);
  if (Second.Cells > Main.Cells)
    std::swap(Second, Main);
  if (First.Cells > Main.Cells)
    std::swap(First, Main);

  const int Planes = std::max(Main.Cells, 1);
  const double PerPlane = 1.0 / Planes;
  Drift U{First, First.Cells * PerPlane}, V{Second, Second.Cells * PerPlane};
  int Index = Grid.indexOf(From);
  double Sum = (Values[Index] + Values[Grid.indexOf(To)]) / 2;
  for (int Plane = 1; Plane < Planes; ++Plane) {
    Index += Main.Stride + U.advance(Planes) + V.advance(Planes);
    const int Next = Index + Second.Stride;
    Sum += mix(mix(Values[Index], Values[Index + First.Stride], U.Fraction),
               mix(Values[Next], Values[Next + First.Stride], U.Fraction), V.Fraction);
  }
  return Sum * PerPlane;
}

double rateFrom(Mesh Grid, const double *Neutral, Source Star, Cell At) {
  const int X = At.X - Star.At.X, Y = At.Y - Star.At.Y, Z = At.Z - Star.At.Z;
  // The source's own cell is lit as if from half a cell away.
  const double Distance = std::sqrt(std::fmax(X * X + Y * Y + Z * Z, 0.25)) / Grid.Side;
  const double Column = Distance * meanAlongRay(Grid, Neutral, Star.At, At);
  double Absorbed = 0;
#pragma unroll
  for (int Band = 0; Band < Bands; ++Band) {
    const double Sigma = crossSection(Band, StarTemperature);
    Absorbed += bandShare(Band) * Sigma * std::exp(-Sigma * Column);
  }
  return Star.Luminosity * Absorbed / (4 * M_PI * Distance * Distance);
}

} // namespace

DirectLight::DirectLight(Mesh Grid, std::vector<Source> AllSources)
    : Grid(Grid), Sources(std::move(AllSources)) {
  [[maybe_unused]] const Source *Stars = Sources.data();
#pragma omp target enter data map(to : Stars[0 : Sources.size()])
}

DirectLight::~DirectLight() {
  [[maybe_unused]] const Source *Stars = Sources.data();
#pragma omp target exit data map(delete : Stars[0 : Sources.size()])
}

void DirectLight::computeRates(const double *Neutral, double *Rates) const {
  const int Side = Grid.Side, Cells = Grid.cells(), StarCount = Sources.size();
  const Source *Stars = Sources.data();
#pragma approx DIRECT_CLAUSES label("direct")
#pragma omp target teams distribute parallel for num_teams(teamsFor(Cells)) thread_limit(TeamSize)
  for (int Index = 0; Index < Cells; ++Index) {
    const Mesh Cube{Side};
    const Cell At = Cube.cellAt(Index);
    double Rate = 0;
    for (int Star = 0; Star < StarCount; ++Star)
      Rate += rateFrom(Cube, Neutral, Stars[Star], At);
    Rates[Index] = Rate;
  }
}

} // namespace radiation
