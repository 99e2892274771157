#include "Staging.h"

#include "Half.h"
#include "Timeline.h"
#include "device/Conversion.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <sched.h>
#include <thread>
#include <vector>

namespace approx::host {
namespace {

/// In narrow bytes. Threads and page-locked memory take some milliseconds to get.
constexpr int64_t PieceSize = 1 << 20, FewestSharedPieces = 4;
constexpr int MostThreads = 16;

/// An MPI launcher or a batch system may have left the process only a few.
int threadCount() {
  cpu_set_t Allowed;
  return sched_getaffinity(0, sizeof Allowed, &Allowed)
             ? 1
             : std::min(CPU_COUNT(&Allowed), MostThreads);
}

/// With the formats as constants, each loop is a few instructions.
template <int CellSize, FloatFormat Format>
void convertCells(char *Wide, char *Narrow, int64_t Count, NarrowCopy::Direction Way) {
  const Scalar OfWide = device::realOfSize(CellSize), OfNarrow = device::narrowReal(Format);
  const auto Rounded = [&](int64_t I) -> device::Bits {
    const double Value = device::toDouble(OfWide, device::load(OfWide, Wide + I * CellSize));
    return Format == FloatFormat::Half ? halfOf(Value) : device::fromDouble(OfNarrow, Value);
  };
  for (int64_t I = 0; Way == NarrowCopy::Send && I < Count; ++I)
    device::store(OfNarrow, Narrow + I * sizeOf(Format), Rounded(I));
  for (int64_t I = 0; Way != NarrowCopy::Send && I < Count; ++I)
    if (const device::Bits Value = device::load(OfNarrow, Narrow + I * sizeOf(Format));
        Way == NarrowCopy::Fetch || Rounded(I) != Value)
      device::store(OfWide, Wide + I * CellSize,
                    device::fromDouble(OfWide, Format == FloatFormat::Half
                                                   ? doubleOfHalf(Value)
                                                   : device::toDouble(OfNarrow, Value)));
}

void convertPiece(const NarrowCopy &Copy, char *Wide, char *Narrow, int64_t Count) {
#define APPROX_FORMAT(Name, Spelling, Size, ...)                                                   \
  if constexpr (isNarrow(FloatFormat::Name))                                                       \
    if (Copy.Format == FloatFormat::Name)                                                          \
      (Copy.CellSize == 8 ? convertCells<8, FloatFormat::Name>                                     \
                          : convertCells<4, FloatFormat::Name>)(Wide, Narrow, Count, Copy.Way);
#include "approx/Formats.def"
}

} // namespace

void Staging::copy(const NarrowCopy &Wanted) {
  const int64_t Size = sizeOf(Wanted.Format), CellsOfPiece = PieceSize / Size,
                Pieces = (Wanted.Cells + CellsOfPiece - 1) / CellsOfPiece;
  std::atomic<int64_t> Next = 0;
  const auto Work = [&](char *Buffer) {
    for (int64_t First; (First = Next++ * CellsOfPiece) < Wanted.Cells;) {
      const int64_t Count = std::min(CellsOfPiece, Wanted.Cells - First);
      const offload::Place There = Wanted.Narrow + First * Size, Here = offload::onHost(Buffer);
      if (Wanted.Way != NarrowCopy::Send)
        offload::copy(Here, There, Count * Size);
      {
        const Timeline::Span Converting(Timeline::current(), Timeline::HostClock);
        convertPiece(Wanted, Wanted.OnHost + First * Wanted.CellSize, Buffer, Count);
      }
      if (Wanted.Way == NarrowCopy::Send)
        offload::copy(There, Here, Count * Size);
    }
  };
  if (Pieces < FewestSharedPieces)
    return Work(std::vector<char>(std::min(Wanted.Cells * Size, PieceSize)).data());

  // The threads' copies and conversions overlap, so only the whole can be timed.
  const Timeline::Span Whole(Timeline::current(), Timeline::HostClock);
  static const int Threads = threadCount();
  if (!Pinned && !(Pinned = offload::allocatePinned(Wanted.Narrow.Device, Threads * PieceSize)))
    Pinned = new char[Threads * PieceSize];
  std::vector<std::thread> Workers;
  for (int Thread = 0; Thread < std::min<int64_t>(Threads, Pieces); ++Thread)
    Workers.emplace_back([&, Thread] {
      const Timeline::Span Uncounted(nullptr);
      Work(Pinned + Thread * PieceSize);
    });
  for (std::thread &Worker : Workers)
    Worker.join();
}

} // namespace approx::host
