#include "Shared.h"

extern "C" int countInLibrary(int N) {
  int Runs = 0;
#pragma approx perfo(large : 2) label("library")
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (int I = 0; I < N; ++I)
    ++Runs;
  return Runs + countRuns(N);
}
