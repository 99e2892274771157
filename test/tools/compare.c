// RUN: %cc -O1 %s -o %t
// RUN: approx-compare --runs 2 --max-error 50%% -- %t | FileCheck %s
// CHECK: time of the program's timer, median of 2
// CHECK: speedup {{[0-9.]+}}x
// CHECK: error of l1 l2 mape max mismatch
// CHECK-NEXT: on the device 0.2 0.258 0.188 0.25 0.5
// CHECK-NEXT: whole 0 0 0 0 0
// CHECK: half 4 50.0% perfo
// RUN: not approx-compare --runs 1 --max-error 0.4 --metric mismatch -- %t | grep -F "the mismatch error of 'on the device' is above 0.4"
// RUN: not approx-compare --runs 1 -- %t fail 2>&1 | grep -F "the program ended with status 3"
// RUN: not approx-compare --max-error soon -- %t 2>&1 | grep -F "not 'soon'"
// RUN: not approx-compare -- %t.absent 2>&1 | grep -F "no such program"
#include <approx.h>

int main(int Argc, char **Argv) {
  float Y[4] = {0};
  const short Whole[] = {-1, 2};
  approx_timer_start();
#pragma omp target data map(alloc : Y)
  {
#pragma approx perfo(large : 2) fill(nearest) label("half")
#pragma omp target teams distribute parallel for
    for (int I = 0; I < 4; ++I)
      Y[I] = (float)I + 1;
    approx_timer_stop();
    approx_output("on the device", Y, 4);
  }
  approx_output("whole", Whole, 2);
  return Argc > 1 && Argv ? 3 : 0;
}
