// A field that drifts in its last digits sleeps only under a threshold.
// RUN: %cc -O2 %s -o %t && env APPROX_REPORT=%t.json %t && python3 %S/Inputs/skipped.py %t.json loose=0.6
#include "Check.h"

enum { Cells = 1 << 15, Steps = 64, Moving = 500 };
static double Strict[Cells], Loose[Cells];

static inline double factorAt(int I) { return I < Moving ? 1.01 : 1 + 1e-13; }

int main(void) {
  for (int I = 0; I < Cells; ++I)
    Strict[I] = Loose[I] = 2 + I % 7;
#pragma omp target data map(tofrom : Loose)
  for (int Step = 0; Step < Steps; ++Step) {
#pragma approx idle(32 : 1e-8) label("loose")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Cells; ++I)
      Loose[I] *= factorAt(I);
  }
#pragma omp target data map(tofrom : Strict)
  for (int Step = 0; Step < Steps; ++Step) {
#pragma approx idle(32) label("strict")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Cells; ++I)
      Strict[I] *= factorAt(I);
  }
  for (int I = 0; I < Cells; ++I) {
    double Exact = 2 + I % 7;
    for (int Step = 0; Step < Steps; ++Step)
      Exact *= factorAt(I);
    EQUAL(Strict[I], Exact);
    NEAR(Loose[I], Exact, I < Moving ? 0 : 1e-10);
  }
  HOLDS(Loose[Cells - 1] < Strict[Cells - 1]);
}
