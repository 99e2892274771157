// Textbook RSA decryption by the Chinese remainder theorem (Quisquater and Couvreur, 1982).
#ifndef APPROX_BENCHMARKS_MODEXP_RSA_H
#define APPROX_BENCHMARKS_MODEXP_RSA_H

#include "Power.h"

#include <vector>

namespace modexp {

template <int Bits> struct PrivateKey {
  Unsigned<Bits> Modulus;
  /// For each prime p, the private exponent mod p - 1.
  Unsigned<Bits / 2> Primes[2], Exponents[2];
  /// Residues of the numbers that are 1 modulo one prime and 0 modulo the other.
  Unsigned<Bits> Weights[2];
};

/// Decrypts batches of `Count` messages, for keys of 2048 or 4096 bits. Each message becomes two
/// powers of half the width, which stay on the device.
template <int Bits> class Decryptor {
public:
  Decryptor(const PrivateKey<Bits> &Key, size_t Count);
  Decryptor(const Decryptor &) = delete;
  ~Decryptor();

  void decrypt(const Plan &Chosen, const Unsigned<Bits> *Ciphers, Unsigned<Bits> *Messages);

private:
  using Half = Unsigned<Bits / 2>;

  PrivateKey<Bits> Key;
  size_t Count;
  /// The powers' bases, exponents, moduli and results, one array after another.
  std::vector<Half> Halves;
};

} // namespace modexp

#endif
