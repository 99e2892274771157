// The small dense eigenproblem that the host solves in each iteration of LOBPCG.
#ifndef APPROX_BENCHMARKS_SPARSE_RAYLEIGHRITZ_H
#define APPROX_BENCHMARKS_SPARSE_RAYLEIGHRITZ_H

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace sparse::dense {

template <size_t N> using Square = std::array<std::array<double, N>, N>;

template <size_t N> Square<N> transpose(const Square<N> &A) {
  Square<N> Result;
  for (size_t I = 0; I < N; ++I)
    for (size_t J = 0; J < N; ++J)
      Result[I][J] = A[J][I];
  return Result;
}

template <size_t N> Square<N> product(const Square<N> &A, const Square<N> &B) {
  Square<N> Result{};
  for (size_t I = 0; I < N; ++I)
    for (size_t K = 0; K < N; ++K)
      if (const double Factor = A[I][K]; Factor != 0)
        for (size_t J = 0; J < N; ++J)
          Result[I][J] += Factor * B[K][J];
  return Result;
}

/// The symmetric form `A` in the basis given by the rows of `Basis`.
template <size_t N> Square<N> inBasis(const Square<N> &A, const Square<N> &Basis) {
  return product(Basis, transpose(product(Basis, A)));
}

/// Fills the first rows of `Basis` with combinations that are orthonormal under `Gram`, and returns
/// their number. It leaves out a vector that is zero or all but depends on the earlier ones.
template <size_t N> size_t orthonormalize(const Square<N> &Gram, Square<N> &Basis) {
  constexpr double LeastShare = 1e-6;
  Square<N> Images{}; // Gram times each row of the basis.
  Basis = {};
  size_t Rank = 0;
  for (size_t Next = 0; Next < N; ++Next) {
    std::array<double, N> Vector{}, Image = Gram[Next];
    Vector[Next] = 1;
    for (size_t Done = 0; Done < Rank; ++Done)
      for (size_t J = 0; J < N; ++J) {
        Vector[J] -= Images[Done][Next] * Basis[Done][J];
        Image[J] -= Images[Done][Next] * Images[Done][J];
      }
    if (!(Image[Next] > LeastShare * std::abs(Gram[Next][Next])))
      continue;
    const double Scale = 1 / std::sqrt(Image[Next]);
    for (size_t J = 0; J < N; ++J) {
      Basis[Rank][J] = Scale * Vector[J];
      Images[Rank][J] = Scale * Image[J];
    }
    ++Rank;
  }
  return Rank;
}

/// Turns coordinates I and I + 1 of the symmetric `A`, and those rows of `Basis`, by the angle that
/// takes (X, Y) onto the first axis.
template <size_t N> void rotate(Square<N> &A, Square<N> &Basis, size_t I, double X, double Y) {
  const double Length = std::sqrt(X * X + Y * Y);
  if (Length < 1e-100)
    return;
  const auto Turn = [Cos = X / Length, Sin = Y / Length](double &U, double &V) {
    const double First = Cos * U + Sin * V;
    V = Cos * V - Sin * U;
    U = First;
  };
  for (size_t J = 0; J < N; ++J) {
    Turn(A[I][J], A[I + 1][J]);
    Turn(Basis[I][J], Basis[I + 1][J]);
  }
  for (size_t J = 0; J < N; ++J)
    Turn(A[J][I], A[J][I + 1]);
}

/// Diagonalizes the leading `Size` rows and columns of `A`: to tridiagonal form, and then by the
/// implicit QR method with Wilkinson's shift.
template <size_t N> void diagonalize(Square<N> &A, Square<N> &Basis, size_t Size) {
  for (size_t Column = 0; Column + 2 < Size; ++Column)
    for (size_t I = Size - 2; I > Column; --I)
      rotate(A, Basis, I, A[I][Column], A[I + 1][Column]);

  const auto Coupled = [&](size_t I) {
    return std::abs(A[I][I - 1]) > 1e-15 * (std::abs(A[I][I]) + std::abs(A[I - 1][I - 1]));
  };
  for (size_t Last = Size - 1; Last > 0; --Last)
    for (int Sweep = 0; Sweep < 50 && Coupled(Last); ++Sweep) {
      size_t First = Last - 1;
      while (First > 0 && Coupled(First))
        --First;
      const double Half = (A[Last - 1][Last - 1] - A[Last][Last]) / 2, Off = A[Last][Last - 1];
      const double Shift =
          A[Last][Last] - Off * Off / (Half + std::copysign(std::hypot(Half, Off), Half));
      rotate(A, Basis, First, A[First][First] - Shift, A[First + 1][First]);
      for (size_t I = First + 1; I < Last; ++I)
        rotate(A, Basis, I, A[I][I - 1], A[I + 1][I - 1]);
    }
}

/// Eigenpairs, the lowest first. A vector is a row.
template <size_t N> struct RitzPairs {
  std::array<double, N> Values{};
  Square<N> Vectors{};
};

/// Solves Form v = value Gram v, as far as `Gram` has full rank. The remaining pairs are zero.
template <size_t N> RitzPairs<N> rayleighRitz(const Square<N> &Form, const Square<N> &Gram) {
  Square<N> Basis;
  const size_t Rank = orthonormalize(Gram, Basis);
  RitzPairs<N> Pairs;
  if (Rank == 0)
    return Pairs;
  Square<N> Reduced = inBasis(Form, Basis);
  diagonalize(Reduced, Basis, Rank);

  std::array<size_t, N> Order;
  std::iota(Order.begin(), Order.end(), 0);
  std::sort(Order.begin(), Order.begin() + Rank,
            [&](size_t I, size_t J) { return Reduced[I][I] < Reduced[J][J]; });
  for (size_t I = 0; I < Rank; ++I) {
    Pairs.Values[I] = Reduced[Order[I]][Order[I]];
    Pairs.Vectors[I] = Basis[Order[I]];
  }
  return Pairs;
}

} // namespace sparse::dense

#endif
