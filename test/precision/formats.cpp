// The 16-bit types, nesting, and fast math.
// RUN: %cxx -O0 %s -o %t && %on-and-off %t
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
#include "Check.h"

int main(int Argc, char **) {
  const double One = Argc;
  double Y[6];
#pragma omp target map(from : Y)
  {
#pragma approx precision(half)
    {
      Y[0] = One / 3;
      Y[1] = sqrtf(float(One) + 1);
#pragma approx precision(float)
      Y[2] = One / 3;
    }
#pragma approx precision(bfloat16)
    Y[3] = One / 3;
#pragma approx precision(float) math(fast)
    Y[4] = exp(One) / sqrt(One + 3) * cos(One);
#pragma approx math(fast)
    Y[5] = One / 3;
  }
  EITHER(Y[0], 0x1.554p-2, 1.0 / 3);
  EITHER(Y[1], 0x1.6ap0, sqrtf(2));
  EITHER(Y[2], 1.0F / 3, 1.0 / 3);
  EITHER(Y[3], 0x1.56p-2, 1.0 / 3);
  NEAR(Y[4], M_E / 2 * cos(1.0), isOn() ? 1e-5 : 1e-15);
  NEAR(Y[5], 1.0 / 3, 1e-15);
}
