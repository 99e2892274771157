// Builds the mesh and the initial state, on the device.
#include "Mesh.h"
#include "Hexahedron.h"

#include <initializer_list>

namespace lulesh {
namespace {

double cube(double X) { return X * X * X; }

/// The number of the item at (X, Y, Z) of a lattice, or None outside it.
int itemAt(int Side, int X, int Y, int Z) {
  bool Inside = X >= 0 && X < Side && Y >= 0 && Y < Side && Z >= 0 && Z < Side;
  return Inside ? (Z * Side + Y) * Side + X : None;
}

void fill(const DeviceArray<double> &Array, int First, int End, double Value) {
  double *Data = Array.get();
#pragma omp target teams distribute parallel for
  for (int I = First; I < End; ++I)
    Data[I] = Value;
}

void connectElements(Mesh &M) {
  const int Size = M.Size, Elements = M.Elements, Edge = Size + 1;
  int *CornerNode = M.CornerNode.get(), *Neighbour = M.Neighbour.get();

#pragma omp target teams distribute parallel for
  for (int E = 0; E < Elements; ++E) {
    int X = E % Size, Y = E / Size % Size, Z = E / Size / Size;
    for (int C = 0; C < 8; ++C)
      CornerNode[C * Elements + E] = itemAt(Edge, X + (C & 1), Y + (C >> 1 & 1), Z + (C >> 2));
    for (int Axis = 0; Axis < 3; ++Axis) {
      int DX = Axis == 0, DY = Axis == 1, DZ = Axis == 2;
      int Below = itemAt(Size, X - DX, Y - DY, Z - DZ);
      Neighbour[2 * Axis * Elements + E] = Below == None ? E : Below;
      Neighbour[(2 * Axis + 1) * Elements + E] = itemAt(Size, X + DX, Y + DY, Z + DZ);
    }
  }
}

void placeNodes(Mesh &M) {
  const int Size = M.Size, Nodes = M.Nodes, Edge = Size + 1;
  const double Spacing = M.Spacing;
  int *CornerOwner = M.CornerOwner.get();
  unsigned char *Pinned = M.Pinned.get();
  double *Position = M.Position.get(), *NodeMass = M.NodeMass.get();

#pragma omp target teams distribute parallel for
  for (int N = 0; N < Nodes; ++N) {
    int X = N % Edge, Y = N / Edge % Edge, Z = N / Edge / Edge;
    int Owners = 0;
    for (int C = 0; C < 8; ++C) {
      int E = itemAt(Size, X - (C & 1), Y - (C >> 1 & 1), Z - (C >> 2));
      CornerOwner[C * Nodes + N] = E;
      Owners += E != None;
    }
    store(Position, Nodes, N, {X * Spacing, Y * Spacing, Z * Spacing});
    NodeMass[N] = Owners * cube(Spacing) / 8;
    Pinned[N] = (X == 0) | (Y == 0) << 1 | (Z == 0) << 2;
  }
}

} // namespace

// LULESH gives the deposit for size 45, and scales it so that every size holds the same blast.
Mesh::Mesh(int Size)
    : Size(Size), Elements(Size * Size * Size), Nodes((Size + 1) * (Size + 1) * (Size + 1)),
      Spacing(CubeSide / Size), DepositedEnergy(3.948746e7 * cube(Size / 45.0)) {
  connectElements(*this);
  placeNodes(*this);
  for (const auto *Array : {&Velocity, &HourglassForce})
    fill(*Array, 0, 3 * Nodes, 0);
  for (const auto *Array : {&Energy, &Pressure, &Viscosity, &SoundSpeed})
    fill(*Array, 0, Elements, 0);
  fill(Volume, 0, Elements, 1);
  fill(Mass, 0, Elements, cube(Spacing));
  fill(Energy, 0, 1, DepositedEnergy);
  mapCornerForces(*this);
  mapDeformation(*this);
}

} // namespace lulesh
