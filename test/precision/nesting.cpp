// Sixteen levels compile at once, and each level's own statements keep its precision.
// RUN: %cxx -O1 %s -o %t && %on-and-off %t
#include "Check.h"

#include <vector>

static double third(double X) { return std::vector<double>(1, X / 3).front(); }

#define LEVEL(Format, Inner)                                                                       \
  PRAGMA(approx precision(Format)) {                                                               \
    const std::vector<int> Unwinds(1);                                                             \
    Inner *Next++ = third(One) * One;                                                              \
  }
#define FOUR(Inner) LEVEL(float, LEVEL(half, LEVEL(float, LEVEL(half, Inner))))

int main(int Argc, char **) {
  const double One = Argc;
  double Thirds[16], *Next = Thirds;
  FOUR(FOUR(FOUR(FOUR())))
  for (int Level = 0; Level < 16; ++Level)
    EITHER(Thirds[Level], Level % 2 ? 1 / 3.0F : 0.333251953125, 1 / 3.0);
}
