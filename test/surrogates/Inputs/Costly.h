// Functions that are worth a table, and a check of many of their values.
#ifndef APPROX_TEST_SURROGATES_COSTLY_H
#define APPROX_TEST_SURROGATES_COSTLY_H

#include "Check.h"

#include <vector>

inline double costly(double X, double Y = 0) {
  double Sum = 0;
  for (int J = 1; J <= 12; ++J)
    Sum += exp(-X * J / 24) * (2 + cos(Y + J)) / J;
  return Sum;
}

inline std::vector<double> drawn(int Count, double Low, double High) {
  std::vector<double> Values(Count);
  for (double &Value : Values)
    Value = Low + (High - Low) * drand48();
  return Values;
}

struct Outcome {
  double Error = 0, ShareApproximated = 0;
};

template <class Function> Outcome compare(int Count, const double *Found, Function Exact) {
  Outcome Made;
  double Size = 0;
  for (int I = 0; I < Count; ++I)
    Size += fabs(Exact(I));
  // Near a zero, a GPU's math routines differ from the host's by more than the value's last digits.
  for (int I = 0; I < Count; ++I) {
    const double Wanted = Exact(I), Error = fabs(Found[I] - Wanted);
    Made.Error += Error;
    Made.ShareApproximated += (Error > 1e-13 * (fabs(Wanted) + Size / Count)) / double(Count);
  }
  Made.Error /= Size;
  return Made;
}

/// Most values are approximated, and within this error.
#define FITTED(Count, Found, Within, Exact)                                                        \
  do {                                                                                             \
    const Outcome Own = compare(Count, Found, [&](int I) { return Exact; });                       \
    NEAR(Own.Error, 0, Within);                                                                    \
    NEAR(Own.ShareApproximated, isOn(), isOn() ? 0.4 : 0);                                         \
  } while (0)
#define EXACT(Count, Found, Exact)                                                                 \
  NEAR(compare(Count, Found, [&](int I) { return Exact; }).Error, 0, 1e-13)

#endif
