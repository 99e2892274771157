// Five inputs, too many for a table. The argument seeds them, and a second one stretches them.
#include <approx.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef TERMS
#define TERMS 300
#endif

static double costly(double A, double B, double C, double D, double E) {
  double Sum = 0;
  for (int J = 0; J < TERMS; ++J)
    Sum += exp((A * B + C - D * E) * J / TERMS / 4) / TERMS;
  return Sum;
}

int main(int Argc, char **Argv) {
  constexpr int N = 20000;
  srand48(atoi(Argv[1]));
  std::vector<double> All(5 * N), Found(N);
  for (double &Value : All)
    Value = drand48() + (Argc > 2 ? atof(Argv[2]) : 0);
  const double *X = All.data();
  double *Y = Found.data();
#pragma omp target teams distribute parallel for map(to : X[ : 5 * N]) map(from : Y[ : N])
  for (int I = 0; I < N; ++I)
    Y[I] = costly(X[I], X[N + I], X[2 * N + I], X[3 * N + I], X[4 * N + I]);
  approx_output("y", Y, N);
}
