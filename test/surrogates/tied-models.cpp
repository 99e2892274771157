// A model that holds for one value of a parameter must not win a tuning that nobody asked it for.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cxx -O2 -fapprox-auto %s -o implicit && %cxx -O2 -DWRITTEN %s -o written
// DEFINE: %{tune} = approx-tune --max-error 0.1% --time kernels --budget 30s --runs 2 \
// DEFINE:   --max-trials 1 --without perfo,precision,math,storage,launch

// RUN: %{tune} -- ./implicit 1 2>&1 | FileCheck %s --check-prefix=ALONE \
// RUN:   --implicit-check-not='memo(model'
// ALONE: is not tried: it holds for only one value of an input that never varied

// RUN: %{tune} --validate './implicit 2' -- ./implicit 1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DIFFERS --implicit-check-not='memo(model'
// DIFFERS: is not tried: most visits in './implicit 2' are unlike its samples

// RUN: %{tune} --validate './implicit 1 7' -- ./implicit 1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRIED --implicit-check-not='not tried'
// RUN: %{tune} -- ./written 1 2>&1 | FileCheck %s --check-prefixes=WARNED,TRIED
// WARNED: warning: the model of region {{.*}} may not carry over
// TRIED: trial 1 {{.*}} memo(model:

#include <approx.h>
#include <cmath>
#include <cstdlib>
#include <vector>

int main(int Argc, char **Argv) {
  constexpr int N = 20000;
  const double Rate = atof(Argv[1]);
  srand48(Argc > 2 ? atoi(Argv[2]) : 0);
  std::vector<double> Given(N), Found(N);
  for (double &Value : Given)
    Value = drand48();
  const double *X = Given.data();
  double *Y = Found.data();
#ifdef WRITTEN
#pragma approx auto
#endif
#pragma omp target teams distribute parallel for map(to : X[ : N]) map(from : Y[ : N])
  for (int I = 0; I < N; ++I) {
    double Sum = 0;
    for (int J = 0; J < 200; ++J)
      Sum += exp(-Rate * X[I] * J / 200);
    Y[I] = Sum;
  }
  approx_output("y", Y, N);
}
