// Sparse products, and the lowest eigenvalues of a sparse matrix by LOBPCG. After Anzt, Tomov and
// Dongarra, "Accelerating the LOBPCG method on GPUs using a blocked sparse matrix vector product".
#include "Lobpcg.h"
#include "Products.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <algorithm>
#include <approx.h>
#include <cmath>
#include <cstdio>
#include <omp.h>

using namespace sparse;

namespace {

/// The relative error allowed in an eigenvalue.
constexpr double Bound = 1e-5;

/// The Laplacian's eigenvalues in rising order, from the lowest modes along each axis.
std::vector<double> knownEigenvalues(int Side) {
  const auto Mode = [=](int K) { return 2 - 2 * std::cos(K * M_PI / (Side + 1)); };
  std::vector<double> Known;
  for (int I = 1; I <= 4; ++I)
    for (int J = 1; J <= 4; ++J)
      for (int K = 1; K <= 4; ++K)
        Known.push_back(Mode(I) + Mode(J) + Mode(K));
  std::sort(Known.begin(), Known.end());
  return Known;
}

struct Audit {
  /// The largest |A x - value x| / |value x|.
  double Residual = 0;
  /// The largest relative distance of a value from its vector's Rayleigh quotient.
  double Quotient = 0;
};

/// Tests the eigenpairs against the lattice itself, in double, so that no approximation of the
/// stored matrix or of the recurrences can hide.
Audit audit(Lattice Source, const double *Vectors, const Spectrum &Found) {
  const int Rows = Source.rows();
  Audit Worst;
  for (size_t V = 0; V < Wanted; ++V) {
    const double Eigenvalue = Found.Values[V];
    double XX = 0, XR = 0, RR = 0;
#pragma omp target teams distribute parallel for reduction(+ : XX, XR, RR)
    for (int Row = 0; Row < Rows; ++Row) {
      const double X = Vectors[blockRow<BlockWidth>(Row) + V * SliceRows];
      double R = -Eigenvalue * X;
      Source.forEachEntry(Row, [=, &R](int Column, double Value) {
        R += Value * Vectors[blockRow<BlockWidth>(Column) + V * SliceRows];
      });
      XX += X * X;
      XR += X * R;
      RR += R * R;
    }
    Worst.Residual = worse(Worst.Residual, std::sqrt(RR / XX) / Eigenvalue);
    Worst.Quotient = worse(Worst.Quotient, std::abs(XR / XX / Eigenvalue));
  }
  return Worst;
}

bool report(Lattice Source, const Spectrum &Found, Audit Truth, Limits Stop) {
  std::printf("iterations: %d, with %d refreshes\neigenvalues:", Found.Iterations, Found.Refreshes);
  for (const double Value : Found.Values)
    std::printf(" %.8e", Value);
  std::printf("\nsolver's residual: %.2e\ntrue residual: %.2e\n", Found.Residual, Truth.Residual);
  std::printf("error against the Rayleigh quotients: %.1e\n", Truth.Quotient);
  double Error = Truth.Quotient;
  if (!Source.Irregular) {
    const std::vector<double> Known = knownEigenvalues(Source.Side);
    double Distance = 0;
    for (int V = 0; V < Wanted; ++V)
      Distance = worse(Distance, std::abs(Found.Values[V] / Known[V] - 1));
    std::printf("error against the known eigenvalues: %.1e\n", Distance);
    Error = worse(Error, Distance);
  }
  const bool Passed = Found.Residual <= Stop.Tolerance && Error <= Bound;
  std::printf("converged, with errors of at most %.0e: %s\n", Bound, Passed ? "PASS" : "FAIL");
  return Passed;
}

bool findEigenvalues(Lattice Source, const Matrix &A, Limits Stop) {
  Workspace Work(A.Rows, Source.rows(), Source.Seed);
  approx_timer_start();
  const double Start = omp_get_wtime();
  const Spectrum Found = solve(A, Work, Stop);
  const double Time = (omp_get_wtime() - Start) * 1e3;
  approx_timer_stop();
  std::printf("time: %.1f ms (%.3f an iteration)\n", Time, Time / Found.Iterations);
  approx_output("eigenvalues", Found.Values.data(), Wanted);
  return report(Source, Found, audit(Source, Work.Blocks.get(), Found), Stop);
}

} // namespace

int main(int Argc, char **Argv) {
  long Side = 160, Irregular = 0, Seed = 1, Digits = 3, Iterations = 5000, Products = 0, Sleep = 0;
  bench::parseOptions(
      Argc, Argv, "Finds the seven lowest eigenvalues of a sparse matrix by LOBPCG.",
      {{'n', "size", "lattice nodes along an edge", &Side, 4, 400},
       {'r', "irregular", "random bonds, in place of the Laplacian", &Irregular},
       {'s', "seed", "seed of the bonds and of the first guess", &Seed, 0, 1L << 20},
       {'d', "digits", "stop at a relative residual of 10^-digits", &Digits, 1, 10},
       {'i', "iterations", "stop after this many iterations", &Iterations, 1, 1000000},
       {'p', "products", "time the exact SpMV, SpMM and cuSPARSE instead", &Products},
       {'w', "wait-asleep", "leave the host asleep while an NVIDIA GPU works", &Sleep}});

  const Lattice Source{static_cast<int>(Side), Irregular != 0, static_cast<unsigned>(Seed)};
  if (Products)
    approx_set_enabled(0);
  const Matrix A(Source);
  std::printf("matrix: %s, %d rows, %d nonzeros, %d entries with padding\n",
              Irregular ? "irregular" : "Laplacian", Source.rows(), A.RowStarts.back(),
              A.SliceStarts.back());
  if (!Sleep && bench::cuda::spinWhileWaiting())
    std::printf("the host spins while it waits\n");
  const Limits Stop{std::pow(10.0, -Digits), static_cast<int>(Iterations)};
  const bool Passed = Products ? compareProducts(Source, A) : findEigenvalues(Source, A, Stop);
  return Passed ? 0 : 1;
}
