// A GPU's heap is too small to hold a local for each thread of a launch.
// REQUIRES: nvidia
// RUN: %ptx -O2 -Rpass-missed=openmp-opt %s -o %t 2>&1 | count 0
#include <approx/multiword.h>

using approx::double_double;

static double_double recur(double_double Value, int Steps) {
  double_double Before = 1.0;
  for (int Step = 0; Step < Steps; ++Step) {
    const double_double Next =
        double_double(approx::quad_double(Value)) * sin(pow(Value, sqrt(Before))) - Before;
    Before = Value;
    Value = Next;
  }
  return Value;
}

void recurAll(double *Values, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Values[I] = double(recur(Values[I], Count));
}
