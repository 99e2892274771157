#include <math.h>

int main(void) {
  enum { Count = 20000 };
  static double Sums[Count];
#pragma omp target teams distribute parallel for map(from : Sums)
  for (int I = 0; I < Count; ++I) {
    double Sum = 0;
    for (int J = 1; J <= 200; ++J)
      Sum += exp(-1e-6 * I * J) * pow(J, -0.3);
    Sums[I] = Sum;
  }
}
