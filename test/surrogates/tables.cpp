// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: %cxx -O0 -g %s -o %t && %t
// Wherever a region stands and however it reads its inputs, a table is built and is right.
#include "Inputs/Costly.h"

#include <omp.h>

constexpr int N = 40000;
static double *X, *Y, *Z, *W;

static double inFunction(double A, double B) {
  double Result;
#pragma approx memo(table : 1e-4)
  Result = costly(A, B);
  return Result;
}

static void calledByKernel(const double *X, const double *Y, double *Z) {
#pragma omp target teams distribute parallel for map(to : X[ : N], Y[ : N]) map(from : Z[ : N])
  for (int I = 0; I < N; ++I)
    Z[I] = inFunction(X[I], Y[I]);
  FITTED(N, Z, 2e-4, costly(X[I], Y[I]));
}

struct Point {
  float A;
  double B;
};
static double ofPoint(const Point *At) {
  const Point Own = *At;
  return costly(Own.A, Own.B);
}

static void structsAndSeveralOutputs(double *Z, double *W) {
  std::vector<Point> All(N);
  for (int I = 0; I < N; ++I)
    All[I] = {float(X[I]), Y[I]};
  const Point *P = All.data();
  double Total = 0, Expected = 0;
#pragma approx memo(table : 1e-4)
#pragma omp target teams distribute parallel for map(to : P[ : N]) map(from : Z[ : N], W[ : N])    \
    reduction(+ : Total)
  for (int I = 0; I < N; ++I) {
    const double Value = ofPoint(P + I);
    Z[I] = Value;
    W[I] = 1e-9 * sin(Value);
    Total += Value;
  }
  FITTED(N, Z, 2e-4, ofPoint(P + I));
  FITTED(N, W, 2e-4, 1e-9 * sin(ofPoint(P + I)));
  for (int I = 0; I < N; ++I)
    Expected += Z[I];
  NEAR(Total, Expected, 1e-9 * Expected);
}

/// Its range and its parameter change from launch to launch.
static void updatesInPlace(double *Z) {
  for (int Step = 0; Step < 6; ++Step) {
    const double Rate = Step < 4 ? 1 : 2, Shift = Step == 2 ? 30 : 0;
    for (int I = 0; I < N; ++I)
      Z[I] = X[I] + Shift;
#pragma approx memo(table : 1e-6)
#pragma omp target teams distribute parallel for map(Z[ : N])
    for (int I = 0; I < N; ++I)
      Z[I] = costly(Z[I], Rate);
    FITTED(N, Z, 2e-6, costly(X[I] + Shift, Rate));
  }
}

/// Five inputs vary, but three of them follow the first.
static void followers(const double *X, const double *Y, double *Z) {
#pragma omp target teams distribute parallel for map(to : X[ : N], Y[ : N]) map(from : Z[ : N])
  for (int I = 0; I < N; ++I) {
    const double A = X[I], B = A * A, C = 1 - A, D = I == N - 7 ? 5 : A * B / 100;
#pragma approx memo(table : 1e-4)
    Z[I] = costly(A + B / 20 + D, Y[I] + C / 9);
  }
  const auto Exact = [&](int I) {
    const double A = X[I];
    return costly(A + A * A / 20 + (I == N - 7 ? 5 : A * A * A / 100), Y[I] + (1 - A) / 9);
  };
  FITTED(N, Z, 2e-4, Exact(I));
  NEAR(Z[N - 7], Exact(N - 7), 1e-13);
}

/// Two inputs are the same memory: in every other visit, and then in all.
static void aliasedInputs(const double *X, double *Z) {
  for (const int Step : {2, 1}) {
#pragma approx memo(table : 1e-4)
#pragma omp target teams distribute parallel for map(to : X[ : N]) map(from : Z[ : N])
    for (int I = 0; I < N; ++I)
      Z[I] = costly(X[I], X[I / Step * Step] / 4);
    // Such a visit cannot help to fill a table. On a GPU all arrive while it is being filled.
    const Outcome Own = compare(N, Z, [&](int I) { return costly(X[I], X[I / Step * Step] / 4); });
    NEAR(Own.Error, 0, 2e-4);
    HOLDS(isOn() ? Own.ShareApproximated > (Step == 2 ? 0.4 : 0.6) : !Own.ShareApproximated);
    for (int I = 0; I < N; ++I)
      NEAR(Z[I] / costly(X[I], X[I / Step * Step] / 4), 1, 2e-3);
  }
}

constexpr int Few = 6000;

static void teamsMainThread(const double *X, double *Z) {
#pragma approx memo(table : 1e-5)
#pragma omp target teams distribute map(to : X[ : Few]) map(from : Z[ : Few]) thread_limit(128)
  for (int I = 0; I < Few; ++I) {
    double Parts[4];
    const double Own = X[I];
#pragma omp parallel for
    for (int J = 0; J < 4; ++J)
      Parts[J] = costly(Own, J);
    Z[I] = Parts[0] + Parts[3];
  }
  FITTED(Few, Z, 2e-5, costly(X[I], 0) + costly(X[I], 3));
}

/// Each thread gets another result, and only the first thread's is used.
static void teamInLockstep(const double *X, double *Z) {
#pragma omp target teams num_teams(2) thread_limit(128) map(to : X[ : Few]) map(from : Z[ : Few])
  {
    double Shared[128];
#pragma omp parallel
    for (int I = omp_get_team_num(); I < Few; I += omp_get_num_teams()) {
      const int Thread = omp_get_thread_num(), Last = omp_get_num_threads() - 1;
      const double Own = X[I];
      double Result;
#pragma approx memo(table : 1e-5)
      {
        Shared[Thread] = costly(Own, Thread == Last);
#pragma omp barrier
        Result = Shared[Last] + Thread;
#pragma omp barrier
      }
      if (Thread == 0)
        Z[I] = Result;
    }
  }
  FITTED(Few, Z, 2e-5, costly(X[I], 1));
}

static void sortedOnHost() {
  for (int I = 0; I < N; ++I) {
    const double At = 0.01 + 1e-3 * I;
#pragma approx memo(table : 1e-5)
    Z[I] = costly(At);
  }
  FITTED(N, Z, 2e-5, costly(0.01 + 1e-3 * I));
}

/// No list names the coefficients, which change behind the table's back.
static void unlistedInput(const double *X, double *Z) {
  double Coefficients[3] = {1, 2, 3};
  for (int Step = 0; Step < 8; ++Step) {
    Coefficients[1] = Step < 6 ? 2 : 2.1;
#pragma approx memo(table : 1e-5) in(X[I])out(Z[I])
#pragma omp target teams distribute parallel for map(to : X[ : N], Coefficients) map(from : Z[ : N])
    for (int I = 0; I < N; ++I) {
      double Sum = 0;
      for (int J = 0; J < 3; ++J)
        Sum = Sum * X[I] / 9 + Coefficients[J];
      Z[I] = costly(Sum);
    }
    FITTED(N, Z, 2e-5, costly((X[I] / 9 + Coefficients[1]) * X[I] / 9 + 3));
  }
}

static void withOtherClauses(const double *X, double *Z, bool On) {
#pragma approx memo(table : 1e-4) precision(float) tolerance(0.01) if (On)
#pragma omp target teams distribute parallel for map(to : X[ : N]) map(from : Z[ : N])
  for (int I = 0; I < N; ++I)
    Z[I] = costly(X[I]);
  if (On)
    FITTED(N, Z, 2e-4, costly(X[I]));
  else
    EXACT(N, Z, costly(X[I]));
}

template <int Which> static void inTemplate(const double *X, double *Z) {
#pragma approx memo(table : 1e-5)
#pragma omp target teams distribute parallel for map(to : X[ : N]) map(from : Z[ : N])
  for (int I = 0; I < N; ++I)
    Z[I] = costly(X[I], Which);
  FITTED(N, Z, 2e-5, costly(X[I], Which));
}

int main() {
  std::vector<double> All[] = {drawn(N, 1, 9), drawn(N, -1, 2), drawn(N, 0, 0), drawn(N, 0, 0)};
  X = All[0].data(), Y = All[1].data(), Z = All[2].data(), W = All[3].data();
  calledByKernel(X, Y, Z);
  structsAndSeveralOutputs(Z, W);
  updatesInPlace(Z);
  followers(X, Y, Z);
  aliasedInputs(X, Z);
  teamsMainThread(X, Z);
  teamInLockstep(X, Z);
  sortedOnHost();
  unlistedInput(X, Z);
  withOtherClauses(X, Z, true);
  withOtherClauses(X, Z, false);
  inTemplate<1>(X, Z);
  inTemplate<2>(X, Z);
}
