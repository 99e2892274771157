// -fapprox-auto: which constructs become regions, and that configurations reach them.
// RUN: %cxx -O2 -fapprox-auto -Rpass=approx %s -o %t 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %t | FileCheck %s --check-prefix=EXACT
// RUN: awk -F 'SET: ' '/^ *.. SET/ {print "\"implicit.cpp:" NR + 1 "\" = \"" $2 "\""}' %s > %t.toml
// RUN: env APPROX_CONFIG=%t.toml %t | FileCheck %s --check-prefix=NARROW
// RUN: %cxx -O0 -fapprox-auto -fapprox-config=%t.toml %s -o %t && %t | FileCheck %s --check-prefix=NARROW
// EXACT: 0.33333333333 0.33333333333 0.33333333333 0.33333333333 0.33333334327
// NARROW: 0.33325195312 0.33333334327 0.33333333333 0.33333334327 0.33333334327
#include <cstdio>

struct Mesh {
  double *Cells;
};

int main(int Count, char **) {
  const double One = Count;
  double Cells[4], B[4], C[4], D[4], E[4];
  int Whole[4];
  const Mesh Grid = {Cells};
  // CHECK: remark: region 'implicit.cpp:[[@LINE+2]]' {{.*}} among: storage [
  // SET: storage(half: Grid.Cells)
#pragma omp target data map(from : Grid.Cells[0 : 4])
  if (Count)
  // CHECK: remark: region 'implicit.cpp:[[@LINE+2]]' {{.*}} among: perfo, {{.*}}precision, math(fast), storage, idle, launch [
  // SET: precision(float)
#pragma omp target teams distribute parallel for map(from : D) map(Grid.Cells[0 : 4])
    for (int I = 0; I < 4; ++I)
      Grid.Cells[I] = D[I] = One / 3;
  else
    std::puts("never");
  // CHECK: remark: region 'implicit.cpp:[[@LINE+2]]' {{.*}}precision, math(fast), storage [
  // SET: precision(float) storage(float: B) wide(C)
#pragma omp target
#pragma omp teams num_teams(1)
  {
    C[0] = One / 3;
    // CHECK: remark: region 'implicit.cpp:[[@LINE+1]]' {{.*}} among: perfo,
#pragma omp parallel for
    for (int I = 0; I < 4; ++I)
      B[I] = One / 3;
  }
  // No reals, no kernel, and a directive of the user's own.
#pragma omp target enter data map(alloc : Whole)
#pragma omp parallel for
  for (int I = 0; I < 4; ++I)
    Whole[I] = I;
  // CHECK: remark: region 'own' is approximated with precision(float)
#pragma omp target teams distribute parallel for map(from : E)
#pragma approx precision(float) label("own")
  for (int I = 0; I < 4; ++I)
    E[I] = One / 3;
  std::printf("%.11f %.11f %.11f %.11f %.11f\n", Cells[Whole[1]], B[1], C[0], D[1], E[1]);
}
