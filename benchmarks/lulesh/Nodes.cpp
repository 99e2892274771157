// The first half of a step: each element pushes on its corners, and the nodes move.
#include "Hexahedron.h"
#include "Mesh.h"

#include <cmath>

namespace lulesh {
namespace {

constexpr double HourglassDamping = 0.03;
constexpr double VelocityCutoff = 1e-7;

enum Forces { Stress = 1, Hourglass = 2, AllForces = Stress | Hourglass };

/// Each face hands a quarter of the force on it to each of its corners.
inline void addStress(Field &Force, const Field &Shape, double Pressure) {
#pragma unroll
  for (int Axis = 0; Axis < 3; ++Axis)
    Force.At[linear(Axis)] =
        Force.At[linear(Axis)] + Pressure * (midSection(Shape, Axis) + flare(Shape, Axis));
}

/// Flanagan and Belytschko's filter. It damps the four modes that one-point integration cannot
/// see, less the part of each that a linear velocity field has on a distorted element.
inline void addHourglass(Field &Force, const Field &Shape, const Field &Motion, double Volume,
                         double Damping) {
  Field Gradient;
#pragma unroll
  for (int Axis = 0; Axis < 3; ++Axis) {
    Gradient.At[linear(Axis)] = volumeByLinear(Shape, Axis);
    Gradient.At[twist(Axis)] = volumeByTwist(Shape, Axis);
  }
  const double PerVolume = 1 / Volume;
#pragma unroll
  for (int Pattern = 0; Pattern < 4; ++Pattern) {
    const int Mode = Pattern < 3 ? twist(Pattern) : 7;
    const Vec3 Distortion = PerVolume * Shape.At[Mode];
    Vec3 Rate = Motion.At[Mode];
#pragma unroll
    for (int K = 1; K < 7; ++K)
      Rate = Rate - dot(Distortion, Gradient.At[K]) * Motion.At[K];
    const Vec3 Drag = -8 * Damping * Rate;
    Force.At[Mode] = Force.At[Mode] + Drag;
#pragma unroll
    for (int K = 1; K < 7; ++K)
      Force.At[K] = Force.At[K] - dot(Distortion, Gradient.At[K]) * Drag;
  }
}

/// Elements write to corners of their own and nodes gather them, so results repeat bit for bit.
template <Forces Which> void computeCornerForces(Mesh &M) {
  const int Elements = M.Elements, Nodes = M.Nodes;
  const int *CornerNode = M.CornerNode.get();
  const double *Position = M.Position.get(), *Velocity = M.Velocity.get(), *Mass = M.Mass.get(),
               *Volume = M.Volume.get(), *Pressure = M.Pressure.get(),
               *Viscosity = M.Viscosity.get(), *SoundSpeed = M.SoundSpeed.get();
  double *CornerForce = M.CornerForce.get();

#pragma approx idle(IdlePeriod) label("quiet")
#pragma omp target teams distribute parallel for
  for (int E = 0; E < Elements; ++E) {
#pragma approx precision(float) math(fast) label("arithmetic")
    {
      const Field Shape = gatherModes(Position, Nodes, CornerNode, Elements, E);
      Field Force = {};
      if constexpr (Which & Hourglass) {
        const Field Motion = gatherModes(Velocity, Nodes, CornerNode, Elements, E);
        double Absolute = Mass[E] * Volume[E];
        addHourglass(Force, Shape, Motion, Absolute,
                     HourglassDamping * SoundSpeed[E] * Mass[E] / std::cbrt(Absolute));
      }
      if constexpr (Which & Stress)
        addStress(Force, Shape, Pressure[E] + Viscosity[E]);
      evaluateAtCorners(Force);
#pragma unroll
      for (int C = 0; C < 8; ++C)
        store(CornerForce, 8 * Elements, C * Elements + E, Force.At[C]);
    }
  }
}

inline Vec3 sumCorners(const double *CornerForce, int Elements, const int *CornerOwner, int Nodes,
                       int N) {
  int Owners[8], Any = None;
#pragma unroll
  for (int C = 0; C < 8; ++C) {
    Owners[C] = CornerOwner[C * Nodes + N];
    Any = Owners[C] > Any ? Owners[C] : Any;
  }
  Vec3 Sum = {};
#pragma unroll
  for (int C = 0; C < 8; ++C) {
    // Loading without a branch lets all 24 loads be in flight at once. A neighbour stands in for a
    // missing element, since `idle` wakes a node for whatever it loads.
    const int E = Owners[C];
    Vec3 Force = load(CornerForce, 8 * Elements, C * Elements + (E == None ? Any : E));
    Sum = Sum + (E == None ? 0.0 : 1.0) * Force;
  }
  return Sum;
}

void computeHourglassForces(Mesh &M) {
  computeCornerForces<Hourglass>(M);

  const int Elements = M.Elements, Nodes = M.Nodes;
  const int *CornerOwner = M.CornerOwner.get();
  const double *CornerForce = M.CornerForce.get();
  double *HourglassForce = M.HourglassForce.get();

#pragma approx idle(IdlePeriod) label("quiet")
#pragma omp target teams distribute parallel for
  for (int N = 0; N < Nodes; ++N)
    store(HourglassForce, Nodes, N, sumCorners(CornerForce, Elements, CornerOwner, Nodes, N));
}

inline double settle(double Speed, bool Pinned) {
  return Pinned || std::fabs(Speed) < VelocityCutoff ? 0 : Speed;
}

/// Stays in double: a step adds too little to a position for a float to hold.
void moveNodes(Mesh &M, double Dt, bool AddHourglass) {
  const int Elements = M.Elements, Nodes = M.Nodes;
  const int *CornerOwner = M.CornerOwner.get();
  const unsigned char *Pinned = M.Pinned.get();
  const double *CornerForce = M.CornerForce.get(), *HourglassForce = M.HourglassForce.get(),
               *NodeMass = M.NodeMass.get();
  double *Position = M.Position.get(), *Velocity = M.Velocity.get();

#pragma approx idle(IdlePeriod) label("quiet")
#pragma omp target teams distribute parallel for
  for (int N = 0; N < Nodes; ++N) {
    const Vec3 Place = load(Position, Nodes, N);
    const int Planes = Pinned[N];
    Vec3 Force = sumCorners(CornerForce, Elements, CornerOwner, Nodes, N);
    if (AddHourglass)
      Force = Force + load(HourglassForce, Nodes, N);
    Vec3 V = load(Velocity, Nodes, N) + Dt / NodeMass[N] * Force;
    V = {settle(V.X, Planes & 1), settle(V.Y, Planes & 2), settle(V.Z, Planes & 4)};
    store(Velocity, Nodes, N, V);
    store(Position, Nodes, N, Place + Dt * V);
  }
}

} // namespace

void mapCornerForces(Mesh &M) {
  const int Count = 24 * M.Elements;
  double *CornerForce = M.CornerForce.get();
#pragma approx storage(float : CornerForce) label("forces")
#pragma omp target enter data map(alloc : CornerForce[0 : Count])
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    CornerForce[I] = 0;
}

void advanceNodes(Mesh &M, double Dt, int HourglassPeriod) {
  if (HourglassPeriod == 0) {
    computeCornerForces<AllForces>(M);
  } else {
    [[maybe_unused]] double *Saved = M.HourglassForce.get();
#pragma approx every(HourglassPeriod) out(Saved[0 : 3 * M.Nodes]) label("hourglass")
    computeHourglassForces(M);
    computeCornerForces<Stress>(M);
  }
  moveNodes(M, Dt, HourglassPeriod != 0);
}

} // namespace lulesh
