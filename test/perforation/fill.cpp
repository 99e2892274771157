// Inferred outputs, sections, and sums that are scaled back up.
// RUN: %cxx -O0 %s -o %t && %on-and-off %t
// RUN: %cxx -O3 -g %s -o %t && %on-and-off %t
#include "Check.h"

#include <vector>

constexpr int N = 41;

static void setTriple(float *Triple, int I) {
  for (int Axis = 0; Axis < 3; ++Axis)
    Triple[Axis] = float(I * I + Axis);
}

/// A square, interpolated between the multiples of 4.
double squareAt(int I) { return I * I + (isOn() ? I % 4 * (4 - I % 4) : 0); }

void inferred() {
  float Triples[3 * N];
  double Sum = 0;
#pragma approx perfo(large : 4) fill(linear)
#pragma omp target teams distribute parallel for map(from : Triples) reduction(+ : Sum)
  for (int I = 0; I < N; ++I) {
    const int First = 3 * I;
    setTriple(Triples + First, I);
    Sum += 1;
  }
  for (int I = 0; I < 3 * N; ++I)
    EQUAL(Triples[I], squareAt(I / 3) + I % 3);
  EITHER(Sum, 11, N);

  std::vector<double> Values(N);
#pragma approx perfo(large : 4) fill(linear)
#pragma omp parallel for
  for (int I = 0; I < N; ++I)
    Values[I] = I * I;
  for (int I = 0; I < N; ++I)
    EQUAL(Values[I], squareAt(I));

#pragma approx perfo(large : 2) fill(nearest)
  for (double &Value : Values)
    Value = -Value;
  EITHER(Values[5], -16, -25);
}

void sections(int Width) {
  int Rows[N * 5] = {}, Scattered[N], Order[N];
#pragma approx perfo(large : 2) fill(nearest) out(Rows[I * 5 : Width])
#pragma omp target teams distribute parallel for map(tofrom : Rows)
  for (int I = 0; I < N; ++I) {
    for (int J = 0; J < Width; ++J)
      Rows[I * 5 + J] = I + 1;
    if (I % 4 == 0)
      continue;
    Rows[I * 5] = -1;
  }
  for (int I = 0; I < N; ++I) {
    EITHER(Rows[I * 5 + 2], I - I % 2 + 1, I + 1);
    EQUAL(Rows[I * 5 + 3], 0);
    Order[I] = I * 7 % N;
  }

#pragma approx perfo(fini : 0.5) fill(zero)
#pragma omp target teams distribute parallel for map(to : Order) map(from : Scattered)
  for (int I = 0; I < N; ++I)
    Scattered[Order[I]] = 9;
  for (int I = 0; I < N; ++I)
    EITHER(Scattered[Order[I]], I < 21 ? 9 : 0, 9);
}

void rescaled() {
  double Sum = 100;
  long Count = 5;
#pragma approx perfo(small : 3) rescale(Sum, Count)
  for (int I = 0; I < 10; ++I) {
    Sum += I;
    Count = Count + I;
  }
  NEAR(Sum, isOn() ? 100 + 27 * 10.0 / 7 : 145, 1e-12);
  EITHER(Count, 5 + 39, 50);

  int Bins[2] = {0, 0};
  Count = 0;
#pragma approx perfo(large : 7) rescale(Bins, Count)
#pragma omp target teams distribute parallel for reduction(+ : Bins, Count)
  for (int I = 0; I < 100000; ++I) {
    ++Bins[I % 2];
    Count -= 1;
  }
  NEAR(Bins[1], 50000, 10);
  NEAR(Count, -100000, 10);
}

int main(int Argc, char **) {
  inferred();
  sections(2 + Argc);
  rescaled();
}
