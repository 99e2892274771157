/// Whether the guard still lets the loop skip.
static inline int skipped(void) {
  static double Y[10000];
#pragma approx perfo(large : 8) fill(zero) tolerance(0.01) label("ramp")
#pragma omp target teams distribute parallel for map(from : Y)
  for (int I = 0; I < 10000; ++I)
    Y[I] = 1 + I;
  return Y[1] == 0;
}
