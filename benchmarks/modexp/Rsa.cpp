#include "Rsa.h"

namespace modexp {
namespace {

// These two kernels are a small part of the work, so they have one layout, which compiles quickly.
constexpr int BitsPerLane = 128, TeamSize = 128;

/// Remainders[I] = Ciphers[I / 2] mod Primes[I]
template <int Bits>
void split(size_t Count, const Unsigned<2 * Bits> *Ciphers, const Unsigned<Bits> *Primes,
           Unsigned<Bits> *Remainders) {
  using Number = approx::Spread<Bits, Bits / BitsPerLane>;
  const int Teams = approx::teamsFor(2 * Count, Bits / BitsPerLane, TeamSize);
#pragma omp target teams num_teams(Teams) thread_limit(TeamSize) map(to : Ciphers[0 : Count])
#pragma omp parallel
  approx::forEachNumber<Number>(2 * Count, [=](size_t I) {
    const approx::Montgomery<Number> Ring(Number::load(Primes[I]));
    // The upper half is worth R times as much, and that is its residue.
    const Number High = Ring.toResidue(Number::load(Ciphers[I / 2], Bits / 32));
    const Number Low = Ring.toPlain(Ring.toResidue(Number::load(Ciphers[I / 2])));
    Ring.add(High, Low).store(Remainders[I]);
  });
}

template <int Bits>
void join(size_t Count, const PrivateKey<Bits> *Key, const Unsigned<Bits / 2> *Remainders,
          Unsigned<Bits> *Messages) {
  using Number = approx::Spread<Bits, Bits / BitsPerLane>;
  const int Teams = approx::teamsFor(Count, Bits / BitsPerLane, TeamSize);
#pragma omp target teams num_teams(Teams) thread_limit(TeamSize) map(to : Key[0 : 1])              \
    map(from : Messages[0 : Count])
#pragma omp parallel
  approx::forEachNumber<Number>(Count, [=](size_t I) {
    const approx::Montgomery<Number> Ring(Number::load(Key->Modulus));
    Number Message = Number::ofLimb(0);
    for (int Prime = 0; Prime < 2; ++Prime)
      Message = Ring.add(Message, Ring.multiply(Number::load(Remainders[2 * I + Prime]),
                                                Number::load(Key->Weights[Prime])));
    Message.store(Messages[I]);
  });
}

} // namespace

template <int Bits>
Decryptor<Bits>::Decryptor(const PrivateKey<Bits> &Key, size_t Count)
    : Key(Key), Count(Count), Halves(8 * Count) {
  Half *All = Halves.data(), *Exponents = All + 2 * Count, *Primes = All + 4 * Count;
  for (size_t I = 0; I < 2 * Count; ++I) {
    Exponents[I] = Key.Exponents[I % 2];
    Primes[I] = Key.Primes[I % 2];
  }
#pragma omp target enter data map(to : All[0 : 8 * Count])
}

template <int Bits> Decryptor<Bits>::~Decryptor() {
  [[maybe_unused]] Half *All = Halves.data();
#pragma omp target exit data map(release : All[0 : 8 * Count])
}

template <int Bits>
void Decryptor<Bits>::decrypt(const Plan &Chosen, const Unsigned<Bits> *Ciphers,
                              Unsigned<Bits> *Messages) {
  if (Count == 0)
    return;
  Half *Bases = Halves.data(), *Exponents = Bases + 2 * Count, *Primes = Bases + 4 * Count,
       *Results = Bases + 6 * Count;
  split(Count, Ciphers, Primes, Bases);
  power(Chosen, 2 * Count, Bases, Exponents, Primes, Results);
  join(Count, &Key, Results, Messages);
}

template class Decryptor<2048>;
template class Decryptor<4096>;

} // namespace modexp
