// What a program leaves in the folder named by APPROX_OUTPUT, for the tools to compare: one file
// for each process, holding `RecordsMagic` and then any number of records.
#ifndef APPROX_RECORDS_H
#define APPROX_RECORDS_H

#include <cstdint>
#include <string_view>

namespace approx {

/// Ends in the format's version.
constexpr std::string_view RecordsMagic = "APPROXO2";
/// Version 1 had no records of specializing.
constexpr std::string_view FirstRecordsMagic = "APPROXO1";

/// The first three are those of `approx_type`. Joules are named after their device, and are there
/// only under APPROX_ENERGY. The last two are the seconds that it took to compile a kernel, and to
/// load one from the cache. `Seconds` leaves both out.
enum class RecordType : uint32_t { Signed, Unsigned, Real, Seconds, Joules, Compiling, Loading };

/// Followed by the name, and then by the values.
struct RecordHeader {
  RecordType Type;
  uint32_t ValueSize;
  uint64_t NameSize;
  uint64_t Count;
};

} // namespace approx

#endif
