// A directive in a header that several files, and a shared library, include.
#ifndef APPROX_TEST_SHARED_H
#define APPROX_TEST_SHARED_H

#define KEEP_ONE_IN 4

inline int countRuns(int N) {
  int Runs = 0;
#pragma approx perfo(large : KEEP_ONE_IN) label("header")
#pragma omp parallel for reduction(+ : Runs)
  for (int I = 0; I < N; ++I)
    ++Runs;
  return Runs;
}

#endif
