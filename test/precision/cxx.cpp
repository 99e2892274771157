// The types and calls of real C++ under `precision`.
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: %cxx -O1 -frounding-math -Wno-overriding-option -Wno-unsupported-floating-point-opt %s -o %t && %t
#include "Check.h"

#include <array>
#include <cmath>
#include <complex>

using Complex = std::complex<double>;
using Vector = double __attribute__((vector_size(16)));

// Not `return chain(X / 3, ...)`, which plain Clang 22 miscompiles for a device.
static double chain(double X, int Depth) {
  if (Depth == 0)
    return X;
  return chain(X, Depth - 1) / 3;
}

constexpr int Count = 10;

static void compute(double X, double *Results) {
#pragma approx precision(float)
  {
    const Complex Z(X, 1 / X);
    const Vector Lanes = Vector{X, 1} / 7;
    const std::array<double, 2> Row = {X / 7, X / 11};
    double Whole, Sine, Cosine;
    sincos(X, &Sine, &Cosine);
    const double All[Count] = {(Z * Z).imag() / 7,
                               (1.0 / Z).real(),
                               std::abs(Z),
                               std::exp(Z).real(),
                               Lanes[0],
                               Row[1],
                               std::modf(X / 7, &Whole),
                               Sine,
                               std::fma(X, 0.1, 0.2),
                               chain(X, 2)};
    for (int I = 0; I < Count; ++I)
      Results[I] = All[I];
  }
}

int main(int Argc, char **) {
  const double X = 2 + Argc;
  const double Expected[Count] = {2 / 7.0,
                                  27 / 82.0,
                                  std::sqrt(82.0) / 3,
                                  std::exp(3.0) * std::cos(1 / 3.0),
                                  3 / 7.0,
                                  3 / 11.0,
                                  3 / 7.0,
                                  std::sin(3.0),
                                  0.5,
                                  1 / 3.0};
  double OnHost[Count], OnDevice[Count];
  compute(X, OnHost);
#pragma omp target map(from : OnDevice)
  compute(X, OnDevice);
  for (const double *Found : {OnHost, OnDevice})
    for (int I = 0; I < Count; ++I) {
      NEAR(Found[I], Expected[I], (isOn() ? 1e-6 : 1e-14) * Expected[I]);
      HOLDS(Found[I] == float(Found[I]) || !isOn());
    }
}
