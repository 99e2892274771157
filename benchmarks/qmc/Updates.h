// Hirsch and Fye's update, delayed.
//
// Flipping the field at point p multiplies each spin's weight by R = 1 + c (1 - G[p][p]), where
// c = exp(change of potential) - 1, and adds the product of a column and a row to G:
//
//   G += (c / R) (G - 1)[:][p] G[p][:]
//
// One such pass over G for each flip would be all memory traffic. But the decisions in a window of
// points need only that window's square of G. So one kernel decides, a second extends the accepted
// flips' columns and rows from the window to all points, and a third adds them all in one pass.
#ifndef APPROX_BENCHMARKS_QMC_UPDATES_H
#define APPROX_BENCHMARKS_QMC_UPDATES_H

#include "Walkers.h"

#include <cstdint>
#include <omp.h>

namespace qmc {

constexpr int TeamSize = 128;
/// How many points are visited between two passes over G.
constexpr int Delay = 128;
/// A flip's column is side 0, and its row is side 1.
constexpr int Sides = 2;
constexpr int Square = Delay * Delay;
constexpr int TileArea = TileSize * TileSize;

/// A flip's column and row at one point, which a thread loads at once.
struct alignas(2 * sizeof(double)) Factor {
  double Column, Row;
};

/// G is stored tile by tile, so that the strides within a tile are constants.
inline int indexInGreen(unsigned Row, unsigned Column, int Points) {
  return int(Row / TileSize * TileSize * Points + Column / TileSize * TileArea +
             Row % TileSize * TileSize + Column % TileSize);
}

/// So is a panel: the place of one point's value for the first flip. The next is TileSize further.
inline int indexInPanel(unsigned Point) {
  return int(Point / TileSize * TileSize * Delay + Point % TileSize);
}

/// SplitMix64's output function.
inline uint64_t scramble(uint64_t X) {
  X = (X ^ (X >> 30)) * 0xbf58476d1ce4e5b9;
  X = (X ^ (X >> 27)) * 0x94d049bb133111eb;
  return X ^ (X >> 31);
}

/// In [0, 1). Every format draws the same numbers, and half could not hold the integer.
#pragma approx exact
inline double uniform(uint64_t Stream, uint64_t Index) {
  return double(scramble(Stream + Index * 0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

/// Visits the window of points from \p First on, with one team for each walker, and flips by the
/// heat-bath rule. \p Raise and \p Lower are c for a potential that rises and one that falls.
/// Each flip leaves its place in \p Flips, its c / R in \p Scales, and in \p Triangles its column
/// and row at the points of the later flips. \p Factors is scratch, and so is \p Diagonals,
/// which holds both spins' diagonals and then the window's random numbers.
inline void decideFlips(int Walkers, int Points, int First, uint64_t Stream, double Raise,
                        double Lower, const double *Green, int *Fields, int *Signs, int *FlipCounts,
                        int *Flips, double *Scales, double *Diagonals, Factor *Factors,
                        double *Triangles) {
  const int Width = std::min(int{Delay}, Points - First);
#pragma omp target teams distribute num_teams(Walkers) thread_limit(TeamSize)
  for (long Walker = 0; Walker < Walkers; ++Walker) {
#pragma omp parallel
    {
      const int Area = Points * Points;
      const double *Own = Green + Walker * Spins * Area;
      double *Diagonal = Diagonals + Walker * (Spins + 1) * Delay, *Draw = Diagonal + Spins * Delay;
      int *Field = Fields + Walker * Points + First, *Flip = Flips + Walker * Delay;
      const int Lane = omp_get_thread_num(), Lanes = omp_get_num_threads();

#pragma nounroll
      for (int Item = Lane; Item < Spins * Width; Item += Lanes) {
        const int Spin = Item % Spins, At = Item / Spins;
        Diagonal[Spin * Delay + At] =
            Own[Spin * Area + indexInGreen(First + At, First + At, Points)];
        if (Spin == 0)
          Draw[At] = uniform(Stream, Walker * Points + First + At);
      }
#pragma omp barrier

      // Every thread makes every decision, which saves a barrier to announce it.
      int Count = 0, Sign = 1;
      for (int At = 0; At < Width; ++At) {
        const double ChangeUp = Field[At] < 0 ? Raise : Lower;
        const double ChangeDown = Field[At] < 0 ? Lower : Raise;
        const double RatioUp = 1 + ChangeUp * (1 - Diagonal[At]);
        const double RatioDown = 1 + ChangeDown * (1 - Diagonal[Delay + At]);
        const double Ratio = RatioUp * RatioDown, Odds = std::abs(Ratio);
        if (!(Draw[At] * (1 + Odds) < Odds))
          continue;

        // Only the points still to come need this flip's column and row.
        const int Left = Width - At;
#pragma nounroll
        for (int Item = Lane; Item < Spins * Left; Item += Lanes) {
          const int Spin = Item >= Left, Other = At + Item - Spin * Left;
          const double Scale = (Spin ? ChangeDown : ChangeUp) / (Spin ? RatioDown : RatioUp);
          if (Other == At) {
            Scales[(Walker * Spins + Spin) * Delay + Count] = Scale;
            if (Spin == 0)
              Flip[Count] = At;
            continue;
          }
          Factor *OfSpin = Factors + (Walker * Spins + Spin) * Square;
          double Column = Own[Spin * Area + indexInGreen(First + Other, First + At, Points)];
          double Row = Own[Spin * Area + indexInGreen(First + At, First + Other, Points)];
          const Factor *There = OfSpin + Other, *Here = OfSpin + At;
#pragma unroll 4
          for (int K = 0; K < Count; ++K, There += Delay, Here += Delay) {
            Column += There->Column * Here->Row;
            Row += Here->Column * There->Row;
          }
          Column *= Scale;
          OfSpin[Count * Delay + Other].Column = Column;
          OfSpin[Count * Delay + Other].Row = Row;
          Diagonal[Spin * Delay + Other] += Column * Row;
        }
        // The next kernel needs the factors only at the flipped points, so pack those.
#pragma nounroll
        for (int Item = Lanes - 1 - Lane; Item < Spins * Count; Item += Lanes) {
          const long OfSpin = Walker * Spins + Item % Spins, Start = long{Item / Spins} * Delay;
          const Factor &Found = Factors[OfSpin * Square + Start + At];
          const double Column = Found.Column, Row = Found.Row;
          Triangles[OfSpin * Sides * Square + Start + Count] = Column;
          Triangles[(OfSpin * Sides + 1) * Square + Start + Count] = Row;
        }
        Sign *= Ratio < 0 ? -1 : 1;
        ++Count;
#pragma omp barrier
      }

#pragma nounroll
      for (int K = Lane; K < Count; K += Lanes)
        Field[Flip[K]] *= -1;
      if (Lane == 0) {
        FlipCounts[Walker] = Count;
        Signs[Walker] *= Sign;
      }
    }
  }
}

/// Fills the panels with each flip's whole column and row. A thread solves one point's triangular
/// system, a few flips at a time, so that it reloads its earlier results seldom.
inline void extendFlips(int Walkers, int Points, int First, const double *Green,
                        const int *FlipCounts, const int *Flips, const double *Scales,
                        const double *Triangles, double *Panels) {
  // Two of the triangle's values, to halve the loads.
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));
  constexpr int Batch = 8;
  static_assert(Delay % Batch == 0, "the last batch stays within the triangle");
  const int Threads = Walkers * Spins * Sides * Points;
#pragma omp target teams distribute parallel for num_teams(Threads / TeamSize)                     \
    thread_limit(TeamSize)
  for (int Thread = 0; Thread < Threads; ++Thread) {
    const int Point = Thread % Points;
    const long Which = Thread / Points, OfSpin = Which / Sides, Walker = OfSpin / Spins;
    const bool IsColumn = Which % Sides == 0;
    const double *Own = Green + OfSpin * Points * Points;
    double *Panel = Panels + Which * Delay * Points + indexInPanel(Point);

    const int Count = FlipCounts[Walker];
    for (int Done = 0; Done < Count; Done += Batch) {
      double Values[Batch];
#pragma unroll
      for (int B = 0; B < Batch; ++B) {
        const int Flipped = First + Flips[Walker * Delay + std::min(Done + B, Count - 1)];
        const int Row = IsColumn ? Point : Flipped, Column = IsColumn ? Flipped : Point;
        Values[B] = Own[indexInGreen(Row, Column, Points)] - (IsColumn && Row == Column ? 1 : 0);
      }
      const double *Opposite = Triangles + (Which ^ 1) * Square + Done;
      double *Next = Panel;
#pragma unroll 4
      for (int K = 0; K < Done; ++K, Next += TileSize, Opposite += Delay)
#pragma unroll
        for (int B = 0; B < Batch; B += 2) {
          const Pair Both = *reinterpret_cast<const Pair *>(Opposite + B);
          Values[B] += *Next * Both[0];
          Values[B + 1] += *Next * Both[1];
        }
#pragma unroll
      for (long B = 0; B < Batch; ++B) {
        if (Done + B >= Count)
          continue;
#pragma unroll
        for (long K = 0; K < B; ++K)
          Values[B] += Values[K] * Opposite[K * Delay + B];
        if (IsColumn)
          Values[B] *= Scales[OfSpin * Delay + Done + B];
        Next[B * TileSize] = Values[B];
      }
    }
  }
}

/// Adds the product of the two panels to G. A team takes one tile and stages the panels in its
/// shared memory, Depth flips at a time. A thread keeps its part of the tile in registers.
inline void applyFlips(int Walkers, int Points, const int *FlipCounts, const double *Panels,
                       double *Green) {
  constexpr int Height = 8, Breadth = 8, Depth = 16;
  constexpr int Stride = TileSize / Breadth, Parts = TileSize / Height * Stride;
  static_assert(Delay % Depth == 0, "the last stage stays within the panel");
  const int Across = Points / TileSize, Tiles = Walkers * Spins * Across * Across;
#pragma omp target teams distribute num_teams(Tiles) thread_limit(Parts)
  for (int Tile = 0; Tile < Tiles; ++Tile) {
    alignas(16) double Staged[Sides][Depth * TileSize];
#pragma omp parallel
    {
      const long OfSpin = Tile / Across / Across;
      const double *Columns = Panels + OfSpin * Sides * Delay * Points +
                              indexInPanel(Tile / Across % Across * TileSize);
      const double *Rows =
          Panels + (OfSpin * Sides + 1) * Delay * Points + indexInPanel(Tile % Across * TileSize);
      const int Count = FlipCounts[OfSpin / Spins];
      const int Lane = omp_get_thread_num(), Lanes = omp_get_num_threads();

      // One round on a GPU. A CPU's team is smaller, and its spare threads must reach the barriers.
#pragma nounroll
      for (int Round = 0; Round < Parts; Round += Lanes) {
        const int Part = std::min(Round + Lane, Parts - 1);
        const int Top = Part / Stride * Height, Left = Part % Stride;
        const bool IsSpare = Round + Lane >= Parts;
        double *Own = Green + (long{Tile} * TileSize + Top) * TileSize + Left;
        double Sums[Height][Breadth];
#pragma unroll
        for (long I = 0; I < Height; ++I)
#pragma unroll
          for (long J = 0; J < Breadth; ++J)
            Sums[I][J] = IsSpare ? 0 : Own[I * TileSize + J * Stride];

        for (int Done = 0; Done < Count; Done += Depth) {
#pragma nounroll
          for (int Share = Lane; Share < Parts; Share += Lanes)
#pragma unroll
            for (long I = 0; I < long{Depth} * TileSize; I += Parts) {
              Staged[0][Share + I] = Columns[Done * TileSize + Share + I];
              Staged[1][Share + I] = Rows[Done * TileSize + Share + I];
            }
#pragma omp barrier
          const int Filled = std::min(Count - Done, int{Depth});
#pragma unroll 4
          for (int K = 0; K < Filled; ++K)
#pragma unroll
            for (int I = 0; I < Height; ++I)
#pragma unroll
              for (int J = 0; J < Breadth; ++J)
                Sums[I][J] +=
                    Staged[0][K * TileSize + Top + I] * Staged[1][K * TileSize + Left + J * Stride];
#pragma omp barrier
        }

        if (IsSpare)
          continue;
#pragma unroll
        for (long I = 0; I < Height; ++I)
#pragma unroll
          for (long J = 0; J < Breadth; ++J)
            Own[I * TileSize + J * Stride] = Sums[I][J];
      }
    }
  }
}

} // namespace qmc

#endif
