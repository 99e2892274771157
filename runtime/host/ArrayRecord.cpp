#include "ArrayRecord.h"

#include "Messages.h"
#include "device/Scalars.h"

#include <cstring>
#include <fcntl.h>

namespace approx::host {

std::vector<std::pair<int64_t, int64_t>> blocksOf(int64_t Size, int64_t ElementSize, bool Whole) {
  constexpr int64_t SampledBlocks = 64, SampledBlockSize = 64 << 10, LongestBlock = 64 << 20;
  const int64_t Count = Size / ElementSize,
                Sampled = std::max<int64_t>(SampledBlockSize / ElementSize, 1);
  std::vector<std::pair<int64_t, int64_t>> Blocks;
  if (Whole || Count <= SampledBlocks * Sampled) {
    const int64_t Step = std::max<int64_t>(LongestBlock / ElementSize, 1);
    for (int64_t First = 0; First < Count; First += Step)
      Blocks.emplace_back(First * ElementSize, std::min(Step, Count - First) * ElementSize);
    return Blocks;
  }
  // One block from each stretch, at no regular place, which could be the same column of every row.
  for (int64_t Stretch = Count / SampledBlocks, I = 0; I < SampledBlocks; ++I)
    Blocks.emplace_back((I * Stretch + (I ? device::scatter(I) % (Stretch - Sampled + 1) : 0)) *
                            ElementSize,
                        Sampled * ElementSize);
  return Blocks;
}

void ArrayFile::put(int64_t At, const void *Bytes, int64_t Size) {
  for (int64_t Done = 0, Put = 0; Done < Size; Done += Put)
    if ((Put = TEMP_FAILURE_RETRY(pwrite(File->number(), static_cast<const char *>(Bytes) + Done,
                                         Size - Done, At + Done))) <= 0)
      stop("cannot write '" + Path + "', in APPROX_OUTPUT: " + std::strerror(errno));
}

ArrayFile::Record ArrayFile::add(const std::string &Description, int64_t ElementSize,
                                 int64_t Bytes) {
  if (!File) {
    Path = environment("APPROX_OUTPUT") + "/" + processName() + "-mapped.records";
    File.emplace(open(Path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    put(0, RecordsMagic.data(), End = RecordsMagic.size());
  }
  const RecordHeader Header = {RecordType::Mapped, uint32_t(ElementSize),
                               sizeof(ArrayHeader) + Description.size(),
                               uint64_t(Bytes / ElementSize)};
  const Record Made = {End + int64_t(sizeof Header),
                       End + int64_t(sizeof Header + Header.NameSize)};
  put(End, &Header, sizeof Header);
  put(Made.HeaderAt + int64_t(sizeof(ArrayHeader)), Description.data(),
      int64_t(Description.size()));
  End = Made.ValuesAt + Bytes;
  if (Bytes)
    put(End - 1, "", 1);
  return Made;
}

void ArrayFile::stamp(const Record &Own, uint32_t Flags, uint32_t Launch) {
  const ArrayHeader Header = {++Sequence, Flags, Launch};
  put(Own.HeaderAt, &Header, sizeof Header);
}

} // namespace approx::host
