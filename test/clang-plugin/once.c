// A diagnostic is printed once, though the file is compiled for the host and for a device.
// RUN: approx-clang -fopenmp --offload-arch=host -Rpass=approx -Rpass-missed=approx -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=remark:
// RUN: approx-clang -fopenmp -w -Werror -c %s -o %t.o
// RUN: not approx-clang -fopenmp -Werror -c %s -o %t.o
// RUN: approx-clang -fopenmp -w -Rpass=approx -fsyntax-only -Xclang -verify=applied %s
// RUN: approx-clang -fopenmp --offload-arch=host -fopenmp-offload-mandatory --offload-host-only -fsyntax-only -Xclang -verify=mandatory %s
double opaque(double X);

void run(double *Y) {
  // CHECK: once.c:[[#@LINE+7]]:5: warning: skipped iterations
  // CHECK: once.c:[[#@LINE+3]]:9: remark: region 'curve' is approximated with perfo(large : 2) precision(float)
  // applied-remark@+2 {{region 'curve' is approximated}}
  // mandatory-error@+1 {{needs each kernel's host version}}
#pragma approx perfo(large : 2) precision(float) label("curve")
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 9; ++I)
    Y[I] = opaque(I);
  // CHECK: remark: {{.*}}'opaque' stays exact, since its body is not visible
}
