// A narrow format loses digits, and nothing else.
// RUN: %cc -O2 %s %S/Inputs/Own.c -lm -o %t && %on-and-off %t
// RUN: %cc -O0 %s %S/Inputs/Own.c -lm -o %t && %on-and-off %t
#include "Check.h"

// Inputs/Own.c defines both. A GPU's library has a function called `normcdf` too.
double normcdf(double X);
__attribute__((weak)) double forcing(double X) { return 0 * X; }

static volatile double One = 1;

static void powers(void) {
  enum { Bases = 9, Exponents = 8 };
  const double Base[Bases] = {-2, -1, -0.5, -0.0, 0, 1, 3, INFINITY, -INFINITY};
  const double Exponent[Exponents] = {0, 1, 2, 3, -1, -2, 0.5, INFINITY};
  double Power[Bases * Exponents];
#pragma approx precision(float) math(fast)
#pragma omp target teams distribute parallel for map(to : Base, Exponent) map(from : Power)
  for (int I = 0; I < Bases * Exponents; ++I)
    Power[I] = pow(Base[I / Exponents], Exponent[I % Exponents]);
  for (int I = 0; I < Bases * Exponents; ++I) {
    const double Exact = pow(Base[I / Exponents], Exponent[I % Exponents]);
    if (isnan(Exact))
      HOLDS(isnan(Power[I]));
    else
      NEAR(Power[I], Exact, isfinite(Exact) ? 1e-5 * fabs(Exact) : 0);
  }
}

static void steps(void) {
  const double X = One;
  double Next[4];
#pragma omp target map(from : Next)
  {
#pragma approx precision(float)
    Next[0] = nextafter(X, 2);
#pragma approx precision(half)
    Next[1] = nextafter(X, 0);
#pragma approx precision(bfloat16)
    Next[2] = nextafter(-X, -2);
#pragma approx precision(half)
    Next[3] = nextafter(X - 1, -1);
  }
  EITHER(Next[0], 1 + 0x1p-23, 1 + 0x1p-52);
  EITHER(Next[1], 1 - 0x1p-11, 1 - 0x1p-53);
  EITHER(Next[2], -1 - 0x1p-7, -1 - 0x1p-52);
  EITHER(Next[3], -0x1p-24, -0x1p-1074);
}

int main(void) {
  double Own, Replaced;
#pragma approx precision(float)
  {
    Own = normcdf(One);
    Replaced = forcing(One);
  }
  EQUAL(Own, 42);
  EQUAL(Replaced, 5);

  long double Long = One;
#pragma approx precision(bfloat16)
  Long = Long / 3;
  EITHER(Long, 0.333984375, 1 / 3.0);
  powers();
  steps();
}
