// Every kernel launch passes through here, to get its version, its size and its settings.
#include "Attachments.h"
#include "DeviceStorage.h"
#include "IdleLaunch.h"
#include "Mappings.h"
#include "Observer.h"
#include "Runtime.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace approx::host {
namespace {

/// libomptarget gives each thread one iteration of the trip count that it is told, and rounds up
/// to whole teams. Rounding down here keeps every thread's share at `Visits` or more.
uint64_t threadsFor(uint64_t TripCount, uint64_t Visits) {
  const uint64_t Threads = std::max<uint64_t>(TripCount / Visits, 1);
  const uint64_t Granule = Threads >= 8192 ? 256 : Threads >= 32 ? 32 : 1;
  return Threads / Granule * Granule;
}

/// libomptarget stops at a few thousand teams, which then take turns with the iterations. A launch
/// that approximation has made short would spend much of its time waiting for the last of them.
void useSmallTeams(offload::KernelArguments &Launch, bool Walks) {
  constexpr uint64_t MostTeams = 65536;
  const uint32_t Threads = Launch.Threads[0] ? Launch.Threads[0]
                           : Walks           ? 64
                                             : offload::UsualThreads;
  const uint64_t Teams = (Launch.TripCount + Threads - 1) / Threads;
  if (Launch.Teams[0] || Teams < FewestTeamsToTaper || Teams > MostTeams)
    return;
  Launch.Teams[0] = Teams + (Walks ? FewestTeamsToTaper / 2 : 0);
  Launch.Threads[0] = Threads;
}

void shapeLaunch(uint64_t Flags, const Kernel::Choice &Chosen, offload::KernelArguments &Launch) {
  const bool Walks = Flags & KernelEntry::OwnsSchedule && Chosen.Visits > 1;
  if (Walks && Launch.TripCount)
    Launch.TripCount = threadsFor(Launch.TripCount, Chosen.Visits);
  if (Chosen.Threads)
    Launch.Threads[0] = Chosen.Threads;
  // A smaller input than the tuner's needs no teams that would have nothing to do.
  if (const uint64_t Threads = Launch.Threads[0] ? Launch.Threads[0] : offload::UsualThreads;
      Chosen.Teams)
    Launch.Teams[0] = std::min<uint64_t>(Chosen.Teams, Launch.TripCount / Threads + 1);
  if (Flags & KernelEntry::AnyTeamCount && (Walks || Chosen.Perforates))
    useSmallTeams(Launch, Walks);
}

} // namespace

Kernel &Runtime::kernelOf(KernelEntry &Entry) {
  Kernel &Own = stateIn<Kernel>(Entry.State, Entry);
  for (size_t I = 0; I < Entry.RegionCount; ++I) {
    const auto Found = Live.find(Entry.Regions[I].Block);
    // Other threads read them without the lock.
    if (Region *Record = Found == Live.end() ? nullptr : Found->second.Record;
        Own.Regions[I] != Record)
      Own.Regions[I] = Record;
  }
  return Own;
}

void *Runtime::hostVersion(KernelEntry &Entry, uint32_t Surrounding) {
  std::unique_lock Held(Lock);
  Variant *Chosen = kernelOf(Entry).choose(Surrounding, /*OnHost=*/true).Chosen;
  Held.unlock();
  return Chosen->wideOn(offload::Host);
}

/// Whether the tools' control leaves out this whole launch. Within a kernel, `Kernel::choose` does.
bool Runtime::leavesOut(const KernelEntry *Entry, uint32_t Surrounding) {
  const std::lock_guard Held(Lock);
  for (const auto &[Block, Known] : Live) {
    const Region &R = *Known.Record;
    if (!R.isLeftOut())
      continue;
    // The work of a mapping is that of the kernels.
    if ((R.compiled().Techniques & ~Auto) == Storage || (Surrounding && R.chosen() & Arithmetic) ||
        (Entry && Entry->Flags & KernelEntry::IsOpen &&
         std::any_of(
             Entry->Regions, Entry->Regions + Entry->RegionCount,
             [Block = Block](const KernelRegion &Inside) { return Inside.Block == Block; })))
      return true;
  }
  return false;
}

int Runtime::launch(KernelEntry *Entry, uint32_t Surrounding, offload::Launch Request) {
  std::vector<int64_t> Settled = settleAttachments(Request.Device, Request.Arguments->maps());
  if (!Settled.empty())
    Request.Arguments->Types = Settled.data();
  Observer *Watching = Observer::ifEnabled();
  const int Device = Watching ? offload::resolveDevice(Request.Device) : offload::Host;
  if (Device == offload::Host)
    return launchTimed(Entry, Surrounding, Request);
  std::vector<Region *> Inside;
  if (const std::lock_guard Held(Lock); Entry)
    Inside = kernelOf(*Entry).Regions;
  const bool IsSkipped = !Observation::get().LeftOut.empty() && leavesOut(Entry, Surrounding);
  if (IsSkipped || std::any_of(Inside.begin(), Inside.end(),
                               [](const Region *R) { return R && R->isLeftOut(); }))
    Watching->noteLeftOut();
  return Watching->aroundLaunch(Device, Entry, Inside, Request, [&](const offload::Launch &Alone) {
    return IsSkipped ? 0 : launchTimed(Entry, Surrounding, Alone);
  });
}

int Runtime::launchTimed(KernelEntry *Entry, uint32_t Surrounding, offload::Launch Request) {
  const int Device = offload::resolveDevice(Request.Device);
  const auto Now = [] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
               .count() -
           SpecializingTime::totals().Seconds;
  };
  if (Mappings *Tracked = Mappings::ifEnabled(); Tracked && Device != offload::Host)
    Tracked->noteLaunch(Device, *Request.Arguments);
  const bool IsTimed = Entry && Entry->RegionCount && !ReportPath.empty();
  // Loading the device's code is no part of a kernel's time, and running it is. Under `nowait` the
  // launch is in a task of its own anyway.
  if (IsTimed && Device != offload::Host) {
    offload::loadImages(Device);
    Request.Arguments->NoWait = false;
  }
  const double Start = IsTimed ? Now() : 0;
  const int Status = !Allowed || Device == offload::Host
                         ? offload::launch(Request)
                         : launchOnDevice(Device, Entry, Surrounding, Request);
  for (uint64_t I = 0; IsTimed && I < Entry->RegionCount; ++I)
    if (Region *Inside = find(Entry->Regions[I].Block))
      Inside->countLaunch(Now() - Start);
  return Status;
}

int Runtime::launchOnDevice(int Device, KernelEntry *Entry, uint32_t Surrounding,
                            offload::Launch Request) {
  std::unique_lock Held(Lock);
  Kernel *Own = Entry ? &kernelOf(*Entry) : nullptr;
  Held.unlock();
  IdleLaunch Idling(Device, Own, Request);
  Held.lock();
  const bool IsOpen = !Entry || Entry->Flags & KernelEntry::IsOpen;
  const auto Reachable = [&](bool WithOwn) {
    std::set<Region *> Found = IsOpen ? Callable : std::set<Region *>();
    if (WithOwn && Own)
      for (Region *R : Own->Regions)
        Found.insert(R);
    Found.erase(nullptr);
    return Found;
  };
  ReaderEnded.wait(Held, [&] {
    const std::set<Region *> Found = Reachable(true);
    return std::none_of(Found.begin(), Found.end(),
                        [&](const Region *R) { return R->mustWaitOn(Device); });
  });

  const uint64_t Trips = Request.Arguments->TripCount;
  Kernel::Choice Chosen = {};
  if (Own) {
    Chosen = Own->choose(Surrounding, /*OnHost=*/false, Idling.wantsToSkip());
    shapeLaunch(Entry->Flags, Chosen, *Request.Arguments);
    for (Region *R : Own->Regions)
      if (R && (R->approximates() || R->settings().Counting))
        R->visit(Device);
  }
  const std::set<Region *> Read = Reachable(Chosen.ReadsSettings);
  std::vector<Region *> Advancing = Chosen.Checked;
  for (Region *R : Read)
    if (R->needsEpochs() && R->approximates() && !std::count(Advancing.begin(), Advancing.end(), R))
      Advancing.push_back(R);
  for (Region *R : Advancing)
    if (!R->keepsSamples())
      R->advanceEpoch(Trips);
  for (Region *R : Read)
    R->beginReading(Device);
  // The settings must stay, and the samples be read, until the kernel has ended.
  if (Chosen.ReadsSettings || !Advancing.empty())
    Request.Arguments->NoWait = false;
  Held.unlock();

  Idling.begin(Chosen);
  int Status = 0;
  if (DeviceStorage *Storage = DeviceStorage::of(Device)) {
    Status = Storage->launch(Request, Chosen.Chosen);
  } else {
    Request.Kernel = Chosen.Chosen ? Chosen.Chosen->wideOn(Device) : Request.Kernel;
    Status = offload::launch(Request);
  }
  Idling.end(Chosen);
  if (Read.empty())
    return Status;
  Held.lock();
  for (Region *R : Advancing)
    if (Status == 0 && R->isGuarded())
      R->reviewLaunch(Device);
  for (Region *R : Read)
    R->endReading(Device);
  ReaderEnded.notify_all();
  return Status;
}

} // namespace approx::host
