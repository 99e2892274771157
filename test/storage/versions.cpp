// Which version of a kernel runs. Those for this file's own directives need no compiler.
// RUN: rm -rf %t.cache && %cxx -O2 %s %S/Inputs/Elsewhere.cpp -o %t
// RUN: env APPROX_CACHE=%t.cache LIBOMPTARGET_INFO=16 %t 2>&1 | FileCheck %s && test ! -e %t.cache
// RUN: env APPROX_CACHE=%t.cache %t elsewhere && ls %t.cache | wc -l | grep -x 2
// RUN: env APPROX_REPORT=- %t elsewhere 2>&1 | FileCheck %s --check-prefix=REPORT --implicit-check-not=widenings
// REPORT: {{^}}large
#include "Check.h"

constexpr int N = 300;
constexpr double Third = 1 / 3.0, InFloat = float(Third), InHalf = _Float16(Third);

// CHECK: optionalTable{{.*}}_stored0
static void optionalTable(int Extra) {
  double Store[N] = {}, *Values = Store, *Table = Extra ? Store : nullptr;
#pragma approx storage(float : Values, Table)
#pragma omp target teams distribute parallel for map(Values[0 : N]) map(to : Table[0 : Extra])
  for (int I = 0; I < N; ++I)
    Values[I] += Extra ? Table[I] : Third;
  EQUAL(Values[7], InFloat);
}

static void setBoth(double *First, double *Second) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    First[I] = Second[I] = Third;
}

static void forward(double *Second, double *First) { setBoth(Second, First); }

struct Field {
  double *Cells;

  void map() const {
#pragma approx storage(half : Cells)
#pragma omp target enter data map(alloc : Cells[0 : N])
  }
};

/// One kernel gets three mixes of formats, under other names than the directives list.
static void mixes() {
  double Narrow[N], Wide[N], Other[N], Store[N];
  const Field Held = {Store};
  Held.map();
#pragma approx storage(float : Narrow)
#pragma omp target data map(from : Narrow, Wide, Other)
  {
    setBoth(Narrow, Wide);
    forward(Other, Narrow);
    setBoth(Held.Cells, Narrow);
  }
#pragma omp target exit data map(from : Held.Cells[0 : N])
  EQUAL(Narrow[7], InFloat);
  EQUAL(Wide[7], Third);
  EQUAL(Other[7], Third);
  EQUAL(Store[7], InHalf);
}

void reverseUnrolled(double *To, const double *From);

/// A large kernel in a file without directives takes any mix.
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
  EQUAL(Half[63], _Float16(1 / 7.0));
}

int main(int Argc, char **Argv) {
  optionalTable(!Argv);
  mixes();
  if (Argc > 1)
    largeElsewhere();
}
