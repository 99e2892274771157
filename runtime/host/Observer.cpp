#include "Observer.h"

#include "Cupti.h"
#include "Messages.h"
#include "ProcessWide.h"
#include "Region.h"
#include "SavedFile.h"
#include "Transfers.h"

#include <csignal>
#include <nlohmann/json.hpp>

namespace approx::host {
namespace {

Observer &instance() { return processWide<Shared::Observer, Observer>(); }

} // namespace

/// Counts its life as the observer's time, less that of what it is resumed for.
class Observer::Pause {
public:
  explicit Pause(Observer &Owner) : Owner(Owner) {}
  Pause(const Pause &) = delete;
  ~Pause() { Owner.PausedNanoseconds += elapsed(); }

  void resumeFor(Timeline::Account *Charged, const std::function<void()> &Act) {
    Owner.PausedNanoseconds += elapsed();
    {
      const Timeline::Span Running(Charged);
      Act();
    }
    elapsed();
  }

private:
  Observer &Owner;
  const Timeline::Span Uncounted{nullptr};
  std::chrono::steady_clock::time_point Since = std::chrono::steady_clock::now();

  int64_t elapsed() {
    const auto Now = std::chrono::steady_clock::now();
    return std::chrono::nanoseconds(Now - std::exchange(Since, Now)).count();
  }
};

/// A forked child shares the parent's file of records, and cannot use its devices.
Observer *Observer::ifEnabled() {
  return Observation::get().Watches && !instance().IsFinished && instance().Process == getpid()
             ? &instance()
             : nullptr;
}

double Observer::pausedSeconds() {
  return Observation::get().Watches ? 1e-9 * double(instance().PausedNanoseconds) : 0;
}

void Observer::prepare(int Device) {
  // Loading the device's code is no part of a kernel's time.
  if (const std::lock_guard Held(Lock); Prepared.insert(Device).second)
    offload::loadImages(Device);
  std::call_once(Started, [&] {
    const Pause Starting(*this);
    Timeline::ifEnabled()->start();
    // Later than the regions' and the drivers' handlers, so that it runs before them.
    std::atexit(finish);
    // A program that checks its own result may end so. So may OpenMP, with a lock held.
    const auto OnAbort = [](int) {
      alarm(10);
      finish();
    };
    if (const auto Own = std::signal(SIGABRT, OnAbort); Own != SIG_DFL)
      std::signal(SIGABRT, Own);
  });
}

void Observer::aroundTransfer(int Device, const offload::Transfer &Call,
                              const std::function<void()> &Act) {
  prepare(Device);
  Pause Recording(*this);
  Arrays.aroundTransfer(Device, Call, [&](const std::string &Names) {
    const bool Sends = Call.Kind == offload::Transfer::Begin ||
                       (Call.Kind == offload::Transfer::Update && Call.Listed.Count &&
                        Call.Listed.Types[0] & openmp::To);
    Recording.resumeFor(
        Timeline::transferAccount(Names.empty()
                                      ? "other copies"
                                      : (Sends ? "to the device: " : "from the device: ") + Names),
        Act);
  });
}

void Observer::noteAllocation(offload::Place Start, size_t Size) {
  prepare(Start.Device);
  const Pause Recording(*this);
  Arrays.noteAllocation(Start, Size);
}

void Observer::aroundCopy(offload::Place To, offload::Place From, size_t Size,
                          const std::function<void()> &Act) {
  Pause Recording(*this);
  Arrays.aroundCopy(To, From, Size, [&] {
    Recording.resumeFor(Timeline::transferAccount("omp_target_memcpy"), Act);
  });
}

void Observer::noteRelease(offload::Place Start) {
  const Pause Recording(*this);
  Arrays.noteRelease(Start);
}

uint64_t Observer::countLaunch(int Device, KernelEntry *Entry, const std::vector<Region *> &Regions,
                               int64_t Bytes) {
  const std::lock_guard Held(Lock);
  KernelSeen &Own = Kernels[Entry ? Entry->Name : "other kernels"];
  Own.Bytes += double(Bytes);
  if (Own.Launches++ || !Entry)
    return Own.Launches;
  Own.Title = Entry->Title;
  Own.Flags = Entry->Flags;
  for (size_t I = 0; I < Regions.size(); ++I)
    if (Regions[I])
      Own.Regions.emplace_back(Regions[I]->label(), Regions[I]->compiled().Identity,
                               Entry->Regions[I].Techniques);
  if (Observation::get().Exports) {
    const SavedFile::OnTarget &Saved = SavedFile::on(*Entry->File, Device);
    Own.SavedFile = hexOf(Saved.digest());
    Own.Specializer = Entry->File->Specializer;
    if (!rankOfProcess())
      leaveFile(Own.SavedFile + ".ir", Saved.read(Saved.Header.Bytes, Saved.Header.Size));
  }
  return Own.Launches;
}

int Observer::aroundLaunch(int Device, KernelEntry *Entry, const std::vector<Region *> &Regions,
                           const offload::Launch &Call,
                           const std::function<int(const offload::Launch &)> &Act) {
  prepare(Device);
  offload::KernelArguments Arguments = *Call.Arguments;
  const offload::Maps Listed = Call.Arguments->maps();
  // What a mapper maps stays with the launch. Mapped twice, it would lose its attached pointers.
  std::set<int> WithMappers;
  const auto FamilyOf = [&](int I) { return Listed.parentOf(I) < 0 ? I : Listed.parentOf(I); };
  for (int I = 0; Listed.Mappers && I < Listed.Count; ++I)
    if (Listed.Mappers[I])
      WithMappers.insert(FamilyOf(I));
  std::vector<int64_t> Types(Listed.Types, Listed.Types + Listed.Count), OuterTypes = Types;
  offload::Maps Outer = Listed;
  Outer.Types = OuterTypes.data();
  Outer.Mappers = nullptr;
  bool HasMaps = false;
  for (int I = 0; I < Listed.Count; ++I) {
    if (WithMappers.count(FamilyOf(I)))
      OuterTypes[I] = openmp::Literal;
    else
      Types[I] &= ~openmp::Always;
    HasMaps |= Outer.isMapped(I) && Listed.Sizes[I];
  }
  Arguments.Types = Types.data();
  Arguments.NoWait = false;
  {
    const Pause Recording(*this);
    Arrays.nameAllocations(Device, Listed);
  }
  if (HasMaps)
    transfer({offload::Transfer::Begin, Call.Location, Device, Outer, false, true});
  int Status = 0;
  {
    Pause Recording(*this);
    const Observation &Asked = Observation::get();
    const std::string Name = Entry ? Entry->Name : "other kernels";
    const uint64_t Launch = countLaunch(Device, Entry, Regions, Arrays.bytesIn(Device, Listed));
    // A state of whole numbers has others after a step or two.
    constexpr uint64_t LastPerturbed = 3;
    if (Name == Asked.Clock && Asked.Perturbation > 0 && !Perturbed && Launch <= LastPerturbed)
      Perturbed = Arrays.perturb(Device, Asked.Perturbation);
    Recording.resumeFor(Timeline::kernelAccount(Name), [&] {
      Status = Act({Call.Location, Call.Device, Call.Teams, Call.Threads, Call.Kernel, &Arguments});
    });
    if (Name == Asked.Clock && Asked.Checkpoints.count(Launch))
      Arrays.checkpoint(Device, Launch);
  }
  if (HasMaps)
    transfer({offload::Transfer::End, Call.Location, Device, Outer, false, true});
  return Status;
}

void Observer::noteBindings(const KernelEntry &Entry, std::vector<Binding> Bound) {
  constexpr size_t MostBindings = 16;
  const std::lock_guard Held(Lock);
  if (auto &Known = Kernels[Entry.Name].Bindings; Known.size() < MostBindings)
    Known.insert(std::move(Bound));
}

std::string Observer::summary() {
  using Json = nlohmann::json;
  Timeline &Times = *Timeline::ifEnabled();
  Json Parts = Json::array();
  for (const auto &[Key, Spent] : Times.finish()) {
    const auto &[IsKernel, Name] = Key;
    const KernelSeen Own = IsKernel && Kernels.count(Name) ? Kernels.at(Name) : KernelSeen();
    Json Regions = Json::array(), Bindings = Json::array();
    for (const auto &[Label, Identity, Techniques] : Own.Regions)
      Regions.push_back({{"label", Label}, {"identity", Identity}, {"techniques", Techniques}});
    for (const std::vector<Binding> &Bound : Own.Bindings) {
      Bindings.push_back(Json::array());
      for (const auto &[Path, Label, Array, Bytes] : Bound)
        Bindings.back().push_back(
            {{"path", Path}, {"label", Label}, {"array", Array}, {"bytes", Bytes}});
    }
    Parts.push_back({{"name", Name},
                     {"title", Own.Title.empty() ? Name : Own.Title},
                     {"kernel", IsKernel},
                     {"seconds", 1e-9 * double(Spent.Nanoseconds)},
                     {"launches", Own.Launches},
                     {"bytes", Own.Bytes},
                     {"flags", Own.Flags},
                     {"saved", Own.SavedFile},
                     {"specializer", Own.Specializer},
                     {"regions", Regions},
                     {"bindings", Bindings}});
  }
  return Json{{"rank", rankOfProcess()},
              {"device_clock", Times.hasDeviceClock()},
              {"paused", pausedSeconds()},
              {"bandwidth", Times.hasDeviceClock() ? cupti::peakBandwidth() : 0},
              {"left_out", bool(HasLeftOut)},
              {"only_repeats", HasRestingLoop && !HasBusyLoop},
              {"perturbed", int64_t(Perturbed)},
              {"parts", Parts}}
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

void Observer::finish() {
  Observer *Own = ifEnabled();
  if (!Own || Own->IsFinished.exchange(true))
    return;
  {
    const Pause Recording(*Own);
    Own->Arrays.finish();
  }
  leaveFile(processName() + ".observed", Own->summary());
}

} // namespace approx::host
