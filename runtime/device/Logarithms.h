// Base-2 logarithms and powers, to a `Real`'s digits and over a double's range. The runtime links
// no math library.
#ifndef APPROX_RUNTIME_DEVICE_LOGARITHMS_H
#define APPROX_RUNTIME_DEVICE_LOGARITHMS_H

#include "Scalars.h"

namespace approx::device {

constexpr double Ln2 = 0.6931471805599453;

APPROX_INLINE bool hasLogarithm(double X) { return X >= 0x1p-1000 && X <= 0x1p1000; }

/// Less a whole number, so that a float keeps its digits.
template <class Real> APPROX_INLINE Real log2Of(double X, int Less = 0) {
#pragma clang fp contract(fast)
  constexpr Bits RootOfHalf = 0x3FE6A09E667F3BCD;
  const int Exponent = int(int64_t(bitCast<Bits>(X) - RootOfHalf) >> 52);
  const auto Mantissa = Real(bitCast<double>(bitCast<Bits>(X) - (Bits(Exponent) << 52)));
  // The series of 2 atanh(Z).
  const Real Above = Mantissa + 1;
  const Real Z = sizeof(Real) == 4 ? (Mantissa - 1) * lanes::roughRsqrt(float(Above * Above))
                                   : (Mantissa - 1) / Above;
  Real Sum = 0;
  for (int Power = sizeof(Real) == 4 ? 7 : 19; Power > 0; Power -= 2)
    Sum = Sum * (Z * Z) + Real(2 / Ln2 / Power);
  return Real(Exponent - Less) + Sum * Z;
}

template <class Real> APPROX_INLINE double exp2Of(Real X) {
#pragma clang fp contract(fast)
  const int Whole = int(least<Real>(most<Real>(-1020, X), 1020) + Real(1024.5)) - 1024;
  const Real Rest = (X - Real(Whole)) * Real(Ln2);
  Real Sum = 1;
  for (int Power = sizeof(Real) == 4 ? 6 : 13; Power > 0; --Power)
    Sum = 1 + Sum * (Rest * Real(1.0 / Power));
  return double(Sum) * bitCast<double>(Bits(Whole + 1023) << 52);
}

} // namespace approx::device

#endif
