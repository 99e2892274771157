// Every kernel launch passes through here, to get its version, its size and its orders.
#include "Runtime.h"

#include <algorithm>

namespace approx::host {
namespace {

/// libomptarget gives each thread one iteration of the trip count that it is told, and rounds up
/// to whole teams. Rounding down here keeps every thread's share at `Visits` or more.
uint64_t threadsFor(uint64_t TripCount, uint64_t Visits) {
  const uint64_t Threads = std::max<uint64_t>(TripCount / Visits, 1);
  const uint64_t Granule = Threads >= 8192 ? 256 : Threads >= 32 ? 32 : 1;
  return Threads / Granule * Granule;
}

} // namespace

void Runtime::chooseVersion(const KernelEntry &Kernel, offload::Launch &Request) const {
  bool Needed = !Kernel.Exact, AsWritten = true;
  uint32_t Visits = 1;
  for (uint64_t I = 0; I < Kernel.RegionCount; ++I) {
    const auto Found = Live.find(Kernel.Regions[I]);
    if (Found == Live.end())
      return;
    const Region &R = *Found->second.Record;
    Needed |= R.approximates() || R.orders().Counting;
    const Orders &In = R.orders();
    AsWritten &= In.Enabled && !In.Overridden && !In.Counting && !In.BackedOff;
    if (R.approximates())
      Visits = std::max(Visits, R.orders().Visits);
  }
  if (!Needed)
    return;
  Request.Kernel = AsWritten ? Kernel.Written : Kernel.Configured;
  uint64_t &TripCount = Request.Arguments->TripCount;
  if (Kernel.Resized && Visits > 1 && TripCount)
    TripCount = threadsFor(TripCount, Visits);
}

std::vector<Region *> Runtime::watchedBy(const KernelEntry *Kernel) const {
  std::vector<Region *> Found;
  for (Region *R : Watched) {
    const auto IsIt = [&](const Slot *S) { return &S->In == &R->orders(); };
    const bool InKernel =
        Kernel && std::any_of(Kernel->Regions, Kernel->Regions + Kernel->RegionCount, IsIt);
    if (R->approximates() && (InKernel || R->roams()))
      Found.push_back(R);
  }
  return Found;
}

void Runtime::sendOrders(int Device, const std::vector<Region *> &Advancing) {
  const std::unique_lock NoKernels(Launches);
  const std::lock_guard Held(Lock);
  for (Region *R : Advancing)
    R->advanceEpoch();
  for (const auto &[Key, Known] : Live)
    Known.Record->sendOrders(Device);
  if (!std::count(CurrentDevices.begin(), CurrentDevices.end(), Device))
    CurrentDevices.push_back(Device);
}

int Runtime::launch(const KernelEntry *Kernel, offload::Launch Request) {
  const int Device = Allowed ? offload::resolveDevice(Request.Device) : offload::Host;
  if (Device == offload::Host)
    return offload::launch(Request);

  std::unique_lock Held(Lock);
  const std::vector<Region *> Advancing = watchedBy(Kernel);
  const bool Current = std::count(CurrentDevices.begin(), CurrentDevices.end(), Device);
  if (Kernel)
    chooseVersion(*Kernel, Request);
  Held.unlock();
  if (!Current || !Advancing.empty())
    sendOrders(Device, Advancing);

  const std::shared_lock Running(Launches);
  const int Status = offload::launch(Request);
  Held.lock();
  for (Region *R : Advancing)
    if (Status == 0 && R->isGuarded())
      R->reviewLaunch(Device);
  return Status;
}

} // namespace approx::host
