// Options that change the code which the passes see. The region is in another file than the kernel.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -g -O2 -ffast-math -foffload-lto -flto -fuse-ld=lld %s %S/Inputs/Narrow.c -o program
// RUN: %on-and-off ./program
// RUN: %cc -g -O0 -gsplit-dwarf -Wno-unsupported-target-opt -ftrapv -fstack-protector-all %s %S/Inputs/Narrow.c -o program
// RUN: %on-and-off ./program
#include "Check.h"

#pragma omp declare target
double addNarrow(double X, double Y);
#pragma omp end declare target

int main(void) {
  volatile double Unknown = 1;
  const double One = Unknown;
  double Sum = 0;
#pragma omp target map(from : Sum)
  Sum = addNarrow(One, 0x1p-40);
  EITHER(Sum, 1, 1 + 0x1p-40);
  EITHER(addNarrow(One, 0x1p-40), 1, 1 + 0x1p-40);
}
