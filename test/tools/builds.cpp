// The ways that real projects are built.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{works} = env APPROX_REPORT=- ./program 2>&1 | FileCheck %s
// CHECK-DAG: 25 75 live
// CHECK-DAG: header 200 150 perfo(large : 4)
// CHECK-DAG: library 100 50

// RUN: %cxx -O2 -c %S/../Inputs/Library.cpp -o library.o -MD && grep Shared.h library.d
// RUN: ar rc libstatic.a library.o && echo "-O2 '%s' -L. -lstatic" >'response file'
// RUN: %cxx '@response file' -o program && %{works}
// RUN: %cxx -O2 -ffast-math -fPIC -shared %S/../Inputs/Library.cpp -o libshared.so
// RUN: %cxx %s -L. -lshared -Wl,-rpath,%t -o program && %{works}
// RUN: %cxx -O2 -foffload-lto %s %S/../Inputs/Library.cpp -o program && %{works}
// RUN: %cxx -save-temps -Wno-error %s %S/../Inputs/Library.cpp -o program && %{works}
// RUN: approx-clang++ -fopenmp -I %S/../Inputs -E %s -o main.ii && approx-clang++ -fopenmp -c main.ii
// RUN: %cxx main.o library.o -o program && %{works}
// RUN: approx-clang++ -fopenmp -x c++-header %S/../Inputs/Shared.h -o shared.pch
// RUN: approx-clang++ -fopenmp -I %S/../Inputs -include-pch shared.pch -c %s -o main.o
// RUN: %cxx main.o library.o -o program && %{works}

// RUN: %cxx -fno-approx %s %S/../Inputs/Library.cpp -o program && ./program | FileCheck %s --check-prefix=EXACT
// EXACT: 100 200 ignored

// The tree works wherever it is put.
// RUN: mkdir -p 'moved here/bin' 'moved here/lib' && cp -a %bin/approx-clang* 'moved here/bin' && cp -a %bin/../lib/approx 'moved here/lib'
// RUN: 'moved here/bin/approx-clang++' --approx-dry-run %s | grep -F 'moved here/lib/approx/ApproxPlugin.so'
// RUN: 'moved here/bin/approx-clang++' -fopenmp --offload-arch=host -I %S/../Inputs %s %S/../Inputs/Library.cpp -o program && %{works}
#include "Shared.h"

#include <cstdio>

extern "C" int countInLibrary(int N);

int main() {
#ifdef _APPROX
  const char *Directives = "live";
#else
  const char *Directives = "ignored";
#endif
  std::printf("%d %d %s\n", countRuns(100), countInLibrary(100), Directives);
}
