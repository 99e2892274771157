// What is narrowed, and what is not.
// RUN: %cxx -O0 -g -ffp-contract=off %s -o %t && %on-and-off %t
// RUN: %cxx -O2 -ffp-contract=off %s -o %t && %on-and-off %t
#include "Check.h"

#include <array>
#include <cmath>
#include <complex>
#include <stdexcept>

/// Too small to change a float near 1.
constexpr double Tiny = 0x1p-40;

static double nudge(double X) { return X + Tiny; }
static double factorial(double X) { return X <= 1 ? nudge(1) : X * factorial(X - 1); }

#pragma approx exact
static double nudgeExactly(double X) { return X + Tiny; }

#pragma approx precision(float)
template <class T> static T nudgeRoughly(T X) {
  if (X < 0)
    return X;
  return X + Tiny;
}

struct Pair {
  double A, B;
};
static Pair swapped(Pair P) { return {nudge(P.B), P.A}; }

void onDevice(double One) {
  double Y[14];
#pragma omp target map(from : Y)
  {
    const double Fine = One + Tiny;
#pragma approx precision(float)
    {
      const double Local = Fine;
      Y[0] = Local;
      Y[1] = Fine > One;
      Y[2] = factorial(3 * One);
      const Pair Turned = swapped({One, One});
      Y[3] = Turned.A;
      Y[4] = nudgeExactly(One);
      Y[5] = std::exp(One) + std::pow(One + 1, 0.5);
      Y[6] = (std::complex<double>(One, 1) * std::complex<double>(Fine, 0)).real();
      std::array<double, 2> Parts = {};
      Parts[1] = std::modf(Fine + 1.5, Parts.data());
      Y[7] = Parts[0] * 10 + Parts[1];
      sincos(One, &Y[8], &Y[9]);
      Y[10] = double(__builtin_bit_cast(unsigned long, One + One) >> 60);
#pragma approx exact
      Y[11] = nudge(One);
    }
    Y[12] = nudge(One);
    Y[13] = nudgeRoughly(One);
  }
  EITHER(Y[0], 1, 1 + Tiny);
  EITHER(Y[1], false, true);
  EITHER(Y[2], 6, 6 * (1 + Tiny));
  EITHER(Y[3], 1, 1 + Tiny);
  EQUAL(Y[4], 1 + Tiny);
  NEAR(Y[5], M_E + M_SQRT2, 1e-6);
  EQUAL(Y[5] == float(Y[5]), isOn());
  EITHER(Y[6], 1, 1 + Tiny);
  EITHER(Y[7], 20.5, 20.5 + Tiny);
  NEAR(Y[9], std::cos(1.0), 1e-6);
  EQUAL(Y[8] == float(Y[8]), isOn());
  EQUAL(Y[10], 4);
  EQUAL(Y[11], 1 + Tiny);
  EQUAL(Y[12], 1 + Tiny);
  EITHER(Y[13], 1, 1 + Tiny);
}

static double reduced(int N, double Term) {
  double Sum = 1;
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += Term * Term;
  return Sum;
}

void kept(double Term) {
  double Sum = 1, Lost = 1, Inner = 0, InCallee = 0;
#pragma approx precision(float)
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 1024; ++I)
    Sum += I ? Term * Term : 1;
  EQUAL(Sum, 2 + 1023 * Tiny);

#pragma approx precision(float) keep(Own)
  {
    double Own = 1;
    for (int I = 0; I < 1024; ++I) {
      Own += Term * Term;
      Lost += Term * Term;
    }
    Inner = Own;
#pragma approx exact
    Sum = 0;
    InCallee = reduced(1024, Term);
  }
  EQUAL(Inner, 1 + 1024 * Tiny);
  EITHER(Lost, 1, 1 + 1024 * Tiny);
  EQUAL(InCallee, 1 + 1024 * Tiny);
}

void launch(double *Y, double One) {
#pragma omp target teams map(from : Y[0 : 2])
  {
#pragma omp distribute parallel for
    for (int I = 0; I < 2; ++I)
      Y[I] = nudge(One);
  }
}

void roundKernels(double One) {
  double Y[2];
  for (const bool Wanted : {true, false}) {
#pragma approx precision(float) if (Wanted)
    launch(Y, One);
    EITHER(Y[1], Wanted ? 1 : 1 + Tiny, 1 + Tiny);
  }
#pragma approx precision(float)
#pragma omp target map(from : Y)
  Y[0] = nudge(One);
  EITHER(Y[0], 1, 1 + Tiny);
#pragma omp target map(from : Y)
  {
#pragma approx precision(float)
#pragma omp teams num_teams(1)
    Y[0] = nudge(One + 1);
  }
  EITHER(Y[0], 2, 2 + Tiny);
}

double leaves(double One) {
  double Total = 0;
  for (int I = 0; I < 5; ++I) {
    try {
#pragma approx precision(float)
      {
        const std::string Alive(40, 'x');
        if (I == 0)
          continue;
        if (I == 1)
          throw std::runtime_error(Alive);
        if (I == 3)
          return Total + nudge(One);
      }
      Total += 10;
    } catch (const std::runtime_error &) {
      Total += 100;
    }
  }
  return -1;
}

int main(int Argc, char **) {
  onDevice(Argc);
  kept(0x1p-20 * Argc);
  roundKernels(Argc);
  EITHER(leaves(Argc), 111, 111 + Tiny);
}
