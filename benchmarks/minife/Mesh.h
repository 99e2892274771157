// The problem: steady heat conduction in the unit cube, whose face x = 1 is held at temperature 1
// and the other five at 0, on a mesh of hexahedra.
#ifndef APPROX_BENCHMARKS_MINIFE_MESH_H
#define APPROX_BENCHMARKS_MINIFE_MESH_H

#include <cstdint>

namespace minife {

struct Point {
  double X, Y, Z;
};

/// A node's place in the lattice. Each index runs from 0 to Mesh::Side.
struct Node {
  int I, J, K;
};

struct Mesh {
  /// Elements along an edge of the cube.
  int Side;
  /// How far an inner node may lie from its lattice point along each axis, in element widths.
  /// Without it all inner rows of the matrix are equal, which flatters any approximation.
  double Jitter;
  uint64_t Seed;

  int nodes() const { return (Side + 1) * (Side + 1) * (Side + 1); }
  int indexOf(Node N) const { return (N.K * (Side + 1) + N.J) * (Side + 1) + N.I; }
  Node nodeAt(int Index) const {
    const int Width = Side + 1;
    return {Index % Width, Index / Width % Width, Index / (Width * Width)};
  }

  /// Only inner nodes are unknowns, and each has a row of the matrix.
  int rows() const { return (Side - 1) * (Side - 1) * (Side - 1); }
  int rowOf(Node N) const { return ((N.K - 1) * (Side - 1) + N.J - 1) * (Side - 1) + N.I - 1; }
  Node nodeOfRow(int Row) const {
    const int Width = Side - 1;
    return {Row % Width + 1, Row / Width % Width + 1, Row / (Width * Width) + 1};
  }

  bool isEnd(int Index) const { return Index == 0 || Index == Side; }
  bool onBoundary(Node N) const { return isEnd(N.I) || isEnd(N.J) || isEnd(N.K); }

  /// The hot face's rim takes the mean of the faces that meet there. Either face's own value would
  /// cost the solution an order of accuracy.
  double boundaryTemperature(Node N) const {
    return N.I == Side ? 1.0 / (1 + isEnd(N.J) + isEnd(N.K)) : 0.0;
  }

  Point position(Node N) const {
    const double Reach = onBoundary(N) ? 0.0 : Jitter;
    const uint64_t Key = (Seed << 32) + 3 * static_cast<uint64_t>(indexOf(N));
    return {(N.I + Reach * noise(Key)) / Side, (N.J + Reach * noise(Key + 1)) / Side,
            (N.K + Reach * noise(Key + 2)) / Side};
  }

  /// Uniform in [-1, 1), by the SplitMix64 mixer.
  static double noise(uint64_t Key) {
    Key *= 0x9e3779b97f4a7c15;
    Key = (Key ^ (Key >> 30)) * 0xbf58476d1ce4e5b9;
    Key = (Key ^ (Key >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>((Key ^ (Key >> 31)) >> 11) * 0x1p-52 - 1.0;
  }
};

} // namespace minife

#endif
