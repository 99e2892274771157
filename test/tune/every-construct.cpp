// Under -fapprox-auto each way of writing a kernel gives plain Clang's results, watched or not.
// RUN: %cxx -O2 -fopenmp-version=51 -fapprox-auto %s -o %t && env APPROX_REPORT=%t.json %t | FileCheck %s
// RUN: approx-compare --runs 1 --no-controls --expect 'all is right' -- %t
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
#include <cstdio>
#include <vector>

constexpr int Count = 256;

struct Span {
  int Length;
  double *Data;
};
#pragma omp declare mapper(Span Own) map(Own, Own.Data[0 : Own.Length])

int main() {
  std::vector<double> Sums(Count), Squares(Count);
  double *Sum = Sums.data();

  // REPORT: every-construct.cpp:[[@LINE+1]]"
#pragma omp target map(tofrom : Sum[0 : Count])
  {
    {
#pragma omp teams distribute parallel for
      for (int I = 0; I < Count; ++I)
        Sum[I] += I;
    }
  }

#pragma omp target map(tofrom : Sum[0 : Count])
  {
#pragma omp teams
    {
      // REPORT: every-construct.cpp:[[@LINE+1]]"
#pragma omp distribute parallel for
      for (int I = 0; I < Count; ++I)
        Sum[I] += I;
    }
  }

#pragma omp target map(tofrom : Sum[0 : Count])
  {
    // REPORT: every-construct.cpp:[[@LINE+1]]"
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      Sum[I] += I;
    Sum[0] += 0.5;
  }

#pragma omp target map(tofrom : Sum[0 : Count])
  {
#pragma omp metadirective default(teams distribute parallel for)
    for (int I = 0; I < Count; ++I)
      Sum[I] += I;
  }

  Span Mapped = {Count, Squares.data()};
#pragma omp target
  {
    for (int I = 0; I < Mapped.Length; ++I)
      Mapped.Data[I] = I * I;
  }

#pragma omp target
  {
  }

  bool IsRight = true;
  for (int I = 0; I < Count; ++I)
    IsRight &= Sums[I] == (I ? 4.0 * I : 0.5) && Squares[I] == I * I;
  // CHECK: all is right
  std::puts(IsRight ? "all is right" : "wrong");
}
