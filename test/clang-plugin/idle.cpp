// RUN: %verify %s
#include <cstdio>

struct Pair {
  double Low, High;
};
#pragma omp declare reduction(join:Pair : omp_out.Low += omp_in.Low)

void places(double *Y, int N) {
  // expected-error@+1 {{'idle' must stand on the loop of a 'target teams distribute parallel for'}}
#pragma approx idle(8)
#pragma omp parallel for
  for (int I = 0; I < N; ++I)
    Y[I] = 0;
  // expected-error@+1 {{'idle' must stand on the loop of a 'target teams distribute parallel for'}}
#pragma approx idle(8)
  for (int I = 0; I < N; ++I)
    Y[I] = 0;
#pragma approx idle(8 : 1e-9) precision(float)
#pragma omp target teams loop
  for (int I = 0; I < N; ++I)
    Y[I] = 0;
}

void clauses(double *Y, int N, int Last, Pair Both) {
#pragma approx idle(8)
  // expected-error@+1 {{'idle' cannot skip the iterations of a loop with 'nowait'}}
#pragma omp target teams distribute parallel for nowait
  for (int I = 0; I < N; ++I)
    Y[I] = 0;
#pragma approx idle(8)
  // expected-error@+1 {{'idle' cannot skip the iterations of a loop with 'lastprivate'}}
#pragma omp target teams distribute parallel for lastprivate(Last)
  for (int I = 0; I < N; ++I)
    Last = I;
#pragma approx idle(8)
  // expected-error@+1 {{or by an operator of the program's own}}
#pragma omp target teams distribute parallel for reduction(join : Both)
  for (int I = 0; I < N; ++I)
    Both.Low += Y[I];
#pragma approx idle(8)
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    std::printf("%d", I); // expected-error {{'idle' cannot skip the iterations of a loop with}}
  // expected-error@+1 {{'idle' goes only with 'precision', 'math', 'launch' and 'storage'}}
#pragma approx idle(8) every(2)
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Y[I] = 0;
}
