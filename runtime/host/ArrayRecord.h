// One mapped array's record in APPROX_OUTPUT, which is written again in place.
#ifndef APPROX_RUNTIME_HOST_ARRAYRECORD_H
#define APPROX_RUNTIME_HOST_ARRAYRECORD_H

#include "OpenFile.h"
#include "approx/Records.h"

#include <optional>
#include <vector>

namespace approx::host {

/// The bytes of an array that are recorded, as offsets and sizes. The same in every run.
std::vector<std::pair<int64_t, int64_t>> blocksOf(int64_t Size, int64_t ElementSize, bool Whole);

class ArrayFile {
public:
  struct Record {
    /// Of its `ArrayHeader` and of its values. 0 until it is made.
    int64_t HeaderAt = 0, ValuesAt = 0;
  };

  /// Its values start as zeros.
  Record add(const std::string &Description, int64_t ElementSize, int64_t Bytes);
  void write(const Record &Own, int64_t Offset, const char *Bytes, int64_t Size) {
    put(Own.ValuesAt + Offset, Bytes, Size);
  }
  void stamp(const Record &Own, uint32_t Flags, uint32_t Launch);

private:
  std::optional<OpenFile> File;
  std::string Path;
  int64_t End = 0;
  uint64_t Sequence = 0;

  void put(int64_t At, const void *Bytes, int64_t Size);
};

} // namespace approx::host

#endif
