// RAJA's style: the loop is a library's template, and the program hands it a lambda.
// RUN: %cxx -std=c++17 %s -o %t && %on-and-off %t
#include "Check.h"

constexpr int N = 4096;

template <class Body> void forall(int Count, Body Each) {
#pragma omp target teams distribute parallel for firstprivate(Each)
  for (int I = 0; I < Count; ++I)
    Each(I);
}

template <int Step, class Body> void forSome(int Count, Body Each) {
#pragma approx perfo(large : Step) fill(none)
#pragma omp target teams distribute parallel for firstprivate(Each)
  for (int I = 0; I < Count; ++I)
    Each(I);
}

static double Values[N];

/// How many of the device's values differ from `First + Slope * I`.
static int countOthers(double First, double Slope) {
#pragma omp target update from(Values)
  int Others = 0;
  for (int I = 0; I < N; ++I)
    Others += Values[I] != First + Slope * I;
  return Others;
}

int main() {
  double *Y = Values;
#pragma omp target data map(to : Y[0 : N]) use_device_ptr(Y)
  {
    const auto Clear = [=](int I) { Y[I] = 0; };
    forSome<4>(N, [=](int I) { Y[I] = 1; });
    EITHER(countOthers(0, 0), N / 4.0, N);

    // The directive is in the lambda.
    forall(N, Clear);
    forall(N, [=](auto I) {
#pragma approx memo(out : 2 : 4 : 0.5)
      Y[I] = 1e6 + I;
    });
    EITHER(countOthers(1e6, 1) > N / 2, 1, 0);

    // The directive is above the call, and the same kernel stays exact for another caller.
    const auto Ramp = [=](int I) { Y[I] = 1 + 0x1p-40 * I; };
#pragma approx precision(float)
    forall(N, Ramp);
    EITHER(countOthers(1, 0), 0, N - 1);
    forall(N, Ramp);
    EQUAL(countOthers(1, 0x1p-40), 0);
  }
}
