// Input with a known answer: points scattered round centres that a seed fixes.
#ifndef APPROX_BENCHMARKS_KMEANS_PLANTED_H
#define APPROX_BENCHMARKS_KMEANS_PLANTED_H

#include "Points.h"

namespace kmeans {

/// How well a clustering recovers the planted one.
struct Recovery {
  /// The greatest distance from a planted centre to the centre found for it.
  double CentreError;
  /// The share of points whose label names the planted centre nearest to them.
  double Agreement;
};

/// Two centres lie `Separation` apart in the root mean square.
Centres plantCentres(std::uint64_t Seed, float Separation);

/// Fills the mapped array `Features`. Each point is a random centre plus unit normal noise.
void scatterPoints(std::uint64_t Seed, const Centres &Planted, float *Features, int Count);

/// For each cluster that was found, the number of a planted one. No number is used twice.
using Numbering = std::array<Label, NumClusters>;

/// Pairs found centres with planted ones, closest pair first.
Numbering matchClusters(const Centres &Planted, const Centres &Found);

/// Applies `Numbers` to the centres and to the mapped array `Labels`.
void renumber(const Numbering &Numbers, Centres &Found, Label *Labels, int Count);

/// Compares clusters of the same number. `Features` and `Labels` are mapped arrays.
Recovery measureRecovery(const Centres &Planted, const Centres &Found, const float *Features,
                         const Label *Labels, int Count);

} // namespace kmeans

#endif
