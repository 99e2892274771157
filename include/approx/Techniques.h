// What a directive can say, from Techniques.def and Formats.def. Device code includes it.
#ifndef APPROX_TECHNIQUES_H
#define APPROX_TECHNIQUES_H

#include <stdint.h>

namespace approx {

enum class FloatFormat : int32_t {
  AsWritten,
#define APPROX_FORMAT(Name, ...) Name,
#include "approx/Formats.def"
};

/// As the clauses spell them.
constexpr const char *FormatNames[] = {
    "",
#define APPROX_FORMAT(Name, Spelling, ...) Spelling,
#include "approx/Formats.def"
};
constexpr int FormatCount = sizeof FormatNames / sizeof *FormatNames;

constexpr FloatFormat AllFormats[] = {
#define APPROX_FORMAT(Name, ...) FloatFormat::Name,
#include "approx/Formats.def"
};

/// In bytes. 0 for `AsWritten`.
[[gnu::always_inline]] constexpr int sizeOf(FloatFormat Format) {
  switch (Format) {
#define APPROX_FORMAT(Name, Spelling, Size, ...)                                                   \
  case FloatFormat::Name: /* NOLINT(bugprone-branch-clone) */                                      \
    return Size;
#include "approx/Formats.def"
  default:
    return 0;
  }
}

constexpr bool isNarrow(FloatFormat Format) { return sizeOf(Format) && sizeOf(Format) < 8; }

/// Of `bitOf`.
using FormatSet = uint16_t;
constexpr FormatSet bitOf(FloatFormat Format) { return FormatSet(1U << int(Format)); }
constexpr FormatSet EveryFormat = (1U << FormatCount) - 2;
constexpr FormatSet EveryNarrowFormat = 0
#define APPROX_FORMAT(Name, Spelling, Size, ...) | (Size < 8 ? bitOf(FloatFormat::Name) : 0)
#include "approx/Formats.def"
    ;

enum class TechniqueNumber {
#define APPROX_TECHNIQUE(Name, ...) Name,
#include "approx/Techniques.def"
  Count
};

enum Technique : uint32_t {
#define APPROX_TECHNIQUE(Name, ...) Name = 1U << int(TechniqueNumber::Name),
#include "approx/Techniques.def"
  AnyTechnique = (1U << int(TechniqueNumber::Count)) - 1,
  Memo = MemoOut | MemoIn,
  /// Those that put a fitted function in the region's place.
  Surrogate = MemoTable | MemoModel,
  AnyMemo = Memo | Surrogate,
  /// Those that read the region's inputs.
  Keyed = MemoIn | Surrogate,
  Arithmetic = Precision | FastMath,
  /// Those for which a thread remembers something from visit to visit.
  Stateful = Memo | Every | Guard,
};

/// That a `choice` may list.
constexpr int MostValues = 64;

enum class PerfoKind : int32_t { Small, Large, Init, Fini, Rand };
enum class FillKind : int32_t { None, Zero, Nearest, Linear };
enum class VoteLevel : int32_t { Thread, Warp, Team };

constexpr const char *FillNames[] = {"none", "zero", "nearest", "linear"};

/// Names one way of doing arithmetic. Zero is the code as written.
[[gnu::always_inline]] constexpr uint32_t arithmeticKey(uint32_t Techniques, FloatFormat Format) {
  return (Techniques & FastMath ? 1 : 0) | (Techniques & Precision ? uint32_t(Format) << 1 : 0);
}

/// Added to an `arithmeticKey` that is for the kernels alone, not for the code that launches them.
constexpr uint32_t OnlyKernelsKey = 1U << 8;

/// How many visits each thread needs for the replays that these values ask for.
constexpr int32_t visitsNeeded(uint32_t Techniques, double History, double Prediction) {
  if (Techniques & MemoOut)
    return History + Prediction < 0x1p29 ? int32_t(2 * (History + Prediction)) : 1 << 30;
  // Enough to fill a table and gain from it, or to spread the guard's checks over all threads.
  return Techniques & MemoIn ? 64 : Techniques & Stateful ? 16 : 1;
}

namespace field {
enum Id : unsigned {
#define APPROX_FIELD(Name, ...) Name,
#include "approx/Techniques.def"
  Count
};

/// A bit for each field.
using Set = uint32_t;
/// All but `if`, which stays as the source has it.
constexpr Set Configurable = ((1U << Count) - 1) & ~(1U << Condition);
/// Those that a clause gives as numbers, not as keywords.
constexpr Set Numbers = 0
#define APPROX_FIELD(Name, Type, Readers, Text, ...) | (sizeof Text > 1 ? 1U << Name : 0)
#include "approx/Techniques.def"
    ;

/// The techniques that read each.
constexpr uint32_t ReadersOf[] = {
#define APPROX_FIELD(Name, Type, Readers, ...) Readers,
#include "approx/Techniques.def"
};

/// False for NaN too.
[[gnu::always_inline]] constexpr bool inRange(Id Field, double Value) {
  switch (Field) {
#define APPROX_FIELD(Name, Type, Readers, Text, Default, Least, Most)                              \
  case Name: /* NOLINT(bugprone-branch-clone) */                                                   \
    return Value >= (Least) && Value <= double(Most);
#include "approx/Techniques.def"
  default:
    return false;
  }
}
} // namespace field

} // namespace approx

#endif
