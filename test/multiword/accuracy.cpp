// The arithmetic on the device, against MPFR. It prints the bits that each operation keeps.
// RUN: %cxx -O1 -fno-approx %s -lmpfr -o %t && %t
// RUN: approx-clang++ -O2 -ffast-math -fno-finite-math-only -ffp-contract=fast -march=native -DFLUSHES \
// RUN:   -fno-approx -I %S/../Inputs %s -lmpfr -o %t && %t
#include "Check.h"

#include <approx/multiword.h>
#include <array>
#include <mpfr.h>
#include <random>
#include <vector>

using approx::Multiword;

namespace {

enum Operation { Add, Subtract, Multiply, Divide, Root, Exp, Log, Pow, Sin, Cos, Operations };

struct Reference {
  const char *Name;
  int (*Unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*Binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  /// The documented bounds, for two and for four words.
  std::array<int, 2> Bits;
};

const Reference References[] = {
    {"+", nullptr, mpfr_add, {100, 200}},     {"-", nullptr, mpfr_sub, {100, 200}},
    {"*", nullptr, mpfr_mul, {100, 200}},     {"/", nullptr, mpfr_div, {100, 200}},
    {"sqrt", mpfr_sqrt, nullptr, {100, 200}}, {"exp", mpfr_exp, nullptr, {100, 200}},
    {"log", mpfr_log, nullptr, {100, 200}},   {"pow", nullptr, mpfr_pow, {94, 196}},
    {"sin", mpfr_sin, nullptr, {100, 200}},   {"cos", mpfr_cos, nullptr, {100, 200}}};

template <int N> struct Case {
  Operation Which;
  Multiword<N> A, B, Result;
};

template <int N> Multiword<N> apply(Operation Which, const Multiword<N> &A, const Multiword<N> &B) {
  switch (Which) {
  case Add:
    return A + B;
  case Subtract:
    return A - B;
  case Multiply:
    return A * B;
  case Divide:
    return A / B;
  case Root:
    return sqrt(A);
  case Exp:
    return exp(A);
  case Log:
    return log(A);
  case Pow:
    return pow(A, B);
  default:
    return approx::words::sine(A, Which == Cos);
  }
}

struct Exact {
  mpfr_t Value;

  template <int N> explicit Exact(const Multiword<N> &From) {
    mpfr_init2(Value, 1200);
    mpfr_set_d(Value, From.Words[0], MPFR_RNDN);
    for (int I = 1; I < N; ++I)
      if (From.Words[I] != 0)
        mpfr_add_d(Value, Value, From.Words[I], MPFR_RNDN);
  }
  ~Exact() { mpfr_clear(Value); }
};

std::mt19937_64 Random(1971);

double uniform(double Low, double High) {
  return std::uniform_real_distribution(Low, High)(Random);
}

/// Fills the words from `First` on: mostly dense, but also with gaps, ties and single bits.
template <int N> Multiword<N> withTail(Multiword<N> X, int First) {
  for (int I = First; I < N; ++I) {
    const double Size = Random() % 4 ? uniform(0.5, 1) : 1;
    const int Gap = Random() % 4 ? 0 : int(Random() % 40);
    X.Words[I] = X.Words[I - 1] == 0 || Random() % 16 == 0
                     ? 0
                     : ldexp(Random() % 2 ? Size : -Size, ilogb(X.Words[I - 1]) - 53 - Gap);
  }
  return X;
}

template <int N> Multiword<N> near(double Lead) { return withTail(Multiword<N>(Lead), 1); }
double anySize(int Octaves) {
  return ldexp(Random() % 8 ? uniform(1, 2) : 1, int(Random() % (2 * Octaves)) - Octaves);
}

template <int N> Case<N> draw(Operation Which) {
  const double Sign = Random() % 2 ? 1 : -1;
  const bool IsHard = Random() % 2;
  Case<N> C = {Which, near<N>(Sign * anySize(300)), near<N>(anySize(300)), 0};
  if (Which <= Subtract && IsHard) {
    // Any number of leading words cancel, the last of them perhaps all but a few bits.
    const int Shared = 1 + int(Random() % N);
    C.B = C.A;
    for (int Steps = int(Random() % 3); Steps > 0 && C.B.Words[Shared - 1] != 0; --Steps)
      C.B.Words[Shared - 1] = nextafter(C.B.Words[Shared - 1], 0);
    C.B = withTail(C.B, Shared).scaled(Which == Add ? -1 : 1);
  } else if (Which <= Subtract) {
    C.B = near<N>(C.A.Words[0] * anySize(Random() % 2 ? 2 : 250));
  } else if (Which == Root || Which == Log) {
    C.A = IsHard ? near<N>(1 + Sign * 0x1p-31 * anySize(30)) : abs(C.A);
  } else if (Which == Exp) {
    C.A = near<N>(IsHard ? Sign * 0x1p-50 * anySize(50) : uniform(-500, 700));
  } else if (Which == Pow) {
    C = {Pow, near<N>(anySize(10)),
         IsHard ? double(int(Random() % 41) - 20) : near<N>(uniform(-20, 20)), 0};
    C.A = C.A.scaled(IsHard ? Sign : 1);
  } else if (Which >= Sin) {
    C.A = near<N>(IsHard ? M_PI_2 * double(Random() % 1000) : Sign * anySize(40));
  }
  return C;
}

template <int N> void check(int Draws) {
  std::vector<Case<N>> Cases;
  for (int Which = 0; Which < Operations; ++Which) {
    for (int I = 0; I < (Which <= Root ? Draws : Draws / 10); ++I)
      Cases.push_back(draw<N>(Operation(Which)));
#ifndef FLUSHES
    const double Edges[] = {0, -0.0, 1, -1, 2, 0.5, -3, HUGE_VAL, -HUGE_VAL, NAN};
    for (const double A : Edges)
      for (const double B : Edges)
        Cases.push_back({Operation(Which), A, B, 0});
#endif
  }
  Cases.insert(Cases.end(), {{Multiply, 0x1.8p1020, 0x1.5555555555555p2, 0},
                             {Root, 0x1.8p1023, 0, 0},
                             {Divide, 0x1p1000, 0x1.8p-20, 0},
                             {Log, 0x1.8p1023, 0, 0},
                             {Log, 0x1p-1022, 0, 0},
                             {Exp, 709.7, 0, 0}});
  Case<N> *All = Cases.data();
  const size_t Count = Cases.size();
#pragma omp target teams distribute parallel for map(All[0 : Count])
  for (size_t I = 0; I < Count; ++I)
    All[I].Result = apply(All[I].Which, All[I].A, All[I].B);

  std::array<double, Operations> Worst = {};
  for (const Case<N> &C : Cases) {
    const Reference &Own = References[C.Which];
    Exact Wanted(C.A), Other(C.B), Found(C.Result);
    Own.Unary ? Own.Unary(Wanted.Value, Wanted.Value, MPFR_RNDN)
              : Own.Binary(Wanted.Value, Wanted.Value, Other.Value, MPFR_RNDN);
    double Error = 0;
    if (mpfr_regular_p(Wanted.Value)) {
      mpfr_div(Found.Value, Found.Value, Wanted.Value, MPFR_RNDN);
      mpfr_sub_si(Found.Value, Found.Value, 1, MPFR_RNDN);
      Error = fabs(mpfr_get_d(Found.Value, MPFR_RNDN));
    } else if (mpfr_nan_p(Wanted.Value) ? !mpfr_nan_p(Found.Value)
                                        : !mpfr_equal_p(Wanted.Value, Found.Value)) {
      Error = 1;
    }
    if (!(Error <= ldexp(1, -Own.Bits[N / 4])))
      fprintf(stderr, "%d words: %s of %a and %a gives %a, off by %g\n", N, Own.Name, C.A.Words[0],
              C.B.Words[0], C.Result.Words[0], Error);
    NEAR(Error, 0, ldexp(1, -Own.Bits[N / 4]));
    Worst[C.Which] = fmax(Worst[C.Which], Error);
  }
  for (int Which = 0; Which < Operations; ++Which)
    printf("%s %.1f%s", References[Which].Name, -log2(Worst[Which]), Which == Cos ? "\n" : ", ");
}

} // namespace

int main(int Argc, char **Argv) {
  const int Draws = Argc > 1 ? atoi(Argv[1]) : 10000;
  check<2>(Draws);
  check<4>(Draws);
}
