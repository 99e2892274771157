// Heat spreads from one cell of a rod. `-DCLAUSES` gives the kernel a directive, and `-DSTORAGE`
// the arrays one. The argument is the step at which a second source, a scalar, starts far away.
// `-DEDGE` adds a short kernel, which mirrors one end.
#include "Check.h"

#include <approx.h>

#ifndef CELLS
#define CELLS 1 << 16
#endif
enum { Cells = CELLS, Steps = 96, Far = Cells - 1000 };
static double First[Cells], Second[Cells];

#define DIRECTIVE(Text) PRAGMA(Text)

int main(int Argc, char **Argv) {
  const int Late = Argc > 1 ? atoi(Argv[1]) : Steps;
  double *Now = First, *Next = Second;
  Now[1000] = 1;
#ifdef STORAGE
#pragma approx storage(float : First, Second)
#endif
#pragma omp target data map(tofrom : First, Second)
  for (int Step = 0; Step < Steps; ++Step) {
    const double Source = Step >= Late ? 0.3 : 0;
#ifdef CLAUSES
    DIRECTIVE(approx CLAUSES label("rod"))
#endif
#pragma omp target teams distribute parallel for
    for (int I = 1; I < Cells - 1; ++I) {
      double Sum = 0;
      for (int K = 1; K <= 24; ++K)
        Sum += exp(Now[I] / K) - 1;
      Next[I] = Now[I] + (Now[I - 1] + Now[I + 1] - 2 * Now[I]) / 3 - 1e-3 * Sum +
                (I == Far ? Source : 0);
    }
#ifdef EDGE
#pragma omp target teams distribute parallel for
    for (int I = 0; I < 64; ++I)
      Next[I] = Next[128 - I];
#endif
    double *Swapped = Now;
    Now = Next, Next = Swapped;
  }
  int Reach = 0;
  while (Now[Far + Reach] != 0)
    ++Reach;
  printf("the second source has run for %d steps\n", Reach);
  approx_output("heat", Now, Cells);
}
