// The program's scalars, held as their bits so that each keeps its type.
#ifndef APPROX_RUNTIME_DEVICE_SCALARS_H
#define APPROX_RUNTIME_DEVICE_SCALARS_H

#include "approx/Contract.h"
#include "backends/Lanes.h"

// A `Layout` is a constant, so loops over it unroll and the state ends up in registers. The passes
// drop the hint for a region with too much state.
#ifdef APPROX_BITCODE
#define APPROX_UNROLL _Pragma("unroll")
#define APPROX_NO_UNROLL _Pragma("nounroll")
#else
#define APPROX_UNROLL
#define APPROX_NO_UNROLL
#endif

namespace approx::device {

using Bits = uint64_t;

template <class To, class From> APPROX_INLINE To bitCast(From Value) {
  return __builtin_bit_cast(To, Value);
}
template <class T> APPROX_INLINE T least(T A, T B) { return B < A ? B : A; }
template <class T> APPROX_INLINE T most(T A, T B) { return A < B ? B : A; }
APPROX_INLINE int64_t divideUp(int64_t A, int64_t B) { return (A - 1) / B + 1; }

/// Scatters consecutive numbers over all 32 bits.
APPROX_INLINE uint32_t scatter(uint64_t Value) {
  Value = (Value + 1) * 0x9E3779B97F4A7C15;
  Value = (Value ^ Value >> 29) * 0xBF58476D1CE4E5B9;
  return Value >> 32;
}

APPROX_INLINE bool isReal(const Scalar &S) {
  return S.Type == ScalarType::Real || S.Type == ScalarType::BFloat16;
}

/// `Pointee` is `const` or `const volatile`, for memory that another thread may be writing.
template <class Pointee = const char> APPROX_INLINE Bits load(const Scalar &S, Pointee *Address) {
  const auto As = [&](auto Word) __attribute__((always_inline)) -> Bits {
    if constexpr (__is_volatile(Pointee))
      return __atomic_load_n(reinterpret_cast<const volatile decltype(Word) *>(Address),
                             __ATOMIC_RELAXED);
    else
      return *reinterpret_cast<const decltype(Word) *>(Address);
  };
  return S.Size == 8   ? As(uint64_t(8))
         : S.Size == 4 ? As(uint32_t(4))
         : S.Size == 2 ? As(uint16_t(2))
                       : As(uint8_t(1));
}

APPROX_INLINE void store(const Scalar &S, char *Address, Bits Value) {
  if (S.Size == 8)
    *reinterpret_cast<uint64_t *>(Address) = Value;
  else if (S.Size == 4)
    *reinterpret_cast<uint32_t *>(Address) = Value;
  else if (S.Size == 2)
    *reinterpret_cast<uint16_t *>(Address) = Value;
  else
    *reinterpret_cast<uint8_t *>(Address) = Value;
}

APPROX_INLINE int64_t signExtend(const Scalar &S, Bits Value) {
  const int Spare = 64 - 8 * S.Size;
  return int64_t(Value << Spare) >> Spare;
}

APPROX_INLINE double toDouble(const Scalar &S, Bits Value) {
  if (S.Type == ScalarType::Signed)
    return double(signExtend(S, Value));
  if (S.Type == ScalarType::BFloat16)
    return bitCast<float>(uint32_t(Value << 16));
  if (S.Type != ScalarType::Real)
    return double(Value);
  return S.Size == 8   ? bitCast<double>(Value)
         : S.Size == 4 ? double(bitCast<float>(uint32_t(Value)))
                       : double(bitCast<_Float16>(uint16_t(Value)));
}

/// Rounds to the nearest, and an integer's halves away from zero.
APPROX_INLINE Bits fromDouble(const Scalar &S, double Value) {
  if (S.Type == ScalarType::BFloat16) {
    const uint32_t Wide = bitCast<uint32_t>(float(Value));
    constexpr uint32_t QuietNaN = 0x7FC0;
    return __builtin_isnan(Value) ? QuietNaN : (Wide + 0x7FFF + (Wide >> 16 & 1)) >> 16;
  }
  if (S.Type == ScalarType::Real)
    return S.Size == 8   ? bitCast<Bits>(Value)
           : S.Size == 4 ? bitCast<uint32_t>(float(Value))
                         : bitCast<uint16_t>(_Float16(float(Value)));
  const double Size = __builtin_fabs(Value);
  const Bits Whole = Size < 0x1p52 ? Bits(Size + 0.5) : Size < 0x1p64 ? Bits(Size) : ~Bits(0);
  return Value < 0 ? -Whole : Whole;
}

APPROX_INLINE Bits sum(const Scalar &S, Bits A, Bits B) {
  if (S.Type == ScalarType::Real && S.Size == 4)
    return bitCast<uint32_t>(bitCast<float>(uint32_t(A)) + bitCast<float>(uint32_t(B)));
  return isReal(S) ? fromDouble(S, toDouble(S, A) + toDouble(S, B)) : A + B;
}

APPROX_INLINE Bits difference(const Scalar &S, Bits A, Bits B) {
  return isReal(S) ? fromDouble(S, toDouble(S, A) - toDouble(S, B)) : A - B;
}

APPROX_INLINE char *addressOf(const Run &R, int64_t Index) { return R.Start + Index * R.Stride; }

/// Whether the scalar is in memory during this visit: a run-time section may end before it.
APPROX_INLINE bool isPresent(const Scalar &S, const Run *Runs) {
  return S.Type != ScalarType::Length && S.Type != ScalarType::Address &&
         S.Index < Runs[S.Run].Count;
}

APPROX_INLINE Bits read(const Scalar &S, const Run *Runs) {
  if (S.Type == ScalarType::Length)
    return Runs[S.Run].Count;
  if (S.Type == ScalarType::Address)
    return reinterpret_cast<uintptr_t>(Runs[S.Run].Start);
  return isPresent(S, Runs) ? load(S, addressOf(Runs[S.Run], S.Index)) : 0;
}

APPROX_INLINE void write(const Scalar &S, const Run *Runs, Bits Value) {
  if (isPresent(S, Runs))
    store(S, addressOf(Runs[S.Run], S.Index), Value);
}

/// Whether every run-time section is short enough for the room that it was given.
APPROX_INLINE bool fits(const Layout &L, const Run *Runs) {
  bool Fits = true;
  APPROX_UNROLL
  for (int I = 0; I < L.Keys + L.Results; ++I)
    if (L.key(I).Type == ScalarType::Length)
      Fits &= Runs[L.key(I).Run].Count <= L.key(I).Index;
  return Fits;
}

/// Moves each increment's running total aside, so that what the region adds can be read exactly.
APPROX_INLINE void setTotalsAside(const Layout &L, const Run *Runs, Bits *Totals) {
  APPROX_UNROLL
  for (int I = 0; I < L.Results; ++I) {
    if (!L.result(I).Increment)
      continue;
    Totals[I] = read(L.result(I), Runs);
    write(L.result(I), Runs, 0);
  }
}

} // namespace approx::device

#endif
