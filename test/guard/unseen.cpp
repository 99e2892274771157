// A loop's results are the same with the guard's checks as without. When the region has backed off,
// they are the exact ones.
// RUN: %cxx -O1 -Wno-approx-check-writes %s -o %t && env APPROX_NUMBERS=variable %t
#include "Check.h"

#include <approx.h>
#include <string>
#include <vector>

namespace {

struct Results {
  std::vector<double> Y;
  int Last = 0;
};

Results sweep(const std::string &Clauses, int Count, bool OnDevice) {
  approx_set("loop", Clauses.c_str());
  Results Made = {std::vector<double>(Count, -1)};
  double *Y = Made.Y.data();
  int Last = 0;
  if (OnDevice) {
#pragma approx perfo(large : 2) fill(linear) tolerance(1) label("loop")
#pragma omp target teams distribute parallel for map(Y[0 : Count])
    for (int I = 0; I < Count; ++I)
      Y[I] = 1 + I % 17 * (I % 5);
  } else {
#pragma approx perfo(large : 2) fill(linear) tolerance(1) out(Y[I]) label("loop")
#pragma omp parallel for lastprivate(Last) schedule(static, 1)
    for (int I = 0; I < Count; ++I) {
      *static_cast<volatile double *>(&Y[I]) = 0;
      Y[I] = 1 + I % 17 * (I % 5);
      Last = I;
    }
  }
  Made.Last = Last;
  return Made;
}

void compare(const std::string &Clauses, int Count, bool OnDevice) {
  const Results Exact = sweep("off", Count, OnDevice), Unguarded = sweep(Clauses, Count, OnDevice);
  Results Latest;
  for (int Launch = 0; Launch < 6; ++Launch) {
    Latest = sweep(Clauses + " tolerance(1e9)", Count, OnDevice);
    HOLDS(Latest.Y == Unguarded.Y && Latest.Last == Unguarded.Last);
  }
  for (int Launch = 0; Launch < 6; ++Launch) {
    Latest = sweep(Clauses + " tolerance(1e-9)", Count, OnDevice);
    HOLDS(Latest.Y == Unguarded.Y || Latest.Y == Exact.Y);
  }
  HOLDS(Latest.Y == Exact.Y && Latest.Last == Exact.Last);
}

} // namespace

int main() {
  for (const char *Clauses :
       {"perfo(large:4) fill(linear)", "perfo(small:3) fill(nearest)", "perfo(rand:0.5) fill(zero)",
        "perfo(init:0.5) fill(nearest)", "perfo(fini:0.25) fill(zero)",
        "perfo(large:3) grain(8) fill(linear)"})
    for (const int Count : {3001, 200000})
      for (const bool OnDevice : {false, true})
        compare(Clauses, Count, OnDevice);
}
