// The points to be clustered, and what is known about each.
#ifndef APPROX_BENCHMARKS_KMEANS_POINTS_H
#define APPROX_BENCHMARKS_KMEANS_POINTS_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace kmeans {

constexpr int NumFeatures = 34;
constexpr int NumClusters = 10;

using Point = std::array<float, NumFeatures>;
using Centres = std::array<Point, NumClusters>;

using Label = std::uint8_t;
/// The label of a point that no pass has visited yet.
constexpr Label Unassigned = NumClusters;

/// Points are stored in tiles, and within a tile feature by feature, so that neighbouring threads
/// read neighbouring values.
constexpr int TileSize = 1024;

/// The arrays of features and labels hold whole tiles. The padding is read but joins no cluster.
constexpr int paddedCount(int Count) { return (Count + TileSize - 1) / TileSize * TileSize; }

constexpr std::size_t featureIndex(std::size_t Feature, std::size_t Index) {
  return (Index / TileSize * NumFeatures + Feature) * TileSize + Index % TileSize;
}

} // namespace kmeans

#endif
