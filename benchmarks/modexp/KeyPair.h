// A seeded RSA key, and GMP's use of it. Whoever knows the seed has the key.
#ifndef APPROX_BENCHMARKS_MODEXP_KEYPAIR_H
#define APPROX_BENCHMARKS_MODEXP_KEYPAIR_H

#include "Cases.h"
#include "Rsa.h"

namespace modexp {

template <int Bits> class KeyPair {
public:
  explicit KeyPair(uint64_t Seed) {
    Stream Random(Seed, ~uint64_t(0));
    for (int I = 0; I < 2; ++I) {
      // With their two highest bits set, the primes' product has the full width.
      Primes[I] = toGmp(Random.uniform<Bits / 2>()) | 3 * twoTo(Bits / 2 - 2);
      do
        mpz_nextprime(Primes[I].get_mpz_t(), Primes[I].get_mpz_t());
      while (Primes[I] % PublicExponent == 1);
      Exponents[I] = inverse(PublicExponent, Primes[I] - 1);
    }
    Modulus = Primes[0] * Primes[1];
    for (int I = 0; I < 2; ++I)
      Weights[I] = Primes[1 - I] * inverse(Primes[1 - I], Primes[I]);
  }

  PrivateKey<Bits> privateKey() const {
    PrivateKey<Bits> Key;
    Key.Modulus = fromGmp<Bits>(Modulus);
    for (int I = 0; I < 2; ++I) {
      Key.Primes[I] = fromGmp<Bits / 2>(Primes[I]);
      Key.Exponents[I] = fromGmp<Bits / 2>(Exponents[I]);
      Key.Weights[I] = fromGmp<Bits>((Weights[I] << Bits) % Modulus);
    }
    return Key;
  }

  /// Every number below the modulus is some message's cipher. The first five are the extreme ones.
  mpz_class cipher(uint64_t Seed, size_t Case) const {
    const mpz_class Edges[] = {0, 1, Modulus - 1, Primes[0], Primes[1]};
    if (Case < std::size(Edges))
      return Edges[Case];
    return toGmp(Stream(Seed, Case).uniform<Bits>()) % Modulus;
  }

  /// This uses nothing of the private key.
  bool encryptsTo(const mpz_class &Message, const mpz_class &Cipher) const {
    return Message < Modulus && gmpPower(Message, PublicExponent, Modulus) == Cipher;
  }

  mpz_class decrypt(const mpz_class &Cipher) const {
    return (gmpPower(Cipher, Exponents[0], Primes[0]) * Weights[0] +
            gmpPower(Cipher, Exponents[1], Primes[1]) * Weights[1]) %
           Modulus;
  }

private:
  static constexpr unsigned PublicExponent = 65537;

  static mpz_class inverse(const mpz_class &Value, const mpz_class &Modulo) {
    mpz_class Result;
    mpz_invert(Result.get_mpz_t(), Value.get_mpz_t(), Modulo.get_mpz_t());
    return Result;
  }

  mpz_class Modulus, Primes[2], Exponents[2], Weights[2];
};

} // namespace modexp

#endif
