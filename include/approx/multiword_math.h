// exp, log, pow, sin and cos. Part of <approx/multiword.h>.
#ifndef APPROX_MULTIWORD_MATH_H
#define APPROX_MULTIWORD_MATH_H

namespace approx {
namespace words {

constexpr int ConstantWords = 6;
constexpr double Infinity = __builtin_bit_cast(double, uint64_t(0x7FF) << 52);
constexpr double NotANumber = __builtin_bit_cast(double, uint64_t(0xFFF) << 51);

/// `X - Multiple * Constant`. Each product is exact, so the cancellation loses nothing.
template <int N>
inline Multiword<N> reduce(const Multiword<N> &X, double Multiple, const double *Constant) {
  static_assert(N + 2 <= ConstantWords, "the constants need more words");
  Multiword<N> Rest = X;
  for (int I = 0; I < N + 2; ++I)
    Rest -= Multiword<N>(Multiple) * Constant[I];
  return Rest;
}

template <int N> inline Multiword<N> minusLogsOfTwo(const Multiword<N> &X, double Multiple) {
  constexpr double LogOfTwo[ConstantWords] = {0x1.62e42fefa39efp-1,    0x1.abc9e3b39803fp-56,
                                              0x1.7b57a079a1934p-111,  -0x1.ace93a4ebe5d1p-165,
                                              -0x1.23a2a82ea0c24p-219, 0x1.d881b7aeb2615p-274};
  return reduce(X, Multiple, LogOfTwo);
}

/// In two steps, so that the exponent may reach the subnormal numbers and infinity.
template <int N> APPROX_WORDS Multiword<N> timesPowerOfTwo(const Multiword<N> &X, int Exponent) {
  const double Plain =
      multiply(multiply(X.Words[0], powerOfTwo(Exponent / 2)), powerOfTwo(Exponent - Exponent / 2));
  Multiword<N> Result = X.scaled(powerOfTwo(Exponent / 2));
  APPROX_EACH_WORD
  for (int I = 0; I < N; ++I)
    Result.Words[I] = multiply(Result.Words[I], powerOfTwo(Exponent - Exponent / 2));
  return Result.orPlain(Plain);
}

template <int N> APPROX_WORDS bool isNegligible(const Multiword<N> &Term, const Multiword<N> &Sum) {
  return __builtin_fabs(Term.Words[0]) <= __builtin_fabs(Sum.Words[0]) * powerOfTwo(-53 * N - 2);
}

/// Of a series. One copy of it serves all the functions.
template <int N>
__attribute__((noinline)) Multiword<N> nextTerm(const Multiword<N> &Term,
                                                const Multiword<N> &Factor, double Divisor) {
  return Term * Factor / Divisor;
}

/// Of `X` plus that many quarter turns.
template <int N> inline Multiword<N> sine(const Multiword<N> &X, int Quarters) {
  constexpr double QuarterTurn[ConstantWords] = {0x1.921fb54442d18p+0,    0x1.1a62633145c07p-54,
                                                 -0x1.f1976b7ed8fbcp-110, 0x1.4cf98e804177dp-164,
                                                 0x1.31d89cd9128a5p-218,  0x1.0f31c6809bbdfp-276};
  if (!isFinite(X.Words[0]))
    return NotANumber;
  // Each round takes some 50 bits off a huge argument.
  Multiword<N> Rest = X;
  while (__builtin_fabs(Rest.Words[0]) > 0.79) {
    const double Multiple = __builtin_rint(Rest.Words[0] / QuarterTurn[0]);
    Rest = reduce(Rest, Multiple, QuarterTurn);
    Quarters += int(subtract(Multiple, 4 * __builtin_floor(Multiple / 4)));
  }
  const Multiword<N> Factor = -(Rest * Rest);
  Multiword<N> Term = Quarters % 2 ? Multiword<N>(1) : Rest, Sum = Term;
  for (double Power = 1 - Quarters % 2; !isNegligible(Term, Sum); Power += 2)
    Sum += Term = nextTerm(Term, Factor, (Power + 1) * (Power + 2));
  return Quarters % 4 < 2 ? Sum : -Sum;
}

} // namespace words

template <int N> inline Multiword<N> exp(const Multiword<N> &X) {
  constexpr int Halvings = 3 * N;
  constexpr double BeyondRange = 750, PerLogOfTwo = 1.4426950408889634;
  const double Lead = X.Words[0];
  if (words::exponentOf(Lead) > 9 || __builtin_fabs(Lead) > BeyondRange)
    return Lead < 0 ? 0 : Lead + words::Infinity;
  const double Multiple = __builtin_rint(Lead * PerLogOfTwo);
  const Multiword<N> Small =
      words::minusLogsOfTwo(X, Multiple).scaled(words::powerOfTwo(-Halvings));
  // Without its leading 1, the value keeps its digits through the squarings.
  Multiword<N> Term = Small, Sum = Small;
  for (double Power = 2; !words::isNegligible(Term, Sum); ++Power)
    Sum += Term = words::nextTerm(Term, Small, Power);
  for (int I = 0; I < Halvings; ++I)
    Sum *= Sum + 2;
  return words::timesPowerOfTwo(Sum + 1, int(Multiple));
}

/// By log m = 2 atanh((m - 1) / (m + 1)), which stays accurate near 1.
template <int N> inline Multiword<N> log(const Multiword<N> &X) {
  constexpr double RootOfHalf = 0.7071067811865476, OutOfSubnormals = 0x1p64;
  const double Lead = X.Words[0];
  if (Lead <= 0 || !words::isFinite(Lead))
    return Lead == 0 ? -words::Infinity : Lead < 0 ? words::NotANumber : Lead;
  const int Exponent =
      Lead < 1 ? words::exponentOf(words::multiply(Lead, OutOfSubnormals) * RootOfHalf) - 63
               : words::exponentOf(Lead * RootOfHalf) + 1;
  const Multiword<N> Near = words::timesPowerOfTwo(X, -Exponent);
  Multiword<N> Term = (Near - 1) / (Near + 1), Sum = Term;
  const Multiword<N> Factor = Term * Term;
  for (double Odd = 1; !words::isNegligible(Term, Sum); Odd += 2)
    Sum += Term = words::nextTerm(Term * Odd, Factor, Odd + 2);
  return words::minusLogsOfTwo(Sum.scaled(2), -Exponent);
}

/// Towards minus infinity.
template <int N> APPROX_WORDS Multiword<N> floor(const Multiword<N> &X) {
  Multiword<N> Whole = 0;
  bool IsWhole = true;
  APPROX_EACH_WORD
  for (int I = 0; I < N; ++I) {
    Whole.Words[I] = IsWhole ? __builtin_floor(X.Words[I]) : 0;
    IsWhole &= Whole.Words[I] == X.Words[I];
  }
  return Multiword<N>::template gather<N, N - 2>(Whole.Words).orPlain(__builtin_floor(X.Words[0]));
}

template <int N> inline Multiword<N> pow(const Multiword<N> &X, const Multiword<N> &Y) {
  if (Y.Words[0] == 0 || X == 1 || (X == -1 && __builtin_fabs(Y.Words[0]) == words::Infinity))
    return 1;
  const bool IsWhole = floor(Y) == Y, IsOdd = IsWhole && floor(Y.scaled(0.5)) != Y.scaled(0.5);
  if (X.Words[0] < 0 && words::isFinite(X.Words[0]) && !IsWhole)
    return words::NotANumber;
  // Small powers are common, and multiplying keeps them exact where they can be.
  constexpr double MostFactors = 16;
  if (IsWhole && Y.Words[0] > 0 && Y.Words[0] <= MostFactors) {
    Multiword<N> Product = X;
    for (int Factors = int(Y.Words[0]); Factors > 1; --Factors)
      Product *= X;
    return Product;
  }
  return exp(Y * log(abs(X))).scaled(IsOdd ? __builtin_copysign(1.0, X.Words[0]) : 1);
}

template <int N> APPROX_WORDS Multiword<N> sin(const Multiword<N> &X) { return words::sine(X, 0); }
template <int N> APPROX_WORDS Multiword<N> cos(const Multiword<N> &X) { return words::sine(X, 1); }

} // namespace approx

#endif
