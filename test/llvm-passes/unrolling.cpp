// A user's loop that asks to be unrolled is left to LLVM, which first inlines its calls.
// RUN: approx-clang++ -O2 -S -emit-llvm -mllvm -print-before=openmp-opt -mllvm -filter-print-funcs=sum \
// RUN:   -Wno-pass-failed %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: call {{.*}} @term(
// CHECK-NOT: call {{.*}} @term(
extern "C" double term(int Index);

extern "C" double sum(int Count) {
  double Total = 0;
#pragma approx perfo(large : 2) rescale(Total)
  for (int I = 0; I < Count; ++I) {
#pragma unroll
    for (int K = 0; K < 100; ++K)
      Total += term(K);
  }
  return Total;
}
