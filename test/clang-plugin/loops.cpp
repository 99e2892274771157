// RUN: %verify %s
// clang-format off
#include <list>

void notCanonical(int N, double Limit, std::list<int> &Linked) {
#pragma approx perfo(large : 2)
  for (double X = 0; X < Limit; X += 1) {} // expected-error {{loop is not in OpenMP's canonical form: its variable must be an integer}}
#pragma approx perfo(large : 2)
  for (; N < 9; ++N) {} // expected-error {{it must start by setting one loop variable}}
#pragma approx perfo(large : 2)
  for (int I = 0; I * I < N; ++I) {} // expected-error {{its condition must compare}}
#pragma approx perfo(large : 2)
  for (int I = 1; I < N; I *= 2) {} // expected-error {{it must step its variable by a fixed amount}}
#pragma approx perfo(large : 2)
  for (int I = 1; I < N; --I) {} // expected-error {{its step must move the variable towards the bound}}
#pragma approx perfo(large : 2)
  for (int I = 0; I < N; ++I)
    I += 2; // expected-error {{its body may change 'I'}}
#pragma approx perfo(large : 2)
  for (int Value : Linked) // expected-error {{its iterator is not random-access}}
    N += Value;
}

void constructs(int N, double *Y, double Sum) {
#pragma approx perfo(large : 2)
#pragma omp parallel for ordered // expected-error {{cannot perforate a loop with 'ordered'}}
  for (int I = 0; I < N; ++I) {}
#pragma approx perfo(large : 2) fill(none)
#pragma omp parallel for reduction(inscan, + : Sum) // expected-error {{cannot govern a loop with a 'scan'}}
  for (int I = 0; I < N; ++I) {
    Sum += 1;
#pragma omp scan inclusive(Sum)
    Y[I] = Sum;
  }
#pragma approx perfo(large : 2)
#pragma omp parallel for collapse(2)
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < I; ++J) {} // expected-error {{a 'collapse' that is not rectangular}}
#pragma approx perfo(large : 2)
#pragma approx perfo(small : 2) // expected-error {{a loop can be perforated only once}}
  for (int I = 0; I < N; ++I) {}
#pragma approx every(2) // expected-error {{'every' cannot govern a loop that threads started earlier share}}
#pragma omp for
  for (int I = 0; I < N; ++I)
    Y[I] = 1;
#pragma approx every(2)
#pragma omp target teams distribute nowait // expected-error {{'every' cannot govern a 'nowait' construct}}
  for (int I = 0; I < N; ++I)
    Y[I] = 1;
}

void outputs(int N, double *Y, const int *Order, double Sum) {
#pragma approx perfo(large : 2)
  for (int I = 0; I < N; ++I)
    Y[I] = 1; // expected-warning {{skipped iterations leave stale values in 'Y[I]'}}
#pragma approx perfo(large : 2)
  for (int I = 0; I < N; ++I) {
    double Scratch[2] = {};
    Scratch[I % 2] = Y[I];
    Y[I] += Scratch[0];
    Sum = Scratch[1];
  }
#pragma approx perfo(large : 2) fill(linear)
  for (int I = 0; I < N; ++I)
    Y[Order[I]] = 1; // expected-error {{'fill(linear)' needs addresses that are affine}}
#pragma approx perfo(large : 2) fill(zero) out(Sum) // expected-error {{but all of them write 'Sum'}}
  for (int I = 0; I < N; ++I)
    Sum = 1;
#pragma approx perfo(large : 2) fill(zero) // expected-error {{'fill' needs outputs}}
  for (int I = 0; I < N; ++I) {}
#pragma approx perfo(large : 2) rescale(Sum) // expected-error {{a variable that the loop only adds to}}
  for (int I = 0; I < N; ++I)
    Sum *= 2;
#pragma approx perfo(large : 2) rescale(Sum) // expected-error {{needs 'Sum' in a 'reduction(+)' clause}}
#pragma omp parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    Sum += 2;
  }
#pragma approx perfo(large : 2) fill(linear) tolerance(0.1)
  for (int I = 0; I < N; ++I)
    Y[I] = Y[I] * 2; // expected-error {{safe to run twice, but it updates 'Y[I]'}}
}
