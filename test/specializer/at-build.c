// -fapprox-config gives what APPROX_CONFIG does, with no compiler at run time.
// RUN: rm -rf %t && mkdir %t && cd %t && export APPROX_CACHE=%t/cache
// RUN: printf '\357\273\277sum = "perfo(large:010), precision(float)"\r\narrays = "storage(half)"\r\nlisted = "storage(bfloat16)"\r\n"at-build.c:39" = "off"\r\n' >'my tuning.toml'
// RUN: %cc -O1 %s -o open && ./open | grep -x '10 0.3333333333 0.3333333433 50'
// RUN: cp 'my tuning.toml' all.toml && echo 'elsewhere = "off"' >>all.toml
// RUN: %cc -O1 %s -o fixed '-fapprox-config=my tuning.toml' && ./fixed >fixed.out && test ! -e cache
// RUN: grep -x '100 0.3332519531 0.333984375 100' fixed.out && env APPROX_CONFIG='my tuning.toml' ./open | diff - fixed.out
// RUN: %cc -c %s -fapprox-config=all.toml -MD -MF all.d && grep all.toml all.d

// A directive takes any clauses that could stand in its place.
// RUN: echo '"at-build.c:39" = "precision(half)"' >other.toml && %cc %s -o other -fapprox-config=other.toml && ./other | grep ' 100$'
// RUN: echo 'arrays = "perfo(large:2)"' >bad.toml && not %cc -c %s -fapprox-config=bad.toml 2>&1 | grep "must stand above a 'for' loop"
// RUN: echo 'sum = "perfo(huge:2)"' >bad.toml && not %cc -c %s -fapprox-config=bad.toml 2>&1 | grep "bad.toml:1: label 'sum': expected"
// RUN: not %cc -c %s -fapprox-config=absent.toml 2>&1 | grep "cannot read the configuration 'absent.toml'"
#include <stdio.h>

static double Open[1], Listed[1];

static void thirds(void) {
#pragma approx auto label("arrays")
#pragma omp target data map(from : Open)
#pragma approx storage(float : Listed) label("listed")
#pragma omp target map(from : Listed)
  Open[0] = Listed[0] = 1 / 3.0;
}

static double sum(void) {
  double Sum = 0;
#pragma approx auto rescale(Sum) label("sum")
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 100; ++I)
    Sum += I % 10 ? 0 : 1;
  return Sum;
}

int main(void) {
  int Runs = 0;
  thirds();
#pragma approx perfo(large : 2)
  for (int I = 0; I < 100; ++I)
    ++Runs;
  printf("%g %.10g %.10g %d\n", sum(), Open[0], Listed[0], Runs);
}
