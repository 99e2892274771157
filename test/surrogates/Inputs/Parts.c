// The kernel has too many inputs, and its costly statement has one.
#include <math.h>
#include <stdlib.h>

static double rate(double V) {
  double Sum = 0;
  for (int J = 1; J <= 200; ++J)
    Sum += exp(-V * J / 100) / J;
  return Sum;
}

int main(void) {
  enum { N = COUNT };
  static double V[N], Y[N];
  for (int I = 0; I < N; ++I)
    V[I] = 1 + drand48();
#pragma omp target teams distribute parallel for map(to : V) map(from : Y)
  for (int I = 0; I < N; ++I) {
    double Rate;
    Rate = rate(V[I]);
    Y[I] = Rate * (I % 7);
  }
}
