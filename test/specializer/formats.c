// Each arithmetic goes with each format of the arrays.
// RUN: %cc -O2 %s -o %t
// RUN: for precision in float half bfloat16; do for storage in float half bfloat16; do \
// RUN:   echo "thirds = 'precision($precision) storage($storage)'" > %t.toml && \
// RUN:   env APPROX_CONFIG=%t.toml %t || exit; done; done | FileCheck %s --match-full-lines
// CHECK:      0.333333
// CHECK-NEXT: 0.333252
// CHECK-NEXT: 0.333984
// CHECK-NEXT: 0.333252
// CHECK-NEXT: 0.333252
// CHECK-NEXT: 0.333984
// CHECK-COUNT-3: 0.333984
#include <stdio.h>

int main(void) {
  double Values[64];
#pragma approx auto label("thirds")
#pragma omp target teams distribute parallel for map(from : Values)
  for (int I = 0; I < 64; ++I)
    Values[I] = I / 3.0;
  printf("%f\n", Values[1]);
}
