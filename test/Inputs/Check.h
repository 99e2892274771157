// For programs that check their own results, under APPROX=on and APPROX=off.
#ifndef APPROX_TEST_CHECK_H
#define APPROX_TEST_CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline int isOn(void) {
  const char *Setting = getenv("APPROX");
  return !Setting || strcmp(Setting, "off") != 0;
}

static inline void requireNear(double Actual, double Expected, double Within, const char *Text,
                               int Line) {
  if (Actual == Expected || fabs(Actual - Expected) <= Within)
    return;
  fprintf(stderr, "line %d, approximation %s: %s is %.17g, not %.17g\n", Line,
          isOn() ? "on" : "off", Text, Actual, Expected);
  exit(1);
}

#define NEAR(Actual, Expected, Within)                                                             \
  requireNear((double)(Actual), (double)(Expected), Within, #Actual, __LINE__)
#define EQUAL(Actual, Expected) NEAR(Actual, Expected, 0)
#define HOLDS(Condition) EQUAL(!!(Condition), 1)
/// The first value with approximation on, the second with it off.
#define EITHER(Actual, On, Off) EQUAL(Actual, isOn() ? (double)(On) : (double)(Off))

#define PRAGMA(Text) _Pragma(#Text)

#endif
