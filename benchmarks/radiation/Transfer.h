// The two kinds of radiation. Each turns the density of neutral atoms into a rate of ionization for
// each atom. Every array passed here must already be mapped to the default device.
#ifndef APPROX_BENCHMARKS_RADIATION_TRANSFER_H
#define APPROX_BENCHMARKS_RADIATION_TRANSFER_H

#include "Model.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace radiation {

/// Light that comes straight from the point sources.
class DirectLight {
public:
  DirectLight(Mesh Grid, std::vector<Source> Sources);
  ~DirectLight();

  void computeRates(const double *Neutral, double *Rates) const;

private:
  Mesh Grid;
  std::vector<Source> Sources;
};

/// A bundle of parallel rays, which cross the mesh one plane of cells at a time.
struct Direction {
  /// The cell where ray (0, 0) starts, and the strides to the next plane and the next row.
  int Start, PlaneStride, RowStride;
  /// Cells moved along a row, and across rows, for each plane. In units of 2^-16.
  int SlopeAlong, SlopeAcross;
  /// Half the path through a cell.
  double HalfPath;
};

/// Light that the gas itself emits as it recombines.
class DiffuseLight {
public:
  /// No cell's density may exceed `MaxDensity`.
  DiffuseLight(Mesh Grid, int DirectionCount, double MaxDensity);
  ~DiffuseLight();

  /// Any `Pause` is called with half of the rays traced.
  void computeRates(const double *Density, const double *Neutral, double *Rates,
                    const std::function<void()> &Pause = nullptr) const;

private:
  void traceBundles(int First, int End) const;

  Mesh Grid;
  std::vector<Direction> Directions;
  /// What a rate of 1 adds to `Tallies`.
  double TallyScale;
  // These hold the mesh twice, the second time with x and y swapped.
  std::unique_ptr<double[]> Absorbers, Glow;
  std::unique_ptr<int64_t[]> Tallies;
};

} // namespace radiation

#endif
