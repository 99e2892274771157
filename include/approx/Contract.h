// What the plugin, the passes and the runtime agree on. Freestanding: device code includes it.
#ifndef APPROX_CONTRACT_H
#define APPROX_CONTRACT_H

#include <stdint.h>

namespace approx {

// What a directive says.

enum Technique : uint32_t {
  Perfo = 1,
  MemoOut = 2,
  MemoIn = 4,
  Every = 8,
  Precision = 16,
  FastMath = 32,
  Guard = 64,
  Shield = 128, ///< `#pragma approx exact`
  Storage = 256,
  Auto = 512,
  Memo = MemoOut | MemoIn,
  Arithmetic = Precision | FastMath,
};

enum class PerfoKind : int32_t { Small, Large, Init, Fini, Rand };
enum class FillKind : int32_t { None, Zero, Nearest, Linear };
enum class VoteLevel : int32_t { Thread, Warp, Team };
enum class FloatFormat : int32_t { AsWritten, Float, Half, BFloat16, DoubleDouble, QuadDouble };

/// As the clauses spell them.
constexpr const char *FormatNames[] = {"",         "float",         "half",
                                       "bfloat16", "double_double", "quad_double"};
constexpr FloatFormat NarrowFormats[] = {FloatFormat::Float, FloatFormat::Half,
                                         FloatFormat::BFloat16};
constexpr FloatFormat AllFormats[] = {FloatFormat::Float, FloatFormat::Half, FloatFormat::BFloat16,
                                      FloatFormat::DoubleDouble, FloatFormat::QuadDouble};
constexpr const char *FillNames[] = {"none", "zero", "nearest", "linear"};

/// Of `bitOf`.
using FormatSet = uint16_t;
constexpr FormatSet bitOf(FloatFormat Format) { return FormatSet(1U << int(Format)); }
constexpr FormatSet EveryNarrowFormat =
    bitOf(FloatFormat::Float) | bitOf(FloatFormat::Half) | bitOf(FloatFormat::BFloat16);

/// Names one of a region's copies of its arithmetic. Zero is the code as written.
[[gnu::always_inline]] constexpr uint32_t arithmeticKey(uint32_t Techniques, FloatFormat Format) {
  return (Techniques & FastMath) | (Techniques & Precision ? uint32_t(Format) : 0);
}

namespace field {
enum Id : unsigned {
#define APPROX_FIELD(Name, ...) Name,
#include "approx/Fields.def"
  Count
};

/// False for NaN too.
[[gnu::always_inline]] constexpr bool inRange(Id Field, double Value) {
  switch (Field) {
#define APPROX_FIELD(Name, Text, Default, Least, Most, Whole)                                      \
  case Name: /* NOLINT(bugprone-branch-clone) */                                                   \
    return Value >= (Least) && Value <= (Most);
#include "approx/Fields.def"
  default:
    return false;
  }
}
} // namespace field

constexpr int MaxScalars = 4096;
constexpr int MaxNesting = 16;
/// Room in a memo table for a section whose length is known only at run time.
constexpr int RunTimeSectionRoom = 64;
/// History and table entries compiled in for `auto`, and for sizes from the environment.
constexpr int EnvironmentSizeRoom = 8;
/// Without PERFO_STEP.
constexpr int DefaultEnvironmentStep = 2;

// From the plugin to the passes.

/// What is compiled in for a directive, and so what a configuration may ask of it. The first
/// argument of the site hook holds these bytes, then as C strings the label, the location, the
/// clauses and the arrays of `storage`.
struct Descriptor {
  uint32_t Techniques;
  int32_t History;
  int32_t TableSize;
  /// How many visits each thread needs for replays to happen.
  int32_t Visits;
  /// Of `precision` and of `storage`: as written, and all that a configuration may choose.
  FloatFormat Format, StoredAs;
  FormatSet Formats, StorageFormats;
  /// The least demanding fill that leaves no stale values unasked, and the most that the outputs
  /// allow.
  FillKind LeastFill, Fill;
  /// A bit for each field that HPAC's variables set.
  uint32_t FromEnvironment;
  /// Whether the file is compiled for a device too.
  uint16_t Offloaded;
  uint16_t Column;
};

/// Which threads can be relied on to reach a region together.
enum class Company : uint8_t {
  Warp,     ///< Nothing is known, so no more than a warp votes.
  Alone,    ///< The main thread of a team.
  Team,     ///< The whole team.
  Lockstep, ///< The whole team, and it must decide as one: the region holds a barrier.
};

/// The second argument of the enter hook.
struct RegionInfo {
  /// Tells the instantiations of a template apart.
  uint32_t Instance;
  /// The directive's techniques that apply at this place.
  uint16_t Techniques;
  Company Arrival;
  bool CountsVisits;
};

enum class ScalarType : uint8_t { Signed, Unsigned, Real, BFloat16, Length, Address };

enum Role : uint8_t { Key = 1, Result = 2, Increment = 4, Filled = 8, Rescaled = 16 };

/// The second argument of the item hook.
struct ItemInfo {
  uint8_t Roles;
  ScalarType Type;
  uint8_t Size;
  /// Compared for equality, never for nearness.
  bool Discrete;
  /// -1 where it is known only at run time.
  int32_t Count;
};

enum class Hook {
#define APPROX_HOOK(Name, ...) Name,
#include "approx/Hooks.def"
};

/// Starts a device module's `llvm.commandline`. The path of the host's IR follows, then those of
/// the vendor's bitcode libraries, one on each line, and after an empty line what Clang itself
/// records.
constexpr const char *InputsMark = "approx inputs\n";

// From the passes to the runtime.

/// The host's orders to a region. All zeros mean "exact".
struct Orders {
  uint32_t Enabled;
  uint32_t Counting;
  /// A bit for each field that `Values` replaces.
  uint32_t Overridden;
  uint32_t Visits;
  uint32_t BackedOff;
  /// The guard checks one visit in this many.
  uint32_t SamplePeriod;
  /// Changes with each launch, for the regions that need to know.
  uint64_t Epoch;
  double Values[field::Count];
};

/// Sums over the visits that the guard checked.
struct Estimate {
  double Error;
  double Magnitude;
  uint64_t Samples;
};

/// What a region reports back.
struct Tallies {
  /// First, so that one copy can both give the orders and clear these.
  Estimate OfFill;
  Estimate OfVisits;
  uint64_t Visits;
  uint64_t Approximated;
  /// One more than a field whose run-time value was out of range.
  uint64_t BadField;
  double Tolerance;
};

/// One for each region on the host, and a twin on each device.
struct Slot {
  Orders In;
  Tallies Out;
};

/// A directive's clauses as they hold for one visit, and that visit's progress.
struct Site {
  Slot *Region;
  /// The same for all threads of a launch.
  uint32_t Chosen;
  /// The value of `if`.
  bool Condition;
  /// False where `if` fails or an argument is out of range.
  bool Active;
  bool Configurable;
  /// The host has seen that the perforation is `isEven`.
  bool Even;
  bool Counting;
  bool BackedOff;
  bool Approximated;
  bool Sampled;
  /// The guard is running the region again, exactly.
  bool Rerun;
  PerfoKind Perforation;
  FillKind Fill;
  VoteLevel Level;
  FloatFormat Format;
  int32_t History;
  int32_t Prediction;
  int32_t TableSize;
  int32_t Tables;
  int32_t Period;
  /// From the orders.
  uint32_t SamplePeriod;
  uint32_t SampleSeed;
  int64_t Stride;
  int64_t Grain;
  double Rate;
  double Threshold;
  double Tolerance;
};

/// Where the scalars of one item lie during a visit.
struct Run {
  char *Start;
  int64_t Count;
  int64_t Stride;
};

/// Scalar `Index` of run `Run`. A `Length` stands for the run's count, and `Index` is then the most
/// that fits.
struct Scalar {
  uint32_t Run;
  int32_t Index;
  ScalarType Type;
  uint8_t Size;
  bool Discrete;
  bool Increment;
};

/// A constant for each region, followed by its keys' and then its results' `Scalar`s. Fill, and
/// `every` on the host, take runs of any length: they have one `Scalar` for each run.
struct Layout {
  int32_t Keys;
  int32_t Results;
  int32_t History;
  int32_t TableSize;
  Company Arrival;

  [[gnu::always_inline]] const Scalar &key(int I) const {
    return reinterpret_cast<const Scalar *>(this + 1)[I];
  }
  [[gnu::always_inline]] const Scalar &result(int I) const { return key(Keys + I); }
};

/// What a thread remembers of a region from visit to visit, beside the values. Starts as zeros.
struct Memory {
  /// Which launch and team it belongs to, where it does not live in registers.
  uint64_t Owner;
  uint32_t Visits;
  int32_t Filled;
  int32_t ReplaysLeft;
  bool HasResult;
  bool Stable;
};

/// What one visit to a memoized region carries from its start to its end.
struct MemoVisit {
  uint64_t Lanes;
  bool TakesPart;
  bool Replayed;
};

/// Sets the loop's counters to iteration `K`, and fills `Outputs` with where it writes.
using ProbeFunction = void (*)(void *Context, int64_t K, Run *Outputs);

/// One slot of a perforated loop.
struct Iteration {
  int64_t Position;
  int64_t Trips;
  bool Sequential;
  /// How far the guard has got, and with which iteration.
  int32_t CheckStep;
  int64_t Checked;
};

/// A thread's iterations: `First`, `First + Step`, and so on up to `Last`.
struct Walk {
  int64_t First, Last, Step;
  int64_t EndsChunk;
};

/// One for each region of an object file.
struct RegionEntry {
  Slot *Region;
  const char *Description;
  /// It has state or a guard, and any kernel may reach it: it must be told of every launch.
  uint64_t Roams;
};

enum LaunchShape : uint64_t {
  /// Its threads have state, and the compiler hands out the iterations.
  OwnsSchedule = 1,
  /// A `distribute parallel for` without a reduction, so that more teams cost nothing.
  AnyTeamCount = 2,
};

/// A launch of this many teams or more gets extra ones, and its last teams get runs of half the
/// length. Otherwise the GPU would stand nearly idle while the last long runs finish.
constexpr int64_t FewestTeamsToTaper = 2048;

/// A kernel with `auto` has a version for each of these common choices, with `precision` in float.
/// Its arithmetic is settled, its perforation is even, and it fills only if it must. So it needs
/// far fewer registers and instructions than the version that holds everything.
constexpr uint32_t LeanChoices[] = {Perfo, Perfo | Precision, Perfo | Arithmetic, MemoOut};
constexpr int LeanCount = sizeof LeanChoices / sizeof *LeanChoices;

/// The kept iterations are equally far apart, so finding one takes no division.
[[gnu::always_inline]] constexpr bool isEven(PerfoKind Kind, int64_t Grain) {
  return Grain == 1 && Kind != PerfoKind::Small && Kind != PerfoKind::Rand;
}

/// The versions of one kernel, by their offload ids.
struct KernelEntry {
  /// Null under a `precision` that surrounds the launch.
  void *Exact;
  void *Written;
  /// As written, and with the guards. Null where there are none.
  void *Checked;
  void *Configured;
  void *Lean[LeanCount];
  /// Of `LaunchShape`.
  uint64_t Shape;
  uint64_t RegionCount;
  Slot *const *Regions;
};

} // namespace approx

#endif
