#include "Planted.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

namespace kmeans {
namespace {

/// The SplitMix64 generator, whose streams are cheap enough to give each point its own.
class Random {
public:
  Random(std::uint64_t Seed, std::uint64_t Stream) : State(mix(mix(Seed) + Stream)) {}

  std::uint64_t next() { return mix(State += 0x9e3779b97f4a7c15); }

  /// Box-Muller. With 24 random bits in the radius, the result stays within 5.8 of zero.
  float normal() {
    const std::uint64_t Bits = next();
    const float Radius = static_cast<float>((Bits >> 40) + 1) * 0x1p-24F;
    const float Turns = static_cast<float>(Bits & 0xffffff) * 0x1p-24F;
    return std::sqrt(-2 * std::log(Radius)) * std::cos(6.2831853F * Turns);
  }

private:
  static std::uint64_t mix(std::uint64_t X) {
    X = (X ^ (X >> 30)) * 0xbf58476d1ce4e5b9;
    X = (X ^ (X >> 27)) * 0x94d049bb133111eb;
    return X ^ (X >> 31);
  }

  std::uint64_t State;
};

/// The plain definition, in double. It shares no code with the kernel that it checks.
double squaredDistance(const Point &A, const Point &B) {
  double Sum = 0;
  for (int F = 0; F < NumFeatures; ++F) {
    const double Difference = static_cast<double>(A[F]) - B[F];
    Sum += Difference * Difference;
  }
  return Sum;
}

int findNearest(const Point &P, const Centres &Candidates) {
  int Best = 0;
  double Least = INFINITY;
  for (int K = 0; K < NumClusters; ++K)
    if (const double Distance = squaredDistance(P, Candidates[K]); Distance < Least) {
      Least = Distance;
      Best = K;
    }
  return Best;
}

} // namespace

Centres plantCentres(std::uint64_t Seed, float Separation) {
  Random Source(Seed, 0);
  const float Deviation = Separation / std::sqrt(2.0F * NumFeatures);
  Centres Planted;
  for (Point &Centre : Planted)
    for (float &Value : Centre)
      Value = Deviation * Source.normal();
  return Planted;
}

void scatterPoints(std::uint64_t Seed, const Centres &Planted, float *Features, int Count) {
#pragma omp target teams distribute parallel for map(to : Planted)
  for (int I = 0; I < Count; ++I) {
    Random Source(Seed, I + 1);
    const Point &Centre = Planted[Source.next() % NumClusters];
    for (int F = 0; F < NumFeatures; ++F)
      Features[featureIndex(F, I)] = Centre[F] + Source.normal();
  }
}

Numbering matchClusters(const Centres &Planted, const Centres &Found) {
  std::vector<std::tuple<double, int, int>> Pairs;
  for (int Old = 0; Old < NumClusters; ++Old)
    for (int New = 0; New < NumClusters; ++New)
      Pairs.emplace_back(squaredDistance(Found[Old], Planted[New]), Old, New);
  std::sort(Pairs.begin(), Pairs.end());

  Numbering Numbers;
  Numbers.fill(Unassigned);
  std::array<bool, NumClusters> Taken{};
  for (const auto &[Distance, Old, New] : Pairs)
    if (Numbers[Old] == Unassigned && !Taken[New]) {
      Numbers[Old] = static_cast<Label>(New);
      Taken[New] = true;
    }
  return Numbers;
}

void renumber(const Numbering &Numbers, Centres &Found, Label *Labels, int Count) {
  const Centres Before = Found;
  for (int K = 0; K < NumClusters; ++K)
    Found[Numbers[K]] = Before[K];

#pragma omp target teams distribute parallel for map(to : Numbers)
  for (int I = 0; I < Count; ++I)
    if (Labels[I] != Unassigned)
      Labels[I] = Numbers[Labels[I]];
}

Recovery measureRecovery(const Centres &Planted, const Centres &Found, const float *Features,
                         const Label *Labels, int Count) {
  double CentreError = 0;
  for (int K = 0; K < NumClusters; ++K)
    CentreError = std::max(CentreError, std::sqrt(squaredDistance(Planted[K], Found[K])));

  int Agreeing = 0;
#pragma omp target teams distribute parallel for map(to : Planted) reduction(+ : Agreeing)
  for (int I = 0; I < Count; ++I) {
    Point P;
    for (int F = 0; F < NumFeatures; ++F)
      P[F] = Features[featureIndex(F, I)];
    Agreeing += Labels[I] == findNearest(P, Planted);
  }
  return {CentreError, static_cast<double>(Agreeing) / Count};
}

} // namespace kmeans
