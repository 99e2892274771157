// What the plugin, the passes and the runtime agree on. Freestanding: device code includes it.
#ifndef APPROX_CONTRACT_H
#define APPROX_CONTRACT_H

#include "approx/Techniques.h"

namespace approx {

constexpr int MaxScalars = 4096;
constexpr int MaxNesting = 16;
/// Room in a memo table for a section whose length is known only at run time.
constexpr int RunTimeSectionRoom = 64;
/// With more words of state than this, a region's loops stay loops and its state stays in memory.
constexpr int64_t MostUnrolledWords = 160;
/// History and table entries compiled in for `auto`, and for sizes from the environment.
constexpr int EnvironmentSizeRoom = 8;
/// Without PERFO_STEP.
constexpr int DefaultEnvironmentStep = 2;

// From the plugin to the passes.

/// The C strings that follow a `Descriptor`. Those that are lists have an item on each line.
enum class DescriptorText {
  Label,
  Location,
  Clauses,
  /// Those of `storage`, each as its cell size, a space and its name.
  Arrays,
  /// Under `auto`, the variables that `wide` could name, each as its name, a space and its place.
  Variables,
  /// Those of `choice`, each as its number, a space and its spelling.
  Values,
  /// That of a written `memo(model)`, in hexadecimal.
  Network,
  /// Those that `wide` names.
  Wide,
  Count
};

/// What the hooks of a directive allow, and so what a configuration may ask of it. The first
/// argument of the site hook holds these bytes, and then the `DescriptorText`s.
struct Descriptor {
  enum Trait : uint32_t {
    /// It comes from -fapprox-auto.
    IsImplicit = 1,
    /// Its arithmetic is host code that launches kernels.
    LaunchesKernels = 2,
    /// A narrow `precision` would reach a host loop's condition or a timer.
    SteersHost = 4,
    /// It governs the inside of a `target` construct that is no loop.
    IsKernelStatement = 8,
    /// Its loop has reductions, whose shares `idle` must keep.
    Reduces = 16,
    /// It reads more than its keys, so each launch must check its table.
    ReadsUnlisted = 32,
    /// It holds a barrier, and only the team's first thread uses its results.
    LeaderUsesResults = 64,
    /// The source leaves these numbers of its kernel's launch to OpenMP.
    HasOpenTeams = 128,
    HasOpenThreads = 256,
    /// It is a costly statement inside an `auto` region, and has no line of its own.
    IsPart = 512,
  };

  /// The same on the host and the devices, and in every file that includes the directive.
  uint64_t Identity;
  uint32_t Techniques;
  /// Those in force without a configuration.
  uint32_t Written;
  /// The fields that the code reads from the region's control block, where that has them. The
  /// plugin writes all; a kernel is specialized by taking them away.
  field::Set Variable;
  /// Those that HPAC's variables set.
  field::Set FromEnvironment;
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
  /// Whether the file is compiled for a device too.
  uint32_t Offloaded;
  /// Whether the code can count its visits.
  uint16_t MayCount;
  /// The formats in which a constant of the region loses its meaning, of which the build could not
  /// warn.
  FormatSet LossyFormats;
  uint32_t Traits;
  /// The size of the widest real that it computes with. No format as wide changes anything.
  uint32_t WidestReal;
  /// A digest of what it computes, or 0 where a template's instantiations differ in that.
  uint64_t Code;
  /// Roughly how many operations a visit takes.
  uint64_t Cost;
  /// Of `launch`, as written.
  uint32_t Teams, Threads;

  /// General code holds every technique and the exact code, and chooses as it runs.
  bool isGeneral() const { return Variable >> field::Techniques & 1; }
};

/// Which threads can be relied on to reach a region together.
enum class Participants : uint8_t {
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
  Participants Arrival;
  bool CountsVisits;
};

enum class ScalarType : uint8_t { Signed, Unsigned, Real, BFloat16, Length, Address };

enum Role : uint8_t {
  Key = 1,
  Result = 2,
  Increment = 4,
  Filled = 8,
  Rescaled = 16,
  Reduced = 32,
  /// An input that `in` leaves out, and that a surrogate must find unchanged.
  Parameter = 64,
};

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

/// The last argument of the array hook.
struct ArrayInfo {
  /// Its place in `DescriptorText::Arrays`.
  uint32_t Index;
  FloatFormat Written;
};

enum class Hook {
#define APPROX_HOOK(Name, ...) Name,
#include "approx/Hooks.def"
};

/// Starts a module's `llvm.commandline`. Lines of `name=value` follow, for what the passes need to
/// know of the compilation, and after an empty line what Clang itself records.
constexpr const char *OptionsMark = "approx options\n";

// From the passes to the runtime.

/// What the host tells a region. All zeros mean "exact".
struct Settings {
  uint32_t Enabled;
  uint32_t Counting;
  /// Those that `Values` replaces.
  field::Set Overridden;
  uint32_t Visits;
  uint32_t BackedOff;
  /// The guard checks one visit in this many.
  uint32_t SamplePeriod;
  /// Changes with each launch, for the regions that need to know.
  uint64_t Epoch;
  /// The iterations of the launch, or 0.
  uint64_t Trips;
  /// Laid out as Surrogates.h says. Null until a surrogate needs it.
  char *Memory;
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
  /// First, so that one copy can both give the settings and clear these.
  Estimate OfFill;
  Estimate OfVisits;
  uint64_t Visits;
  uint64_t Approximated;
  /// One more than a field whose run-time value was out of range.
  uint64_t BadField;
  double Tolerance;
  /// Of `memo(table)`: how many were built, the exact results that this took, and the last
  /// `table::Refusal`.
  uint64_t Tables, Evaluations, Refusal;
};

namespace idle {
struct Loop;

/// What each iteration under `idle` reads of the launch's plan. approx/Idle.h has the terms.
struct Underway {
  /// The slots of the blocks that run.
  uint32_t Running;
  uint32_t Trips, BlockCount, BlockShift;
  const uint32_t *Tasks;
  Loop *Own;
  /// The `Stamps` in which stores leave `StoreTime`.
  uint32_t *OfPage, *OfGranule;
  uint32_t GranuleMask, Skew, StoreTime, DroppedBits, Records;
};
} // namespace idle

/// Each region has one on the host and one on each device.
struct ControlBlock {
  Settings In;
  Tallies Out;
  /// On a device, for the launch that was planned last.
  idle::Underway Idle;
};

/// A directive's clauses as they hold for one visit, and that visit's progress.
struct Site {
  ControlBlock *Block;
#define APPROX_FIELD(Name, Type, ...) Type Name;
#include "approx/Techniques.def"
  /// False where `if` fails or an argument is out of range.
  bool Active;
  /// The kind of perforation is no constant.
  bool IsGeneral;
  bool Counting;
  bool BackedOff;
  bool Approximated;
  bool Sampled;
  /// The guard is running the region exactly.
  bool Rerun;
  uint32_t SamplePeriod;
  uint32_t SampleSeed;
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
  Participants Arrival;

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
  /// The guard has given this slot's iteration to another, or the previous slot's to this one.
  bool IsGivenAway, HasTakenPrevious;
  /// How far the guard has got with this slot.
  int32_t CheckStep;
  /// Its number among the iterations that perforation keeps, which differs from `Position` while
  /// the region is backed off.
  int64_t Rank;
};

/// A thread's iterations: `First`, `First + Step`, and so on up to `Last`.
struct Walk {
  int64_t First, Last, Step;
  int64_t EndsChunk;
};

/// A launch of this many teams or more gets extra ones, and its last teams get runs of half the
/// length. Otherwise the GPU would stand nearly idle while the last long runs finish.
constexpr int64_t FewestTeamsToTaper = 2048;

} // namespace approx

#endif
