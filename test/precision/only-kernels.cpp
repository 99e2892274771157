// `only(kernels)` narrows the kernels, also those in callees, and leaves the host's time loop
// alone.
// RUN: %cxx -O0 %s -o %t && %t
// RUN: %cxx -O2 %s -o %t && %t
// RUN: echo 'open = "precision(float)"' > %t.toml && env APPROX_CONFIG=%t.toml %t 2>&1 | FileCheck %s
// CHECK: warning: region 'open' {{.*}} narrows a host loop's condition or a timer; add 'only(kernels)'
#include "Check.h"

#include <approx.h>

static double thirdOnDevice(double X, double &OnHost) {
  OnHost = X / 3;
  double Third = 0;
#pragma omp target map(from : Third)
  Third = X / 3;
  return Third;
}

int main(int Count, char **) {
  const double One = Count;
  double OnHost = 0, OnDevice = 0;
  int Steps = 0;
  // Ten steps of 0.1 fall short of 1 in double, and not in float.
#pragma approx precision(float) only(kernels)
  for (double Time = 0; Time < One; Time += 0.1, ++Steps)
    OnDevice = thirdOnDevice(One, OnHost);
  HOLDS(Steps == 11 && OnHost == 1.0 / 3 && OnDevice == double(1.0F / 3));

  approx_set("open", "precision(float) only(kernels)");
  Steps = 0;
#pragma approx auto label("open")
  while (0.1 * Steps < One + 1e-9) {
    OnDevice = thirdOnDevice(One, OnHost);
    ++Steps;
  }
  HOLDS(Steps == 11 && OnHost == 1.0 / 3 && OnDevice == double(1.0F / 3));

  // Directly above a kernel, its clauses are the host's.
  double Values[2] = {One, One};
#pragma approx precision(float) only(kernels) storage(half : Values)
#pragma omp target map(Values) map(from : OnDevice) if (One + 1e-9 > One)
  {
    OnDevice = One / 3;
    Values[0] /= 3;
  }
  HOLDS(OnDevice == double(1.0F / 3) && Values[0] == 1365.0 / 4096);
}
