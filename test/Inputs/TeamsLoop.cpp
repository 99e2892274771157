// A call in its body would cost this construct its parallel loop, and a marker must not count as
// one.
void generic(double *Y, int N) {
#pragma approx perfo(large : 2) fill(zero)
#pragma omp target teams loop
  for (int I = 0; I < N; ++I)
    Y[I] = I;
}
