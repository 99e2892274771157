// One kernel for each technique, for the tests that read the generated code.
#include <cmath>

static double series(double X) {
  double Sum = 0;
  for (int J = 1; J <= 64; ++J)
    Sum += std::exp(-X * J / 64) * std::cos(X + J) / std::sqrt(J + X);
  return Sum;
}

#define PRAGMA(Text) _Pragma(#Text)
#define KERNEL(Name, Clauses, Construct)                                                           \
  extern "C" void Name(const double *X, double *Y, int N) {                                        \
    PRAGMA(approx Clauses)                                                                         \
    PRAGMA(omp target teams Construct)                                                             \
    for (int I = 0; I < N; ++I) {                                                                  \
      const double Own = X[I];                                                                     \
      Y[I] = series(Own);                                                                          \
    }                                                                                              \
  }

KERNEL(narrow, precision(float), distribute parallel for)
KERNEL(filled, perfo(large : 8) fill(linear), distribute parallel for)
KERNEL(replayed, memo(out : 2 : 30 : 0.5) level(warp) tolerance(0.1), distribute parallel for)
KERNEL(shared, memo(in : 4 : 0.1 : 2), distribute parallel for)
