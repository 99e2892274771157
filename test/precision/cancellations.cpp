// RUN: %cxx -O0 %s -o %t && %t
// RUN: %cxx -O2 %s -o %t && %t
#include "Check.h"

#include <cmath>
#include <initializer_list>

constexpr int Forms = 7;

static void compute(double X, double *Y) {
  Y[0] = std::exp(X) - 1;
  Y[1] = -1.0 + exp(X);
  Y[2] = 1 - std::exp(-X);
  const double Growth = std::exp(X);
  Y[3] = Growth - 1;
  Y[4] = std::log(1 + X);
  Y[5] = 1 - std::cos(X);
  Y[6] = Growth;
}

/// Float loses `Near` unless both statements stay wide. `Third` shows that the rest is narrow.
static double shifted(double X, double *Third) {
  const double Far = 1e9 + X;
  const double Near = Far - 1e9;
  *Third = X / 3;
  return Near;
}

int main() {
  for (const double X : {1e-9, 3e-5, 0.1, 0.13, 2.5}) {
    double Plain[Forms], Fast[Forms], Third = 0, Near = 0;
#pragma omp target map(from : Plain, Fast, Third, Near)
    {
#pragma approx precision(float)
      compute(X, Plain);
#pragma approx precision(float) math(fast)
      compute(X, Fast);
#pragma approx precision(float) wide(Far, Near)
      {
        double Own = 0;
        const double Result = shifted(X + 1, &Own);
        Third = Own;
        Near = Result;
      }
    }
    const double Exact[Forms] = {std::expm1(X), std::expm1(X), -std::expm1(-X),
                                 std::expm1(X), std::log1p(X), 2 * std::pow(std::sin(X / 2), 2),
                                 std::exp(X)};
    for (int Form = 0; Form < Forms; ++Form) {
      HOLDS(std::fabs(Plain[Form] / Exact[Form] - 1) < 1e-6);
      HOLDS(std::fabs(Fast[Form] / Exact[Form] - 1) < 1e-5);
      HOLDS(Plain[Form] == double(float(Plain[Form])));
    }
    HOLDS(std::fabs(Near / (X + 1) - 1) < 1e-6);
    HOLDS(Third == double(float(Third)));
  }
}
