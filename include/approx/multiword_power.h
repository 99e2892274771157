// Batches of wide integers on an OpenMP device, and their modular powers. See docs/multiword.md.
#ifndef APPROX_MULTIWORD_POWER_H
#define APPROX_MULTIWORD_POWER_H

#include "multiword_montgomery.h"

#include <algorithm>
#include <omp.h>
#include <stdexcept>
#include <string>

namespace approx {

/// The teams that give each of `Count` numbers its own lanes.
inline int teamsFor(size_t Count, int Lanes, int TeamSize) {
  return int(std::clamp<size_t>((Count * Lanes + TeamSize - 1) / TeamSize, 1, 1 << 16));
}

/// Calls `Work(I)` on all lanes of a group, for each I below `Count`. Every thread of a `parallel`
/// region directly inside `target teams` must call this. Spare groups of the last warp repeat the
/// last I in step with its own group, so that the warp stays whole.
template <class Number, class Function>
__attribute__((flatten)) APPROX_LIMBS void forEachNumber(size_t Count, Function Work) {
  constexpr int Lanes = Number::Lanes, Together = Lanes == 1 ? 1 : 32;
  const int Thread = omp_get_thread_num(), Threads = omp_get_num_threads() / Together * Together;
  if (Threads == 0)
    __builtin_trap();
  if (Thread >= Threads)
    return;
  const size_t Stride = size_t(omp_get_num_teams()) * Threads / Lanes;
  const size_t Start = (size_t(omp_get_team_num()) * Threads + Thread - Thread % Together) / Lanes;
  APPROX_ROLLED
  for (size_t First = Start; First < Count; First += Stride) {
    const size_t Own = First + Thread % Together / Lanes;
    Work(Own < Count ? Own : Count - 1);
  }
}

/// Throws `std::invalid_argument` for the first modulus that is even or zero.
template <int Bits> void requireOdd(size_t Count, const Unsigned<Bits> *Moduli) {
  // Twice the index, plus one unless the modulus is zero.
  size_t First = 2 * Count;
#pragma omp target teams distribute parallel for map(to : Moduli[0 : Count]) map(First)
  for (size_t I = 0; I < Count; ++I) {
    if (Moduli[I].Limbs[0] & 1)
      continue;
    uint32_t Any = 0;
    for (int Limb = 0; Limb < Bits / 32; ++Limb)
      Any |= Moduli[I].Limbs[Limb];
    const size_t Own = 2 * I + (Any != 0);
#pragma omp atomic compare
    First = Own < First ? Own : First;
  }
  if (First < 2 * Count)
    throw std::invalid_argument("modulus " + std::to_string(First / 2) + " is " +
                                (First % 2 ? "even" : "zero") +
                                ", but Montgomery multiplication needs an odd one");
}

struct PowerSettings {
  PowerMethod Method;
  /// A multiple of 32, up to 512.
  int TeamSize = 128;
  /// Only so many of each exponent's lowest bits count. 0 means all.
  int ExponentLength = 0;
};

/// Results[I] = Bases[I] ^ Exponents[I] mod Moduli[I]. Maps what is not yet on the device. A bad
/// modulus or setting throws `std::invalid_argument` before any power is computed.
template <int Lanes, int Bits, int ExponentBits>
void powerMod(size_t Count, const Unsigned<Bits> *Bases, const Unsigned<ExponentBits> *Exponents,
              const Unsigned<Bits> *Moduli, Unsigned<Bits> *Results, PowerSettings Settings = {}) {
  const int Window = Settings.Method.Window, TeamSize = Settings.TeamSize;
  const int Length = Settings.ExponentLength ? Settings.ExponentLength : ExponentBits;
  const bool HasSquaring = Settings.Method.HasSquaring;
  if (Window < 1 || Window > PowerMethod::WidestWindow)
    throw std::invalid_argument("the window must have 1 to " +
                                std::to_string(PowerMethod::WidestWindow) + " bits");
  if (TeamSize < 32 || TeamSize > 512 || TeamSize % 32)
    throw std::invalid_argument("the team size must be a multiple of 32, up to 512");
  if (Length < 1 || Length > ExponentBits)
    throw std::invalid_argument("the exponent's length must be within its width");
  if (Count == 0)
    return;
  requireOdd(Count, Moduli);

  const int Teams = teamsFor(Count, Lanes, TeamSize);
  // The bound lifts Clang's limit of 128 threads, and holds NVIDIA's assembler to 128 registers.
#pragma omp target teams num_teams(Teams) thread_limit(TeamSize)                                   \
    map(to : Bases[0 : Count], Exponents[0 : Count], Moduli[0 : Count])                            \
    map(from : Results[0 : Count]) ompx_attribute(__attribute__((launch_bounds(512))))
#pragma omp parallel
  {
    using Number = Spread<Bits, Lanes>;
    forEachNumber<Number>(Count, [=](size_t I) {
      const Montgomery<Number> Ring(Number::load(Moduli[I]));
      const Number Base = Ring.toResidue(Number::load(Bases[I]));
      Ring.toPlain(Ring.power(Base, Exponents[I], {Window, HasSquaring}, Length)).store(Results[I]);
    });
  }
}

} // namespace approx

#endif
