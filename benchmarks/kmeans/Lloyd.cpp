// One kernel for each iteration reads every point once. It labels the point and, only if the label
// changed, moves it from one cluster's running sum to another's. The sums are fixed-point integers:
// they do not drift as points come and go, and the result does not depend on the order of atomics.
#include "Lloyd.h"

#include <cmath>
#include <omp.h>

namespace kmeans {
namespace {

constexpr int TeamSize = 128;
/// A thread scores a batch of points at once, since loading the centres would otherwise bound the
/// kernel. They are adjacent, so one load gives a feature of all.
constexpr int BatchSize = 4;
constexpr int BatchesPerTile = TileSize / BatchSize;
using Quad [[gnu::vector_size(BatchSize * sizeof(float)), gnu::may_alias]] = float;

/// A tile's sums fit 32 bits as long as features lie within +-64.
constexpr float FixedPointOne = 1 << 15;

// The slots of a tally: each cluster's feature sums, each cluster's size, and the number of moves.
constexpr int sumSlot(int Feature, int Cluster) { return Feature * NumClusters + Cluster; }
constexpr int sizeSlot(int Cluster) { return sumSlot(NumFeatures, Cluster); }
constexpr int MovesSlot = sizeSlot(NumClusters);
constexpr int NumSlots = MovesSlot + 1;

/// The nearest centre c to x has the least |c|^2 - 2 c.x, which takes one FMA for each feature.
struct alignas(16) Scoring {
  float Weight[NumFeatures][NumClusters];
  float Offset[NumClusters];
};

Scoring makeScoring(const Centres &Means) {
  Scoring Result{};
  for (int K = 0; K < NumClusters; ++K)
    for (int F = 0; F < NumFeatures; ++F) {
      Result.Weight[F][K] = -2 * Means[K][F];
      Result.Offset[K] += Means[K][F] * Means[K][F];
    }
  return Result;
}

/// The labels of the batch whose first feature is at `Batch`, packed one to a byte.
/// `Score` is never passed by reference: Clang would make it shareable and reload the weights.
[[gnu::always_inline]] inline std::uint32_t nearestCentres(const float *Batch,
                                                           const Scoring *Table) {
  // Clang 22 would load the weights one at a time, whatever it is told of their alignment.
  const auto *Weights = reinterpret_cast<const Quad *>(Table->Weight);
  float Score[BatchSize][NumClusters];
  for (int B = 0; B < BatchSize; ++B)
    for (int K = 0; K < NumClusters; ++K)
      Score[B][K] = Table->Offset[K];
#pragma unroll
  for (int F = 0; F < NumFeatures; ++F) {
    const Quad Values = *reinterpret_cast<const Quad *>(Batch + F * TileSize);
#pragma unroll
    for (int K = 0; K < NumClusters; ++K) {
      const int Index = F * NumClusters + K;
      const Quad Near = Weights[Index / BatchSize];
      for (int B = 0; B < BatchSize; ++B)
        Score[B][K] += Near[Index % BatchSize] * Values[B];
    }
  }

  std::uint32_t Packed = 0;
#pragma unroll
  for (int B = 0; B < BatchSize; ++B) {
    int Best = 0;
    float Least = Score[B][0];
    for (int K = 1; K < NumClusters; ++K)
      if (Score[B][K] < Least) {
        Least = Score[B][K];
        Best = K;
      }
    Packed |= Best << 8 * B;
  }
  return Packed;
}

template <class T> void atomicAdd(T &Sum, T Term) {
#pragma omp atomic
  Sum += Term;
}

/// Moves the point whose first feature is at `Values` from one cluster's sums to another's.
[[gnu::always_inline]] inline void tallyMove(int *Tally, const float *Values, Label From,
                                             Label To) {
  int Fixed[NumFeatures];
#pragma unroll
  for (int F = 0; F < NumFeatures; ++F)
    Fixed[F] = static_cast<int>(std::rint(Values[featureIndex(F, 0)] * FixedPointOne));

  atomicAdd(Tally[MovesSlot], 1);
  atomicAdd(Tally[sizeSlot(To)], 1);
#pragma unroll
  for (int F = 0; F < NumFeatures; ++F)
    atomicAdd(Tally[sumSlot(F, To)], Fixed[F]);
  if (From == Unassigned)
    return;
  atomicAdd(Tally[sizeSlot(From)], -1);
#pragma unroll
  for (int F = 0; F < NumFeatures; ++F)
    atomicAdd(Tally[sumSlot(F, From)], -Fixed[F]);
}

/// Relabels the points and adds the changes to the mapped array `Totals`.
void relabel(const float *Features, Label *Labels, int Count, const Scoring *Centre,
             std::int64_t *Totals, [[maybe_unused]] bool Sampling) {
  const int NumTiles = paddedCount(Count) / TileSize;

  // A skipped point stays unassigned and outside every sum, so there is nothing to fill in.
#pragma approx perfo(large : 16) fill(none) if (Sampling) label("relabel")
#pragma omp target teams distribute thread_limit(TeamSize)
  for (int Tile = 0; Tile < NumTiles; ++Tile) {
    // In the team's shared memory. Atomics straight to `Totals` are several times slower.
    int Tally[NumSlots];
#pragma omp parallel
    {
#pragma omp for
      for (int Slot = 0; Slot < NumSlots; ++Slot)
        Tally[Slot] = 0;

#pragma omp for schedule(static, 1)
      for (int Batch = 0; Batch < BatchesPerTile; ++Batch) {
        const int First = Tile * TileSize + Batch * BatchSize;
        std::uint32_t Old = 0;
        for (int B = 0; B < BatchSize; ++B)
          Old |= Labels[First + B] << 8 * B;
        std::uint32_t New = nearestCentres(&Features[featureIndex(0, First)], Centre);
        for (int I = First; I < Count && Old != New; ++I, Old >>= 8, New >>= 8) {
          const auto From = static_cast<Label>(Old);
          const auto To = static_cast<Label>(New);
          if (From != To) {
            Labels[I] = To;
            tallyMove(Tally, &Features[featureIndex(0, I)], From, To);
          }
        }
      }

#pragma omp for nowait
      for (int Slot = 0; Slot < NumSlots; ++Slot)
        if (Tally[Slot] != 0)
          atomicAdd<std::int64_t>(Totals[Slot], Tally[Slot]);
    }
  }
}

/// Clears the labels and returns the first points.
Centres start(const float *Features, Label *Labels, int Count) {
  Centres First;
  const int Padded = paddedCount(Count);
#pragma omp target teams distribute parallel for map(from : First)
  for (int I = 0; I < Padded; ++I) {
    Labels[I] = Unassigned;
    if (I < NumClusters)
      for (int F = 0; F < NumFeatures; ++F)
        First[I][F] = Features[featureIndex(F, I)];
  }
  return First;
}

/// Returns the number of labelled points. An empty cluster keeps its centre.
int updateMeans(Centres &Means, const std::int64_t *Totals) {
  int Labelled = 0;
  for (int K = 0; K < NumClusters; ++K) {
    const int Size = static_cast<int>(Totals[sizeSlot(K)]);
    Labelled += Size;
    for (int F = 0; F < NumFeatures && Size > 0; ++F)
      Means[K][F] =
          static_cast<float>(static_cast<double>(Totals[sumSlot(F, K)]) / FixedPointOne / Size);
  }
  return Labelled;
}

} // namespace

Clustering cluster(const float *Features, Label *Labels, int Count, const Limits &Stop,
                   bool Sampling) {
  Clustering Result;
  Result.Means = start(Features, Labels, Count);

  Scoring Centre;
  std::int64_t Totals[NumSlots] = {};
#pragma omp target data map(alloc : Centre) map(to : Totals)
  for (int Step = 0; Step < Stop.Iterations && !Result.Converged; ++Step) {
    const double Start = omp_get_wtime();
    const std::int64_t MovesBefore = Totals[MovesSlot];
    Centre = makeScoring(Result.Means);
#pragma omp target update to(Centre)
    relabel(Features, Labels, Count, &Centre, Totals, Sampling);
#pragma omp target update from(Totals)
    const int Labelled = updateMeans(Result.Means, Totals);
    const int Moved = static_cast<int>(Totals[MovesSlot] - MovesBefore);

    // A settled sample only ends the sampling. The run ends by one rule, approximated or not.
    if (Moved <= Stop.MovedShare * Labelled) {
      Sampling = false;
      Result.Converged = Labelled == Count;
    }
    Result.History.push_back({Labelled, Moved, omp_get_wtime() - Start});
  }
  return Result;
}

} // namespace kmeans
