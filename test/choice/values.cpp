// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: %cxx -O0 -g %s -o %t && %t
// RUN: env APPROX_REPORT=%t.json %t && FileCheck %s < %t.json
// CHECK: "label": "scheme"
// CHECK: "values": [
// CHECK-NEXT: "Scheme::Upwind"
#include "Check.h"

#include <algorithm>
#include <approx.h>
#include <type_traits>

enum class Scheme { Central, Upwind, Spectral };
constexpr long Large = 1L << 40;

template <class Real> static Real tolerance() {
#pragma approx choice(Tolerance : 0.1f, 1e-3f) label("tolerance")
  const Real Tolerance = 1e-9f;
  return Tolerance;
}

static int scheme() {
#pragma approx choice(Own : Scheme::Upwind, Scheme::Spectral) label("scheme")
  Scheme Own{Scheme::Central};
  return int(Own);
}

static long amongOthers() {
#pragma approx choice(B : -3, Large) label("middle")
  long A = 1, B = std::max<long>(A, 2), C = 4;
  return A + B + C;
}

static bool deduced() {
#pragma approx choice(Fast : true) label("fast")
  auto Fast(false);
  static_assert(std::is_same_v<decltype(Fast), bool>);
  return Fast;
}

static int written(bool Applies) {
#pragma approx choice(Steps : 10, 20) choice(20) if (Applies) label("written")
  int Steps = 100;
  return Steps;
}

static double inKernel() {
  double Sums[8];
#pragma omp target teams distribute parallel for map(from : Sums)
  for (int I = 0; I < 8; ++I) {
#pragma approx choice(Terms : 1, 2, 3, 5) label("terms")
    const int Terms = 9;
    Sums[I] = 0;
    for (int J = 0; J < Terms; ++J)
      Sums[I] += I;
  }
  return Sums[1];
}

int main() {
  EQUAL(tolerance<double>(), 1e-9f);
  approx_set("tolerance", "choice(0.1)");
  EITHER(tolerance<double>(), 0.1f, 1e-9f);
  approx_set("tolerance", "choice(1e-3f)");
  EITHER(tolerance<float>(), 1e-3f, 1e-9f);

  approx_set("scheme", "choice(Scheme :: Spectral)");
  EITHER(scheme(), 2, 0);
  approx_set("scheme", "choice(1)");
  EITHER(scheme(), 1, 0);

  EQUAL(amongOthers(), 7);
  approx_set("middle", "choice(-3)");
  EITHER(amongOthers(), 2, 7);
  approx_set("middle", "choice(Large)");
  EITHER(amongOthers(), Large + 5, 7);

  approx_set("fast", "choice(true)");
  EITHER(deduced(), 1, 0);

  EITHER(written(true), 20, 100);
  EQUAL(written(false), 100);
  approx_set("written", "choice(10)");
  EITHER(written(true), 10, 100);
  approx_set("written", "off");
  EQUAL(written(true), 100);

  EQUAL(inKernel(), 9);
  for (const char *Clause : {"choice(1)", "choice(2)", "choice(3)", "choice(5)"}) {
    approx_set("terms", Clause);
    EITHER(inKernel(), Clause[7] - '0', 9);
  }
  approx_set("terms", nullptr);
  EQUAL(inKernel(), 9);
}
