// Memory from omp_target_alloc gives outputs as mapped arrays do, under its kernels' names for it.
// RUN: %cc -O1 %s -o %t -lm && not approx-compare --runs 1 --max-error 1e-9 -- %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='{{^ +(Given|Scratch)}}'
// CHECK-DAG: {{^ +}}Copied {{[0-9.]+}}e-08
// CHECK-DAG: {{^ +}}Staged {{[0-9.]+}}e-08
// CHECK-DAG: {{^ +}}State {{[0-9.]+}}e-0{{[78]}}
#include <math.h>
#include <omp.h>

int main(void) {
  enum { Count = 1000, Bytes = Count * sizeof(double) };
  const int Device = omp_get_default_device(), Host = omp_get_initial_device();
  double Values[Count], *Blocks[6];
  for (int I = 0; I < 6; ++I)
    Blocks[I] = omp_target_alloc(Bytes, Device);
  double *Given = Blocks[0], *State = Blocks[1], *Scratch = Blocks[2], *Copied = Blocks[3],
         *Staged = Blocks[4], *Buffer = Blocks[5];
  for (int I = 0; I < Count; ++I)
    Values[I] = 1 + I / 7.0;
  omp_target_memcpy(Given, Values, Bytes, 0, 0, Device, Host);
  omp_target_memcpy(State, Values, Bytes, 0, 0, Device, Host);
#pragma approx precision(float)
#pragma omp target teams distribute parallel for is_device_ptr(Given, State, Scratch, Copied,      \
                                                                   Staged)
  for (int I = 0; I < Count; ++I) {
    Scratch[I] = sqrt(Given[I]);
    State[I] += Scratch[I];
    Copied[I] = Staged[I] = 1 / Scratch[I];
  }
  omp_target_memcpy(Values, Copied, Bytes / 2, 0, Bytes / 2, Host, Device);
  omp_target_memcpy(Buffer, Staged, Bytes, 0, 0, Device, Device);
  omp_target_memcpy(Values, Buffer, Bytes, 0, 0, Host, Device);
  for (int I = 0; I < 6; ++I)
    omp_target_free(Blocks[I], Device);
}
