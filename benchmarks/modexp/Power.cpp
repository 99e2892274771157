#include "Power.h"

namespace modexp {

// Each layout is a kernel of its own, with its own count of registers.
template <int Bits>
void power(const Plan &Chosen, size_t Count, const Unsigned<Bits> *Bases,
           const Unsigned<Bits> *Exponents, const Unsigned<Bits> *Moduli, Unsigned<Bits> *Results) {
  constexpr int Limbs = Bits / 32;
  switch (Chosen.LimbsPerLane) {
  case 4:
    return approx::powerMod<Limbs / 4>(Count, Bases, Exponents, Moduli, Results, Chosen.Settings);
  case 8:
    return approx::powerMod<Limbs / 8>(Count, Bases, Exponents, Moduli, Results, Chosen.Settings);
  case 16:
    return approx::powerMod<Limbs / 16>(Count, Bases, Exponents, Moduli, Results, Chosen.Settings);
  default:
    throw std::invalid_argument("a lane holds 4, 8 or 16 limbs");
  }
}

template decltype(power<1024>) power<1024>;
template decltype(power<2048>) power<2048>;
template decltype(power<4096>) power<4096>;

} // namespace modexp
