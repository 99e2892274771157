// Unpreconditioned conjugate gradients, in two kernels an iteration, both bound by memory.
//
// The textbook's second reduction, the new residual's square, would cost a kernel of its own. It
// follows instead from sums that the sparse product gathers on its way:
//
//   |r - a q|^2 = r.r - 2 a r.q + a^2 q.q
//
// r.r is summed afresh in each iteration, so the formula's rounding errors do not build up.
#include "System.h"

#include <cmath>

namespace minife {
namespace {

/// Dot products of the residual r, the direction p and the product q = A p. One struct makes one
/// transfer, where four scalars would make four.
struct Dots {
  double RR, RQ, QQ, PQ;
};

Dots operator+(Dots A, Dots B) { return {A.RR + B.RR, A.RQ + B.RQ, A.QQ + B.QQ, A.PQ + B.PQ}; }

#pragma omp declare reduction(+ : Dots : omp_out = omp_out + omp_in) initializer(omp_priv = Dots{})

/// Sets x = 0 and p = r.
void start(int Rows, const double *Residual, double *Solution, double *Direction) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row) {
    Solution[Row] = 0;
    Direction[Row] = Residual[Row];
  }
}

double rowProduct(int Row, const double *Values, const int *Columns, const double *Direction) {
  const size_t Start = rowStart(Row);
  double Sum = 0;
#pragma unroll
  for (size_t Entry = 0; Entry < RowLength; ++Entry)
    Sum += Values[Start + Entry * SliceRows] * Direction[Columns[Start + Entry * SliceRows]];
  return Sum;
}

/// Sets q = A p. Few, large teams keep the reduction across teams short.
template <bool Memoize>
Dots multiply(int Rows, int Teams, const double *Values, const int *Columns, const double *Residual,
              const double *Direction, double *Product) {
  Dots Sums{};
#pragma omp target teams distribute parallel for reduction(+ : Sums) num_teams(Teams)              \
    thread_limit(512)
  for (int Row = 0; Row < Rows; ++Row) {
    const double R = Residual[Row];
    double Q;
    if constexpr (Memoize) { // NOLINT(bugprone-branch-clone): the directive differs
#pragma approx memo(out : 2 : 2 : 0.01) out(Q) label("row")
      Q = rowProduct(Row, Values, Columns, Direction);
    } else {
      Q = rowProduct(Row, Values, Columns, Direction);
    }
    Sums = Sums + Dots{R * R, R * Q, Q * Q, Direction[Row] * Q};
    Product[Row] = Q;
  }
  return Sums;
}

/// Sets x += Step p, r -= Step q and then p = r + Turn p.
void advance(int Rows, double Step, double Turn, const double *Product, double *Solution,
             double *Residual, double *Direction) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row) {
    const double P = Direction[Row];
    const double R = Residual[Row] - Step * Product[Row];
    Solution[Row] += Step * P;
    Residual[Row] = R;
    Direction[Row] = R + Turn * P;
  }
}

} // namespace

Convergence solve(int Rows, const double *Values, const int *Columns, Vectors Work,
                  const SolverOptions &Options) {
  const auto Multiply = Options.Memoize ? multiply<true> : multiply<false>;
  start(Rows, Work.Residual, Work.Solution, Work.Direction);
  Convergence State{0, 1.0};
  double Initial = 0;
  while (State.Iterations < Options.MaxIterations && State.Residual > Options.Tolerance) {
    const Dots Sums =
        Multiply(Rows, Options.Teams, Values, Columns, Work.Residual, Work.Direction, Work.Product);
    if (State.Iterations == 0)
      Initial = Sums.RR;
    const double Step = Sums.RR / Sums.PQ;
    const double Next = std::abs(Sums.RR - 2 * Step * Sums.RQ + Step * Step * Sums.QQ);
    advance(Rows, Step, Next / Sums.RR, Work.Product, Work.Solution, Work.Residual, Work.Direction);
    State = {State.Iterations + 1, std::sqrt(Next / Initial)};
  }
  return State;
}

} // namespace minife
