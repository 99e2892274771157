// Finite-element assembly of the Laplacian on trilinear hexahedra, with 2 x 2 x 2 Gauss points.
//
// A thread owns a row and gathers it from the eight elements round its node. Each Jacobian is thus
// computed eight times, but every entry is written once, coalesced and without atomics.
#include "System.h"

#include <cmath>

namespace minife {
namespace {

constexpr int Corners = 8;

Point operator+(Point A, Point B) { return {A.X + B.X, A.Y + B.Y, A.Z + B.Z}; }
Point operator*(double S, Point A) { return {S * A.X, S * A.Y, S * A.Z}; }
double dot(Point A, Point B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }
Point cross(Point A, Point B) {
  return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}

/// The gradient of a corner's shape function on the reference element [0, 1]^3. The bits of a
/// corner's number are its coordinates there.
Point shapeGradient(int Corner, Point At) {
  const double U = Corner & 1 ? At.X : 1 - At.X;
  const double V = Corner & 2 ? At.Y : 1 - At.Y;
  const double W = Corner & 4 ? At.Z : 1 - At.Z;
  return {(Corner & 1 ? V : -V) * W, (Corner & 2 ? W : -W) * U, (Corner & 4 ? U : -U) * V};
}

Point gaussPoint(int Number) {
  constexpr double Low = 0.21132486540518713; // (1 - 1 / sqrt(3)) / 2
  return {Number & 1 ? 1 - Low : Low, Number & 2 ? 1 - Low : Low, Number & 4 ? 1 - Low : Low};
}

/// Which of a row's entries belongs to a corner of one of the elements round the row's node.
constexpr int entryOf(int Element, int Corner) {
  const auto Offset = [](int Bits) { return (Bits & 1) + 3 * (Bits >> 1 & 1) + 9 * (Bits >> 2); };
  return Offset(Element) + Offset(Corner);
}

Node neighbour(Node Centre, int Entry) {
  return {Centre.I + Entry % 3 - 1, Centre.J + Entry / 3 % 3 - 1, Centre.K + Entry / 9 - 1};
}

/// Adds one element's integrals of grad(centre's shape) . grad(corner's shape) to the row.
[[gnu::always_inline]] inline void addElement(int Element, const Point (&Vertices)[Corners],
                                              double (&Stiffness)[RowLength]) {
  const int Centre = Corners - 1 - Element;
#pragma nounroll
  for (int Gauss = 0; Gauss < Corners; ++Gauss) {
    const Point At = gaussPoint(Gauss);
    Point AlongU{}, AlongV{}, AlongW{};
#pragma unroll
    for (int Corner = 0; Corner < Corners; ++Corner) {
      const Point Slope = shapeGradient(Corner, At);
      AlongU = AlongU + Slope.X * Vertices[Corner];
      AlongV = AlongV + Slope.Y * Vertices[Corner];
      AlongW = AlongW + Slope.Z * Vertices[Corner];
    }
    // The rows of the Jacobian's adjugate turn reference gradients into physical ones.
    const Point DualU = cross(AlongV, AlongW);
    const Point DualV = cross(AlongW, AlongU);
    const Point DualW = cross(AlongU, AlongV);
    const Point Own = shapeGradient(Centre, At);
    const double Weight = 1 / (Corners * dot(AlongU, DualU));
    const Point Flux = Weight * (Own.X * DualU + Own.Y * DualV + Own.Z * DualW);
    const Point ReferenceFlux = {dot(Flux, DualU), dot(Flux, DualV), dot(Flux, DualW)};
#pragma unroll
    for (int Corner = 0; Corner < Corners; ++Corner)
      Stiffness[entryOf(Element, Corner)] += dot(ReferenceFlux, shapeGradient(Corner, At));
  }
}

/// Calls `Visit(Entry, Column, Value)` for each entry of a row and returns its right-hand side, to
/// which the known boundary temperatures move. Inlining and unrolling keep the row in registers.
template <class Visitor>
[[gnu::always_inline]] inline double integrateRow(Mesh Grid, const double *Coordinates, int Row,
                                                  Visitor Visit) {
  const Node Centre = Grid.nodeOfRow(Row);
  const size_t Nodes = Grid.nodes();
  double Stiffness[RowLength] = {};
#pragma unroll
  for (int Element = 0; Element < Corners; ++Element) {
    Point Vertices[Corners];
#pragma unroll
    for (int Corner = 0; Corner < Corners; ++Corner) {
      const double *X = Coordinates + Grid.indexOf(neighbour(Centre, entryOf(Element, Corner)));
      Vertices[Corner] = {X[0], X[Nodes], X[2 * Nodes]};
    }
    addElement(Element, Vertices, Stiffness);
  }

  double Load = 0;
#pragma unroll
  for (int Entry = 0; Entry < RowLength; ++Entry) {
    const Node Other = neighbour(Centre, Entry);
    const bool Known = Grid.onBoundary(Other);
    if (Known)
      Load -= Stiffness[Entry] * Grid.boundaryTemperature(Other);
    Visit(Entry, Known ? Row : Grid.rowOf(Other), Known ? 0.0 : Stiffness[Entry]);
  }
  return Load;
}

} // namespace

void placeNodes(Mesh Grid, double *Coordinates) {
  const size_t Nodes = Grid.nodes();
#pragma omp target teams distribute parallel for firstprivate(Grid)
  for (int Index = 0; Index < Grid.nodes(); ++Index) {
    const Point Place = Grid.position(Grid.nodeAt(Index));
    Coordinates[Index] = Place.X;
    Coordinates[Index + Nodes] = Place.Y;
    Coordinates[Index + 2 * Nodes] = Place.Z;
  }
}

void assemble(Mesh Grid, const double *Coordinates, double *Values, int *Columns, double *Load) {
  const int Rows = Grid.rows();
#pragma approx precision(float) label("assembly")
#pragma omp target teams distribute parallel for firstprivate(Grid)
  for (int Row = 0; Row < Rows; ++Row) {
    const size_t Start = rowStart(Row);
    Load[Row] = integrateRow(Grid, Coordinates, Row, [=](size_t Entry, int Column, double Value) {
      Columns[Start + Entry * SliceRows] = Column;
      Values[Start + Entry * SliceRows] = Value;
    });
  }
}

double trueResidual(Mesh Grid, const double *Coordinates, const double *Solution) {
  const int Rows = Grid.rows();
  double Left = 0, Whole = 0;
#pragma omp target teams distribute parallel for firstprivate(Grid) reduction(+ : Left, Whole)
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
    const double Load = integrateRow(Grid, Coordinates, Row, [&](int, int Column, double Value) {
      Sum += Value * Solution[Column];
    });
    Left += (Load - Sum) * (Load - Sum);
    Whole += Load * Load;
  }
  return std::sqrt(Left / Whole);
}

} // namespace minife
