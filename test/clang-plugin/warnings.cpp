// RUN: %verify -Rpass-missed=approx %s

// Each warning has a name.
// DEFINE: %{check} = approx-clang++ -fopenmp -fsyntax-only -DONLY_WARNINGS %s
// RUN: %{check} 2>&1 | FileCheck %s
// CHECK-DAG: [-Wapprox-static-nowait]
// CHECK-DAG: [-Wapprox-constant-range]
// RUN: %{check} -Wno-approx-static-nowait 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=static-nowait]
// QUIET: [-Wapprox-constant-range]
// RUN: not %{check} -Werror=approx-constant-epsilon 2>&1 | grep 'error: .*-Wapprox-constant-epsilon'
// RUN: %{check} -Werror -Wno-error=approx && %{check} -Werror -Wno-approx && %{check} -Werror -Wno-backend-plugin
// RUN: %{check} -Wno-approx -Wapprox-unknown-warning -Wno-approx-nonsense -Xclang -verify=unknown
// unknown-warning@* {{unknown warning option '-Wno-approx-nonsense'}}
// RUN: %{check} -w -fopenmp-enable-irbuilder -Xclang -verify=builder -DBUILDER
#include <cfloat>
#include <cmath>
#include <limits>

#ifdef BUILDER
void underBuilder(double *Y) {
  // builder-error@+1 {{does not work with -fopenmp-enable-irbuilder}}
#pragma approx precision(float)
#pragma omp for
  for (int I = 0; I < 9; ++I)
    Y[I] = I;
#pragma omp for
  for (int I = 0; I < 9; ++I) {
    // builder-error@+1 {{does not work with -fopenmp-enable-irbuilder}}
#pragma approx precision(float)
    Y[I] = I;
  }
}
#else
template <class T> T ratio(T Top, T Bottom) {
  // expected-warning@+1 {{constant becomes zero in 'float', in the call of 'ratio'}}
  return Bottom < std::numeric_limits<T>::min() ? 0 : Top / Bottom;
}

double root(double X);

#pragma approx exact
inline double shielded(double X) { return X + 1e-300; }

double constants(double X) {
#pragma approx precision(float)
  {
    X = ratio(X, X) + root(X) + shielded(X);
    X = X > 1 - 1e-12 ? 0 : X; // expected-warning {{constant becomes one in 'float'}}
  }
  return X;
}

double root(double X) {
  double Y = X;
  // expected-warning@+1 {{is made for the digits of 'double', and has no effect in 'float'}}
  while (std::fabs(Y * Y - X) > 4 * DBL_EPSILON * X)
    Y = (Y + X / Y) / 2;
  return Y;
}

void schedules(int *A, int *B) {
#pragma omp parallel
  {
    // expected-warning@+1 {{gives the iterations to other threads than 'schedule(static)' does}}
#pragma approx perfo(large : 2) fill(none)
#pragma omp for schedule(static) nowait
    for (int I = 0; I < 9; ++I)
      A[I] = I;
#pragma omp for schedule(static)
    for (int I = 0; I < 9; ++I)
      B[I] = A[I];
  }
#pragma approx perfo(large : 2) fill(zero) tolerance(0.1) out(A[I])
#pragma omp parallel for schedule(static)
  for (int I = 0; I < 9; ++I) {
    A[I] = I;
    B[I] = I; // expected-warning {{the skipped iterations that 'tolerance' checks write it}}
  }
}
#endif

#ifndef ONLY_WARNINGS
void refusals(double *Y, const int *Place) {
#pragma approx perfo(large : 2) fill(nearest)
  for (int I = 0; I < 9; ++I)
    Y[I] += 1; // expected-error {{'fill' cannot rebuild 'Y[I]', which the loop updates}}
  // expected-error@+1 {{cannot perforate a loop with 'omp tile'}}
#pragma approx perfo(large : 2)
#pragma omp tile sizes(3)
  for (int I = 0; I < 9; ++I)
    Y[I] = 1;
  // expected-remark@+1 {{'auto' does not offer 'idle'}}
#pragma approx auto
#pragma omp parallel for
  for (int I = 0; I < 9; ++I) {
    // expected-remark@+1 1+ {{'auto' does not offer}}
#pragma omp atomic
    Y[Place[I]] += 1; // expected-remark {{'auto' does not offer 'perfo': 'fill' cannot rebuild}}
  }
}
#endif
