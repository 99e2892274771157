// Which version of a kernel runs, and what happens where none fits.
// RUN: %cxx -O2 %s %S/Inputs/Elsewhere.cpp -o %t && env APPROX_REPORT=- LIBOMPTARGET_INFO=16 %t 2>&1 | FileCheck %s
#include "Check.h"

constexpr int N = 300;
constexpr double Third = 1 / 3.0, InFloat = float(Third);

// CHECK: optionalTable{{.*}}_stored{{.*}}_float
static void optionalTable(int Extra) {
  double Store[N] = {}, *Values = Store, *Table = Extra ? Store : nullptr;
#pragma approx storage(float : Values, Table)
#pragma omp target teams distribute parallel for map(Values[0 : N]) map(to : Table[0 : Extra])
  for (int I = 0; I < N; ++I)
    Values[I] += Extra ? Table[I] : Third;
  EQUAL(Values[7], InFloat);
}

void reverseUnrolled(double *To, const double *From);

/// A large kernel in a file without directives takes arrays that are all float, and widens others.
static void largeElsewhere() {
  double Source[64] = {1}, Single[64], Half[64];
#pragma approx storage(float : Source, Single) label("large")
#pragma omp target data map(to : Source) map(from : Single)
  {
    reverseUnrolled(Single, Source);
#pragma approx storage(half : Half) label("large")
#pragma omp target data map(from : Half)
    reverseUnrolled(Half, Source);
  }
  EQUAL(Single[63], float(1 / 7.0));
  EQUAL(Half[63], 1 / 7.0);
}

// CHECK-DAG: 1 widenings by reverseUnrolled
// CHECK-DAG: 1 widenings by copyUnrolled
static void copyUnrolled(double *To, const double *From) {
#pragma omp target
#pragma unroll
  for (int I = 0; I < N; ++I)
    To[I] = From[N - 1 - I];
}

int main(int Argc, char **) {
  optionalTable(Argc - 1);
  largeElsewhere();
  double Narrow[N], Wide[N];
#pragma approx storage(float : Narrow)
#pragma omp target data map(from : Narrow, Wide)
  {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < N; ++I)
      Narrow[I] = Third;
    copyUnrolled(Wide, Narrow);
  }
  EQUAL(Wide[7], InFloat);
}
