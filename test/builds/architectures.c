// One program holds the approximate kernel for every architecture, and runs on the one that is
// here.
// REQUIRES: nvidia, amd, cpu
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc --offload-arch=sm_80,sm_90 --offload-arch=gfx90a -O2 %s -o program
// RUN: %on-and-off ./program
// RUN: llvm-objcopy --dump-section .llvm.offloading=images program
// DEFINE: %{extract} = clang-offload-packager images --image=file=image,arch
// RUN: %{extract}=sm_80 && llvm-nm image | FileCheck %s
// RUN: %{extract}=sm_90 && llvm-nm image | FileCheck %s
// RUN: %{extract}=gfx90a && llvm-nm image | FileCheck %s
// CHECK: __omp_offloading_{{.*}}_approx{{$}}
#include "Check.h"

int main(void) {
  volatile double Unknown = 1;
  double Sum = Unknown;
#pragma omp target map(Sum)
  {
#pragma approx precision(float)
    Sum += 0x1p-40;
  }
  EITHER(Sum, 1, 1 + 0x1p-40);
}
