// Conversions between double and IEEE half. The compiler's are calls, and ten times as slow.
#ifndef APPROX_RUNTIME_HOST_HALF_H
#define APPROX_RUNTIME_HOST_HALF_H

#include <cstdint>

namespace approx::host {

inline uint16_t halfOf(double Value) {
  constexpr uint64_t Infinity = uint64_t(0x7FF) << 52, Overflows = 0x40EFFE0000000000,
                     SmallestNormal = uint64_t(1023 - 14) << 52;
  const auto Bits = __builtin_bit_cast(uint64_t, Value), Size = Bits << 1 >> 1;
  const uint16_t Sign = Bits >> 48 & 0x8000;
  if (Size >= Overflows)
    return Sign | (Size > Infinity ? 0x7E00 : 0x7C00);
  // Beside 2^28, a double's last place is a subnormal half's.
  if (Size < SmallestNormal)
    return Sign | uint16_t(__builtin_bit_cast(uint64_t, __builtin_bit_cast(double, Size) + 0x1p28));
  return Sign |
         (Size - (uint64_t(1023 - 15) << 52) + (uint64_t(1) << 41) - 1 + (Size >> 42 & 1)) >> 42;
}

inline double doubleOfHalf(uint16_t Half) {
  const uint64_t Size = Half & 0x7FFF, Sign = uint64_t(Half & 0x8000) << 48;
  const uint64_t Bits =
      Size < 0x400 ? __builtin_bit_cast(uint64_t, double(int(Size)) * 0x1p-24)
                   : (Size << 42) + (uint64_t(Size >= 0x7C00 ? 2047 - 31 : 1023 - 15) << 52);
  return __builtin_bit_cast(double, Bits | Sign);
}

} // namespace approx::host

#endif
