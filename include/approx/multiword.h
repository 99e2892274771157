// Numbers of several doubles: double_double has 106 bits and quad_double 212. See
// docs/multiword.md.
//
// The algorithms are written once, for any number of words. They rest on the error-free sum of
// Knuth and product of Dekker. Freestanding, since `precision(double_double)` is built from this
// header too.
#ifndef APPROX_MULTIWORD_H
#define APPROX_MULTIWORD_H

#include "multiword_words.h"

namespace approx {

/// The value is the exact sum of the words, each far smaller than the one before.
template <int N> struct Multiword {
  static_assert(N >= 2, "one word is a double");

  double Words[N];

  Multiword() = default;
  // With `Words{Value}`, Clang 19 would put a device function's locals on the GPU's small heap.
  APPROX_WORDS Multiword(double Value) {
    APPROX_EACH_WORD
    for (int I = 0; I < N; ++I)
      Words[I] = I ? 0 : Value;
  }
  /// Drops words, or adds zeros.
  template <int M> APPROX_WORDS explicit Multiword(const Multiword<M> &Other) : Multiword(0.0) {
    APPROX_EACH_WORD
    for (int I = 0; I < (N < M ? N : M); ++I)
      Words[I] = Other.Words[I];
  }
  APPROX_WORDS explicit operator double() const { return Words[0]; }

  APPROX_WORDS friend Multiword operator-(const Multiword &A) { return A.scaled(-1); }

  APPROX_WORDS friend Multiword operator+(const Multiword &A, const Multiword &B) {
    double Terms[2 * N];
    APPROX_EACH_WORD
    for (int I = 0; I < N; ++I) {
      // Nearly in order of size: a word's sum, the next one's, then the first one's error.
      const words::Pair Own = words::twoSum(A.Words[I], B.Words[I]);
      Terms[I ? 2 * I - 1 : 0] = Own.Rounded;
      Terms[I == N - 1 ? 2 * I + 1 : 2 * I + 2] = Own.Error;
    }
    const double Plain = Terms[0];
    if constexpr (N == 2) {
      // Briggs and Kahan showed that two words need no sweeps: 20 operations for 56.
      const words::Pair Lead = words::orderedSum(Plain, words::add(Terms[2], Terms[1]));
      return ofOrdered(Lead.Rounded, words::add(Lead.Error, Terms[3])).orPlain(Plain);
    }
    return gather<2 * N, N>(Terms).orPlain(Plain);
  }

  APPROX_WORDS friend Multiword operator-(const Multiword &A, const Multiword &B) { return A + -B; }

  APPROX_WORDS friend Multiword operator*(const Multiword &A, const Multiword &B) {
    return A.template times<N>(B.Words);
  }
  APPROX_WORDS friend Multiword operator*(const Multiword &A, double B) {
    return A.template times<1>(&B);
  }
  APPROX_WORDS friend Multiword operator*(double A, const Multiword &B) { return B * A; }

  /// Long division, with doubles for digits.
  APPROX_WORDS friend Multiword operator/(const Multiword &A, const Multiword &B) {
    // Not a parameter by value: LLVM 19's OpenMP optimizer can lose the stores to one.
    Multiword Rest = A;
    double Digits[N + 1];
    for (int I = 0; I < N; ++I) {
      Digits[I] = words::divide(Rest.Words[0], B.Words[0]);
      Rest -= B * Digits[I];
    }
    Digits[N] = words::divide(Rest.Words[0], B.Words[0]);
    const double Plain = Digits[0];
    return gather<N + 1, N - 1>(Digits).orPlain(Plain);
  }

  APPROX_WORDS Multiword &operator+=(const Multiword &B) { return *this = *this + B; }
  APPROX_WORDS Multiword &operator-=(const Multiword &B) { return *this = *this - B; }
  APPROX_WORDS Multiword &operator*=(const Multiword &B) { return *this = *this * B; }
  APPROX_WORDS Multiword &operator/=(const Multiword &B) { return *this = *this / B; }

  /// Has the sign of `A - B`, and is NaN if either is. One value may be spelled in several ways.
  APPROX_WORDS friend double difference(const Multiword &A, const Multiword &B) {
    const bool SameInfinity = !words::isFinite(A.Words[0]) && A.Words[0] == B.Words[0];
    return SameInfinity ? 0 : (A - B).Words[0];
  }
  APPROX_WORDS friend bool operator==(const Multiword &A, const Multiword &B) {
    return difference(A, B) == 0;
  }
  APPROX_WORDS friend bool operator!=(const Multiword &A, const Multiword &B) {
    return difference(A, B) != 0;
  }
  APPROX_WORDS friend bool operator<(const Multiword &A, const Multiword &B) {
    return difference(A, B) < 0;
  }
  APPROX_WORDS friend bool operator>(const Multiword &A, const Multiword &B) {
    return difference(A, B) > 0;
  }
  APPROX_WORDS friend bool operator<=(const Multiword &A, const Multiword &B) {
    return difference(A, B) <= 0;
  }
  APPROX_WORDS friend bool operator>=(const Multiword &A, const Multiword &B) {
    return difference(A, B) >= 0;
  }

  /// Exact, where `Factor` is a power of two or its negative.
  APPROX_WORDS Multiword scaled(double Factor) const {
    Multiword Result;
    APPROX_EACH_WORD
    for (int I = 0; I < N; ++I)
      Result.Words[I] = Words[I] * Factor;
    return Result;
  }

  /// The sum of `M` terms. Each sweep moves one more word's worth to the front, and loses nothing.
  template <int M, int Sweeps> APPROX_WORDS static Multiword gather(double *Terms) {
    APPROX_EACH_WORD
    for (int Sweep = 0; Sweep < Sweeps; ++Sweep)
      words::sweep<M>(Terms);
    APPROX_EACH_WORD
    for (int I = M - 1; I >= N; --I)
      Terms[I - 1] = words::add(Terms[I - 1], Terms[I]);
    words::sweep<N>(Terms);
    Multiword Result;
    APPROX_EACH_WORD
    for (int I = 0; I < N; ++I)
      Result.Words[I] = Terms[I];
    return Result;
  }

  /// Errors of infinities are NaN, and zeros lose their sign. So those results are the double's.
  APPROX_WORDS Multiword orPlain(double Plain) const {
    const bool IsOrdinary = words::isFinite(Words[0]) && (Words[0] != 0 || Plain != 0);
    Multiword Result;
    APPROX_EACH_WORD
    for (int I = 0; I < N; ++I)
      Result.Words[I] = IsOrdinary ? Words[I] : I ? 0 : Plain;
    return Result;
  }

private:
  APPROX_WORDS static Multiword ofOrdered(double Large, double Small) {
    const words::Pair Own = words::orderedSum(Large, Small);
    Multiword Result = Own.Rounded;
    Result.Words[1] = Own.Error;
    return Result;
  }

  /// The product of words I and J has the size of word I + J, and its error that of the next.
  template <int M> APPROX_WORDS Multiword times(const double *Other) const {
    double Levels[N];
    const words::Pair Lead = words::twoProduct(Words[0], Other[0]);
    Levels[0] = Lead.Rounded;
    Levels[1] = Lead.Error;
    APPROX_EACH_WORD
    for (int Level = 2; Level < N; ++Level)
      Levels[Level] = 0;
    APPROX_EACH_WORD
    for (int Level = 1; Level < N; ++Level) {
      APPROX_EACH_WORD
      for (int J = 0; J < M; ++J) {
        if (J > Level)
          continue;
        if (Level == N - 1) {
          Levels[Level] = words::multiplyAdd(Words[Level - J], Other[J], Levels[Level]);
          continue;
        }
        const words::Pair Own = words::twoProduct(Words[Level - J], Other[J]);
        words::carry<N>(Levels, Level, Own.Rounded);
        words::carry<N>(Levels, Level + 1, Own.Error);
      }
    }
    if constexpr (N == 2)
      return ofOrdered(Levels[0], Levels[1]).orPlain(Lead.Rounded);
    return gather<N, N - 2>(Levels).orPlain(Lead.Rounded);
  }
};

using double_double = Multiword<2>;
using quad_double = Multiword<4>;

template <int N> APPROX_WORDS Multiword<N> abs(const Multiword<N> &A) {
  return A.scaled(__builtin_copysign(1.0, A.Words[0]));
}

/// Each step of Newton's, with the derivative in double, gains a word.
template <int N> APPROX_WORDS Multiword<N> sqrt(const Multiword<N> &A) {
  const double Plain = __builtin_sqrt(A.Words[0]), Slope = words::divide(0.5, Plain);
  Multiword<N> Root = Plain;
  for (int Step = 0; Step < N; ++Step)
    Root += (A - Root * Root).Words[0] * Slope;
  return Root.orPlain(Plain);
}

} // namespace approx

#include "multiword_math.h"

#endif
