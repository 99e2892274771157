// The lowest eigenpairs of a symmetric positive definite matrix, by Knyazev's locally optimal block
// conjugate gradients (LOBPCG), with no preconditioner.
#ifndef APPROX_BENCHMARKS_SPARSE_LOBPCG_H
#define APPROX_BENCHMARKS_SPARSE_LOBPCG_H

#include "Matrix.h"

#include <array>
#include <cmath>

namespace sparse {

constexpr int BlockWidth = 8;
/// The block's last vector need not converge. It speeds up the others.
constexpr int Wanted = BlockWidth - 1;

/// Like std::max, but a NaN wins, so that it fails a check.
inline double worse(double A, double B) { return A > B || std::isnan(A) ? A : B; }

struct Limits {
  /// For |A x - value x| / |value x|.
  double Tolerance;
  int Iterations;
};

struct Spectrum {
  std::array<double, Wanted> Values;
  /// The largest relative residual, as the recurrences carry it along.
  double Residual;
  int Iterations;
  /// How often the recurrences were replaced by fresh products.
  int Refreshes;
};

/// The solver's blocks of vectors, which are on the device for as long as this object lives.
class Workspace {
public:
  /// Starts from a random block, which is zero from row `Used` on.
  Workspace(int Rows, int Used, unsigned Seed);
  ~Workspace();

  /// The first block holds the guess, and in the end the eigenvectors.
  std::unique_ptr<double[]> Blocks;
  /// What the kernels exchange with each other and with the host.
  std::unique_ptr<double[]> Partials, Sums, Weights;

private:
  size_t NumElements, NumPartials;
};

Spectrum solve(const Matrix &A, Workspace &Work, Limits Stop);

} // namespace sparse

#endif
