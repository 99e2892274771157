// RUN: %cxx -O2 -Wno-approx-missing-input %s -o %t && env APPROX_REPORT=- %t 2>&1 | FileCheck %s
// Where a table cannot serve, the results are exact and the report says why.
#include "Inputs/Costly.h"

#include <omp.h>

constexpr int N = 20000;

int main() {
  const std::vector<double> All = drawn(5 * N, 1, 2);
  std::vector<double> Found(N);
  const double *X = All.data();
  double *Z = Found.data();
#define KERNEL PRAGMA(omp target teams distribute parallel for map(to : X[ : 5 * N]) map(from : Z[ : N]))

  // CHECK: five {{.*}} 0 memo
  // CHECK-NEXT: more than four of its inputs vary
#pragma approx memo(table : 1e-2) label("five")
  KERNEL
  for (int I = 0; I < N; ++I)
    Z[I] = costly(X[I] + X[N + I] + X[2 * N + I], X[3 * N + I] + X[4 * N + I]);
  EXACT(N, Z, costly(X[I] + X[N + I] + X[2 * N + I], X[3 * N + I] + X[4 * N + I]));

  // CHECK: integer {{.*}} 0 memo
  // CHECK-NEXT: cannot be an axis, such as an integer
#pragma approx memo(table : 1e-2) label("integer")
  KERNEL
  for (int I = 0; I < N; ++I)
    Z[I] = costly(X[I], I % 3);
  EXACT(N, Z, costly(X[I], I % 3));

  // CHECK: cheap {{.*}} 0 memo
  // CHECK-NEXT: costs less than a look-up
#pragma approx memo(table : 1e-2) label("cheap")
  KERNEL
  for (int I = 0; I < N; ++I)
    Z[I] = sqrt(X[I]);
  EXACT(N, Z, sqrt(X[I]));

  // CHECK: short {{.*}} 0 memo
  // CHECK: filling a table would cost more
#pragma approx memo(table : 1e-9) label("short")
  KERNEL
  for (int I = 0; I < 2000; ++I)
    Z[I] = costly(9 * X[I], 9 * X[N + I]);
  EXACT(2000, Z, costly(9 * X[I], 9 * X[N + I]));

  // CHECK: hidden {{.*}} 0 memo
  // CHECK: missed the error on the region's own results
#pragma approx memo(table : 1e-3) in(X[I])out(Z[I]) label("hidden")
  KERNEL
  for (int I = 0; I < N; ++I)
    Z[I] = costly(X[I], X[N + I]);
  EXACT(N, Z, costly(X[I], X[N + I]));

  // CHECK: uneven {{.*}} 0 memo
  // CHECK: the threads of a team get different results
#pragma omp target parallel num_threads(2) map(to : X[ : N]) map(from : Z[ : N])
  for (int I = 0; I < 1000; ++I) {
    const int Thread = omp_get_thread_num();
    double Result;
#pragma approx memo(table : 1e-3) label("uneven")
    {
      Result = costly(X[I], Thread);
#pragma omp barrier
    }
    Z[2 * I + Thread] = Result;
  }
  EXACT(2000, Z, costly(X[I / 2], I % 2));
}
