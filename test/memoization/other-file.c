// Regions in device functions of another file, called from a file without any directive.
// RUN: %cc -O2 %s %S/Inputs/Callee.c -o %t && %on-and-off %t
// RUN: env APPROX_REPORT=- %t 2>&1 | FileCheck %s
// CHECK: elsewhere 12 6 memo
// RUN: %cc -O0 -g %s %S/Inputs/Callee.c -o %t && %on-and-off %t
#include "Check.h"

#pragma omp begin declare target
double remembered(double X);
double third(double X);
#pragma omp end declare target

int main(void) {
  for (int Launch = 10; Launch <= 30; Launch += 10) {
    double Y[4], Third;
#pragma omp target map(from : Y, Third) if (Launch < 30)
#pragma omp parallel num_threads(1)
    {
      for (int I = 0; I < 4; ++I)
        Y[I] = remembered(Launch + I);
      Third = third(Launch);
    }
    for (int I = 0; I < 4; ++I)
      EITHER(Y[I], Launch + I - I % 3, Launch + I);
    EITHER(Third, Launch / 3.0F, Launch / 3.0);
  }
}
