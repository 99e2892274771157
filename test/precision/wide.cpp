// RUN: %cxx -O2 -ffast-math -fapprox-reference -Rpass-missed=approx %s -o %t 2>&1 | FileCheck %s
// RUN: %on-and-off %t
// RUN: %cxx -O0 -g -fapprox-reference %s -o %t && %t
#include "Check.h"

#include <approx.h>
#include <array>
#include <cmath>

struct Pair {
  double First, Second;
  /// So that it is passed in memory on every target.
  double Padding[3] = {};
};

static Pair shifted(Pair P, double By) { return {P.First + By, P.Second - By}; }
static void addTo(double &Total, double Term) { Total += Term; }

/// What is left of `Tiny` after it has been beside 1, along each way that a value can take.
template <int Words> static void carries(double Tiny) {
  double One[2] = {1, 1}, Left[6], Outside = 0;
  int Count = 4;
  const auto Body = [](const double *One, double Tiny, int Count, double *Left, double &Outside) {
    Left[0] = shifted(shifted({Tiny, 0}, One[0]), -One[1]).First;
    std::array<double, 4> Row;
    for (double &Cell : Row)
      Cell = One[0];
    addTo(Row[Count - 1], Tiny);
    const std::array<double, 4> Copy = Row;
    Left[1] = Copy[Count % 5 - 1] - One[1];
    Left[2] = One[0] + Tiny > One[1] ? std::fabs(One[1] - std::fmax(One[0] + Tiny, One[1])) : 0;
    Left[3] = std::log(std::exp(One[0] + Tiny)) - One[1];
    const float Single = float(One[0]) + float(Tiny);
    Left[4] = Single - One[1];
    Outside = One[0] + Tiny;
    Left[5] = Outside - One[1];
  };
#pragma omp target map(to : One) map(from : Left) map(Outside)
  if constexpr (Words == 2) {
#pragma approx precision(double_double)
    Body(One, Tiny, Count, Left, Outside);
  } else {
#pragma approx precision(quad_double)
    Body(One, Tiny, Count, Left, Outside);
  }
  for (int I = 0; isOn() && I < 5; ++I)
    NEAR(Left[I], Tiny, 1e-6 * Tiny);
  EQUAL(Left[5], 0);
  if (!isOn())
    EQUAL(Left[1], 0);
}

// CHECK: remark: {{.*}}tanh{{.*}}' has no wide version
static double residual(double X) {
  double Result;
#pragma approx precision(float) label("residual")
  Result =
      std::sqrt(X) * std::sin(X) / X + std::tanh(X - 2) + std::pow(X, X) - 4 - 0.6429703766239181;
  return Result;
}

int main(int Argc, char **) {
  carries<2>(0x1p-80);
  carries<4>(0x1p-120);
  approx_set("residual", "precision(double_double)");
  if (isOn())
    NEAR(residual(Argc + 1), -7.830294314434967e-17, 1e-30);
}
