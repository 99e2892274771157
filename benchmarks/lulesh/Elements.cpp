// The second half of a step: how each element has deformed, and what that does to its gas.
#include "Gas.h"
#include "Hexahedron.h"
#include "Mesh.h"

#include <cmath>
#include <cstdint>

namespace lulesh {
namespace {

constexpr double VolumeCutoff = 1e-10;
constexpr double MaxVolumeChange = 0.1;

inline double largestFace(const Field &Shape) {
  double Squared = 0;
#pragma unroll
  for (int Face = 0; Face < 6; ++Face) {
    Vec3 Quarter = section(Shape, Face / 2, Face % 2 ? 1 : -1);
    Squared = std::fmax(Squared, dot(Quarter, Quarter));
  }
  return 4 * std::sqrt(Squared);
}

/// The velocity's divergence at the element's centre, as it was `Ago` earlier.
inline double divergence(const Field &Shape, const Field &Motion, double Ago) {
  const Vec3 DU = Motion.At[linear(0)], DV = Motion.At[linear(1)], DW = Motion.At[linear(2)];
  const Vec3 U = Shape.At[linear(0)] - Ago * DU, V = Shape.At[linear(1)] - Ago * DV,
             W = Shape.At[linear(2)] - Ago * DW;
  return (dot(DU, cross(V, W)) + dot(DV, cross(W, U)) + dot(DW, cross(U, V))) / dot(U, cross(V, W));
}

void measureDeformation(Mesh &M, double Dt) {
  const int Elements = M.Elements, Nodes = M.Nodes;
  const double HalfStep = Dt / 2;
  const int *CornerNode = M.CornerNode.get();
  const double *Position = M.Position.get(), *Velocity = M.Velocity.get(), *Mass = M.Mass.get();
  double *NewVolume = M.NewVolume.get(), *Thickness = M.Thickness.get(),
         *Divergence = M.Divergence.get(), *Gradient = M.Gradient.get(), *Jump = M.Jump.get();

#pragma approx idle(IdlePeriod) label("quiet")
#pragma omp target teams distribute parallel for
  for (int E = 0; E < Elements; ++E) {
#pragma approx precision(float) math(fast) label("arithmetic")
    {
      const Field Shape = gatherModes(Position, Nodes, CornerNode, Elements, E);
      const Field Motion = gatherModes(Velocity, Nodes, CornerNode, Elements, E);
      const double Absolute = volume(Shape), PerVolume = 1 / Absolute;
      NewVolume[E] = Absolute / Mass[E];
      Thickness[E] = Absolute / largestFace(Shape);
      Divergence[E] = divergence(Shape, Motion, HalfStep);
#pragma unroll
      for (int Axis = 0; Axis < 3; ++Axis) {
        Vec3 Area = 4 * midSection(Shape, Axis);
        double Outflow = 2 * dot(Area, Motion.At[linear(Axis)]);
        Gradient[Axis * Elements + E] = Outflow * PerVolume;
        Jump[Axis * Elements + E] = Outflow < 0 ? Outflow / std::sqrt(dot(Area, Area)) : 0;
      }
    }
  }
}

/// Positive doubles are ordered like their bits, and GPUs have an atomic minimum only for integers.
inline int64_t toBits(double Value) { return __builtin_bit_cast(int64_t, Value); }
inline double fromBits(int64_t Bits) { return __builtin_bit_cast(double, Bits); }

/// Few elements lower the minimum, so looking first spares most of the atomic updates.
inline void lowerTo(int64_t &Minimum, double Limit) {
  int64_t Seen, Value = toBits(Limit);
#pragma omp atomic read
  Seen = Minimum;
  if (Value < Seen) {
#pragma omp atomic compare
    if (Value < Minimum) {
      Minimum = Value;
    }
  }
}

/// The time that a signal takes to cross an element. Viscosity speeds it up under compression.
inline double crossingTime(double Thickness, double SoundSpeed, double Divergence) {
  double Viscous = 16 * Thickness * std::fmin(Divergence, 0.0);
  return Thickness / std::sqrt(SoundSpeed * SoundSpeed + Viscous * Viscous);
}

StepLimits updateGas(Mesh &M, double Dt) {
  const int Elements = M.Elements;
  const int *Neighbour = M.Neighbour.get();
  const double *NewVolume = M.NewVolume.get(), *Thickness = M.Thickness.get(),
               *Divergence = M.Divergence.get(), *Gradient = M.Gradient.get(), *Jump = M.Jump.get();
  double *Volume = M.Volume.get(), *Energy = M.Energy.get(), *Pressure = M.Pressure.get(),
         *Viscosity = M.Viscosity.get(), *SoundSpeed = M.SoundSpeed.get();
  int64_t *Limits = M.Limits.get();
  // The step grows so slowly that a limit above this cannot bind.
  Limits[0] = Limits[1] = toBits(4 * Dt);

#pragma approx idle(IdlePeriod) label("quiet")
#pragma omp target teams distribute parallel for map(always, tofrom : Limits[0 : 2])
  for (int E = 0; E < Elements; ++E) {
    const double Expansion = Divergence[E], Across = Thickness[E];
    double Sound;
#pragma approx precision(float) math(fast) label("arithmetic")
    {
      const double From = Volume[E], To = NewVolume[E];
      const double OldEnergy = Energy[E], OldStress = Pressure[E] + Viscosity[E];
      ViscosityTerms Terms = {0, 0};
      if (Expansion < 0) {
#pragma unroll
        for (int Axis = 0; Axis < 3; ++Axis) {
          const int First = Axis * Elements;
          int Below = Neighbour[2 * First + E], Above = Neighbour[2 * First + Elements + E];
          addCompression(Terms, 1 / To, Jump[First + E],
                         smoothness(Gradient[First + Below], Gradient[First + E],
                                    Above == None ? 0 : Gradient[First + Above]));
        }
      }
      const Gas New = compress(OldEnergy, OldStress, From, To, Terms);
      Energy[E] = New.Energy;
      Pressure[E] = New.Pressure;
      Viscosity[E] = New.Viscosity;
      SoundSpeed[E] = Sound = New.SoundSpeed;
      Volume[E] = std::fabs(To - 1) < VolumeCutoff ? 1 : To;
    }
    if (Expansion != 0) {
      lowerTo(Limits[0], crossingTime(Across, Sound, Expansion));
      lowerTo(Limits[1], MaxVolumeChange / std::fabs(Expansion));
    }
  }
  return {fromBits(Limits[0]), fromBits(Limits[1])};
}

} // namespace

void mapDeformation(Mesh &M) {
  const int Elements = M.Elements;
  const double Spacing = M.Spacing;
  double *NewVolume = M.NewVolume.get(), *Thickness = M.Thickness.get(),
         *Divergence = M.Divergence.get(), *Gradient = M.Gradient.get(), *Jump = M.Jump.get();
#pragma approx storage(float : NewVolume, Thickness, Divergence, Gradient, Jump)                   \
    label("deformation")
#pragma omp target enter data map(alloc : NewVolume[0 : Elements], Thickness[0 : Elements])        \
    map(alloc : Divergence[0 : Elements], Gradient[0 : 3 * Elements], Jump[0 : 3 * Elements])
#pragma omp target teams distribute parallel for
  for (int E = 0; E < Elements; ++E) {
    NewVolume[E] = 1;
    Thickness[E] = Spacing;
    Divergence[E] = 0;
    store(Gradient, Elements, E, {});
    store(Jump, Elements, E, {});
  }
}

StepLimits advanceElements(Mesh &M, double Dt) {
  measureDeformation(M, Dt);
  return updateGas(M, Dt);
}

} // namespace lulesh
