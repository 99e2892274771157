// A library that is loaded at run time, by a program of ours and by one of plain Clang's.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -fPIC -shared %S/Inputs/Library.c -o plugin.so
// RUN: %cc %s -o ours && %on-and-off ./ours
// RUN: clang -I %S/../Inputs %s -lm -o plain && %on-and-off ./plain

// A configuration may name a region that is not there yet.
// RUN: echo 'count = "perfo(fini:0.75)"' >settings.toml
// RUN: env APPROX_CONFIG=settings.toml APPROX_REPORT=- ./ours 2>&1 | FileCheck %s
// CHECK: count 100 75 perfo(fini:0.75)
#include "Check.h"

#include <dlfcn.h>

int main(void) {
  void *Library = dlopen("./plugin.so", RTLD_NOW);
  HOLDS(Library);
  int (*Count)(int) = (int (*)(int))dlsym(Library, "countInLibrary");
  EITHER(Count(100), 25, 100);
  EQUAL(dlclose(Library), 0);
}
