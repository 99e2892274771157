// Kernels in a file without directives.
void setThirds(double *Values, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Values[I] = (I + 1) / 3.0;
}

#pragma omp declare target
void negate(double *Value) { *Value = -*Value; }
#pragma omp end declare target

void reverseUnrolled(double *To, const double *From) {
#pragma omp target
#pragma unroll
  for (int I = 0; I < 64; ++I)
    To[I] = From[63 - I] / 7;
}
