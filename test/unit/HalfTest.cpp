#include "host/Half.h"

#include <cmath>
#include <gtest/gtest.h>

namespace {

using approx::host::doubleOfHalf;
using approx::host::halfOf;

TEST(Half, AgreesWithTheCompilerAtEveryValueAndEveryTie) {
  for (uint32_t Half = 0; Half <= 0xFFFF; ++Half) {
    const auto Value = double(__builtin_bit_cast(_Float16, uint16_t(Half)));
    if (std::isnan(Value)) {
      ASSERT_TRUE(std::isnan(doubleOfHalf(Half)) && std::isnan(doubleOfHalf(halfOf(Value))));
      continue;
    }
    ASSERT_EQ(__builtin_bit_cast(uint64_t, doubleOfHalf(Half)),
              __builtin_bit_cast(uint64_t, Value));
    const double Tie =
        Value + std::copysign(std::ldexp(1, std::max(std::ilogb(Value), -14) - 11), Value);
    for (const double Near : {Value, Tie, std::nextafter(Tie, 0), std::nextafter(Tie, 2 * Tie)})
      ASSERT_EQ(halfOf(Near), __builtin_bit_cast(uint16_t, _Float16(Near))) << Near;
  }
}

} // namespace
