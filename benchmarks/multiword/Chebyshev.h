// The compute-bound problem: one Chebyshev polynomial at many points, by its recurrence.
#ifndef APPROX_BENCHMARKS_CHEBYSHEV_H
#define APPROX_BENCHMARKS_CHEBYSHEV_H

namespace chebyshev {

/// The host works on this many points at a time.
constexpr long Block = 128;

struct Problem {
  /// Whole blocks.
  long Points;
  /// The degree is 2 to this power.
  long Doublings;

  long degree() const { return 1L << Doublings; }
  /// Point I is `(I + 1) * spacing()`, a product that takes two words.
  double spacing() const { return 0.9 / double(Points); }
};

/// Inlined, so that it takes the instruction set of its caller.
template <class Number>
[[gnu::always_inline]] inline Number valueAt(long Point, double Spacing, long Degree) {
  const Number X = Number(double(Point + 1)) * Spacing, Twice = X + X;
  Number Before = 1.0, Value = X;
  for (long K = 1; K < Degree; ++K) {
    const Number Next = Twice * Value - Before;
    Before = Value;
    Value = Next;
  }
  return Value;
}

/// With QD's dd_real on all the host's cores. Each writes two words for each point.
void solveWithQd(const Problem &Task, double *Words);
void solveWithVectorizedQd(const Problem &Task, double *Words);

/// Against T(2n) = 2 T(n)^2 - 1 in QD's qd_real. `Words` has `Width` words for each point.
double largestError(const Problem &Task, const double *Words, int Width);

} // namespace chebyshev

#endif
