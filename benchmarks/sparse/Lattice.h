// The two test matrices, row by row. Each is the conductance matrix of a cubic lattice whose
// surroundings are held at zero, so it is symmetric and positive definite.
#ifndef APPROX_BENCHMARKS_SPARSE_LATTICE_H
#define APPROX_BENCHMARKS_SPARSE_LATTICE_H

#include <cstdint>

namespace sparse {

/// A number in [0, 1) that depends only on its arguments, by SplitMix64's mixing function.
inline double uniform(std::uint64_t Seed, std::uint64_t Key) {
  std::uint64_t Bits = ((Seed << 40) + Key + 1) * 0x9e3779b97f4a7c15;
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((Bits ^ Bits >> 31) >> 11) * 0x1p-53;
}

struct Lattice {
  /// Nodes along an edge.
  int Side;
  /// If false, unit bonds along the axes give the seven-point Laplacian. If true, the bonds have
  /// random strengths, and four in five of the diagonal neighbours are bonded too.
  bool Irregular;
  unsigned Seed;

  int rows() const { return Side * Side * Side; }

  bool inside(int X, int Y, int Z) const {
    return X >= 0 && X < Side && Y >= 0 && Y < Side && Z >= 0 && Z < Side;
  }

  /// The conductance from a node to its neighbour, or 0 where there is no bond.
  double bond(int X, int Y, int Z, int DX, int DY, int DZ) const {
    const int Distance = DX * DX + DY * DY + DZ * DZ;
    if (!Irregular || Distance == 0)
      return Distance == 1 ? 1 : 0;
    // Both ends must agree on the key: it holds the midpoint, and which diagonal passes through.
    const std::uint64_t Span = 2 * Side + 1;
    const std::uint64_t Midpoint =
        ((2 * Z + DZ + 1) * Span + (2 * Y + DY + 1)) * Span + (2 * X + DX + 1);
    const int Direction = 9 * DZ + 3 * DY + DX;
    const std::uint64_t Key = 2 * (14 * Midpoint + (Direction < 0 ? -Direction : Direction));
    if (Distance > 1 && uniform(Seed, Key) < 0.2)
      return 0;
    const double Draw = uniform(Seed, Key + 1);
    return (0.02 + 1.98 * Draw * Draw) / Distance;
  }

  /// Calls `Visit(Column, Value)` for each entry of a row, in the order of the columns.
  template <class Visitor> [[gnu::always_inline]] void forEachEntry(int Row, Visitor Visit) const {
    if (Row >= rows())
      return;
    const int X = Row % Side, Y = Row / Side % Side, Z = Row / Side / Side;
    double Diagonal = 0;
    for (int Step = 0; Step < 27; ++Step)
      Diagonal += bond(X, Y, Z, Step % 3 - 1, Step / 3 % 3 - 1, Step / 9 - 1);
    for (int Step = 0; Step < 27; ++Step) {
      const int DX = Step % 3 - 1, DY = Step / 3 % 3 - 1, DZ = Step / 9 - 1;
      const double Value = Step == 13 ? Diagonal : -bond(X, Y, Z, DX, DY, DZ);
      if (Value != 0 && inside(X + DX, Y + DY, Z + DZ))
        Visit(Row + (DZ * Side + DY) * Side + DX, Value);
    }
  }
};

} // namespace sparse

#endif
