// approx.h switches between the phases of a run, also with launches from several host threads.
// RUN: %cxx -O2 %s -o %t && %on-and-off %t
// RUN: not %t label 2>&1 | grep -F "approx_set: label 'lop': the program has no such region; did you mean 'loop'?"
// RUN: not %t size size 2>&1 | grep -F "approx_set: label 'table': a table of more than 2 is not compiled"
// RUN: %cxx -fno-approx %s -o %t.exact && env APPROX=off %t.exact
#include "Check.h"

#include <approx.h>

#include <thread>

int countRuns() {
  int Runs = 0;
#pragma approx perfo(large : 2) label("loop")
#pragma omp target teams distribute parallel for reduction(+ : Runs)
  for (int I = 0; I < 120; ++I)
    ++Runs;
  return Runs;
}

int main(int Argc, char **) {
#pragma approx memo(in : 2 : 0) label("table")
  Argc *= 1;
  if (Argc > 1)
    approx_set(Argc == 2 ? "lop" : "table", "memo(in:3:0)");

  EITHER(countRuns(), 60, 120);
  approx_set("loop", "perfo(large:3)");
  EITHER(countRuns(), 40, 120);
  approx_set_enabled(0);
  EQUAL(countRuns(), 120);
  approx_set_enabled(1);
  EITHER(countRuns(), 40, 120);
  approx_set("loop", "off");
  EQUAL(countRuns(), 120);
  approx_set("loop", nullptr);
  EITHER(countRuns(), 60, 120);

  // A launch sees one setting or the other, never a mixture.
  std::thread Other([] {
    for (int Round = 0; Round < 50; ++Round) {
      approx_set("loop", Round % 2 ? "perfo(large:3)" : "perfo(fini:0.5)");
      countRuns();
    }
  });
  for (int Round = 0; Round < 50; ++Round) {
    const int Runs = countRuns();
    HOLDS(isOn() ? Runs == 40 || Runs == 60 : Runs == 120);
  }
  Other.join();
}
