// A header's directive in two files, one of them in a static or a shared library.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -fPIC -fvisibility=hidden -c %s -o main.o
// RUN: %cc -fPIC -c %S/Inputs/Library.c -o library.o
// RUN: ar rc libstatic.a library.o
// RUN: %cc main.o -L. -lstatic -Wl,--gc-sections -o static && %on-and-off ./static
// RUN: %cc -shared library.o -Wl,-z,defs -o libshared.so
// RUN: %cc main.o -L. -lshared -Wl,-rpath,%t -o shared && %on-and-off ./shared
#include "Check.h"
#include "Inputs/Count.h"

#include <approx.h>

int countInLibrary(int N);

int main(void) {
  EITHER(countRuns(100), 25, 100);
  EITHER(countInLibrary(100), 25, 100);
  // The program's settings reach the library.
  approx_set("count", "perfo(large:10)");
  EITHER(countRuns(100), 10, 100);
  EITHER(countInLibrary(100), 10, 100);
}
