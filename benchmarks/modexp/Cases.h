// Seeded and extreme inputs of a modular power, and GMP's result for them.
#ifndef APPROX_BENCHMARKS_MODEXP_CASES_H
#define APPROX_BENCHMARKS_MODEXP_CASES_H

#include <approx/multiword_integer.h>
#include <gmpxx.h>
#include <vector>

namespace modexp {

using approx::Unsigned;

inline mpz_class twoTo(int Exponent) { return mpz_class(1) << Exponent; }

template <int Bits> mpz_class toGmp(const Unsigned<Bits> &Value) {
  mpz_class Made;
  mpz_import(Made.get_mpz_t(), Bits / 32, -1, sizeof(uint32_t), 0, 0, Value.Limbs);
  return Made;
}

/// Modulo 2^Bits.
template <int Bits> Unsigned<Bits> fromGmp(const mpz_class &Value) {
  const mpz_class Low = Value & (twoTo(Bits) - 1);
  Unsigned<Bits> Made = {};
  mpz_export(Made.Limbs, nullptr, -1, sizeof(uint32_t), 0, 0, Low.get_mpz_t());
  return Made;
}

inline mpz_class gmpPower(const mpz_class &Base, const mpz_class &Exponent,
                          const mpz_class &Modulus) {
  mpz_class Result;
  mpz_powm(Result.get_mpz_t(), Base.get_mpz_t(), Exponent.get_mpz_t(), Modulus.get_mpz_t());
  return Result;
}

/// The finalizer of SplitMix64 (Steele, Lea and Flood, 2014).
inline uint64_t scramble(uint64_t Value) {
  Value = (Value ^ Value >> 30) * 0xbf58476d1ce4e5b9;
  Value = (Value ^ Value >> 27) * 0x94d049bb133111eb;
  return Value ^ Value >> 31;
}

/// Each case has a stream of its own, so a rank draws only its share.
class Stream {
public:
  Stream(uint64_t Seed, uint64_t Case) : State(scramble(scramble(Seed) + Case)) {}

  uint32_t limb() { return uint32_t(scramble(State += 0x9e3779b97f4a7c15)); }

  template <int Bits> Unsigned<Bits> uniform() {
    Unsigned<Bits> Made;
    for (uint32_t &Limb : Made.Limbs)
      Limb = limb();
    return Made;
  }

  /// Runs of limbs that are all zeros or all ones. Uniform limbs almost never carry far.
  template <int Bits> Unsigned<Bits> striped() {
    Unsigned<Bits> Made;
    uint32_t Kind = limb();
    for (uint32_t &Limb : Made.Limbs) {
      Kind = limb() % 6 ? Kind : limb();
      Limb = Kind % 4 == 0 ? 0 : Kind % 4 == 1 ? limb() : ~0U;
    }
    return Made;
  }

private:
  uint64_t State;
};

template <int Bits> struct Cases {
  std::vector<Unsigned<Bits>> Bases, Exponents, Moduli;

  size_t size() const { return Bases.size(); }

  /// Every fourth case is striped. The others' moduli have the full width.
  void addSeeded(uint64_t Seed, size_t First, size_t Count) {
    for (size_t Case = First; Case < First + Count; ++Case) {
      Stream Random(Seed, Case);
      const bool IsStriped = Case % 4 == 3;
      Bases.push_back(IsStriped ? Random.striped<Bits>() : Random.uniform<Bits>());
      Exponents.push_back(Random.uniform<Bits>());
      Moduli.push_back(IsStriped ? Random.striped<Bits>() : Random.uniform<Bits>());
      Moduli.back().Limbs[0] |= 1;
      Moduli.back().Limbs[Bits / 32 - 1] |= IsStriped ? 0 : 1U << 31;
    }
  }

  /// For exponents of `Length` bits.
  void addEdges(int Length) {
    using List = std::initializer_list<mpz_class>;
    const mpz_class Largest = twoTo(Bits) - 1;
    for (const mpz_class &Modulus :
         List{1, 3, twoTo(32) - 1, twoTo(Bits / 2) + 1, twoTo(Bits - 1) + 1, Largest})
      for (const mpz_class &Base : List{0, 1, 2, Modulus - 1, Modulus, Largest})
        for (const mpz_class &Exponent : List{0, 1, twoTo(Length - 1), twoTo(Length) - 1}) {
          Bases.push_back(fromGmp<Bits>(Base));
          Exponents.push_back(fromGmp<Bits>(Exponent));
          Moduli.push_back(fromGmp<Bits>(Modulus));
        }
  }

  mpz_class expected(size_t Case, int Length) const {
    return gmpPower(toGmp(Bases[Case]), toGmp(Exponents[Case]) % twoTo(Length),
                    toGmp(Moduli[Case]));
  }

  /// How many of the first `Count` results differ from GMP's.
  long countWrong(const Unsigned<Bits> *Results, size_t Count, int Length) const {
    long Wrong = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : Wrong)
    for (size_t Case = 0; Case < Count; ++Case)
      Wrong += toGmp(Results[Case]) != expected(Case, Length);
    return Wrong;
  }
};

} // namespace modexp

#endif
