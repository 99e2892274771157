// The contract for `idle`. Mapped memory is cut into *granules*, each with a hash of its content
// and the time of its last change. A loop's iterations are cut into *blocks*, each with a
// *footprint*: the granules that it reads or writes. A block sleeps while nothing in its footprint
// changes.
#ifndef APPROX_IDLE_H
#define APPROX_IDLE_H

#include "approx/Contract.h"

namespace approx::idle {

constexpr int GranuleShift = 8, GranuleSize = 1 << GranuleShift;
/// A page has a granule for each bit of a footprint's entry.
constexpr int PageShift = GranuleShift + 5, GranulesInPage = 32;
/// A store leaves a mark for its granule, in a table of this many. Others share its place.
constexpr uint64_t MarkCount = 1 << 22;
constexpr int MostReductions = 8;
/// What a launch maps for itself counts as a parameter, like a scalar, up to this many bytes.
constexpr int64_t LargestParameter = 4096;
/// The probe copies this many words from each of so many places of each array.
constexpr int SampleWords = 4, SamplesInArray = 64;

/// What loops load from an array and store to it.
enum Content : uint32_t { Doubles = 1, Floats = 2, Others = 4 };

struct Array {
  uint64_t Begin, End;
  uint32_t FirstPage;
  /// Of `Content`. 0 while it is in no footprint.
  uint32_t Contents;

  [[gnu::always_inline]] uint32_t pageOf(uint64_t Address) const {
    return FirstPage + uint32_t((Address >> PageShift) - (Begin >> PageShift));
  }
  [[gnu::always_inline]] uint32_t endPage() const { return pageOf(End - 1) + 1; }
};

struct Granule {
  uint32_t Hash, ChangedAt;
};

/// One for each device. Its clock counts the launches of the helper kernel.
struct Changes {
  /// By address.
  Array *Arrays;
  uint64_t ArrayCount;
  uint32_t *PageChangedAt;
  Granule *Granules;
  uint8_t *Marks;
  /// How many bits of a double's fraction are rounded away before it is hashed.
  uint64_t DroppedBits;
};

/// Why a block cannot sleep, whatever its footprint does.
enum Cause : uint32_t { Unmapped = 1, Scattered = 2, Accumulates = 4, Unfollowed = 8 };

struct Block {
  /// Of how many stores its last run made, and of its shares of the reductions.
  uint32_t Digest, LastDigest;
  uint32_t LastLaunch;
  /// A bit for each key under which it was recorded since its footprint last changed. A key stands
  /// for the launch's pointers and integers.
  uint16_t Verified, LastKey;
  /// The plan sets these. Its footprint is closed once a recording has added nothing.
  bool Sleeps, Captures, IsClosed;
  /// The kernel sets these.
  bool WasRecorded, HasGrown, IsRestless;
};

/// The list of the blocks that run holds their numbers, with these flags.
enum Task : uint32_t {
  /// It works out its digest and its shares.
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

/// So many of a footprint's are loaded together, so that a search waits for memory less often.
constexpr int EntriesAtOnce = 8;
struct alignas(16) Entries {
  uint64_t Each[EntriesAtOnce];
};

/// One for each kernel and trip count.
struct Loop {
  const Changes *Memory;
  Block *Blocks;
  /// `Capacity` entries for each block, up to the first 0: one more than a page, and then a bit for
  /// each of its granules.
  uint64_t *Footprints;
  /// `MostReductions` for each block.
  uint64_t *Shares;
  uint32_t *Tasks;
  int64_t Trips;
  uint32_t BlockCount, BlockShift, Capacity;
  /// The device sets the rest.
  uint32_t Launch, Mark;
  uint32_t Causes;
  /// By the launch's parity.
  Census Counted[2];
};

/// What the helper kernel does. Its arguments are the `Changes`, an address, this, and four
/// numbers.
enum class Job : int64_t {
  /// Zeroes so many words at the address.
  Clear,
  /// Copies the probe's words to the address.
  Sample,
  /// With the time, a first page and a count: hashes all their granules.
  Scan,
  /// With the `Loop`, the time, a count of pages and a mark: hashes the granules that bear it.
  ScanMarked,
  /// As `Scan`, for pages whose array is gone: counts them as changed.
  Forget,
  /// With the `Loop`, a `Round` and the region's control block: lists the blocks that run.
  Plan
};

/// It fills three arguments.
struct Round {
  /// The times of this plan and of the loop's last.
  uint32_t Now, Since;
  uint32_t Launch, KeyBit;
  /// Each block has a turn in each `Cycle` launches, and runs at least once in `Period`.
  uint32_t Cycle, Period;
};

/// Never 0, which is a granule that no store has marked.
[[gnu::always_inline]] constexpr uint32_t markAt(uint32_t Time) { return Time % 255 + 1; }

/// What an iteration carries from its start to its end.
struct Visit {
  Loop *Own;
  uint8_t *Marks;
  uint32_t Task, Mark, Stores;
  /// Null unless it is being recorded.
  Block *Recorded;
  /// Its latest entry, near which the next one tends to be.
  uint32_t Cursor;
  const void *Frame;
  /// The control blocks that its function names, and then that function's pointer parameters.
  const char *const *Known;
  uint32_t ControlBlocks, KnownCount;
};

/// An access, as the recording is told of it. The low bits are its `Content`.
enum Access : int64_t { Writes = 8, Adds = 16 };

} // namespace approx::idle

#endif
