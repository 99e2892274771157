// Operations on doubles that round once and exactly as written, whatever the compiler's options.
// Part of <approx/multiword.h>.
#ifndef APPROX_MULTIWORD_WORDS_H
#define APPROX_MULTIWORD_WORDS_H

#include <stdint.h>

#define APPROX_WORDS __attribute__((always_inline)) inline
#ifdef __clang__
#define APPROX_EACH_WORD _Pragma("unroll")
#else
#define APPROX_EACH_WORD
#endif

namespace approx::words {

#ifdef __NVPTX__
APPROX_WORDS double hidden(double Value) { return Value; }
// NVIDIA's assembler fuses whatever has no rounding mode.
#define APPROX_ROUNDED(Name, Instruction, Operator)                                                \
  APPROX_WORDS double Name(double A, double B) {                                                   \
    double Result;                                                                                 \
    asm(Instruction ".rn.f64 %0, %1, %2;" : "=d"(Result) : "d"(A), "d"(B));                        \
    return Result;                                                                                 \
  }
#else
/// Hides a value from the optimizer, which then can neither fuse nor regroup through it.
APPROX_WORDS double hidden(double Value) {
#ifdef __AMDGCN__
  asm("" : "+v"(Value));
#else
  asm("" : "+x"(Value));
#endif
  return Value;
}
#define APPROX_ROUNDED(Name, Instruction, Operator)                                                \
  APPROX_WORDS double Name(double A, double B) { return hidden(A Operator B); }
#endif

APPROX_ROUNDED(add, "add", +)
APPROX_ROUNDED(subtract, "sub", -)
APPROX_ROUNDED(multiply, "mul", *)
APPROX_ROUNDED(divide, "div", /)
#undef APPROX_ROUNDED

/// By the bits, which -ffinite-math-only cannot take for granted.
APPROX_WORDS int exponentOf(double Value) {
  return int(__builtin_bit_cast(uint64_t, Value) >> 52 & 0x7FF) - 1023;
}
APPROX_WORDS bool isFinite(double Value) { return exponentOf(Value) != 1024; }
/// For exponents from -1022 to 1023.
APPROX_WORDS double powerOfTwo(int Exponent) {
  return __builtin_bit_cast(double, uint64_t(Exponent + 1023) << 52);
}

/// A rounded result, and exactly what it lacks.
struct Pair {
  double Rounded, Error;
};

APPROX_WORDS Pair twoSum(double A, double B) {
  A = hidden(A);
  B = hidden(B);
  const double Sum = add(A, B), OfB = subtract(Sum, A);
  return {Sum, add(subtract(A, subtract(Sum, OfB)), subtract(B, OfB))};
}

/// Dekker's shorter sum, for `A` of no lower exponent than `B`, or zero.
APPROX_WORDS Pair orderedSum(double A, double B) {
  const double Sum = add(A, B);
  return {Sum, subtract(B, subtract(Sum, A))};
}

#if defined __NVPTX__ || defined __AMDGCN__ || defined __FMA__
APPROX_WORDS double multiplyAdd(double A, double B, double C) {
#ifdef __NVPTX__
  asm("fma.rn.f64 %0, %1, %2, %0;" : "+d"(C) : "d"(A), "d"(B));
  return C;
#else
  return hidden(__builtin_fma(A, B, C));
#endif
}

APPROX_WORDS Pair twoProduct(double A, double B) {
  A = hidden(A);
  B = hidden(B);
  const double Product = multiply(A, B);
  return {Product, multiplyAdd(A, B, -Product)};
}
#else
APPROX_WORDS double multiplyAdd(double A, double B, double C) { return add(multiply(A, B), C); }

/// Two halves of 26 bits. Rounding the bits, unlike Veltkamp's product, works for huge values too.
APPROX_WORDS Pair split(double Value) {
  constexpr uint64_t Low = (uint64_t(1) << 27) - 1;
  const double High =
      __builtin_bit_cast(double, (__builtin_bit_cast(uint64_t, Value) + Low / 2 + 1) & ~Low);
  return {High, subtract(Value, High)};
}

APPROX_WORDS Pair twoProduct(double A, double B) {
  A = hidden(A);
  B = hidden(B);
  const double Product = multiply(A, B);
  const Pair X = split(A), Y = split(B);
  const double Cross = multiplyAdd(X.Rounded, Y.Error, multiplyAdd(X.Rounded, Y.Rounded, -Product));
  return {Product, multiplyAdd(X.Error, Y.Error, multiplyAdd(X.Error, Y.Rounded, Cross))};
}
#endif

/// Sums from the last term to the first, and leaves each rounding error behind.
template <int M> APPROX_WORDS void sweep(double *Terms) {
  APPROX_EACH_WORD
  for (int I = M - 1; I > 0; --I) {
    const Pair Own = twoSum(Terms[I - 1], Terms[I]);
    Terms[I - 1] = Own.Rounded;
    Terms[I] = Own.Error;
  }
}

/// Adds a term to one level of a sum, and each rounding error to the next.
template <int N> APPROX_WORDS void carry(double *Levels, int Level, double Term) {
  APPROX_EACH_WORD
  for (int I = 0; I < N - 1; ++I) {
    if (I < Level)
      continue;
    const Pair Own = twoSum(Levels[I], Term);
    Levels[I] = Own.Rounded;
    Term = Own.Error;
  }
  Levels[N - 1] = add(Levels[N - 1], Term);
}

} // namespace approx::words

#endif
