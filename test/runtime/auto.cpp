// One binary, and each technique by configuration.
// RUN: %cxx -O1 %s -o %t && %t && env APPROX_REPORT=- %t 2>&1 | FileCheck %s
// CHECK: {{^}}arrays {{.*}} storage(half)
// RUN: not %t 'perfo(large:2)' 2>&1 | grep -F "perforation without a fill, which would leave stale values, is not compiled"
#include "Check.h"

#include <approx.h>
#include <initializer_list>

constexpr int N = 4096;
static double X[N], Y[N];

static void thirds(const char *Clauses) {
  approx_set("kernel", Clauses);
#pragma approx auto label("arrays")
#pragma omp target data map(to : X) map(from : Y)
#pragma approx auto label("kernel")
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Y[I] = X[I] / 3;
}

static int countExact() {
  int Count = 0;
  for (int I = 0; I < N; ++I)
    Count += Y[I] == X[I] / 3;
  return Count;
}

int main(int Argc, char **Argv) {
  for (int I = 0; I < N; ++I)
    X[I] = 30000 + I + 0.1;
  thirds(Argc > 1 ? Argv[1] : nullptr);
  EQUAL(countExact(), N);
  thirds("perfo(large:4) fill(nearest)");
  HOLDS(countExact() == N / 4);
  thirds("perfo(large:4) grain(8) fill(zero)");
  HOLDS(countExact() == N / 4 && Y[7] != 0 && Y[8] == 0);
  thirds("perfo(small:4) fill(zero)");
  HOLDS(Y[3] != 0 && Y[4] == 0 && Y[5] != 0);
  thirds("perfo(fini:0.5) fill(zero) precision(float)");
  EQUAL(Y[1], float(X[1]) / 3);
  EQUAL(Y[N - 1], 0);
  thirds("precision(float) math(fast)");
  NEAR(Y[N - 1], X[N - 1] / 3, 0.01);
  EQUAL(Y[N - 1], float(Y[N - 1]));
  thirds("precision(half)");
  EQUAL(Y[0], 10000);
  thirds("precision(double_double)");
  EQUAL(countExact(), N);
  for (const char *Memo : {"memo(out:2:6:0.5)", "memo(out:12:60:0.5)", "memo(in:4:0.5)"}) {
    thirds(Memo);
    HOLDS(countExact() > 0 && countExact() < N / 2);
  }

  thirds("every(2)");
  X[0] = 3;
  thirds("every(2)");
  EQUAL(countExact(), N - 1);
  approx_set("arrays", "storage(half)");
  thirds("off");
  EQUAL(Y[1], 10000);
}
