// series [SPAN]: sums a series at many points. It is plain OpenMP, for the tutorial to tune.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int Argc, char **Argv) {
  const int Count = 1 << 17, Terms = 128;
  const double Span = Argc > 1 ? std::atof(Argv[1]) : 8;
  std::vector<double> Values(Count);
  double *Sums = Values.data();
#pragma omp target teams distribute parallel for map(from : Sums[0 : Count])
  for (int I = 0; I < Count; ++I) {
    const double X = 1 + Span * I / Count;
    double Sum = 0;
    for (int J = 1; J <= Terms; ++J)
      Sum += std::exp(-X * J / Terms) * std::cos(X + J) / J;
    Sums[I] = Sum;
  }
  std::printf("the sum at the middle point is %.6f\n", Values[Count / 2]);
}
