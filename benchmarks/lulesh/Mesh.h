// The mesh and the state of the gas, which live on the device, and the phases of a time step.
#ifndef APPROX_BENCHMARKS_LULESH_MESH_H
#define APPROX_BENCHMARKS_LULESH_MESH_H

#include <cstdint>
#include <memory>

namespace lulesh {

/// The side of the cube, which is one octant of the blast. The gas starts at density 1.
constexpr double CubeSide = 1.125;

/// Gas at rest is looked at again after this many steps.
constexpr int IdlePeriod = 256;

/// Stands for the element beyond a boundary.
constexpr int None = -1;

struct MappedByOwner {};

/// An array that is mapped to the device for as long as it lives. The host's copy is not touched.
template <class T> class DeviceArray {
public:
  explicit DeviceArray(int Count) : DeviceArray(Count, MappedByOwner()) {
    [[maybe_unused]] T *Data = get();
#pragma omp target enter data map(alloc : Data[0 : Count])
  }
  DeviceArray(int Count, MappedByOwner) : Host(new T[Count]), Count(Count) {}
  ~DeviceArray() {
    [[maybe_unused]] T *Data = get();
#pragma omp target exit data map(delete : Data[0 : Count])
  }
  T *get() const { return Host.get(); }

private:
  std::unique_ptr<T[]> Host;
  int Count;
};

/// As in LULESH, the kernels treat the mesh as unstructured: they find nodes and neighbours in
/// tables. An array with several values for each item holds all first values, then all second ones.
struct Mesh {
  /// Sets up the Sedov problem on Size^3 elements: all at rest, and all energy in element 0.
  explicit Mesh(int Size);

  const int Size, Elements, Nodes;
  const double Spacing, DepositedEnergy;

  DeviceArray<int> CornerNode{8 * Elements};
  /// Below and above along each axis. Across a symmetry plane an element is its own neighbour.
  DeviceArray<int> Neighbour{6 * Elements};
  /// The element that has this node as its corner 0, 1, ... 7.
  DeviceArray<int> CornerOwner{8 * Nodes};
  /// Bit A is set for a node in the symmetry plane across axis A.
  DeviceArray<unsigned char> Pinned{Nodes};

  DeviceArray<double> Position{3 * Nodes}, Velocity{3 * Nodes}, NodeMass{Nodes};
  /// `Volume` is relative to the initial one, which equals `Mass`.
  DeviceArray<double> Mass{Elements}, Volume{Elements}, Energy{Elements}, Pressure{Elements},
      Viscosity{Elements}, SoundSpeed{Elements};

  // What one kernel hands to the next. All start with the values of gas at rest.
  DeviceArray<double> CornerForce{24 * Elements, MappedByOwner()}, HourglassForce{3 * Nodes};
  DeviceArray<double> NewVolume{Elements, MappedByOwner()}, Thickness{Elements, MappedByOwner()},
      Divergence{Elements, MappedByOwner()};
  /// Along each of the element's axes: the velocity's gradient, and its jump where it compresses.
  DeviceArray<double> Gradient{3 * Elements, MappedByOwner()}, Jump{3 * Elements, MappedByOwner()};
  /// Where the device reduces the two members of StepLimits.
  DeviceArray<int64_t> Limits{2};
};

/// The longest next step that sound waves, and the change of volumes, allow.
struct StepLimits {
  double Courant, Volume;
};

/// These map and fill the arrays that `storage` narrows. They lie in the files whose kernels use
/// those, so that the build foresees the formats and nothing is compiled at run time.
void mapCornerForces(Mesh &M);
void mapDeformation(Mesh &M);

/// Accelerates and moves the nodes. A `HourglassPeriod` above 0 gives the hourglass forces kernels
/// of their own, whose result may be used for that many steps.
void advanceNodes(Mesh &M, double Dt, int HourglassPeriod);

/// Brings the gas in each element up to date with the moved nodes.
StepLimits advanceElements(Mesh &M, double Dt);

} // namespace lulesh

#endif
