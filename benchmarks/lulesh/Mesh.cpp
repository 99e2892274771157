// Builds the mesh and the initial state, on the device.
#include "Mesh.h"
#include "Hexahedron.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lulesh {

RowOrder::RowOrder(int Side, bool ByPlane) {
  auto Distance = [=](int Row) {
    int Y = ByPlane ? 0 : Row % Side, Z = Row / Side;
    return std::sqrt(Y * Y + Z * Z);
  };
  int Count = Side * Side;
  std::vector<int> Rows(Count);
  std::iota(Rows.begin(), Rows.end(), 0);
  std::sort(Rows.begin(), Rows.end(),
            [&](int A, int B) { return std::pair(Distance(A), A) < std::pair(Distance(B), B); });
  Ranks.resize(Count);
  for (int Rank = 0; Rank < Count; ++Rank) {
    Ranks[Rows[Rank]] = Rank;
    Distances.push_back(Distance(Rows[Rank]));
  }
}

double RowOrder::shareBeyond(double Cells) const {
  auto First = std::upper_bound(Distances.begin(), Distances.end(), Cells);
  return double(Distances.end() - First) / Distances.size();
}

namespace {

double cube(double X) { return X * X * X; }

/// The number of the item at (X, Y, Z) of a lattice, or None outside it.
int itemAt(const int *Ranks, int Side, int X, int Y, int Z) {
  bool Inside = X >= 0 && X < Side && Y >= 0 && Y < Side && Z >= 0 && Z < Side;
  return Inside ? Ranks[Z * Side + Y] * Side + X : None;
}

void fill(const DeviceArray<double> &Array, int First, int End, double Value) {
  double *Data = Array.get();
#pragma omp target teams distribute parallel for
  for (int I = First; I < End; ++I)
    Data[I] = Value;
}

void connectElements(Mesh &M) {
  const int Size = M.Size, Elements = M.Elements, Edge = Size + 1;
  const int *ElementRanks = M.ElementRows.ranks().data(), *NodeRanks = M.NodeRows.ranks().data();
  int *CornerNode = M.CornerNode.get(), *Neighbour = M.Neighbour.get();

#pragma omp target teams distribute parallel for map(to : ElementRanks[0 : Size * Size])           \
    map(to : NodeRanks[0 : Edge * Edge])
  for (int I = 0; I < Elements; ++I) {
    int X = I % Size, Y = I / Size % Size, Z = I / Size / Size;
    int E = itemAt(ElementRanks, Size, X, Y, Z);
    for (int C = 0; C < 8; ++C)
      CornerNode[C * Elements + E] =
          itemAt(NodeRanks, Edge, X + (C & 1), Y + (C >> 1 & 1), Z + (C >> 2));
    for (int Axis = 0; Axis < 3; ++Axis) {
      int DX = Axis == 0, DY = Axis == 1, DZ = Axis == 2;
      int Below = itemAt(ElementRanks, Size, X - DX, Y - DY, Z - DZ);
      Neighbour[2 * Axis * Elements + E] = Below == None ? E : Below;
      Neighbour[(2 * Axis + 1) * Elements + E] = itemAt(ElementRanks, Size, X + DX, Y + DY, Z + DZ);
    }
  }
}

void placeNodes(Mesh &M) {
  const int Size = M.Size, Nodes = M.Nodes, Edge = Size + 1;
  const double Spacing = M.Spacing;
  const int *ElementRanks = M.ElementRows.ranks().data(), *NodeRanks = M.NodeRows.ranks().data();
  int *CornerOwner = M.CornerOwner.get();
  unsigned char *Pinned = M.Pinned.get();
  double *Position = M.Position.get(), *NodeMass = M.NodeMass.get();

#pragma omp target teams distribute parallel for map(to : ElementRanks[0 : Size * Size])           \
    map(to : NodeRanks[0 : Edge * Edge])
  for (int I = 0; I < Nodes; ++I) {
    int X = I % Edge, Y = I / Edge % Edge, Z = I / Edge / Edge;
    int N = itemAt(NodeRanks, Edge, X, Y, Z);
    int Owners = 0;
    for (int C = 0; C < 8; ++C) {
      int E = itemAt(ElementRanks, Size, X - (C & 1), Y - (C >> 1 & 1), Z - (C >> 2));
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
Mesh::Mesh(int Size, bool ByPlane)
    : Size(Size), Elements(Size * Size * Size), Nodes((Size + 1) * (Size + 1) * (Size + 1)),
      Spacing(CubeSide / Size), DepositedEnergy(3.948746e7 * cube(Size / 45.0)),
      ElementRows(Size, ByPlane), NodeRows(Size + 1, ByPlane) {
  connectElements(*this);
  placeNodes(*this);
  for (const auto *Array : {&Velocity, &HourglassForce})
    fill(*Array, 0, 3 * Nodes, 0);
  for (const auto *Array : {&Energy, &Pressure, &Viscosity, &SoundSpeed, &Divergence})
    fill(*Array, 0, Elements, 0);
  for (const auto *Array : {&Gradient, &Jump})
    fill(*Array, 0, 3 * Elements, 0);
  for (const auto *Array : {&Volume, &NewVolume})
    fill(*Array, 0, Elements, 1);
  fill(CornerForce, 0, 24 * Elements, 0);
  fill(Thickness, 0, Elements, Spacing);
  fill(Mass, 0, Elements, cube(Spacing));
  fill(Energy, 0, 1, DepositedEnergy);
}

} // namespace lulesh
