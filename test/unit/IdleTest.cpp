// The scan and the plan of `idle` share their work among a warp's lanes, however many those are.
#include "device/IdlePlan.h"

#include <gtest/gtest.h>
#include <random>
#include <set>

using namespace approx;
using namespace approx::device;

namespace {

constexpr int Pages = 70, Granules = Pages * idle::GranulesInPage;

/// A loop whose block B has granules B and B + 1 in its footprint.
class RestingLoop {
public:
  explicit RestingLoop(int Width) : Width(Width) {
    const auto Begin = reinterpret_cast<uintptr_t>(Field.data());
    Mapped = {Begin, Begin + Field.size() * sizeof(Page), 0, idle::Others};
    Memory = {&Mapped, 1, PageTimes.data(), Hashes.data(), Marks.data(), 0};
    Own = {&Memory,
           Blocks.data(),
           Footprints.data(),
           Shares.data(),
           Tasks.data(),
           Count,
           Count,
           0,
           Capacity,
           0,
           0,
           0,
           {}};
    for (uint64_t Block = 0; Block < Count; ++Block) {
      Blocks[Block].Verified = Blocks[Block].IsClosed = true;
      for (const uint64_t Granule : {Block, Block + 1})
        Footprints[Block * Capacity + Granule - Block] =
            (Granule / idle::GranulesInPage + 1) << 32 | 1U << Granule % idle::GranulesInPage;
    }
    run(idle::Job::Scan, {1, 0, Pages});
  }

  void store(int Granule, char Value) {
    char &Byte = Field[Granule / idle::GranulesInPage]
                     .Bytes[Granule % idle::GranulesInPage * idle::GranuleSize + Granule % 251];
    Byte = Value;
    Marks[placeOfMark(reinterpret_cast<uintptr_t>(&Byte))] = Mark;
  }

  std::set<uint32_t> blocksThatRun() {
    run(idle::Job::ScanMarked, {2, Pages, Mark});
    ControlBlock Region = {};
    constexpr uint32_t Never = 1 << 30;
    simulate([&] { planLoop(Own, {3, 1, 1, 1, Never, Never}, Region); });
    std::set<uint32_t> Found;
    for (uint64_t I = 0; I < Own.Counted[1].Running; ++I)
      Found.insert(Tasks[I] & idle::NumberMask);
    return Found;
  }

private:
  struct alignas(1 << idle::PageShift) Page {
    char Bytes[1 << idle::PageShift];
  };
  static constexpr uint32_t Count = Granules - 1, Capacity = 4, Mark = 7;

  const int Width;
  std::vector<Page> Field{Pages};
  std::vector<uint32_t> PageTimes = std::vector<uint32_t>(Pages),
                        Tasks = std::vector<uint32_t>(Count);
  std::vector<idle::Granule> Hashes{Granules};
  std::vector<uint8_t> Marks = std::vector<uint8_t>(idle::MarkCount);
  std::vector<idle::Block> Blocks{Count};
  std::vector<uint64_t> Footprints = std::vector<uint64_t>(size_t(Count) * Capacity),
                        Shares = std::vector<uint64_t>(size_t(Count) * idle::MostReductions);
  idle::Array Mapped;
  idle::Changes Memory;
  idle::Loop Own;

  void simulate(const std::function<void()> &Work) const {
    lanes::simulate(Width, std::vector(size_t(2) * Width, true), Work);
  }
  void run(idle::Job Job, const uint64_t (&Numbers)[4]) {
    simulate([&] { doIdleJob(Memory, &Own, Job, Numbers); });
  }
};

TEST(IdleTest, WakesJustTheBlocksWhoseMemoryChanged) {
  std::mt19937 Random(16);
  for (const int Width : {1, 32, 64}) {
    RestingLoop Loop(Width);
    std::set<uint32_t> Expected;
    for (int Granule = 1; Granule < Granules - 1; Granule += 1 + int(Random() % 90)) {
      const bool Changes = Random() % 2;
      Loop.store(Granule, char(Changes));
      if (Changes)
        Expected.insert({uint32_t(Granule - 1), uint32_t(Granule)});
    }
    EXPECT_EQ(Loop.blocksThatRun(), Expected) << "width " << Width;
  }
}

} // namespace
