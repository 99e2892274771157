// What `auto` offers. A technique that is not legal is left out in silence.
// RUN: %verify -Rpass=approx %s
#include <cstdio>

void offers(const double *X, double *Y, int *Where, int N) {
  double Sum = 0;
  // expected-remark-re@+1 {{runs exact until a configuration picks among: perfo, memo(out), memo(in), every, precision, math(fast), idle, launch{{$}}}}
#pragma approx auto
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Y[I] = X[I] * X[I];

  // Skipping would leave these stale, and no fill can rebuild them.
  // expected-remark@+1 {{picks among: memo(out), memo(in)}}
#pragma approx auto
#pragma omp parallel for
  for (int I = 0; I < N; ++I)
    Y[I] += X[I];
  // expected-remark@+1 {{picks among: perfo, memo(out)}}
#pragma approx auto fill(none)
#pragma omp parallel for
  for (int I = 0; I < N; ++I)
    Y[I] += X[I];
  // expected-remark@+1 {{picks among: perfo, memo(out)}}
#pragma approx auto rescale(Sum)
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += X[I];

  // expected-remark-re@+1 {{picks among: precision, math(fast){{$}}}}
#pragma approx auto
  for (int I = 0; I < N; ++I)
    std::printf("%g\n", Y[Where[I]] = X[I] + Sum);
  // expected-remark-re@+1 {{picks among: storage{{$}}}}
#pragma approx auto
#pragma omp target enter data map(to : X[0 : N], Where[0 : N])
}

// expected-remark-re@+1 {{picks among: precision, math(fast){{$}}}}
#pragma approx auto
double third(double X) { return X / 3; }
