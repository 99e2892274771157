// An aligned pair of doubles is loaded at once, and so are the two floats that stand for it.
// REQUIRES: nvidia
// RUN: approx-clang++ -O2 -fopenmp --offload-arch=sm_90 --offload-device-only -S %s -o - | FileCheck %s
// CHECK: .entry {{.*}}_stored0(
// CHECK: ld.global.v2.{{[fb]}}32
struct alignas(16) Pair {
  double First, Second;
};

void multiply(int Count, const Pair *Pairs, double *Products) {
#pragma approx storage(float : Pairs)
#pragma omp target teams distribute parallel for map(to : Pairs[0 : Count]) map(Products[0 : Count])
  for (int I = 0; I < Count; ++I)
    Products[I] = Pairs[I].First * Pairs[I].Second;
}
