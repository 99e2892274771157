// REQUIRES: nvidia, amd
// RUN: %ptx -x c -O2 %s -o - | llvm-dis | FileCheck %s \
// RUN:   --check-prefixes=CHECK,%if llvm19 %{NVIDIA19%} %else %{NVIDIA22%}
// RUN: %gcn -x c -O2 %s -o - | llvm-dis | FileCheck %s --check-prefixes=CHECK,AMD
// RUN: %cc -O2 %s -o %t && %on-and-off %t
// In a kernel a choice is a constant, and `launch` raises the bound that a team is compiled for.
#include "Check.h"

#include <omp.h>

enum { N = 1 << 16 };
static double Y[N];

// CHECK-LABEL: define {{.*}}_chosen_l{{.*}}_approx(
// CHECK-NOT: 7.770000e+02
// CHECK: store double 5.550000e+02
// CHECK-NOT: 7.770000e+02
// CHECK: {{^}}}
static void chosen(void) {
#pragma omp target teams distribute parallel for map(from : Y)
  for (int I = 0; I < N; ++I) {
#pragma approx choice(Variant : 1, 2) choice(2)
    const int Variant = 0;
    Y[I] = Variant == 2 ? 555 : 777;
  }
  EITHER(Y[N - 1], 555, 777);
}

// NVIDIA19: _shaped_l{{.*}}_approx, !"maxntidx", i32 512}
// NVIDIA22: ptx_kernel {{.*}}_shaped_l{{.*}}_approx({{.*}} #[[SHAPED:[0-9]+]] {
// NVIDIA22: attributes #[[SHAPED]] = {{.*}} "nvvm.maxntid"="512"
// AMD: "amdgpu-flat-work-group-size"="1,512"
static void shaped(void) {
  int OnGpu = 0;
#pragma approx launch(7 : 512)
#pragma omp target teams distribute parallel for map(from : Y) reduction(+ : OnGpu)
  for (int I = 0; I < N; ++I) {
    Y[I] = omp_get_num_teams() * 10000 + omp_get_num_threads();
#if defined __NVPTX__ || defined __AMDGCN__
    ++OnGpu;
#endif
  }
  HOLDS(Y[N - 1] > 10000);
  if (OnGpu) {
    EQUAL(OnGpu, N);
    EITHER(Y[0] == 70512, 1, 0);
  }
}

int main(void) {
  chosen();
  shaped();
}
