// The contract for `idle`. Memory is cut into *granules*, each with a *stamp*: the time of its last
// change. A loop's iterations are cut into *blocks*, each with a *footprint*: the granules that it
// reads or writes. A block sleeps while nothing in its footprint changes.
#ifndef APPROX_IDLE_H
#define APPROX_IDLE_H

#include "approx/Contract.h"

namespace approx::idle {

constexpr int GranuleShift = 8, GranuleSize = 1 << GranuleShift;
constexpr int GranulesInPage = 32, WindowShift = 28;
/// A *group* of blocks keeps its footprints together, with a bit for each block.
constexpr int BlocksInGroup = 32;
constexpr int MostReductions = 8;
/// What a launch maps for itself counts as a parameter, like a scalar, up to this many bytes.
constexpr int64_t LargestParameter = 4096;
/// The probe copies this many words from each of so many places of each array.
constexpr int SampleWords = 4, SamplesInArray = 64;

/// What loops load from an array and store to it.
enum Content : uint32_t { Doubles = 1, Floats = 2, Others = 4 };

struct Array {
  uint64_t Begin, End;
  /// Of `Content`. 0 while it is in no footprint.
  uint32_t Contents;
  /// A plan scans it, which spares a launch of the helper kernel.
  bool IsSmall;
};

/// Times, by address. Addresses that share a place only wake more blocks.
struct Stamps {
  /// Pages are numbered from 1.
  uint32_t *OfPage, *OfGranule;
  uint32_t GranuleMask;
  /// Each *window* of addresses lies this many granules further on, in whole pages.
  uint32_t Skew;

  [[gnu::always_inline]] uint32_t granuleAt(uint64_t Address) const {
    const auto Number = uint32_t(Address >> GranuleShift);
    return (Number + (Number >> (WindowShift - GranuleShift)) * Skew) & GranuleMask;
  }
  [[gnu::always_inline]] static uint32_t pageOf(uint32_t Granule) {
    return Granule / GranulesInPage + 1;
  }
  [[gnu::always_inline]] void set(uint64_t Address, uint32_t Time) const {
    const uint32_t Granule = granuleAt(Address);
    OfPage[pageOf(Granule)] = OfGranule[Granule] = Time;
  }
};

/// One for each device.
struct Changes {
  /// By address.
  Array *Arrays;
  uint64_t ArrayCount;
  /// When each granule changed, and when a store marked it for a scan.
  Stamps Changed, Marked;
  /// For each granule, of its content at its last scan.
  uint32_t *Hashes;
  /// How many bits of a double's fraction are rounded away before it is compared.
  uint32_t DroppedBits;
  /// When anything may have changed.
  uint32_t AllChangedAt;
};

/// Why a block cannot sleep, whatever its footprint does.
enum Cause : uint32_t { Unmapped = 1, Scattered = 2, Accumulates = 4, Unfollowed = 8 };

/// A *key* stands for a launch's pointers and integers. A run's *trace* is a hash of the addresses
/// that it touched.
struct alignas(16) Block {
  uint32_t LastLaunch;
  /// A bit for each key under which it has run since its footprint last changed, and for each
  /// under which it was recorded.
  uint16_t Verified, Recorded, LastKey;
  /// How many more runs must stay inside its footprint, and how many traces it has recorded.
  uint8_t Unconfirmed, TraceCount;
  /// The plan sets these. `HasStrayed` means that a trace matched no recording.
  bool Sleeps, Captures, HasStrayed;
  /// The kernel sets these.
  bool WasRecorded, HasGrown, IsRestless;
  /// Of its shares of the reductions.
  uint32_t Digest, LastDigest;
  uint32_t Trace, RecordedTraces[4];
};

/// The list of the blocks that run holds their numbers, with these flags.
enum Task : uint32_t {
  /// It works out its trace and its shares.
  Captures = 1U << 30,
  /// It would sleep, had it been recorded.
  WantsRecord = 1U << 31,
  NumberMask = Captures - 1
};

/// Of one launch's blocks. It is one word, for one atomic addition.
struct Census {
  uint64_t Running : 21, WantRecord : 21, Refreshed : 22;
};

enum class Operator : int64_t { Add, Multiply, Least, Most, And, Or, Xor, Both, Either };

/// So many words of a table are loaded at once.
struct alignas(16) Quad {
  uint32_t Each[4];
};

/// What the teams share as they plan. Each counter has a cache line, since waiting teams poll.
struct Progress {
  alignas(128) uint32_t PartsTaken;
  alignas(128) uint32_t PartsDone;
  alignas(128) uint32_t IsPublished;
  alignas(128) Census Counted;
  /// The teams that started before the plan was done. So many run at once.
  alignas(128) uint32_t EarlyTeams;
};

/// One for each kernel and trip count.
struct Loop {
  Changes *Memory;
  /// In its region's control block.
  Underway *Launch;
  Block *Blocks;
  /// For each group, a hash set of `Capacity` places for the pages that it touches.
  uint32_t *Pages;
  /// For each granule of each of those places, the group's blocks that touch it.
  uint32_t *Touches;
  /// `MostReductions` for each block.
  uint64_t *Shares;
  /// With room for one more, which the slots past the list read.
  uint32_t *Tasks;
  int64_t Trips;
  uint32_t BlockCount, BlockShift, Capacity;
  /// The device sets the rest.
  bool IsScannedWhole;
  uint32_t Causes;
  /// By the launch's parity.
  Progress Planned[2];
};

/// What the helper kernel does. Its arguments are the `Changes`, an address, this, and numbers.
enum class Job : int64_t {
  /// Zeroes so many words at the address.
  Clear,
  /// Copies the probe's words to the address.
  Sample,
  /// With the time and a range of addresses in the `Array`: stamps the granules that have changed.
  Scan,
  /// With the time and a mark: the same for all granules that bear it.
  ScanMarked,
  /// With the time and a range of addresses: stamps all its granules.
  Forget
};

/// How a launch's changes are found. Each is slower than the one before, and sees through more.
enum class Watch : uint8_t {
  /// A store that changes a value stamps its granule.
  Stores,
  /// It marks the granule, which is then scanned. So a value that is put back is no change.
  Marks,
  /// All arrays are scanned.
  Arrays
};

/// A launch's kernel takes its `Loop` and this after the program's arguments.
struct Round {
  /// The times of this plan and of the loop's last. The launch's stores have the next.
  uint32_t Now, Since;
  uint32_t Launch;
  /// Each block has a turn in each `Cycle` launches, and runs at least once in `Period`.
  uint32_t Cycle, Period;
  /// The launch's key comes again after `KeyCycle` launches.
  uint32_t KeyBit, KeyCycle;
  Watch Watches;
  bool ScansSmallArrays;
  /// An array has gone or moved since the last plan.
  bool HasForgotten;

  /// Whether `Time` is after `Since` and no later than `Now`, on a clock that wraps.
  [[gnu::always_inline]] bool isRecent(uint32_t Time) const {
    return Time - Since - 1 < Now - Since;
  }
};
constexpr int RoundWords = sizeof(Round) / 8;

/// What an iteration carries from its start to its end.
struct Visit {
  const Underway *Launch;
  Stamps Left;
  uint32_t StoreTime, DroppedBits, Task, Trace, Logged;
};

/// What the recording of an iteration keeps in memory.
struct Recorder {
  /// The accesses that have yet to join the footprint: addresses, with the `Access` in the top
  /// byte.
  uint64_t *Log;
  const void *Frame;
  /// The control blocks that its function names, and then that function's pointer parameters.
  const char *const *Known;
  uint32_t ControlBlocks, KnownCount;
};

/// An access, as the recording is told of it. The low bits are its `Content`.
enum Access : int64_t { Writes = 8, Adds = 16 };
constexpr int AccessShift = 56;

} // namespace approx::idle

#endif
