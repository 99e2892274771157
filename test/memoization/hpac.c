// HPAC's spellings, build line and environment.
// RUN: %cc -O2 -fapprox %s -lapprox -o %t
// RUN: env HISTORY_SIZE=1 PREDICTION_SIZE=3 TABLE_SIZE=1 THRESHOLD=0.6 PERFO_STEP=4 PERFO_RATE=0.25 %t | FileCheck %s
// CHECK: 1 1 1 1 5 5 5 5 | 1 2 2 4 4 4 7 7 | 2 6 | 4
// RUN: %t | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: 1 2 3 4 5 6 7 8 | 1 2 3 4 5 6 7 8 | 4 8 | 2
// RUN: not env HISTORY_SIZE=9 %t 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: HISTORY_SIZE{{.*}}a history of more than 8 is not compiled into the region at {{.*}}hpac.c:
// RUN: not env THRESHOLD=tiny %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: THRESHOLD: the threshold must be a number of at least 0, not 'tiny'
#include <approx.h>
#include <stdio.h>

int main(void) {
  int Out[8], In[8], Stepped = 0, Cut = 0;
#pragma omp target map(from : Out, In)
  for (int I = 0; I < 8; ++I) {
    const int X = I + 1;
#pragma approx memo(out : warp) in(X)out(Out[I]) label("entire_memo_out")
    Out[I] = X;
#pragma approx memo(in) in(X)out(In[I])
    In[I] = X;
  }
#pragma approx perfo(large : approx_rt_get_step())
#pragma omp target teams distribute parallel for reduction(+ : Stepped)
  for (int I = 0; I < 8; ++I)
    ++Stepped;
#pragma omp target map(tofrom : Cut)
  {
#pragma approx perfo(sinit : approx_rt_get_percentage())
    for (int I = 0; I < 8; ++I)
      ++Cut;
  }

  for (int I = 0; I < 16; ++I)
    printf(I % 8 == 7 ? "%d | " : "%d ", I < 8 ? Out[I] : In[I - 8]);
  printf("%d %d | %d\n", Stepped, Cut, approx_rt_get_step());
}
