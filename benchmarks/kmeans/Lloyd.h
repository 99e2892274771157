// Lloyd's algorithm on the device.
#ifndef APPROX_BENCHMARKS_KMEANS_LLOYD_H
#define APPROX_BENCHMARKS_KMEANS_LLOYD_H

#include "Points.h"

#include <vector>

namespace kmeans {

/// One round of labelling points and moving the centres.
struct Iteration {
  /// Points that have a label afterwards.
  int Labelled;
  /// Points whose label changed, or that got their first.
  int Moved;
  double Seconds;
};

struct Limits {
  /// The labels have settled once an iteration moves no more than this share of them.
  double MovedShare;
  int Iterations;
};

struct Clustering {
  Centres Means;
  std::vector<Iteration> History;
  /// Whether every point has a label and the last iteration met `Limits::MovedShare`.
  bool Converged = false;
};

/// Starts from the first `NumClusters` points as centres. `Features` and `Labels` are mapped
/// arrays, and the labels are left on the device. `Sampling` lets the first iterations leave out
/// most points.
Clustering cluster(const float *Features, Label *Labels, int Count, const Limits &Stop,
                   bool Sampling);

} // namespace kmeans

#endif
