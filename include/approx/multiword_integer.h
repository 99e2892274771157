// Unsigned integers of a fixed width, for CPUs and GPUs. See docs/multiword.md.
#ifndef APPROX_MULTIWORD_INTEGER_H
#define APPROX_MULTIWORD_INTEGER_H

#include "multiword_lanes.h"

namespace approx {

/// A number in memory, from its lowest limb to its highest.
template <int Bits> struct Unsigned {
  static_assert(Bits >= 64 && Bits <= 4096 && Bits % 64 == 0,
                "the width must be a multiple of 64 bits, up to 4096");
  uint32_t Limbs[Bits / 32];

  /// `Count` bits from `First` upward, for a `Count` below 32. Those beyond the width are zero.
  APPROX_LIMBS uint32_t bits(int First, int Count) const {
    const int Index = First / 32;
    const uint64_t High = Index + 1 < Bits / 32 ? Limbs[Index + 1] : 0;
    return uint32_t((High << 32 | Limbs[Index]) >> First % 32) & ((1U << Count) - 1);
  }
};

/// One lane's share of a number in registers. With more than one lane, the whole warp must make
/// each call together. A CPU's thread has no neighbours, and so holds all of the number.
template <int Width, int WantedLanes = 1, class Machine = limbs::Warp> struct Spread {
  static_assert(WantedLanes >= 1 && WantedLanes <= 32 && (WantedLanes & (WantedLanes - 1)) == 0,
                "a number takes 1, 2, 4, 8, 16 or 32 lanes");
  static_assert(Width % (64 * WantedLanes) == 0, "each lane must hold a multiple of 64 bits");
  static constexpr int Bits = Width;
  static constexpr int Lanes = WantedLanes < Machine::MostLanes ? WantedLanes : Machine::MostLanes;
  static constexpr int Size = Bits / 32 / Lanes;
  using Group = limbs::Group<Lanes, Machine>;

  uint32_t Limbs[Size];

  /// `Value` times 2 to the power of 32 `Position`.
  APPROX_LIMBS static Spread ofLimb(uint32_t Value, int Position = 0) {
    Spread Made;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      Made.Limbs[I] = Group::lane() * Size + I == Position ? Value : 0;
    return Made;
  }

  /// Takes the limbs from `First` upward, and zeros where `Stored` has no more.
  template <int StoredBits>
  APPROX_LIMBS static Spread load(const Unsigned<StoredBits> &Stored, int First = 0) {
    Spread Made;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I) {
      const int Index = First + Group::lane() * Size + I;
      Made.Limbs[I] = Index < StoredBits / 32 ? Stored.Limbs[Index] : 0;
    }
    return Made;
  }

  APPROX_LIMBS void store(Unsigned<Bits> &Stored) const {
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      Stored.Limbs[Group::lane() * Size + I] = Limbs[I];
  }

  /// Returns the carry out of the whole number.
  APPROX_LIMBS bool add(const Spread &Term, bool CarryIn = false) {
    limbs::CarryChain Own;
    uint32_t Carry = 0, Common = ~0U;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I) {
      Own.add(Limbs[I], Term.Limbs[I]);
      Common &= Limbs[I];
    }
    Own.end(Carry);

    // A carry runs through lanes that are all ones, as it does through the bits of this sum.
    const uint64_t Passing = Group::ballot(Common == ~0U);
    const uint64_t Arriving = ((Group::ballot(Carry) << 1 | CarryIn) + Passing) ^ Passing;
    const uint32_t Arrived = Arriving >> Group::lane() & 1;
    limbs::CarryChain Late;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      Late.add(Limbs[I], I == 0 ? Arrived : 0);
    return Arriving >> Lanes & 1;
  }

  /// Returns whether it borrowed, that is whether `Term` was the greater.
  APPROX_LIMBS bool subtract(const Spread &Term) { return !add(~Term, true); }

  /// Becomes `Other` if `Wanted`, without a branch that would part a warp's groups.
  APPROX_LIMBS void takeIf(bool Wanted, const Spread &Other) {
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I) {
      const uint32_t Kept = Limbs[I], Offered = Other.Limbs[I];
      Limbs[I] = Wanted ? Offered : Kept;
    }
  }

  /// The number of bits up to the highest one that is set.
  APPROX_LIMBS int length() const {
    int Own = 0;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      if (Limbs[I])
        Own = 32 * (Group::lane() * Size + I + 1) - __builtin_clz(Limbs[I]);
    return Group::shuffle(Own, 63 - __builtin_clzll(Group::ballot(Own) | 1));
  }

  APPROX_LIMBS uint32_t lowestLimb() const { return Group::shuffle(Limbs[0], 0); }

  APPROX_LIMBS Spread operator~() const {
    Spread Flipped;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      Flipped.Limbs[I] = ~Limbs[I];
    return Flipped;
  }
  APPROX_LIMBS Spread operator+(const Spread &Term) const {
    Spread Sum = *this;
    Sum.add(Term);
    return Sum;
  }
  APPROX_LIMBS Spread operator-(const Spread &Term) const {
    Spread Difference = *this;
    Difference.subtract(Term);
    return Difference;
  }

  APPROX_LIMBS bool operator==(const Spread &Other) const {
    uint32_t Differing = 0;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      Differing |= Limbs[I] ^ Other.Limbs[I];
    return !Group::ballot(Differing);
  }
  APPROX_LIMBS bool operator<(const Spread &Other) const {
    Spread Difference = *this;
    return Difference.subtract(Other);
  }
  APPROX_LIMBS bool operator!=(const Spread &Other) const { return !(*this == Other); }
  APPROX_LIMBS bool operator>(const Spread &Other) const { return Other < *this; }
  APPROX_LIMBS bool operator<=(const Spread &Other) const { return !(Other < *this); }
  APPROX_LIMBS bool operator>=(const Spread &Other) const { return !(*this < Other); }
};

} // namespace approx

#endif
