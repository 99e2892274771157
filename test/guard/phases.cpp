// A guarded region backs off when its input turns rough, and comes back with it.
// RUN: %cxx -O2 %s -o %t && env APPROX_REPORT=%t.json %t && FileCheck %s <%t.json
// RUN: %t
// RUN: %cxx -O0 %s -o %t && %t
// CHECK-COUNT-7: "backoffs": 1
#include "Check.h"

#include <random>
#include <vector>

constexpr int N = 1 << 15;
constexpr double Bound = 1e-3;

/// For X near 1e7, float loses most of it.
static double wave(double X) { return (X + 0.3) - floor(X) + 1; }

#define KERNEL(Name, Clauses, Construct)                                                           \
  void Name(const double *X, double *Y) {                                                          \
    PRAGMA(approx Clauses tolerance(Bound))                                                        \
    PRAGMA(omp Construct)                                                                          \
    for (int I = 0; I < N; ++I)                                                                    \
      Y[I] = wave(X[I]);                                                                           \
  }
#define ON_DEVICE target teams distribute parallel for map(to : X[0 : N]) map(from : Y[0 : N])

KERNEL(replayed, memo(out : 2 : 8 : 10), ON_DEVICE)
KERNEL(lookedUp, memo(in : 2 : 1e-3), ON_DEVICE)
KERNEL(narrowed, precision(float), ON_DEVICE)
KERNEL(interpolated, perfo(large : 8) fill(linear), ON_DEVICE)
KERNEL(onHost, perfo(large : 4) fill(nearest), parallel for)

void sequential(const double *X, double *Y) {
#pragma approx perfo(large : 4) fill(linear) tolerance(Bound)
  for (int I = 0; I < N; ++I)
    Y[I] = wave(X[I]);
}

void insideLoop(const double *X, double *Y) {
  for (int I = 0; I < N; ++I) {
    Y[I] = 0;
#pragma approx memo(out : 2 : 8 : 10) precision(float) tolerance(Bound)
    Y[I] += wave(X[I]);
  }
}

int main() {
  std::mt19937 Random(7);
  std::vector<double> X(N), Y(N);
  for (const auto Kernel :
       {replayed, lookedUp, narrowed, interpolated, onHost, sequential, insideLoop}) {
    for (const bool Rough : {false, true, false}) {
      for (int I = 0; I < N; ++I)
        X[I] = Rough ? 1e7 + double(Random() % 1000) / 1000 : 0.5 + 0.01 * I / N * I / N;
      for (int Launch = 1; Launch <= 6; ++Launch) {
        Kernel(X.data(), Y.data());
        double Error = 0, Size = 0, Changed = 0;
        for (int I = 0; I < N; ++I) {
          Error += fabs(Y[I] - wave(X[I]));
          Size += fabs(wave(X[I]));
          Changed += Y[I] != wave(X[I]);
        }
        if (Rough && Launch == 1)
          HOLDS(Error / Size > 10 * Bound);
        if (Launch >= 4) {
          NEAR(Error / Size, 0, 1.5 * Bound);
          HOLDS(Rough || 2 * Changed > N);
        }
      }
    }
  }
}
