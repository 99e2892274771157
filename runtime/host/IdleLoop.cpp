#include "IdleLoop.h"

#include "Observer.h"
#include "device/Scalars.h"

#include <cmath>
#include <cstring>
#include <numeric>

namespace approx::host {
namespace {

/// With more of the work than this left, the tracking costs more than it saves.
constexpr double MostBusy = 0.6;
constexpr uint64_t FirstPause = 64, LongestProbeGap = 128;
constexpr size_t MostKeys = 16;

template <class Real, class Word> bool isNear(Word A, Word B, double Threshold) {
  const double Old = device::bitCast<Real>(A), New = device::bitCast<Real>(B);
  return A == B || std::fabs(New - Old) <= Threshold * std::fabs(Old);
}

/// As a double or as two floats, since the array's type is not known yet.
bool isUnchanged(uint64_t A, uint64_t B, double Threshold) {
  return isNear<double>(A, B, Threshold) ||
         (isNear<float>(uint32_t(A), uint32_t(B), Threshold) &&
          isNear<float>(uint32_t(A >> 32), uint32_t(B >> 32), Threshold));
}

std::string describeCauses(uint32_t Causes) {
  return Causes & idle::Unfollowed ? "it makes calls or starts threads that cannot be followed"
         : Causes & idle::Unmapped
             ? "it uses memory that does not stay on the device, as 'target data' would keep it"
         : Causes & idle::Accumulates ? "its iterations add to arrays with atomics"
         : Causes & idle::Scattered   ? "its iterations touch too many places far apart"
                                      : "most of what it reads or writes keeps changing";
}

} // namespace

void IdleLoop::stepAside(const std::string &Why) {
  Owner.note("'idle' stepped aside, since " + Why);
  Skips = false;
  Memory.reset();
  Pause = std::max(2 * Pause, FirstPause);
  NextProbe = Launches + Pause;
}

bool IdleLoop::start() {
  constexpr int64_t MostBlocks = 1 << 15;
  idle::Loop Own = {};
  // A warp at least, so that accesses stay coalesced.
  for (Own.BlockShift = 5; (Trips - 1) >> Own.BlockShift >= MostBlocks;)
    ++Own.BlockShift;
  Own.Memory = Changes.onDevice();
  Own.Trips = Trips;
  Own.BlockCount = BlockCount = uint32_t((Trips - 1) >> Own.BlockShift) + 1;
  Own.Capacity = std::max(128U, 1U << (Own.BlockShift - 3));
  size_t Size = sizeof Own;
  const auto Take = [&](size_t EachBlock) {
    return std::exchange(Size, (Size + BlockCount * EachBlock + 63) / 64 * 64);
  };
  const size_t Blocks = Take(sizeof(idle::Block)), Footprints = Take(8 * size_t(Own.Capacity)),
               Shares = Take(8 * size_t(idle::MostReductions)), Tasks = Take(sizeof(uint32_t));
  if (!Memory.allocate(Changes.Device, Size))
    return false;
  Own.Blocks = Memory.at<idle::Block>(Blocks);
  Own.Footprints = Memory.at<uint64_t>(Footprints);
  Own.Shares = Memory.at<uint64_t>(Shares);
  Own.Tasks = Memory.at<uint32_t>(Tasks);
  Changes.clear(Memory.Where.Address, Size);
  offload::copy(Memory.Where, offload::onHost(&Own), sizeof Own);
  Generation = Changes.generation();
  Latest = {};
  Known.clear();
  return true;
}

bool IdleLoop::takeKey(const LaunchKeys::Key &Own) {
  if (Known.size() == MostKeys && !Known.count(Own))
    return false;
  const auto [Found, IsNew] = Known.try_emplace(Own, 1U << Known.size(), 0);
  auto &[Bit, LastLaunch] = Found->second;
  ++Latest.Launch;
  Latest.KeyBit = Bit;
  if (!IsNew)
    KeyCycle = Latest.Launch - LastLaunch;
  LastLaunch = Latest.Launch;
  return true;
}

bool IdleLoop::prepare(const IdleRequest &Wanted, const offload::Maps &Listed) {
  ++Launches;
  if (!Skips && Launches + 2 < NextProbe)
    return false;
  const LaunchKeys::Key Own = Keys.next(Listed, Changes.Arrays);
  if (!Skips)
    return false;
  if (!Changes.scanWritten(Wanted.Threshold) ||
      ((!Memory || Generation != Changes.generation()) && !start()))
    stepAside("the device has no room for its tables");
  else if (!takeKey(Own))
    stepAside("its launches have more than " + std::to_string(MostKeys) +
              " sets of pointers and integers");
  return Skips;
}

void IdleLoop::plan(const IdleRequest &Wanted) {
  if (!ControlBlock.Address)
    ControlBlock = offload::findGlobal(Changes.Device, Wanted.Block);
  Latest.Since = std::exchange(Latest.Now, Changes.tick());
  // A block's turns must fall on each of the keys that take turns, such as two swapped buffers.
  Latest.Period = Latest.Cycle = Wanted.Period;
  while (Latest.Cycle > 2 && std::gcd(Latest.Cycle, KeyCycle) > 1)
    --Latest.Cycle;
  std::array<uint64_t, 4> Numbers = {0, 0, 0, reinterpret_cast<uintptr_t>(ControlBlock.Address)};
  std::memcpy(Numbers.data(), &Latest, sizeof Latest);
  // Half of each warp's lanes get a block.
  Changes.run(idle::Job::Plan, 2 * int64_t(BlockCount), Memory.Where.Address, Numbers);
}

void IdleLoop::scanAndReview() {
  Changes.scanMarked(Memory.Where.Address, idle::markAt(Latest.Now));
  // Each key needs a launch or two to be recorded.
  const uint32_t Settled = 4 + 2 * uint32_t(Known.size());
  constexpr uint32_t ReviewPeriod = 16;
  if (Latest.Launch < Settled || (Latest.Launch - Settled) % ReviewPeriod)
    return;
  idle::Loop Own = {};
  offload::copy(offload::onHost(&Own), Memory.Where, sizeof Own);
  const idle::Census Counted = Own.Counted[Latest.Launch % 2];
  const int64_t Busy = int64_t(Counted.Running) - int64_t(Counted.Refreshed);
  if (Observer *Watching = Observer::ifEnabled())
    Watching->noteIdleReview(Busy > 0);
  if (double(Busy) > MostBusy * BlockCount)
    stepAside(describeCauses(Own.Causes));
}

void IdleLoop::beginProbe() {
  if (!Skips && Launches >= NextProbe)
    Before = Changes.sample(Trips);
}

/// Recording is costly, so a few samples must first show that the launch leaves much as it was.
void IdleLoop::endProbe(double Threshold) {
  if (Skips || Launches < NextProbe)
    return;
  const std::vector<std::vector<uint64_t>> After = Changes.sample(Trips);
  Skips = After.size() == Before.size();
  for (size_t Array = 0; Skips && Array < After.size(); ++Array) {
    int Changed = 0;
    for (int First = 0; First < int(After[Array].size()); First += idle::SampleWords)
      Changed += !std::equal(&After[Array][First], &After[Array][First] + idle::SampleWords,
                             &Before[Array][First],
                             [&](uint64_t A, uint64_t B) { return isUnchanged(B, A, Threshold); });
    Skips = Changed <= MostBusy * idle::SamplesInArray;
  }
  if (!Skips && Launches > 2)
    Owner.note("'idle' stepped aside, since " + describeCauses(0));
  NextProbe = Launches + std::min(Launches, LongestProbeGap);
}

} // namespace approx::host
