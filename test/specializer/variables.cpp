// A specialized kernel shares the program's variables, on a device and where it falls back to the
// host. One that calls into another file, or through a pointer, takes a configuration too.
// RUN: rm -rf %t && mkdir %t && %cxx -O2 %s %S/../storage/Inputs/Elsewhere.cpp -o %t/program
// RUN: %t/program && env OMP_TARGET_OFFLOAD=disabled %t/program
// RUN: %cxx -O0 -g -fPIC -shared -Dmain=run -Wl,--exclude-libs,ALL %s %S/../storage/Inputs/Elsewhere.cpp -o %t/libkernels.so
// RUN: echo 'int run(); int main() { return run(); }' | clang++ -x c++ - -x none %t/libkernels.so -o %t/foreign && %t/foreign
#include "Check.h"

#include <approx.h>

#pragma omp declare target
double Gain = 1, Table[2] = {10, 20};
static int Launches;
double *const Second = &Table[1];
const double Offsets[2] = {100, 200};
void negate(double *Value);
static double twice(double X) { return 2 * X; }
static double thrice(double X) { return 3 * X; }
static int nextTicket() {
  static int Last = 0;
  return ++Last;
}
#pragma omp end declare target

static double sumOfEight() {
  double Sum = 0;
#pragma approx auto fill(none) label("sum")
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 8; ++I) {
    Sum += Gain * *Second + Offsets[I % 2];
    if (I == 0)
      Launches += nextTicket();
  }
  return Sum;
}

static double openSum(bool Triples) {
  double Sum = 0;
#pragma approx auto fill(none) label("sum")
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 8; ++I) {
    double Term = (Triples ? thrice : twice)(Gain);
    negate(&Term);
    Sum += Term;
  }
  return Sum;
}

int main() {
  EQUAL(sumOfEight(), 8 * 20 + 1200);
  Gain = 3;
#pragma omp target update to(Gain)
#pragma omp target
  Table[1] = 5;
  approx_set("sum", "perfo(large:2)");
  EQUAL(sumOfEight(), 4 * 15 + 400);
  EQUAL(openSum(true), 4 * -9);
  approx_set("sum", "perfo(fini:0.75) precision(float)");
  EQUAL(sumOfEight(), 2 * 15 + 300);
  EQUAL(openSum(false), 2 * -6);
  int Seen = 0;
#pragma omp target map(from : Seen)
  Seen = Launches;
  EQUAL(Seen, 1 + 2 + 3);
  return 0;
}
