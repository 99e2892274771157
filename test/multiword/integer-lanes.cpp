// Wide integers on simulated warps of 32 and 64 lanes, against GMP. Each group has other operands.
// RUN: approx-clang++ -O1 -std=c++17 -Wall -Wextra -Werror -fno-approx -I %root/benchmarks \
// RUN:   -I %S/../unit %s %S/../unit/SimulatedLanes.cpp -lgtest_main -lgtest -lgmp -o %t && %t
#include "SimulatedLanes.h"
#include "modexp/Cases.h"

#include <approx/multiword_montgomery.h>
#include <gtest/gtest.h>

using namespace approx;
using namespace modexp;

namespace {

struct SimulatedWarp {
  static constexpr int MostLanes = 32;
  static int lane() { return lanes::id(); }
  static uint32_t shuffle(uint32_t Value, int From) {
    return lanes::shuffle(lanes::active(), Value, From);
  }
  static uint64_t ballot(bool Vote) { return lanes::ballot(lanes::active(), Vote); }
};

template <int Bits> struct Trial {
  Unsigned<Bits> A, B, Modulus;
  Unsigned<Bits> Sum, Difference, RingSum, RingDifference, Product, Square, Power;
};

constexpr int ExponentLength = 5;

/// What each lane runs.
template <class Number> void compute(Trial<Number::Bits> &Own) {
  const mpz_class X = toGmp(Own.A), Y = toGmp(Own.B);
  const Number A = Number::load(Own.A), B = Number::load(Own.B);
  (A + B).store(Own.Sum);
  (A - B).store(Own.Difference);
  const bool Found[] = {A == B, A != B, (A < B), A <= B, (A > B), A >= B};
  const bool Known[] = {X == Y, X != Y, (X < Y), X <= Y, (X > Y), X >= Y};
  EXPECT_TRUE(std::equal(Found, std::end(Found), Known));
  EXPECT_EQ(A.length(), X == 0 ? 0 : int(mpz_sizeinbase(X.get_mpz_t(), 2)));

  const Montgomery<Number> Ring(Number::load(Own.Modulus));
  EXPECT_EQ(Ring.isValid(), Own.Modulus.Limbs[0] % 2 == 1);
  const Number OfA = Ring.toResidue(A), OfB = Ring.toResidue(B);
  Ring.add(OfA, OfB).store(Own.RingSum);
  Ring.subtract(OfA, OfB).store(Own.RingDifference);
  Ring.multiply(OfA, B).store(Own.Product);
  Ring.square(OfA).store(Own.Square);
  Ring.toPlain(Ring.power(OfA, Own.B, {2, true}, ExponentLength)).store(Own.Power);
}

template <int Bits> void compare(const Trial<Bits> &Own) {
  const mpz_class A = toGmp(Own.A), B = toGmp(Own.B), N = toGmp(Own.Modulus), R = twoTo(Bits);
  EXPECT_TRUE(toGmp(Own.Sum) == (A + B) % R);
  EXPECT_TRUE(toGmp(Own.Difference) == (R + A - B) % R);
  if (N % 2 == 0)
    return;
  EXPECT_TRUE(toGmp(Own.RingSum) == (A + B) * R % N);
  EXPECT_TRUE(toGmp(Own.RingDifference) == (N * R + A - B) * R % N);
  EXPECT_TRUE(toGmp(Own.Product) == A * B % N);
  EXPECT_TRUE(toGmp(Own.Square) == A * A * R % N);
  EXPECT_TRUE(toGmp(Own.Power) == gmpPower(A, B % twoTo(ExponentLength), N));
}

/// Modulo 2^Bits - 1 a number is its own residue, so its stripes reach the multiplier.
template <int Bits> Trial<Bits> draw(int Case, bool MayBeShort) {
  Stream Random(Bits, Case);
  Trial<Bits> Made = {};
  Made.A = Case % 3 == 0 ? fromGmp<Bits>(-2) : Random.striped<Bits>();
  Made.B = Case % 5 == 0 ? Made.A : Case % 5 == 1 ? fromGmp<Bits>(2) : Random.striped<Bits>();
  Made.Modulus = Case % 2 == 0 ? fromGmp<Bits>(-1) : Random.striped<Bits>();
  Made.Modulus.Limbs[0] |= 1;
  if (!MayBeShort)
    Made.Modulus.Limbs[Bits / 32 - 1] |= 1U << (31 - Case % 8);
  else if (Case % 7 == 1)
    Made.Modulus = fromGmp<Bits>(Case / 7 % 4);
  return Made;
}

template <int Bits, int Lanes> void check(int Width, int Warps) {
  SCOPED_TRACE(testing::Message() << Bits << " bits on " << Lanes << " of " << Width << " lanes");
  std::vector<Trial<Bits>> Trials;
  // A short modulus takes a doubling for each missing bit, which is slow to simulate.
  for (int Case = 0; Case < Warps * Width / Lanes; ++Case)
    Trials.push_back(draw<Bits>(Case, Bits <= 512));
  lanes::simulate(Width, std::vector<bool>(Warps * Width, true), [&] {
    compute<Spread<Bits, Lanes, SimulatedWarp>>(Trials[lanes::thread() / Lanes]);
  });
  for (const Trial<Bits> &Own : Trials)
    compare(Own);
}

} // namespace

TEST(IntegerLanes, AgreeWithGmp) {
  for (const int Width : {32, 64}) {
    check<64, 1>(Width, 2);
    check<128, 2>(Width, 2);
    check<512, 4>(Width, 2);
    check<3072, 8>(Width, 1);
    check<2048, 4>(Width, 1);
    check<1024, 16>(Width, 1);
    check<4096, 32>(Width, 1);
  }
}
