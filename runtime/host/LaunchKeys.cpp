#include "LaunchKeys.h"

#include "approx/Idle.h"

#include <cstring>

namespace approx::host {
namespace {

/// OpenMP tells no types. But the bits of a float are in this range only below 1e-29, or for NaN.
bool isSmallInteger(uint32_t Bits) { return int32_t(Bits) > -(1 << 23) && int32_t(Bits) < 1 << 28; }

bool mayBeInteger(uint64_t Bits, int64_t Size) {
  constexpr int AddressBits = 48;
  return Size <= 4 ? isSmallInteger(uint32_t(Bits))
                   : !(Bits >> AddressBits) ||
                         (isSmallInteger(uint32_t(Bits)) && isSmallInteger(uint32_t(Bits >> 32)));
}

} // namespace

LaunchKeys::Key LaunchKeys::next(const offload::Maps &Listed, MappedArrays &Arrays) {
  constexpr uint64_t Ignored = 1ULL << 62;
  Key Made;
  Made.reserve(Listed.Count);
  size_t Place = 0;
  const auto AddWords = [&](const char *Bytes, int64_t Size) {
    for (int64_t Done = 0; Done < Size; Done += 8) {
      uint64_t Value = 0;
      std::memcpy(&Value, Bytes + Done, std::min<int64_t>(Size - Done, 8));
      Latest.resize(std::max(Latest.size(), Place + 1));
      const Word Before = Latest[Place];
      const Word &Own = Latest[Place++] = {Value, Value != Before.Value};
      Made.push_back(mayBeInteger(Value, Size - Done) && !(Own.HasChanged && Before.HasChanged)
                         ? Value
                         : Ignored);
    }
  };
  for (int I = 0; I < Listed.Count; ++I) {
    const int64_t Type = Listed.Types[I], Size = Listed.Sizes[I];
    // A scalar that is copied both ways is a result, as of a reduction.
    const bool IsResult = Type & openmp::From && Size <= 8 && Listed.parentOf(I) < 0;
    if (Arrays.find(Listed, I))
      Made.push_back(reinterpret_cast<uintptr_t>(Listed.Pointers[I]));
    else if (Type & openmp::Literal)
      AddWords(reinterpret_cast<const char *>(&Listed.Pointers[I]), std::min<int64_t>(Size, 8));
    else if (Type & openmp::To && Size <= idle::LargestParameter && !IsResult)
      AddWords(static_cast<const char *>(Listed.Pointers[I]), Size);
  }
  return Made;
}

} // namespace approx::host
