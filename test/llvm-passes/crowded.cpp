// A host function with many regions calls the runtime, and does not inline it. The results are the
// same.
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: approx-clang++ -O2 -I %S/../Inputs -S -emit-llvm %s -o - | FileCheck %s
// CHECK: call {{.*}} @shared__approx_rt_memo_begin(
#include "Check.h"

constexpr int N = 9;

#define THREE_REGIONS                                                                              \
  _Pragma("approx perfo(large:4) fill(linear)") for (int I = 0; I < N; ++I) Y[I] = I * I;          \
  EITHER(Y[2], 8, 4);                                                                              \
  for (int I = 0; I < N; ++I) {                                                                    \
    _Pragma("approx memo(out:1:8:0.5)") Y[I] = I + 1;                                              \
  }                                                                                                \
  EITHER(Y[5], 1, 6);                                                                              \
  _Pragma("approx precision(float)") Y[0] = Y[0] / 3;                                              \
  EITHER(Y[0], 1.0F / 3, 1.0 / 3);
#define TWELVE_REGIONS THREE_REGIONS THREE_REGIONS THREE_REGIONS THREE_REGIONS

int main() {
  double Y[N] = {};
  TWELVE_REGIONS
  TWELVE_REGIONS
  TWELVE_REGIONS
}
