// The dense linear algebra that set-up and the checks need on the host. None of it is timed.
#ifndef APPROX_BENCHMARKS_QMC_MATRIX_H
#define APPROX_BENCHMARKS_QMC_MATRIX_H

#include <algorithm>
#include <cmath>
#include <vector>

namespace qmc {

/// Square, stored by rows, and zero at first.
struct Matrix {
  long Order;
  std::vector<double> Values;

  explicit Matrix(long Order = 0) : Order(Order), Values(Order * Order) {}
  double *operator[](long Row) { return Values.data() + Row * Order; }
  const double *operator[](long Row) const { return Values.data() + Row * Order; }
};

/// Overwrites \p B with A^-1 B, by elimination with row pivoting. Returns the sign of det A.
inline int solve(Matrix A, Matrix &B) {
  const long N = A.Order;
  const auto Subtract = [](double *From, double Factor, const double *Row, long Length) {
    for (long J = 0; J < Length; ++J)
      From[J] -= Factor * Row[J];
  };

  int Sign = 1;
  for (long K = 0; K < N; ++K) {
    long Pivot = K;
    for (long I = K; I < N; ++I)
      if (std::abs(A[I][K]) > std::abs(A[Pivot][K]))
        Pivot = I;
    if (Pivot != K) {
      std::swap_ranges(A[K], A[K] + N, A[Pivot]);
      std::swap_ranges(B[K], B[K] + N, B[Pivot]);
      Sign = -Sign;
    }
    Sign *= A[K][K] < 0 ? -1 : 1;
    for (long I = K + 1; I < N; ++I) {
      const double Factor = A[I][K] / A[K][K];
      Subtract(A[I] + K, Factor, A[K] + K, N - K);
      Subtract(B[I], Factor, B[K], N);
    }
  }
  for (long K = N - 1; K >= 0; --K) {
    for (long I = K + 1; I < N; ++I)
      Subtract(B[K], A[K][I], B[I], N);
    for (long J = 0; J < N; ++J)
      B[K][J] /= A[K][K];
  }
  return Sign;
}

/// Makes the symmetric \p A diagonal by Jacobi's rotations. Returns the eigenvectors, as rows.
inline Matrix rotateToDiagonal(Matrix &A) {
  const long N = A.Order;
  Matrix Vectors(N);
  double Largest = 0;
  for (double Value : A.Values)
    Largest = std::max(Largest, std::abs(Value));
  for (long I = 0; I < N; ++I)
    Vectors[I][I] = 1;

  for (bool Rotated = true; Rotated;) {
    Rotated = false;
    for (long P = 0; P < N; ++P) {
      for (long Q = P + 1; Q < N; ++Q) {
        if (std::abs(A[P][Q]) <= 1e-16 * Largest)
          continue;
        const double Angle = std::atan(2 * A[P][Q] / (A[Q][Q] - A[P][P])) / 2;
        const auto Rotate = [Cos = std::cos(Angle), Sin = std::sin(Angle)](double &X, double &Y) {
          const double Old = X;
          X = Cos * Old - Sin * Y;
          Y = Sin * Old + Cos * Y;
        };
        for (long I = 0; I < N; ++I) {
          Rotate(A[P][I], A[Q][I]);
          Rotate(Vectors[P][I], Vectors[Q][I]);
        }
        for (long I = 0; I < N; ++I)
          Rotate(A[I][P], A[I][Q]);
        A[P][Q] = A[Q][P] = 0;
        Rotated = true;
      }
    }
  }
  return Vectors;
}

/// The symmetric \p A with \p F applied to its eigenvalues.
template <class Function> Matrix applyToSpectrum(Matrix A, Function F) {
  const long N = A.Order;
  const Matrix Vectors = rotateToDiagonal(A);
  Matrix Result(N);
  for (long K = 0; K < N; ++K) {
    const double Value = F(A[K][K]);
    for (long I = 0; I < N; ++I)
      if (Vectors[K][I] != 0) // Most are, since H conserves the number of electrons of each spin.
        for (long J = 0; J < N; ++J)
          Result[I][J] += Value * Vectors[K][I] * Vectors[K][J];
  }
  return Result;
}

} // namespace qmc

#endif
