// Directives work, and add no warning, under options that change the language.
// DEFINE: %{build} = approx-clang -Wall -Wextra -Werror -isystem %S/../Inputs -o %t
// RUN: %{build} -std=gnu89 -pedantic -Wno-comment -fopenmp-simd %s && %on-and-off %t
// RUN: %{build} -x c++ -Wold-style-cast -Wreserved-identifier -fopenmp -frounding-math %s
// RUN: %on-and-off %t
// RUN: %cc -fopenmp-force-usm -c %S/Inputs/Program.c -o %t.o
#include <Check.h>

int main(void) {
  volatile int Step = 4;
  volatile double One = 1;
  double Sum = 0;
  int Runs = 0, I;
#pragma approx perfo(large : Step)
#pragma omp parallel for reduction(+ : Runs)
  for (I = 0; I < 100; ++I)
    ++Runs;
  EITHER(Runs, 25, 100);

#pragma approx precision(float)
  Sum = One + 1e-10;
  EITHER(Sum, 1, 1 + 1e-10);
  return 0;
}
