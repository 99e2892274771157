// Prints how many of 1200 iterations run under each of the clauses that its arguments give.
#include <approx.h>
#include <stdio.h>

static int countRuns(void) {
  int Runs = 0;
#pragma approx perfo(large : 2) label("count")
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (int I = 0; I < 1200; ++I)
    ++Runs;
  return Runs;
}

int main(int Argc, char **Argv) {
  printf("%d", countRuns());
  for (int I = 1; I < Argc; ++I) {
    approx_set("count", Argv[I]);
    printf(" %d", countRuns());
  }
  puts("");
}
