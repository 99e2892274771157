#include "IdleLaunch.h"

#include "ProcessWide.h"
#include "Transfers.h"

#include <algorithm>

namespace approx::host {
namespace {

thread_local IdleRequest PendingIdleRequest;

/// A multigrid solver launches one kernel with a trip count for each level.
constexpr size_t MostTripCounts = 16;
/// The slots outnumber the iterations a little, and may be counted in an `int`.
constexpr uint64_t MostTrips = (1U << 31) - (1U << 20);

struct AllIdleLoops {
  std::mutex Lock;
  /// By kernel and device, and then by trip count.
  std::map<std::pair<const Kernel *, int>, std::map<uint64_t, IdleLoop>> Loops;

  static std::map<uint64_t, IdleLoop> &of(const Kernel &Own, int Device) {
    AllIdleLoops &All = processWide<Shared::IdleLoops, AllIdleLoops>();
    const std::lock_guard Held(All.Lock);
    return All.Loops[{&Own, Device}];
  }
};

} // namespace

void IdleLaunch::request(const IdleRequest &Wanted) { PendingIdleRequest = Wanted; }

std::string IdleLaunch::obstacleIn(Kernel &Own) const {
  const uint64_t Trips = Call.Arguments->TripCount;
  if (Trips > MostTrips)
    return "its loop has 2^31 iterations or more";
  if (const auto &Loops = AllIdleLoops::of(Own, Changes->Device);
      Loops.size() == MostTripCounts && !Loops.count(Trips))
    return "its loop has had more than " + std::to_string(MostTripCounts) + " trip counts";
  for (const Region *R : Own.Regions)
    if (R && R->isGuarded())
      return "its kernel has a 'tolerance'";
  for (int I = 0; I < Listed.Count; ++I)
    if (Listed.isMapped(I) && !Changes->Arrays.find(Listed, I) &&
        (Listed.Sizes[I] > idle::LargestParameter || (Listed.Mappers && Listed.Mappers[I])))
      return "its kernel maps an array that no 'target data' or 'target enter data' has mapped";
  return Changes->prepare(*Own.Entry.File);
}

/// What `always` copies in must be scanned before the plan, which itself scans the small arrays.
void IdleLaunch::copyInFirst() {
  Types.assign(Listed.Types, Listed.Types + Listed.Count);
  Call.Arguments->Types = Types.data();
  for (int I = 0; I < Listed.Count; ++I) {
    const MappedArrays::Array *Own = Types[I] & openmp::Always && Types[I] & openmp::To
                                         ? Changes->Arrays.find(Listed, I)
                                         : nullptr;
    if (!Own)
      continue;
    if (int64_t Type = openmp::To; !Changes->isSmall(*Own)) {
      Types[I] &= ~Type;
      transferUnseen({offload::Transfer::Update,
                      Call.Location,
                      Changes->Device,
                      {1, &Listed.Pointers[I], &Listed.Pointers[I], &Listed.Sizes[I], &Type,
                       nullptr, nullptr}});
    }
    Changes->Arrays.noteWrite(offload::rangeOf(Listed, I));
  }
}

void IdleLaunch::addArguments(const std::vector<uint64_t> &Words) {
  offload::KernelArguments &All = *Call.Arguments;
  const auto Extend = [&](auto &Own, auto *&Listing, auto Filler) {
    std::remove_reference_t<decltype(Own)> Longer(All.Count + Words.size(), Filler);
    std::copy_n(Listing, All.Count, Longer.data());
    Own = std::move(Longer);
    Listing = Own.data();
  };
  Extend(Bases, All.Bases, nullptr);
  Extend(Pointers, All.Pointers, nullptr);
  Extend(Sizes, All.Sizes, sizeof(uint64_t));
  Extend(Types, All.Types, openmp::Literal | openmp::Parameter);
  if (All.Names)
    Extend(Names, All.Names, nullptr);
  if (All.Mappers)
    Extend(Mappers, All.Mappers, nullptr);
  for (const uint64_t Word : Words) {
    Bases[All.Count] = Pointers[All.Count] = reinterpret_cast<void *>(Word);
    ++All.Count;
  }
}

/// Unless it is told the teams, OpenMP starts a thread for each iteration that it is told of.
void IdleLaunch::shrink() {
  offload::KernelArguments &All = *Call.Arguments;
  if (!All.Threads[0])
    All.Threads[0] = offload::UsualThreads;
  const uint64_t Teams = Loop->teamsOf(All.Threads[0]);
  All.Teams[0] = uint32_t(std::min<uint64_t>(All.Teams[0], Teams));
  All.TripCount = std::min(All.TripCount, Teams * All.Threads[0]);
}

IdleLaunch::IdleLaunch(int Device, Kernel *Own, offload::Launch &Call)
    : Changes(ChangeMap::of(Device)), Call(Call), Given(*Call.Arguments), Listed(Given.maps()),
      Wanted(std::exchange(PendingIdleRequest, {})) {
  Region *Owner = Own && Wanted.Period > 1 ? Own->regionOf(Wanted.Block) : nullptr;
  const uint64_t Trips = Call.Arguments->TripCount;
  if (Changes && Owner)
    Changes->IsUsed = true;
  // Its writes are noted when they are done. It is in a task of its own anyway.
  if (Changes && Changes->IsUsed)
    Call.Arguments->NoWait = false;
  if (!Changes || !Owner || !Trips)
    return;
  Held = std::unique_lock(Changes->Lock);
  if (const std::string Obstacle = obstacleIn(*Own); !Obstacle.empty()) {
    Owner->note("'idle' skips nothing where " + Obstacle);
    Held.unlock();
    return;
  }
  Loop = &AllIdleLoops::of(*Own, Device)
              .try_emplace(Trips, *Changes, *Owner, int64_t(Trips))
              .first->second;
  if (Loop->skips())
    copyInFirst();
  WantsToSkip = Loop->prepare(Wanted, Listed);
}

void IdleLaunch::begin(const Kernel::Choice &Chosen) {
  if (Chosen.Idles) {
    addArguments(Loop->plan(Wanted));
    shrink();
  } else if (Loop) {
    Loop->beginProbe();
  }
}

void IdleLaunch::end(const Kernel::Choice &Chosen) {
  if (Chosen.Idles)
    return Loop->scanAndReview();
  if (!Changes || !Changes->IsUsed)
    return;
  if (!Held)
    Held = std::unique_lock(Changes->Lock);
  Changes->Arrays.noteLaunch(Listed,
                             Chosen.Chosen ? Chosen.Chosen->likelyOn(Changes->Device) : nullptr);
  if (Loop)
    Loop->endProbe(Wanted.Threshold);
}

} // namespace approx::host
