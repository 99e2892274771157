// What is evaluated when, and OpenMP's own clauses on a perforated loop.
// RUN: %cc -O0 %s -o %t && %on-and-off %t && %t 2>&1 | FileCheck %s
// RUN: %cc -O3 %s -o %t && %on-and-off %t
#include "Check.h"

#define STEP 4

static int Calls;
static int nextStep(void) { return ++Calls + 1; }

static long countRuns(long Count, double Step, int Wanted) {
  long Runs = 0;
#pragma approx label("count"), if (Wanted), perfo(large : Step)
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (long I = 0; I < Count; ++I)
    ++Runs;
  return Runs;
}

int main(void) {
  int Runs = 0;
#pragma omp target teams distribute parallel for reduction(+ : Runs)
#pragma approx perfo(large : nextStep())
  for (int I = 0; I < 100; ++I)
    ++Runs;
  EITHER(Runs, 50, 100);
  EQUAL(Calls, 1);

  EITHER(countRuns(100, 10, 1), 10, 100);
  EQUAL(countRuns(100, 10, 0), 100);
  EQUAL(countRuns(0, 10, 1), 0);
  EQUAL(countRuns(-5, 10, 1), 0);
  EITHER(countRuns(3, 1e15, 1), 1, 3);
  // CHECK: region 'count' {{.*}} out of range: the perforation step must be a whole number of at least 1
  // CHECK-NOT: out of range
  EQUAL(countRuns(100, 0, 1), 100);
  EQUAL(countRuns(100, NAN, 1), 100);

  int Last = -1, I = 0;
// On a GPU, plain Clang 19 loses the `lastprivate` of a `distribute parallel for`.
#pragma approx perfo(large : STEP)
#pragma omp target parallel for lastprivate(Last, I) map(tofrom : Last, I)
  for (I = 0; I < 1003; ++I)
    Last = I;
  EITHER(Last, 1000, 1002);
  EQUAL(I, 1003);

  Last = -1;
#pragma approx perfo(init : 1)
#pragma omp parallel for lastprivate(Last)
  for (unsigned K = 0; K < 9; ++K)
    Last = (int)K;
  EITHER(Last, -1, 8);

  int Twice = 0, Seen[10] = {0};
#pragma approx perfo(large : STEP) fill(none)
#pragma omp parallel for linear(Twice : 2)
  for (int K = 0; K < 10; ++K) {
    Seen[K] = Twice;
    Twice += 2;
  }
  EQUAL(Seen[8], 16);
  EITHER(Seen[9], 0, 18);
  EQUAL(Twice, 20);

  Runs = 0;
#pragma approx perfo(large : 2) level(warp)
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (int K = 0; K < 70; ++K)
    Runs += K < 32 || K >= 64 ? 1 : 1000;
  EITHER(Runs, 38, 32038);
}
