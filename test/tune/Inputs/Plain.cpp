// A program that nobody annotated. Its time is made up of what each kernel's arithmetic costs.
#include <cmath>
#include <cstdlib>
#include <vector>

constexpr int Count = 1 << 13;

static double series(double X) {
  double Sum = 0;
  for (int Term = 1; Term <= 300; ++Term)
    Sum += std::exp(-X * Term / 300) * std::log(1 + X + Term);
  return Sum;
}

int main(int, char **Words) {
  const double Phase = std::atof(Words[1]);
  std::vector<double> First(Count), Second(Count);
  double *Smooth = First.data(), *Shifted = Second.data();
#pragma omp target data map(from : Smooth[0 : Count])
  for (int Repeat = 0; Repeat < 3; ++Repeat) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Smooth[I] = series(Phase + 2.0 * I / Count);
  }
#pragma omp target teams map(from : Shifted[0 : Count])
#pragma omp distribute parallel for
  for (int I = 0; I < Count; ++I) {
    const double Scale = 0.5 * Phase;
    const double Far = 1e8 + Phase * (I * 7919 % 101);
    const double Near = Far - 1e8;
    Shifted[I] = Scale * series(Near / 100);
  }
}
