// Arithmetic modulo an odd number, without division (Montgomery, 1985). See docs/multiword.md.
//
// Products and reduction alternate limb by limb, as in the CIOS method of Koç, Acar and Kaliski
// (1996). Sharing a number among lanes, with separate sums for even and odd limbs, is the idea of
// NVlabs' CGBN. None of this runs in constant time.
#ifndef APPROX_MULTIWORD_MONTGOMERY_H
#define APPROX_MULTIWORD_MONTGOMERY_H

#include "multiword_integer.h"

namespace approx {
namespace limbs {

/// One lane's part of a Montgomery product in progress. A product of two limbs fills two, so those
/// of even and of odd limbs go to separate sums, in each of which they lie end to end. Carries wait
/// at a lane's top until `finish`.
template <class Number> class RunningProduct {
  static constexpr int Size = Number::Size;
  using Group = typename Number::Group;

public:
  /// An array's own initializer compares pointers, for which OpenMP would move it to the heap.
  APPROX_LIMBS RunningProduct() {
    APPROX_EACH_LIMB
    for (int I = 0; I <= Size; ++I)
      Even[I] = Odd[I] = 0;
  }

  /// Adds `Factor` times the limbs of `Row` from `First` upward.
  APPROX_LIMBS void addRow(const Number &Row, uint32_t Factor, int First = 0) {
    CarryChain OfEven, OfOdd;
    addAlternate(OfEven, Even, Row, 0, Factor, First);
    addAlternate(OfOdd, Odd, Row, 1, Factor, First);
  }

  /// Adds the multiple of the modulus that clears the lowest limb, and drops that limb. `Above` is
  /// a term of the last row that lay just beyond this lane's limbs.
  APPROX_LIMBS void reduce(const Number &Modulus, uint32_t NegatedInverse, uint32_t Above = 0) {
    const uint32_t Multiple = Group::shuffle((Even[0] + Loose) * NegatedInverse, 0);
    CarryChain OfEven, OfOdd;
    OfOdd.add(Even[0], Loose);
    addAlternate(OfOdd, Odd, Modulus, 1, Multiple, 0);
    addAlternate(OfEven, Even, Modulus, 0, Multiple, 0);

    // The highest lane receives the limb that was cleared.
    const uint64_t Top = uint64_t(Even[Size]) + Above + Group::shuffle(Even[0], Group::lane() + 1);
    Loose = Even[1];
    APPROX_EACH_LIMB
    for (int I = 0; I <= Size; ++I) {
      Even[I] = Odd[I];
      Odd[I] = I + 2 < Size ? Even[I + 2] : 0;
    }
    Odd[Size - 2] = uint32_t(Top);
    Odd[Size - 1] = uint32_t(Top >> 32);
    endBasicBlock();
  }

  /// Returns the bit of the result that is beyond the width.
  APPROX_LIMBS bool finish(Number &Result) const {
    CarryChain Merging;
    uint32_t Top = Even[Size] + Odd[Size - 1];
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I) {
      Result.Limbs[I] = Even[I];
      Merging.add(Result.Limbs[I], I == 0 ? Loose : Odd[I - 1]);
    }
    Merging.end(Top);

    const uint32_t FromBelow = Group::shuffle(Top, Group::lane() - 1);
    const bool Overflowed = Group::shuffle(Top, Number::Lanes - 1);
    Number Carries = {};
    Carries.Limbs[0] = Group::lane() == 0 ? 0 : FromBelow;
    return Result.add(Carries) || Overflowed;
  }

private:
  APPROX_LIMBS static void addAlternate(CarryChain &Chain, uint32_t *Sum, const Number &Row,
                                        int Parity, uint32_t Factor, int First) {
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; I += 2)
      if (I + Parity >= First)
        Chain.addProduct(Sum[I], Sum[I + 1], Row.Limbs[I + Parity], Factor);
    Chain.end(Sum[Size]);
  }

  /// The value is `Loose + Even + 2^32 Odd`.
  uint32_t Loose = 0, Even[Size + 1], Odd[Size + 1];
};

} // namespace limbs

/// How to raise to a power. The result is the same for all.
struct PowerMethod {
  static constexpr int WidestWindow = 6;
  /// The exponent's bits for each multiplication, from 1 to `WidestWindow`.
  int Window = 5;
  /// Whether to square by `square` or by `multiply`.
  bool HasSquaring = true;
};

/// With R = 2^Bits, a residue x is held as x R mod the modulus. `Number` is a `Spread`.
template <class Number> class Montgomery {
  static constexpr int Size = Number::Size;
  using Group = typename Number::Group;

public:
  APPROX_LIMBS explicit Montgomery(const Number &Odd) : Modulus(Odd) {
    // Newton's iteration doubles the correct bits, and an odd number is its own inverse mod 8.
    const uint32_t Lowest = Modulus.lowestLimb();
    uint32_t Inverse = Lowest;
    for (int Correct = 3; Correct < 32; Correct *= 2)
      Inverse *= 2 - Lowest * Inverse;
    NegatedInverse = -Inverse;

    const int Length = Modulus.length(), Highest = Length > 0 ? Length - 1 : 0;
    One = reduced(Number::ofLimb(1U << Highest % 32, Highest / 32), false);
    APPROX_ROLLED
    for (int Bit = Highest; Group::anyInWarp(Bit < Number::Bits); ++Bit)
      One.takeIf(Bit < Number::Bits, add(One, One));

    // R is 2^(Bits / 32), squared five times.
    Radix = One;
    APPROX_ROLLED
    for (int Bit = 0; Bit < Number::Bits / 32; ++Bit)
      Radix = add(Radix, Radix);
    APPROX_ROLLED
    for (int Step = 0; Step < 5; ++Step)
      Radix = multiply(Radix, Radix);
  }

  /// False for an even or zero modulus. All calls then still return, but their results mean
  /// nothing.
  APPROX_LIMBS bool isValid() const { return NegatedInverse & 1; }

  /// `Plain` may exceed the modulus.
  APPROX_LIMBS Number toResidue(const Number &Plain) const { return multiply(Plain, Radix); }
  APPROX_LIMBS Number toPlain(const Number &Residue) const {
    return multiply(Residue, Number::ofLimb(1));
  }

  APPROX_LIMBS Number add(const Number &A, const Number &B) const {
    Number Sum = A;
    const bool Overflowed = Sum.add(B);
    return reduced(Sum, Overflowed);
  }

  APPROX_LIMBS Number subtract(const Number &A, const Number &B) const {
    Number Difference = A;
    const bool Borrowed = Difference.subtract(B);
    Difference.takeIf(Borrowed, Difference + Modulus);
    return Difference;
  }

  /// A B / R. One of the two may exceed the modulus.
  APPROX_LIMBS Number multiply(const Number &A, const Number &B) const {
    limbs::RunningProduct<Number> Product;
    APPROX_ROLLED
    for (int Lane = 0; Lane < Number::Lanes; ++Lane) {
      APPROX_EACH_LIMB
      for (int I = 0; I < Size; ++I) {
        Product.addRow(A, Group::shuffle(B.Limbs[I], Lane));
        Product.reduce(Modulus, NegatedInverse);
      }
    }
    return reduced(Product);
  }

  /// A A / R, in about three quarters of the products. Limb i of one lane meets limb k of another
  /// twice. So for k < i every lane skips the product, and for k > i it doubles it.
  APPROX_LIMBS Number square(const Number &A) const {
    Number Doubled;
    APPROX_EACH_LIMB
    for (int I = 0; I < Size; ++I)
      Doubled.Limbs[I] = A.Limbs[I] << 1 | (I == 0 ? 0 : A.Limbs[I - 1] >> 31);
    const uint32_t ShiftedOut = -(A.Limbs[Size - 1] >> 31);

    limbs::RunningProduct<Number> Product;
    APPROX_ROLLED
    for (int Lane = 0; Lane < Number::Lanes; ++Lane) {
      Number Row = Doubled;
      APPROX_EACH_LIMB
      for (int I = 0; I < Size; ++I) {
        const bool DoublesAny = I + 1 < Size;
        Row.Limbs[I] = A.Limbs[I];
        if (DoublesAny)
          Row.Limbs[I + 1] &= ~1U;
        const uint32_t Factor = Group::shuffle(A.Limbs[I], Lane);
        Product.addRow(Row, Factor, I);
        Product.reduce(Modulus, NegatedInverse, DoublesAny ? Factor & ShiftedOut : 0);
      }
    }
    return reduced(Product);
  }

  /// From residue to residue, by fixed windows over the lowest `Length` bits of the exponent.
  /// `Method` and `Length` must be in range, and the same throughout a warp.
  template <int ExponentBits>
  APPROX_LIMBS Number power(const Number &Base, const Unsigned<ExponentBits> &Exponent,
                            PowerMethod Method = {}, int Length = ExponentBits) const {
    const int Window = Method.Window;
    Number Powers[1 << PowerMethod::WidestWindow], Result = Base;
    Powers[0] = One;
    Powers[1] = Base;
    APPROX_ROLLED
    for (int Digit = 2; Digit < 1 << Window; ++Digit)
      Powers[Digit] = Result = multiply(Result, Base);

    int Bit = (Length - 1) / Window * Window;
    Result = Powers[Exponent.bits(Bit, Length - Bit)];
    APPROX_ROLLED
    for (Bit -= Window; Bit >= 0; Bit -= Window) {
      // One loop for both kinds of step keeps a single copy of `multiply` in the hot code.
      APPROX_ROLLED
      for (int Step = 0; Step <= Window; ++Step) {
        if (Step < Window && Method.HasSquaring) {
          Result = square(Result);
          continue;
        }
        Number Factor = Result;
        if (Step == Window)
          Factor = Powers[Exponent.bits(Bit, Window)];
        Result = multiply(Result, Factor);
      }
    }
    return Result;
  }

private:
  /// For a value below twice the modulus.
  APPROX_LIMBS Number reduced(const Number &Value, bool Overflowed) const {
    Number Less = Value;
    const bool Borrowed = Less.subtract(Modulus);
    Less.takeIf(Borrowed && !Overflowed, Value);
    return Less;
  }

  APPROX_LIMBS Number reduced(const limbs::RunningProduct<Number> &Product) const {
    Number Value;
    const bool Overflowed = Product.finish(Value);
    return reduced(Value, Overflowed);
  }

  Number Modulus;
  /// The residues of 1 and of R.
  Number One, Radix;
  /// -1 / Modulus mod 2^32.
  uint32_t NegatedInverse;
};

} // namespace approx

#endif
