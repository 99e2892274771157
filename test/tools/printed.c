// approx-compare on a program that prints its results and calls nothing of approx.h.
// RUN: rm -rf %t && mkdir %t && cd %t && approx-clang -fapprox-reference %s -o program
// RUN: echo 'sum = "precision(double_double)"' > wide.toml
// RUN: approx-compare --runs 2 --ok-exit 0,3 --output-regex '^Sum = (\S+)$' --output-regex 'pid (\d+)' --output-file 'a table.csv' \
// RUN:   --time-regex 'took (\S+)' --reference wide.toml -- ./program @verbatim | FileCheck %s
// CHECK: time of what the program prints
// CHECK: speedup 4.00x
// CHECK: ^Sum = (\S+)$ 1 1 1 1 1
// CHECK-NEXT: a table.csv 0.1 0.183 0.0625 0.25 0.25
// CHECK: l1 against reference exact approximate
// CHECK-NEXT: ^Sum = (\S+)$ 8.27e-08 1
// CHECK: note: 'pid (\d+)' differs between exact runs too
// RUN: not approx-compare --ok-exit 3 --output-file absent.csv -- ./program @verbatim 2>&1 | grep -F "did not write 'absent.csv'"
// RUN: not approx-compare --ok-exit 3 --output-file wide.toml -- ./program @verbatim 2>&1 | grep -F "did not write 'wide.toml'"
// RUN: not approx-compare --ok-exit 3 --output-regex 'Total (\S+)' -- ./program @verbatim 2>&1 | grep -F "has no number"
// RUN: not approx-compare --output-regex '(' -- ./program 2>&1 | grep -F "missing )"
// RUN: not approx-compare --timeout 0.1 -- sh -c 'sleep 20; true' 2>&1 | grep -F "stopped after 0.1 s"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int Argc, char **Argv) {
  double Sum, One = Argc - 1;
#pragma approx precision(float) label("sum")
  Sum = One + 1e-10 - One;
  FILE *Table = fopen("a table.csv", "w");
  fprintf(Table, "\xEF\xBB\xBFstep 100, value\r\n\r\n1, 2.0D+00\r\n.3d1,%s\r\n",
          Sum ? "+4." : "0.5E1");
  fclose(Table);
  printf("Sum = %.17g\r\npid %d\ntook %s\n", Sum, getpid(), Sum ? "2.0" : "5D-1,");
  return Argc == 2 && !strcmp(Argv[1], "@verbatim") ? 3 : 1;
}
