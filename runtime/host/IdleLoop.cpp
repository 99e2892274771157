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

size_t placesOf(const idle::Loop &Own) {
  return size_t((Own.BlockCount - 1) / idle::BlocksInGroup + 1) * Own.Capacity;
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

bool IdleLoop::start(ControlBlock *Block) {
  // A long loop repays a longer plan.
  const int64_t MostBlocks = Trips > 1 << 24 ? 1 << 16 : 1 << 15;
  idle::Loop Own = {};
  // A warp at least, so that accesses stay coalesced.
  for (Own.BlockShift = 5; (Trips - 1) >> Own.BlockShift >= MostBlocks;)
    ++Own.BlockShift;
  Own.Memory = Changes.onDevice();
  Own.Launch = reinterpret_cast<idle::Underway *>(
      offload::findGlobal(Changes.Device, Block).Address + offsetof(ControlBlock, Idle));
  Own.Trips = Trips;
  Own.BlockCount = uint32_t((Trips - 1) >> Own.BlockShift) + 1;
  Own.Capacity = Capacity;
  size_t Size = sizeof Own;
  const auto Take = [&](size_t Bytes) {
    return std::exchange(Size, (Size + Bytes + 127) / 128 * 128);
  };
  const size_t Count = Own.BlockCount, Blocks = Take(Count * sizeof(idle::Block)),
               Shares = Take(Count * idle::MostReductions * sizeof(uint64_t)),
               Tasks = Take((Count + 1) * sizeof(uint32_t)),
               Pages = Take(placesOf(Own) * sizeof(uint32_t)),
               Touches = Take(placesOf(Own) * idle::GranulesInPage * sizeof(uint32_t));
  if (!Memory.allocate(Changes.Device, Size))
    return false;
  Own.Blocks = Memory.at<idle::Block>(Blocks);
  Own.Shares = Memory.at<uint64_t>(Shares);
  Own.Tasks = Memory.at<uint32_t>(Tasks);
  Own.Pages = Memory.at<uint32_t>(Pages);
  Own.Touches = Memory.at<uint32_t>(Touches);
  Changes.clear(Memory.Where.Address, Size);
  offload::copy(Memory.Where, offload::onHost(&Own), sizeof Own);
  Generation = Changes.generation();
  ExpectedSlots = Trips;
  Latest = {};
  Latest.KeyCycle = 1;
  Latest.Now = Changes.tick();
  NextReview = 1;
  SettlesFrom = 0;
  Known.clear();
  return true;
}

void IdleLoop::takeKey() {
  const auto [Found, IsNew] = Known.try_emplace(Key, 1U << Known.size(), 0);
  auto &[Bit, LastLaunch] = Found->second;
  ++Latest.Launch;
  Latest.KeyBit = Bit;
  if (!IsNew)
    Latest.KeyCycle = Latest.Launch - LastLaunch;
  LastLaunch = Latest.Launch;
}

bool IdleLoop::prepare(const IdleRequest &Wanted, const offload::Maps &Listed) {
  ++Launches;
  if (!Skips && Launches + 2 < NextProbe)
    return false;
  Key = Keys.next(Listed, Changes.Arrays);
  if (!Skips)
    return false;
  if (!Changes.scanWritten(Wanted.Threshold) ||
      ((!Memory || Generation != Changes.generation()) && !start(Wanted.Block)))
    stepAside("the device has no room for its tables");
  else if (Known.size() == MostKeys && !Known.count(Key))
    stepAside("its launches have more than " + std::to_string(MostKeys) +
              " sets of pointers and integers");
  return Skips;
}

std::vector<uint64_t> IdleLoop::plan(const IdleRequest &Wanted) {
  takeKey();
  Latest.Since = std::exchange(Latest.Now, Changes.tick());
  // For the launch's stores.
  Changes.tick();
  Latest.ScansSmallArrays = Changes.takeSmallWrites();
  Latest.HasForgotten = Latest.isRecent(Changes.forgottenAt());
  // A block's turns must fall on each of the keys that take turns, such as two swapped buffers.
  Latest.Period = Latest.Cycle = Wanted.Period;
  while (Latest.Cycle > 2 && std::gcd(Latest.Cycle, Latest.KeyCycle) > 1)
    --Latest.Cycle;
  std::vector<uint64_t> Words(1 + idle::RoundWords,
                              reinterpret_cast<uintptr_t>(Memory.Where.Address));
  std::memcpy(&Words[1], &Latest, sizeof Latest);
  return Words;
}

/// The plan needs some teams in any case. One that starts after it has to ask for it, which takes
/// about as long as an iteration. So only the launches that are reviewed try more than run at once.
uint64_t IdleLoop::teamsOf(uint32_t Threads) const {
  constexpr uint64_t Fewest = 256;
  const uint64_t Needed = std::max((ExpectedSlots + Threads - 1) / Threads, Fewest);
  return Latest.Launch == NextReview ? Needed : std::min(Needed, TeamsAtOnce);
}

void IdleLoop::scanAndReview() {
  if (Latest.Watches == idle::Watch::Marks)
    Changes.scanMarked(Latest.Now + 1);
  if (Latest.Watches == idle::Watch::Arrays)
    Changes.Arrays.noteAllWritten();
  if (Latest.Launch != NextReview)
    return;
  idle::Loop Own = {};
  offload::copy(offload::onHost(&Own), Memory.Where, sizeof Own);
  review(Own);
}

void IdleLoop::review(const idle::Loop &Own) {
  constexpr uint32_t FirstPeriod = 16, LongestPeriod = 64, Growth = 4;
  constexpr size_t MostPlaces = 1 << 22;
  const idle::Progress &Planned = Own.Planned[Latest.Launch % 2];
  TeamsAtOnce = std::max<uint64_t>(TeamsAtOnce, Planned.EarlyTeams);
  if (Own.Causes & idle::Scattered && Growth * placesOf(Own) <= MostPlaces) {
    Capacity *= Growth;
    return Memory.reset();
  }
  const idle::Census Counted = Planned.Counted;
  const int64_t Busy = int64_t(Counted.Running) - int64_t(Counted.Refreshed);
  const bool IsTooBusy = double(Busy) > MostBusy * Own.BlockCount;
  ExpectedSlots = uint64_t(Counted.Running) << Own.BlockShift;
  // Each key needs a launch or two to be recorded.
  const uint32_t Settled = SettlesFrom + 5 + 2 * uint32_t(Known.size());
  const auto Watch = [&](idle::Watch How) {
    Latest.Watches = How;
    SettlesFrom = Latest.Launch;
  };
  NextReview = Latest.Launch + 2;
  if (Own.Causes & idle::Unfollowed && Latest.Watches != idle::Watch::Arrays)
    return Watch(idle::Watch::Arrays);
  if (Latest.Launch < Settled)
    return;
  // The probe found the memory at rest, so the stores may only be putting values back.
  if (IsTooBusy && Latest.Watches == idle::Watch::Stores && Latest.Launch < Settled + FirstPeriod)
    return Watch(idle::Watch::Marks);
  NextReview = Latest.Launch + std::clamp(Latest.Launch / 2, FirstPeriod, LongestPeriod);
  if (Observer *Watching = Observer::ifEnabled())
    Watching->noteIdleReview(Busy > 0);
  if (IsTooBusy)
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
