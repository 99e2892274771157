// The geometry of one trilinear hexahedron, in modal form.
//
// With reference coordinates (u, v, w) in [-1, 1]^3, a field given at the eight corners is
//   m0 + m1 u + m2 v + m3 uv + m4 w + m5 uw + m6 vw + m7 uvw.
// Bit A of an index stands for axis A, in corners and modes alike, so a Walsh-Hadamard transform
// turns one into the other. Volumes, areas and hourglass patterns are short formulas in the modes.
#ifndef APPROX_BENCHMARKS_LULESH_HEXAHEDRON_H
#define APPROX_BENCHMARKS_LULESH_HEXAHEDRON_H

namespace lulesh {

struct Vec3 {
  double X, Y, Z;
};

inline Vec3 operator+(Vec3 A, Vec3 B) { return {A.X + B.X, A.Y + B.Y, A.Z + B.Z}; }
inline Vec3 operator-(Vec3 A, Vec3 B) { return {A.X - B.X, A.Y - B.Y, A.Z - B.Z}; }
inline Vec3 operator*(double S, Vec3 A) { return {S * A.X, S * A.Y, S * A.Z}; }
inline double dot(Vec3 A, Vec3 B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }
inline Vec3 cross(Vec3 A, Vec3 B) {
  return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}

/// Arrays of `Count` vectors hold one component after the other, so that accesses coalesce.
inline Vec3 load(const double *Array, int Count, int I) {
  return {Array[I], Array[Count + I], Array[2 * Count + I]};
}

inline void store(double *Array, int Count, int I, Vec3 Value) {
  Array[I] = Value.X;
  Array[Count + I] = Value.Y;
  Array[2 * Count + I] = Value.Z;
}

/// A vector field on one element: eight corner values, or eight modes. Every loop over one is
/// unrolled, which keeps it in registers.
struct Field {
  Vec3 At[8];
};

/// The mode that is linear along `Axis`, counted cyclically.
constexpr int linear(int Axis) { return 1 << Axis % 3; }

/// The mode that is bilinear in the two axes other than `Axis`.
constexpr int twist(int Axis) { return 7 - linear(Axis); }

/// The modes of the nodal field `Values` on element `E`.
inline Field gatherModes(const double *Values, int Nodes, const int *CornerNode, int Elements,
                         int E) {
  Field F;
#pragma unroll
  for (int C = 0; C < 8; ++C)
    F.At[C] = 0.125 * load(Values, Nodes, CornerNode[C * Elements + E]);
#pragma unroll
  for (int Axis = 0; Axis < 3; ++Axis)
#pragma unroll
    for (int C = 0; C < 8; ++C)
      if (int Upper = C | linear(Axis); Upper != C) {
        Vec3 Low = F.At[C], High = F.At[Upper];
        F.At[C] = High + Low;
        F.At[Upper] = High - Low;
      }
  return F;
}

/// Replaces modes with the values they give at the corners.
inline void evaluateAtCorners(Field &F) {
#pragma unroll
  for (int Axis = 0; Axis < 3; ++Axis)
#pragma unroll
    for (int C = 0; C < 8; ++C)
      if (int Upper = C | linear(Axis); Upper != C) {
        Vec3 Mean = F.At[C], Slope = F.At[Upper];
        F.At[C] = Mean - Slope;
        F.At[Upper] = Mean + Slope;
      }
}

/// A quarter of the area vector of the cross-section at `Where`, from -1 to 1, along `Axis`.
inline Vec3 section(const Field &Shape, int Axis, double Where) {
  return cross(Shape.At[linear(Axis + 1)] + Where * Shape.At[twist(Axis + 2)],
               Shape.At[linear(Axis + 2)] + Where * Shape.At[twist(Axis + 1)]);
}

/// The same for the cross-section through the centre.
inline Vec3 midSection(const Field &Shape, int Axis) {
  return cross(Shape.At[linear(Axis + 1)], Shape.At[linear(Axis + 2)]);
}

/// By how much the mean of the two faces across `Axis` exceeds the middle section.
inline Vec3 flare(const Field &Shape, int Axis) {
  return cross(Shape.At[twist(Axis + 2)], Shape.At[twist(Axis + 1)]);
}

/// The integral of the Jacobian's determinant, in closed form.
inline double volume(const Field &Shape) {
  double Flares = 0;
#pragma unroll
  for (int Axis = 0; Axis < 3; ++Axis)
    Flares += dot(Shape.At[linear(Axis)], flare(Shape, Axis));
  return 8 * dot(Shape.At[linear(0)], midSection(Shape, 0)) + 8.0 / 3 * Flares;
}

/// The derivative of the volume by the mode linear(Axis).
inline Vec3 volumeByLinear(const Field &Shape, int Axis) {
  return 8 * midSection(Shape, Axis) + 8.0 / 3 * flare(Shape, Axis);
}

/// The derivative of the volume by the mode twist(Axis). Modes 0 and 7 do not change the volume.
inline Vec3 volumeByTwist(const Field &Shape, int Axis) {
  return 8.0 / 3 *
         (cross(Shape.At[twist(Axis + 2)], Shape.At[linear(Axis + 1)]) +
          cross(Shape.At[linear(Axis + 2)], Shape.At[twist(Axis + 1)]));
}

} // namespace lulesh

#endif
