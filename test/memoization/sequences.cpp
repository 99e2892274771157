// One thread's visits, on a device and on the host, so that each replay can be predicted.
// RUN: %cxx -O0 -g %s -o %t && %on-and-off %t
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
#include "Check.h"

#include <initializer_list>

/// `Sources` are the visits whose input each visit should give back.
#define TRY(Clauses, Inputs, Sources)                                                              \
  do {                                                                                             \
    const double X[] = LIST Inputs;                                                                \
    const int From[] = LIST Sources, N = sizeof X / sizeof *X;                                     \
    double OnDevice[N], OnHost[N];                                                                 \
    PRAGMA(omp target map(to : X) map(from : OnDevice))                                            \
    for (int I = 0; I < N; ++I) {                                                                  \
      PRAGMA(approx Clauses)                                                                       \
      OnDevice[I] = X[I];                                                                          \
    }                                                                                              \
    for (int I = 0; I < N; ++I) {                                                                  \
      PRAGMA(approx Clauses)                                                                       \
      OnHost[I] = X[I];                                                                            \
    }                                                                                              \
    for (int I = 0; I < N; ++I) {                                                                  \
      EQUAL(memcmp(&OnDevice[I], &X[isOn() ? From[I] : I], sizeof *X), 0);                         \
      EQUAL(memcmp(&OnHost[I], &OnDevice[I], sizeof *X), 0);                                       \
    }                                                                                              \
  } while (0)
#define LIST(...) {__VA_ARGS__}

void outputs(int Run) {
  // The window slides until it is still, and starts empty after a run.
  TRY(memo(out : 2 : Run : 0.01), (1, 5, 9, 9.1, 20, 21, 22, 22.1, 7), (0, 1, 2, 3, 3, 3, 6, 7, 7));
  TRY(memo(out : 3 : 1 : 0), (0.1, 0.1, 0.1, 8, 9), (0, 1, 2, 2, 4));
}

void specialValues() {
  TRY(memo(out : 2 : 1 : 1e9), (NAN, 1, INFINITY, INFINITY, 2), (0, 1, 2, 3, 4));
  TRY(memo(in : 2 : 1e9), (INFINITY, -INFINITY, 1), (0, 1, 2));
  // Where the mean is zero the deviation counts alone.
  TRY(memo(out : 2 : 1 : 0.5), (-0.25, 0.25, 3, -1, 1, 4), (0, 1, 1, 3, 4, 5));
  TRY(memo(out : 2 : 1 : 0.1), (1e300, -1.7e300, 1e-300, 2e-300, 1), (0, 1, 2, 3, 4));
}

void inputs() {
  // The nearest entry, not the first near one.
  TRY(memo(in : 4 : 0.2), (10, 13, 11.9, 11, 0, 0.1, 0.3), (0, 1, 1, 0, 4, 4, 6));
  TRY(memo(in : 2 : 0), (1, 2, 1, 3, 1, 0.0, -0.0), (0, 1, 0, 3, 4, 5, 6));
}

void conditions() { TRY(memo(out : 1 : 2 : 1) if (I != 1), (1, 2, 3, 4, 5), (0, 1, 0, 0, 4)); }

/// State lasts for one run of the enclosing loop, also where a callee holds the region.
double same(double X) {
  double Y;
#pragma approx memo(out : 1 : 100 : 0)
  Y = X;
  return Y;
}

void lifetime() {
  for (int Outer = 0; Outer < 30; Outer += 10)
    for (int Inner = 0; Inner < 3; ++Inner)
      EITHER(same(Outer + Inner), Outer, Outer + Inner);

  double Y[4];
  for (const int Launch : {1, 2}) {
#pragma omp target map(from : Y)
    for (int I = 0; I < 4; I += 2) {
      Y[I] = same(Launch * 10 + I);
      Y[I + 1] = same(-1);
    }
    EITHER(Y[2], Launch * 10, Launch * 10 + 2);
    EITHER(Y[3], Launch * 10, -1);
  }
}

int main(int Argc, char **) {
  outputs(1 + Argc);
  specialValues();
  inputs();
  conditions();
  lifetime();
}
