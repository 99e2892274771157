// Clang warns of a loop as often as it does without the directives, whatever versions there are.
// RUN: approx-clang++ -O2 -fopenmp --offload-arch=host -c %s -o %t.o -fno-approx 2>&1 | grep 'warning: loop' >%t.plain
// RUN: approx-clang++ -O2 -fopenmp --offload-arch=host -c %s -o %t.o 2>&1 | grep 'warning: loop' | wc -l >%t.count
// RUN: wc -l <%t.plain | diff - %t.count
void halve(double *Values, int Count) {
#pragma approx storage(float : Values) precision(float)
#pragma omp target map(Values[0 : Count])
#pragma omp simd
  for (int I = 0; I < Count; ++I)
    while (Values[I] > 1)
      Values[I] /= 2;
}
