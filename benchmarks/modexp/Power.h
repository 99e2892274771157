// Modular powers in a layout that is picked at run time.
#ifndef APPROX_BENCHMARKS_MODEXP_POWER_H
#define APPROX_BENCHMARKS_MODEXP_POWER_H

#include <approx/multiword_power.h>

namespace modexp {

using approx::Unsigned;

struct Plan {
  /// 4, 8 or 16. A number of any width then has Bits / 32 / LimbsPerLane lanes.
  int LimbsPerLane;
  approx::PowerSettings Settings;
};

/// `approx::powerMod`, for 1024, 2048 or 4096 bits.
template <int Bits>
void power(const Plan &Chosen, size_t Count, const Unsigned<Bits> *Bases,
           const Unsigned<Bits> *Exponents, const Unsigned<Bits> *Moduli, Unsigned<Bits> *Results);

} // namespace modexp

#endif
