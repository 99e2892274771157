// `idle` follows `declare target` arrays and device addresses, whatever writes through them.
// RUN: %cc -O2 %s -o %t && env APPROX=off %t > %t.off && env APPROX_REPORT=%t.json %t | diff - %t.off
// RUN: python3 %S/Inputs/skipped.py %t.json declared=0.7 allocated=0.7 addressed=0.7
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
enum { Count = 1 << 15, Steps = 80, Bytes = Count * sizeof(double) };
double Now[Count], Next[Count];

static double smoothed(const double *At) { return (At[-1] + 2 * At[0] + At[1]) / 4; }
static void poke(int Place) { Now[Place] = 5; }
#pragma omp end declare target

static void show(void) {
  double Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += Now[I] * Now[I] * I;
  printf("%a\n", Sum);
}

static void declared(void) {
  for (int Step = 0; Step < Steps; ++Step) {
    if (Step % 40 == 0) {
      Now[100 + 100 * Step] = 1;
#pragma omp target update to(Now[100 + 100 * Step : 1])
    }
    if (Step == 60) {
#pragma omp target
      poke(20000);
    }
#pragma approx idle(1000) label("declared")
#pragma omp target teams distribute parallel for
    for (int I = 1; I < Count - 1; ++I)
      Next[I] = smoothed(Now + I);
#pragma approx idle(1000) label("declared")
#pragma omp target teams distribute parallel for
    for (int I = 1; I < Count - 1; ++I)
      Now[I] = Next[I];
  }
#pragma omp target update from(Now)
  show();
}

static void allocated(void) {
  const int Device = omp_get_default_device(), Host = omp_get_initial_device();
  double *Buffers[3];
  for (int I = 0; I < 3; ++I)
    omp_target_memcpy(Buffers[I] = omp_target_alloc(Bytes, Device), Now, Bytes, 0, 0, Device, Host);
  for (int Step = 0; Step < Steps; ++Step) {
    double *From = Buffers[Step % 3], *To = Buffers[(Step + 1) % 3];
    const double Spike = 3;
    if (Step == 50)
      omp_target_memcpy(From, &Spike, sizeof Spike, Bytes - 800, 0, Device, Host);
#pragma approx idle(1000) label("allocated")
#pragma omp target teams distribute parallel for is_device_ptr(From, To)
    for (int I = 1; I < Count - 1; ++I)
      To[I] = smoothed(From + I);
  }
  omp_target_memcpy(Now, Buffers[Steps % 3], Bytes, 0, 0, Host, Device);
  for (int I = 0; I < 3; ++I)
    omp_target_free(Buffers[I], Device);
  show();
}

/// The addresses reach only OpenMP, which tells of each write.
static void addressed(void) {
  static double Buffers[2][Count];
  double *Rod = Buffers[0], *Copy = Buffers[1];
  const double Spike = 3;
#pragma omp target data map(tofrom : Rod[ : Count]) map(to : Copy[ : Count])
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target data use_device_ptr(Rod, Copy)
    {
      double *Before = Rod - 8;
      if (Step == 20) {
#pragma omp target
        Rod[5000] = 1;
      } else if (Step == 30) {
#pragma omp target is_device_ptr(Rod)
        Rod[10000] = 1;
      } else if (Step == 40) {
#pragma omp target is_device_ptr(Before)
        Before[15000] = 1;
      } else if (Step == 50) {
        omp_target_memcpy(Rod, &Spike, sizeof Spike, Bytes - 800, 0, omp_get_default_device(),
                          omp_get_initial_device());
      }
#pragma approx idle(1000) label("addressed")
#pragma omp target teams distribute parallel for
      for (int I = 1; I < Count - 1; ++I)
        Copy[I] = smoothed(Rod + I);
#pragma approx idle(1000) label("addressed")
#pragma omp target teams distribute parallel for is_device_ptr(Rod, Copy)
      for (int I = 1; I < Count - 1; ++I)
        Rod[I] = Copy[I];
    }
  }
  for (int I = 0; I < Count; ++I)
    Now[I] = Rod[I];
  show();
}

int main(void) {
  addressed();
  declared();
  allocated();
  allocated();
}
