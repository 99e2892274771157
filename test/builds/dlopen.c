// Libraries that come and go share one runtime, in a program of ours and in one of plain Clang's.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -fPIC -shared %S/Inputs/Library.c -o quarter.so
// RUN: %cc -fPIC -shared -DKEEP_ONE_IN=2 %S/Inputs/Library.c -o half.so
// RUN: %cc %s -o ours && %on-and-off ./ours
// RUN: clang -I %S/../Inputs %s -lm -o plain && %on-and-off ./plain

// RUN: env APPROX_REPORT=- ./ours 2>&1 | FileCheck %s
// RUN: env APPROX_REPORT=- ./plain 2>&1 | FileCheck %s
// CHECK: region
// CHECK-NEXT: count 200 150 perfo(large : 4)
// CHECK-NEXT: count 100 50 perfo(large : 2)

// A configuration may name a region that is not there at the start.
// RUN: echo 'count = "off"' >settings.toml
// RUN: env APPROX_CONFIG=settings.toml not ./ours 2>&1 | FileCheck %s --check-prefix=CONFIGURED
// CONFIGURED: is 100, not 25
#include "Check.h"

#include <dlfcn.h>

static int countIn(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW | RTLD_LOCAL);
  HOLDS(Library);
  int (*Count)(int) = (int (*)(int))dlsym(Library, "countInLibrary");
  const int Runs = Count(100);
  EQUAL(dlclose(Library), 0);
  return Runs;
}

int main(void) {
  EITHER(countIn("./quarter.so"), 25, 100);
  EITHER(countIn("./half.so"), 50, 100);
  EITHER(countIn("./quarter.so"), 25, 100);
}
