// What OpenMP and the loop hints promise still holds for a perforated loop.
// RUN: %cc -O1 %s -o %t && %on-and-off %t
// RUN: %cc -S -emit-llvm -O1 -Xclang -disable-llvm-passes --offload-host-only %s -o - | FileCheck %s
#include "Check.h"

enum { N = 12 };

static void finalValues(double Rate) {
  double Y[N], *At = Y;
  int Stepped = 5, Counter = -1, Last = -1;
#pragma approx perfo(fini : Rate) fill(zero) out(Y[K])
#pragma omp parallel for linear(Stepped : 3) linear(At) lastprivate(Last)
  for (int K = 0; K < N; ++K) {
    Y[K] = Stepped;
    Stepped += 3;
    ++At;
    Last = K;
  }
  EQUAL(Stepped, 5 + 3 * N);
  EQUAL(At - Y, N);
  EITHER(Last, N - N * Rate - 1, N - 1);
  EITHER(Y[N - 1], 0, 2 + 3 * N);

#pragma approx perfo(init : Rate) fill(none)
#pragma omp simd lastprivate(Last)
  for (Counter = 0; Counter < N; ++Counter)
    Last = 100;
  EQUAL(Counter, N);
  EITHER(Last, Rate < 1 ? 100 : -1, 100);
}

// CHECK-DAG: "llvm.loop.unroll.count", i32 3
// CHECK-DAG: "llvm.loop.unroll.count", i32 5
// CHECK-DAG: "llvm.loop.unroll.count", i32 6
static void hints(void) {
  int Runs = 0;
#pragma unroll 3
#pragma approx perfo(large : 2)
  for (int I = 0; I < 100; ++I)
    ++Runs;
#pragma approx perfo(large : 2)
#pragma unroll 5
  for (int I = 0; I < 100; ++I)
    ++Runs;
#pragma unroll 6
#pragma approx precision(float)
  for (int I = 0; I < 100; ++I)
    ++Runs;
#pragma omp parallel for reduction(+ : Runs)
#pragma clang loop unroll_count(4)
#pragma approx perfo(large : 2)
  for (int I = 0; I < 100; ++I)
    ++Runs;
#pragma omp unroll partial(2)
#pragma approx precision(float)
  for (int I = 0; I < 100; ++I)
    ++Runs;
  EITHER(Runs, 350, 500);
}

int main(void) {
  finalValues(0.5);
  finalValues(1);
  hints();
}
