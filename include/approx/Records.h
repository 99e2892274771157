// What a program leaves in the folder named by APPROX_OUTPUT, for the tools to compare: one file
// for each process, holding `RecordsMagic` and then any number of records.
#ifndef APPROX_RECORDS_H
#define APPROX_RECORDS_H

#include <cstdint>
#include <string_view>

namespace approx {

/// Ends in the format's version.
constexpr std::string_view RecordsMagic = "APPROXO2";
/// Version 1 had no records of specializing, and none of mapped arrays.
constexpr std::string_view FirstRecordsMagic = "APPROXO1";

/// The first three are those of `approx_type`. Joules are named after their device, and are there
/// only under APPROX_ENERGY. `Compiling` and `Loading` are the seconds that it took to compile a
/// kernel, and to load one from the cache. `Seconds` leaves both out. The name of a `Mapped` record
/// is an `ArrayHeader` and then the array's description, as JSON: its `name`, an element's `size`,
/// and for each of its `fields` a `name`, an `offset`, a `type` as here, a `size` and a `count`.
enum class RecordType : uint32_t {
  Signed,
  Unsigned,
  Real,
  Seconds,
  Joules,
  Compiling,
  Loading,
  Mapped
};

struct ArrayHeader {
  enum Flag : uint32_t {
    /// As it stood on the device. Else as it was copied back.
    OnDevice = 1,
    /// It differs from what was last copied either way. Only an exact run tells.
    Changed = 2,
    /// It holds only some blocks of the array's elements.
    Sampled = 4,
  };

  /// Records are written again in place. This counts up with each writing.
  uint64_t Sequence;
  uint32_t Flags;
  /// The launch of the clock's kernel after which it was taken, or 0 for a result.
  uint32_t Launch;
};

/// Followed by the name, and then by the values.
struct RecordHeader {
  RecordType Type;
  uint32_t ValueSize;
  uint64_t NameSize;
  uint64_t Count;
};

} // namespace approx

#endif
