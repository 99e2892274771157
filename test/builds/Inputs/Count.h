// A kernel with a directive, in a header that several files include.
#ifndef APPROX_TEST_COUNT_H
#define APPROX_TEST_COUNT_H

#ifndef KEEP_ONE_IN
#define KEEP_ONE_IN 4
#endif

static inline int countRuns(int N) {
  int Runs = 0;
#pragma approx perfo(large : KEEP_ONE_IN) label("count")
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (int I = 0; I < N; ++I)
    ++Runs;
  return Runs;
}

#endif
