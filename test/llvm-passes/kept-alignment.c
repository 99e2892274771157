// A kept value is stored whole. By bytes it would be slow, and with LLVM 22 wrong.
// REQUIRES: nvidia
// RUN: approx-clang -O2 -fopenmp --offload-arch=sm_90 --offload-device-only -S -emit-llvm %s -o - | FileCheck %s
struct __attribute__((packed)) Record {
  char Tag;
  double Sum;
};

// CHECK-LABEL: define {{.*}}_sums_l
// CHECK: store double {{.*}}, align 8
void sums(double *Sums, double Term) {
#pragma approx precision(float) keep(Sums)
#pragma omp target is_device_ptr(Sums)
  Sums[1] += Term * Term;
}

// CHECK-LABEL: define {{.*}}_records_l
// CHECK: store double {{.*}}, align 1
void records(struct Record *Records, double Term) {
#pragma approx precision(float) keep(Records)
#pragma omp target is_device_ptr(Records)
  Records[1].Sum += Term * Term;
}
