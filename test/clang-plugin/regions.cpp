// RUN: %verify -Rpass-missed=approx %s
// clang-format off
#include <cmath>
#include <cstdio>

double opaque(double X);
__attribute__((pure)) double promised(double X);
double late(double X);
double Scale = 2;

int jumps(double *Y, int N) {
  for (int I = 0; I < N; ++I) {
#pragma approx memo(out)
    if ((Y[I] = 1) > N)
      break; // expected-error {{cannot jump out of a memoized region}}
#pragma approx memo(out)
    return int(Y[I] = 1); // expected-error {{cannot jump out of a memoized region}}
  }
  goto inside; // expected-error {{cannot jump into the region}}
#pragma approx memo(out)
  {
  inside:
    Y[0] = 1;
  }
  return 0;
}

void effects(double *Y, double X) {
#pragma approx memo(out)
  Y[0] = std::printf("%f", X); // expected-error {{a call of 'printf', which has side effects}}
#pragma approx memo(out)
  {
#pragma omp atomic // expected-error {{a memoized region cannot hold an atomic}}
    Y[0] += X;
  }
#pragma approx memo(out)
  Y[0] = opaque(X); // expected-error {{a call of 'opaque', whose body is not visible}}
#pragma approx memo(in)
  Y[0] = promised(X) + std::erf(X);
#pragma approx memo(in)
  Y[0] = late(X); // expected-error {{'late' uses 'Scale', but is defined only after the region}}
}

double late(double X) { return Scale * X; }

union Either { int Whole; float Real; };

void lists(double *Y, const double *X, const int *Next, int N, Either E, double (&Many)[5000]) {
  for (int I = 0; I < N; ++I) {
#pragma approx memo(in) in(X[I] + 1) // expected-error {{must be an lvalue or a section}}
    Y[I] = X[I];
#pragma approx memo(out) out(X[I]) // expected-error {{an output cannot be const}}
    {}
#pragma approx memo(in) in(E) // expected-error {{scalars, fixed arrays and plain structs, not 'Either'}}
    Y[I] = 1;
#pragma approx memo(in) in(X[I : 0]) // expected-error {{the length of a section must be positive}}
    Y[I] = 1;
#pragma approx memo(in) in(Many) // expected-error {{a region's lists hold at most 4096 scalars}}
    Y[I] = 1;
#pragma approx memo(out) // expected-error {{'memo' needs outputs, and the region writes none}}
    {}
#pragma approx memo(out) out(Y[J * J]) // expected-error {{cannot tell before the region which values 'Y[J * J]' stands for}}
    for (int J = 0; J < 4; ++J)
      Y[J * J] = 1;
#pragma approx memo(in)
    {
      Y[I] = 0;
      for (int J = I; J >= 0; J = Next[J]) // expected-error {{cannot infer the 'in' list: it is not known beforehand where the region touches 'Next[J]'}}
        Y[I] += 1;
    }
#pragma approx memo(out)
    if (I + 1 < N)
      Y[I + 1] = 1; // expected-error {{the region tests whether to touch 'Y[I + 1]'}}
  }
}

double unsound(double *Y, double *Z, const double *X, const double *W, int N, double Fixed) {
  double Total = 0;
  for (int I = 0; I < N; ++I) {
    double Scratch, Used;
#pragma approx memo(in) in(X[I]) out(Y[I], Z[I]) // expected-warning {{'Z[I]' is in 'out', but the region never writes it}}
    {
      Scratch = X[I] * Fixed;
      Used = Scratch; // expected-warning {{'Used' is written here and read later, but is not in 'out'}}
      Y[I] = Scratch * W[I]; // expected-warning {{'W[I]' varies between visits, but is not in 'in'}}
    }
    Total += Used;
  }
  return Total;
}

void oneCounter(double *Y, const double *X, int N) {
  int I, J;
  for (I = 0; I < N; ++I) {
#pragma approx memo(out) out(Y[I])
    for (J = 0; J < 4; ++J)
      Y[I] += X[I + J];
  }
  for (J = 0; J < N; ++J)
    Y[J] /= 4;
}

void others(double *Y, int N) {
#pragma approx precision(float) keep(Missing) // expected-error {{no variable named 'Missing' to keep}}
  Y[0] = 1;
#pragma approx precision(float)
  Y[0] += 1e-60; // expected-warning {{constant becomes zero in 'float'}}
#pragma approx precision(half)
  Y[0] *= 1e5; // expected-warning {{constant becomes infinite in 'half'}}
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma approx memo(out) level(team) // expected-remark {{so its warps decide}}
    Y[I] = 1;
  }
}

#define TWICE(Text) Text Text
#define NARROW _Pragma("approx precision(float)")
void deep(double *Y) {
  TWICE(TWICE(TWICE(TWICE(NARROW {))))
#pragma approx precision(float) // expected-error {{regions nest at most 16 deep}}
  Y[0] = 1;
  TWICE(TWICE(TWICE(TWICE(}))))
}

struct Spot {
  double X, Y;
};

void spelledOtherwise(Spot *P, double *Q, double A) {
#pragma approx memo(out : 2 : 4 : 0.1) out(P[0], *Q)
  P->X = P->Y = Q[0] = A;
#pragma approx memo(out : 2 : 4 : 0.1) out(P->X, P->Y, Q[1])
  {
    (*P).X = P[0].Y = A;
    *Q = A; // expected-warning {{'*Q' is written here}}
  }
}

void workSpace(double *Result, double *Work, double *Forgotten, int Count) {
#pragma approx every(2) out(Result[0 : Count])
  {
    for (int I = 0; I < Count; ++I)
      Work[I] = Forgotten[I] = I; // expected-warning {{'Forgotten[I]' is written here}}
    for (int I = 0; I < Count; ++I)
      Result[I] = Work[Count - 1 - I];
  }
}
