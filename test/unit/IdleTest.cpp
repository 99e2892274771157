// The scan, the recording and the plan of `idle` share their work among a team's threads and a
// warp's lanes, however many those are.
#include "device/IdlePlan.h"
#include "device/IdleVisit.h"

#include <gtest/gtest.h>
#include <random>
#include <set>

using namespace approx;
using namespace approx::device;

namespace {

constexpr int Granules = 300, Iterations = 32, Blocks = Granules - 1;
using BlockSet = std::set<uint32_t>;

/// A loop whose block B reads granules B and B + 1.
class RestingLoop {
public:
  RestingLoop(int Lanes, int Threads) : Lanes(Lanes), Threads(Threads) {
    Mapped = {addressOf(0), addressOf(Granules), idle::Others, false};
    Memory = {&Mapped, 1, stampsIn(Changed), stampsIn(Marked), Hashes.data()->Each, 0, 0};
    Own.Memory = &Memory;
    Own.Launch = &Launch;
    Own.Blocks = States.data();
    Own.Pages = Pages.data()->Each;
    Own.Touches = Touches.data()->Each;
    Own.Shares = Shares.data();
    Own.Tasks = Tasks.data();
    Own.Trips = int64_t(Blocks) * Iterations;
    Own.BlockCount = Blocks;
    Own.BlockShift = 5;
    Own.Capacity = Capacity;
    scan(idle::Job::Scan, Mapped.Begin, Mapped.End);
  }

  /// Returns the blocks that ran.
  BlockSet launch() {
    constexpr uint32_t Never = 1 << 30;
    Clock += 2;
    Latest = {Clock - 1, Latest.Now, Latest.Launch + 1,   Never, Never,
              1,         1,          idle::Watch::Stores, false, false};
    simulate([&] { planLaunch(Own, Latest, Lanes > 32); });
    for (uint32_t First = 0; First < Launch.Running; First += Threads)
      simulate([&] { visit(First + lanes::thread()); });
    BlockSet Ran;
    for (uint32_t I = 0; I < Launch.Running / Iterations; ++I)
      Ran.insert(Tasks[I] & idle::NumberMask);
    return Ran;
  }

  /// As by a loop whose stores only leave marks.
  void store(int Granule, char Value) {
    Field[Granule].Bytes[Granule % 251] = Value;
    Memory.Marked.set(addressOf(Granule), Mark);
  }
  void scanMarked() { scan(idle::Job::ScanMarked, Mark, 0); }

private:
  struct alignas(idle::GranuleSize) Granule {
    char Bytes[idle::GranuleSize];
  };
  using Table = std::vector<idle::Quad>;
  static constexpr uint32_t Covered = 512, Capacity = 8, Mark = 7,
                            Places = (Blocks / idle::BlocksInGroup + 1) * Capacity;

  const int Lanes, Threads;
  std::vector<Granule> Field{Granules};
  Table Changed{Covered}, Marked{Covered}, Hashes{Covered}, Pages{Places},
      Touches{size_t(Places) * idle::GranulesInPage};
  std::vector<idle::Block> States{Blocks};
  std::vector<uint32_t> Tasks = std::vector<uint32_t>(Blocks + 1);
  std::vector<uint64_t> Shares = std::vector<uint64_t>(size_t(Blocks) * idle::MostReductions);
  idle::Array Mapped;
  idle::Changes Memory;
  idle::Underway Launch = {};
  idle::Loop Own = {};
  idle::Round Latest = {};
  uint32_t Clock = 0;

  uint64_t addressOf(int Index) const { return reinterpret_cast<uintptr_t>(Field.data() + Index); }
  static idle::Stamps stampsIn(Table &Words) {
    return {Words[Covered / 2].Each, Words.data()->Each, Covered - 1, 0};
  }
  void simulate(const std::function<void()> &Work) const {
    lanes::simulate(Lanes, std::vector(size_t(Threads), true), Work);
  }
  void scan(idle::Job Job, uint64_t First, uint64_t Second) {
    ++Clock;
    simulate([&] { doIdleJob(Memory, &Mapped, Job, Clock, First, Second); });
  }

  /// The slots past the list repeat its last, since the simulated lanes cannot part.
  void visit(uint32_t Slot) {
    const bool IsListed = Slot < Launch.Running;
    Slot = least(Slot, Launch.Running - 1);
    uint64_t Log[2];
    const idle::Recorder Recorder = {Log, nullptr, nullptr, 0, 0};
    idle::Visit V;
    beginVisit(V, Launch, Tasks[Slot / Iterations], false);
    for (const uint32_t Granule : {blockOf(V), blockOf(V) + 1}) {
      const uint64_t Address = addressOf(int(Granule)) + uint64_t(8) * (Slot % Iterations);
      traceAccess(V, Address);
      logAccess(V, Recorder, Log, 0, Address, 1, idle::Others);
    }
    if (Launch.Records)
      endRecording(V, Recorder);
    addToTrace(V, IsListed ? scatter(V.Trace) : 0);
  }
};

TEST(IdleTest, WakesJustTheBlocksWhoseMemoryChanged) {
  std::mt19937 Random(16);
  for (const auto &[Lanes, Threads] : {std::pair(1, 1), {32, 40}, {32, 160}, {64, 128}}) {
    SCOPED_TRACE(testing::Message() << Threads << " threads in warps of " << Lanes);
    RestingLoop Loop(Lanes, Threads);
    EXPECT_EQ(Loop.launch().size(), size_t(Blocks)) << "to be recorded";
    EXPECT_EQ(Loop.launch().size(), size_t(Blocks)) << "to confirm their footprints";
    EXPECT_EQ(Loop.launch(), BlockSet());
    BlockSet Expected;
    for (int Granule = 1; Granule < Granules - 1; Granule += 1 + int(Random() % 20)) {
      const bool Changes = Random() % 2;
      Loop.store(Granule, char(Changes));
      if (Changes)
        Expected.insert({uint32_t(Granule - 1), uint32_t(Granule)});
    }
    Loop.scanMarked();
    EXPECT_EQ(Loop.launch(), Expected);
    EXPECT_EQ(Loop.launch(), Expected) << "to see that they are at rest";
    EXPECT_EQ(Loop.launch(), BlockSet());
  }
}

/// A store and a scan must agree on what a change is.
template <class Word, class Real> void compareStoresWithScans() {
  std::mt19937_64 Random(16);
  const Word Sign = bitCast<Word>(Real(-0.0));
  for (int Case = 0; Case < 20000; ++Case) {
    const int Dropped = int(Random() % 53);
    const Word Near = bitCast<Word>(Real(Random() % 3)), Noise = Word(1) << Random() % 23,
               Old = (Near + Word(Random()) % Noise) ^ (Random() % 4 ? 0 : Sign),
               New = Near + Word(Random()) % Noise;
    ASSERT_EQ(differ(Old, New, Dropped), withoutDigits(Old, Dropped) != withoutDigits(New, Dropped))
        << std::hex << Old << " and " << New << " without " << std::dec << Dropped << " bits";
  }
  EXPECT_TRUE(differ(Sign, Word(0), 0));
  EXPECT_FALSE(differ(Sign, Word(0), 1));
  const Word One = bitCast<Word>(Real(1));
  EXPECT_FALSE(differ(Word(One - 1), Word(One + 1), 40));
  EXPECT_TRUE(differ(One, bitCast<Word>(Real(1.001)), 40));
}

TEST(IdleTest, StoresRoundAsScansDo) {
  compareStoresWithScans<uint64_t, double>();
  compareStoresWithScans<uint32_t, float>();
}

} // namespace
