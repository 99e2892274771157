// The linear system A x = b: its layout, its assembly and its solution. Every array passed here
// must already be mapped to the device.
#ifndef APPROX_BENCHMARKS_MINIFE_SYSTEM_H
#define APPROX_BENCHMARKS_MINIFE_SYSTEM_H

#include "Mesh.h"

#include <cstddef>

namespace minife {

// The matrix is in sliced ELLPACK form. Within a slice the nth entries of all rows are adjacent, so
// threads that take a row each read whole cache lines. Short rows are padded with zeros.
constexpr int RowLength = 27;
constexpr int SliceRows = 128;

/// Where a row's first entry lies. The others follow at intervals of SliceRows.
inline size_t rowStart(unsigned Row) {
  return size_t{Row / SliceRows} * SliceRows * RowLength + Row % SliceRows;
}

inline size_t matrixEntries(int Rows) {
  return static_cast<size_t>((Rows + SliceRows - 1) / SliceRows) * SliceRows * RowLength;
}

/// Fills `Coordinates` with every node's x, then every y, then every z.
void placeNodes(Mesh Grid, double *Coordinates);

/// Builds the matrix and the right-hand side.
void assemble(Mesh Grid, const double *Coordinates, double *Values, int *Columns, double *Load);

/// |b - A x| / |b|, with A and b integrated afresh, so that no approximation of them can hide.
double trueResidual(Mesh Grid, const double *Coordinates, const double *Solution);

struct Vectors {
  double *Solution;
  /// Holds the right-hand side on entry.
  double *Residual;
  double *Direction;
  double *Product;
};

struct SolverOptions {
  double Tolerance;
  int MaxIterations;
  /// Teams of the sparse product.
  int Teams;
  /// Picks the sparse product that memoizes its rows.
  bool Memoize;
};

struct Convergence {
  int Iterations;
  /// |r| / |b| for the residual that the recurrence carries along.
  double Residual;
};

/// Runs conjugate gradients from x = 0 until the residual is within the tolerance.
Convergence solve(int Rows, const double *Values, const int *Columns, Vectors Work,
                  const SolverOptions &Options);

} // namespace minife

#endif
