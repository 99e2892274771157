// Every kernel launch passes through here, to get its version, its size and its orders.
#include "Runtime.h"
#include "Storage.h"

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
  const uint32_t Threads = Launch.Threads[0] ? Launch.Threads[0] : Walks ? 64 : 128;
  const uint64_t Teams = (Launch.TripCount + Threads - 1) / Threads;
  if (Launch.Teams[0] || Teams < FewestTeamsToTaper || Teams > MostTeams)
    return;
  Launch.Teams[0] = Teams + (Walks ? FewestTeamsToTaper / 2 : 0);
  Launch.Threads[0] = Threads;
}

void shapeLaunch(uint64_t Shape, const std::vector<Region *> &Regions,
                 offload::KernelArguments &Launch) {
  uint32_t Visits = 1;
  bool Perforates = false;
  for (const Region *R : Regions) {
    Visits = std::max(Visits, R->approximates() ? R->orders().Visits : 1);
    Perforates |= R->approximates() && R->perforates();
  }
  const bool Walks = Shape & OwnsSchedule && Visits > 1;
  if (Walks && Launch.TripCount)
    Launch.TripCount = threadsFor(Launch.TripCount, Visits);
  if (Shape & AnyTeamCount && (Walks || Perforates))
    useSmallTeams(Launch, Walks);
}

/// A lean version, where one holds what is chosen for every `auto` region.
void *configuredVersion(const KernelEntry &Kernel, const std::vector<Region *> &Regions) {
  for (int Lean = 0; Lean < LeanCount; ++Lean) {
    const auto Fits = [&, Held = LeanChoices[Lean]](const Region *R) {
      const uint32_t Chosen = R->chosen() & ~(Every | Storage);
      return !R->isAuto() ||
             (!R->orders().Counting && !(Chosen & ~Held) &&
              (!R->perforates() || R->perforatesLeanly()) &&
              arithmeticKey(Chosen, R->format()) == arithmeticKey(Held, FloatFormat::Float));
    };
    if (Kernel.Lean[Lean] && std::all_of(Regions.begin(), Regions.end(), Fits))
      return Kernel.Lean[Lean];
  }
  return Kernel.Configured;
}

} // namespace

std::vector<Region *> Runtime::chooseVersion(const KernelEntry &Kernel, offload::Launch &Request) {
  std::vector<Region *> Own, Guarded;
  bool Needed = !Kernel.Exact, AsWritten = true, MayRest = true;
  for (uint64_t I = 0; I < Kernel.RegionCount; ++I) {
    const auto Found = Live.find(Kernel.Regions[I]);
    if (Found == Live.end())
      return {};
    Region &R = *Own.emplace_back(Found->second.Record);
    const Orders &In = R.orders();
    Needed |= R.chosen() & ~(Every | Storage) || (R.chosen() & Every && !R.isAuto()) || In.Counting;
    AsWritten &= In.Enabled && !In.Overridden && !In.Counting && !In.BackedOff;
    if (R.isGuarded() && R.approximates()) {
      Guarded.push_back(&R);
      MayRest &= R.guard().mayRest();
    }
  }
  if (!Needed)
    return {};
  if (AsWritten && MayRest)
    for (Region *R : std::exchange(Guarded, {}))
      R->guard().rest();
  Request.Kernel = !AsWritten        ? configuredVersion(Kernel, Own)
                   : Guarded.empty() ? Kernel.Written
                                     : Kernel.Checked;
  shapeLaunch(Kernel.Shape, Own, *Request.Arguments);
  return Guarded;
}

void Runtime::sendOrders(int Device, const std::vector<Region *> &Advancing) {
  const std::unique_lock NoKernels(Launches);
  const std::lock_guard Held(Lock);
  for (Region *R : Advancing)
    if (!R->keepsSamples())
      R->advanceEpoch();
  for (const auto &[Key, Known] : Live)
    Known.Record->sendOrders(Device);
  if (!std::count(CurrentDevices.begin(), CurrentDevices.end(), Device))
    CurrentDevices.push_back(Device);
}

int Runtime::launch(const KernelEntry *Kernel, const NarrowKernels *Narrow,
                    offload::Launch Request) {
  const int Device = Allowed ? offload::resolveDevice(Request.Device) : offload::Host;
  const bool IsTimed = Kernel && !ReportPath.empty();
  // Loading the device's code is no part of a kernel's time.
  if (IsTimed && offload::resolveDevice(Request.Device) != offload::Host)
    offload::transfer({offload::Transfer::Update, nullptr, Request.Device, {}});
  const auto Start = std::chrono::steady_clock::now();
  const int Status = Device == offload::Host ? offload::launch(Request)
                                             : launchOnDevice(Device, Kernel, Narrow, Request);
  const std::chrono::duration<double> Taken = std::chrono::steady_clock::now() - Start;
  for (uint64_t I = 0; IsTimed && I < Kernel->RegionCount; ++I)
    if (Region *Inside = find(Kernel->Regions[I]))
      Inside->countLaunch(Taken.count());
  return Status;
}

int Runtime::launchOnDevice(int Device, const KernelEntry *Kernel, const NarrowKernels *Narrow,
                            offload::Launch Request) {
  std::unique_lock Held(Lock);
  std::vector<Region *> Advancing =
      Kernel ? chooseVersion(*Kernel, Request) : std::vector<Region *>();
  for (Region *R : Watched)
    if (R->roams() && R->approximates() && !std::count(Advancing.begin(), Advancing.end(), R))
      Advancing.push_back(R);
  const bool Current = std::count(CurrentDevices.begin(), CurrentDevices.end(), Device);
  const bool AllKeepSamples = std::all_of(Advancing.begin(), Advancing.end(), [&](const Region *R) {
    return R->keepsSamples() && R->isCurrentOn(Device);
  });
  Held.unlock();
  if (!Current || !AllKeepSamples)
    sendOrders(Device, Advancing);

  const std::shared_lock Running(Launches);
  DeviceStorage *Storage = DeviceStorage::of(Device);
  const int Status = Storage ? Storage->launch(Request, Narrow) : offload::launch(Request);
  Held.lock();
  for (Region *R : Advancing)
    if (Status == 0 && R->isGuarded())
      R->reviewLaunch(Device);
  return Status;
}

} // namespace approx::host
