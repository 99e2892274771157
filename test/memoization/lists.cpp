// Sections, structs and increments, listed and inferred.
// RUN: %cxx -O0 %s -o %t && %on-and-off %t
// RUN: %cxx -O2 -g %s -o %t && %on-and-off %t
#include "Check.h"

#include <algorithm>
#include <array>
#include <vector>

enum class Kind { Call = 1000, Put = 1001 };

struct Result {
  long Big;
  float Parts[2];
  bool Odd;
};

void structsKeepTheirTypes() {
  Result R[4];
#pragma omp target map(from : R)
  for (int I = 0; I < 4; ++I) {
#pragma approx memo(out : 1 : 1 : 0) out(R[I])
    R[I] = {(1L << 60) + I + 1, {0.1F * float(I), 2}, I % 4 == 2};
  }
  EITHER(R[3].Big - (1L << 60), 3, 4);
  EITHER(R[3].Parts[0], 0.1F * 2, 0.1F * 3);
  EITHER(R[3].Odd, true, false);
}

void discreteKeysMustBeEqual() {
  const Kind Kinds[] = {Kind::Call, Kind::Put, Kind::Call};
  const double X[] = {100, 100, 101};
  double Y[3];
  for (int I = 0; I < 3; ++I) {
#pragma approx memo(in : 4 : 0.5)
    Y[I] = Kinds[I] == Kind::Call ? X[I] : -X[I];
  }
  EQUAL(Y[1], -100);
  EITHER(Y[2], 100, 101);
}

void sections(int Length) {
  // Three points, by feature: the third is near the first.
  const double Features[] = {1, 5, 1.01, 2, 9, 2.02, 3, 7, 3.03};
  double Sums[3], Doubled[3][100];
#pragma omp target map(to : Features) map(from : Sums)
  for (int I = 0; I < 3; ++I) {
#pragma approx memo(in : 2 : 0.02) in(Features[I:Length : 3])out(Sums[I])
    {
      Sums[I] = 0;
      for (int F = 0; F < Length; ++F)
        Sums[I] += Features[I + 3 * F];
    }
  }
  NEAR(Sums[2], isOn() ? 6 : 6.06, 1e-12);

  // A run-time section is replayed only at the same length, and not at all if it is too long.
  for (const auto &Lengths : {std::array{3, 3, 4}, std::array{100, 100, 100}}) {
    for (int I = 0; I < 3; ++I) {
#pragma approx memo(out : 1 : 5 : 0)
      for (int J = 0; J < Lengths[I]; ++J)
        Doubled[I][J] = 2 * I + J;
    }
    EITHER(Doubled[1][2], Lengths[0] == 3 ? 2 : 4, 4);
    EQUAL(Doubled[2][3], 7);
  }
}

void increments() {
  double Sum = 1000;
  int Count = 0;
#pragma omp target map(tofrom : Sum, Count)
  for (int I = 0; I < 6; ++I) {
#pragma approx memo(out : 1 : 2 : 0)
    {
      Sum += I + 1;
      ++Count;
    }
  }
  EITHER(Sum, 1000 + 3 * 1 + 3 * 4, 1021);
  EQUAL(Count, 6);

  long Total = 0;
#pragma approx memo(out : 2 : 8 : 0)
#pragma omp target teams distribute parallel for reduction(+ : Total)
  for (int I = 0; I < 10007; ++I)
    Total += 3;
  EQUAL(Total, 30021);

  // Any other update makes the old value a key.
  double State = 1;
  for (int I = 0; I < 5; ++I) {
#pragma approx memo(in : 2 : 0) inout(State)
    State = State * 2;
  }
  EQUAL(State, 32);
}

static void split(double X, double *Whole, double &Rest) { Rest = modf(X, Whole); }
static double definedLater(double X);

struct Model {
  std::vector<double> X = {2.5, 7.25, 2.51}, Whole = {0, 0, 0}, Rest = {0, 0, 0};
  int Order[3] = {0, 1, 2};

  // Neither the index nor the pointers are keys: they only form addresses.
  void run() {
    for (int I = 0; I < 3; ++I) {
#pragma approx memo(in : 4 : 0.01)
      {
        const int At = Order[I];
        split(definedLater(std::max(X[At], 0.0)), &Whole[At], Rest[At]);
      }
    }
  }
};

static double definedLater(double X) { return X; }

template <class Body> void forAll(int N, Body Do) {
  for (int I = 0; I < N; ++I) {
#pragma approx memo(in : 1 : 0.1)
    Do(I);
  }
}

void inference() {
  Model M;
  M.run();
  EQUAL(M.Rest[1], 0.25);
  EQUAL(M.Whole[2], 2);
  NEAR(M.Rest[2], isOn() ? 0.5 : 0.51, 1e-12);

  const double In[] = {10, 10.5, 30}, *X = In;
  double Out[3] = {}, *Y = Out;
  forAll(3, [=](int I) { Y[I] = X[I]; });
  EITHER(Out[1], 10, 10.5);
  EQUAL(Out[2], 30);
}

/// Too much state to unroll every loop over it, which must draw no warning.
void wideOutputs() {
  double Rows[8][40];
  for (int I = 0; I < 8; ++I) {
#pragma approx memo(out : 4 : 2 : 0.1) tolerance(0.5)
    for (int J = 0; J < 40; ++J)
      Rows[I][J] = 1000 + I + J;
  }
  NEAR(Rows[5][39], 1044, isOn() ? 2 : 0);
  EQUAL(Rows[6][39], 1045);
}

void withOtherTechniques() {
  double Y[16] = {};
#pragma approx perfo(large : 2) fill(nearest) memo(out : 1 : 1 : 0) precision(float)
#pragma omp parallel for num_threads(1)
  for (int I = 0; I < 16; ++I) {
    Y[I] = I + 0.1;
    if (I > 8)
      continue;
    Y[I] = -Y[I];
  }
  for (int I = 0; I < 16; ++I)
    EITHER(fabs(Y[I]), float(I - I % 4) + 0.1F, I + 0.1);
}

int main(int Argc, char **) {
  structsKeepTheirTypes();
  discreteKeysMustBeEqual();
  sections(2 + Argc);
  increments();
  inference();
  wideOutputs();
  withOtherTechniques();
}
