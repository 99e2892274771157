// An array has one value: as a global, under unified memory, and in a library that hides its
// symbols.
// RUN: rm -rf %t && mkdir %t && cd %t && echo '{ global: increment; local: *; };' >exports
// RUN: %cc -O1 -DLIBRARY -fPIC -shared %s -Wl,--version-script=exports -o libhidden.so
// RUN: %cc -O1 %s ./libhidden.so -o program && %on-and-off ./program
// RUN: env APPROX_REPORT=- ./program 2>&1 | FileCheck %s
// CHECK-COUNT-1: {{^}}region
// CHECK-DAG: {{^}}hidden
// CHECK-DAG: {{^}}global
// CHECK-NOT: {{^}}region
// RUN: %if cpu %{ %cc -O1 -DUNIFIED %s -DLIBRARY -DALONE -o unified && %on-and-off ./unified %}
#include "Check.h"

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

enum { N = 16 };

#ifdef LIBRARY
void increment(double *Values) {
#pragma approx precision(float) label("hidden")
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Values[I] += 1;
}
#else
void increment(double *Values);
#endif

#ifdef ALONE
int main(void) {
  double Store[N] = {0}, *Values = Store;
#pragma approx storage(float : Values)
#pragma omp target map(close, tofrom : Values[0 : N])
  Values[3] = 5;
#pragma approx storage(float : Values)
#pragma omp target data map(close, tofrom : Values[0 : N])
  increment(Values);
#pragma approx storage(float : Values)
#pragma omp target data map(Values[0 : N])
  increment(Values);
  EQUAL(Store[3], 7);
}
#elif !defined LIBRARY
#pragma omp declare target
double Global[N];
#pragma omp end declare target

int main(void) {
  double *Alias = Global, Local[N] = {0}, Seen = 0;
#pragma approx storage(float : Alias) label("global")
#pragma omp target data map(always, tofrom : Alias[0 : N])
  {
    increment(Alias);
#pragma omp target
    Global[2] += 1;
    increment(Alias);
  }
  EQUAL(Global[2], 3);

#pragma approx storage(half : Local)
#pragma omp target data map(Local)
  {
#pragma omp target
    Local[2] = 4;
    increment(Local);
#pragma omp target map(from : Seen)
    Seen = Local[2];
  }
  EQUAL(Seen, 5);
}
#endif
