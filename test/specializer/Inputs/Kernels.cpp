#include <cmath>

#pragma omp declare target
double Gain = 2;
#pragma omp end declare target

void smooth(double *Y, int Count) {
#pragma approx perfo(large : 4) fill(linear) precision(float) math(fast) tolerance(0.1)
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Y[I] = Gain * std::pow(0.001 * I, Gain);
}

void scale(double *Y, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Y[I] *= Gain;
}

/// OpenMP's optimizer changes this one's execution mode.
void pairs(double *Y, int Count) {
#pragma approx perfo(large : 2) fill(none)
#pragma omp target teams distribute
  for (int Row = 0; Row < Count; ++Row) {
    Y[Row] = Gain;
#pragma omp parallel for
    for (int Column = 1; Column < Count; ++Column)
      Y[Column * Count + Row] = Y[Row];
  }
}
