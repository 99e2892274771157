// Decides, for one launch, which arrays the kernel gets narrow, and which version of it runs.
#include "DeviceStorage.h"
#include "Observer.h"

#include <algorithm>
#include <cstring>

namespace approx::host {

class DeviceStorage::Plan {
public:
  Plan(DeviceStorage &Storage, offload::Launch &Call, Variant *Kernel)
      : Storage(Storage), Call(Call), Listed(Call.Arguments->maps()),
        Bases(Listed.Bases, Listed.Bases + Listed.Count),
        Pointers(Listed.Pointers, Listed.Pointers + Listed.Count),
        Types(Listed.Types, Listed.Types + Listed.Count), Kernel(Kernel) {
    Parameters.reserve(Listed.Count);
    for (int Entry = 0; Entry < Listed.Count; ++Entry)
      if (Types[Entry] & openmp::Parameter)
        Parameters.push_back(Entry);
  }

  /// Returns false if the kernel cannot reach any array.
  bool prepare() {
    Storage.forgetAttachments(Listed);
    takeOverTransfers();
    transferOwn(offload::Transfer::Begin);
    Storage.widenForMappers(Listed);
    Storage.noteAttachments(Listed);
    if (!Storage.Arrays.empty()) {
      chooseVersion();
      retarget();
      tellObserver();
    }
    if (Kernel)
      Call.Kernel = Version && Version->Id ? Version->Id : Kernel->wideOn(Storage.Device);
    Call.Arguments->Bases = Bases.data();
    Call.Arguments->Pointers = Pointers.data();
    Call.Arguments->Types = Types.data();
    return !Needs.empty() || !Own.Types.empty();
  }

  void finish() { transferOwn(offload::Transfer::End); }

private:
  /// Where one of the kernel's pointers leads.
  struct Target {
    /// Its value on the host, where that is known.
    char *OnHost = nullptr;
    StoredArray *Array = nullptr;
    char *OnDevice = nullptr;
  };
  struct Need {
    bool Wide = false, Written = false, Escapes = false, LacksMemory = false;
  };

  DeviceStorage &Storage;
  offload::Launch &Call;
  const offload::Maps Listed;
  std::vector<void *> Bases, Pointers;
  std::vector<int64_t> Types;
  std::vector<int> Parameters;
  struct {
    std::vector<void *> Bases, Pointers;
    std::vector<int64_t> Sizes, Types;
  } Own;

  Variant *const Kernel;
  /// Null where nothing is known of the kernel.
  KernelVersion *Version = nullptr;
  std::vector<PointerUse> Uses;
  std::vector<Target> Targets;
  std::map<StoredArray *, Need> Needs;

  /// Maps that may copy an array must happen outside the launch, so that it can be converted
  /// between.
  void takeOverTransfers() {
    constexpr int64_t Copies = openmp::To | openmp::From | openmp::Always;
    for (int Entry = 0; Entry < Listed.Count; ++Entry) {
      if (!requestFor(Listed, Entry, false) &&
          !(Types[Entry] & openmp::Always && Storage.find(Listed, Entry)))
        continue;
      Own.Bases.push_back(Listed.baseOf(Entry));
      Own.Pointers.push_back(Pointers[Entry]);
      Own.Sizes.push_back(Listed.Sizes[Entry]);
      Own.Types.push_back(Types[Entry] & (Copies | openmp::Present | openmp::Close));
      Types[Entry] &= ~Copies;
    }
  }

  void transferOwn(offload::Transfer::Step Kind) {
    const offload::Transfer Outer = {Kind,
                                     Call.Location,
                                     Storage.Device,
                                     {int32_t(Own.Types.size()), Own.Bases.data(),
                                      Own.Pointers.data(), Own.Sizes.data(), Own.Types.data(),
                                      nullptr, nullptr}};
    if (!Own.Types.empty())
      Kind == offload::Transfer::Begin ? Storage.begin(Outer) : Storage.end(Outer);
  }

  /// A kernel that cannot be told of may do anything with any parameter.
  void readUses() {
    Uses = Version ? Version->Pointers : std::vector<PointerUse>();
    for (size_t Place = 0; !Version && Place < Parameters.size(); ++Place)
      Uses.push_back({int32_t(Place), -1, FloatFormat::AsWritten, 0,
                      PointerUse::NeedsWide | PointerUse::Written | PointerUse::Escapes});
  }

  Target mappedTarget(char *Base, const void *Section, int64_t Size) {
    StoredArray *Array = Storage.find(Section, Size);
    return {Base, Array, Array ? Array->toDevice({Base, 0}).Begin : nullptr};
  }

  Target parameterTarget(int Entry) {
    char *Value = Listed.baseOf(Entry);
    if (Types[Entry] & openmp::Private)
      return {Value};
    const Target Mapped = Listed.isMapped(Entry)
                              ? mappedTarget(Value, Pointers[Entry], Listed.Sizes[Entry])
                              : Target();
    if (Mapped.Array || (Listed.isMapped(Entry) && Listed.Sizes[Entry]))
      return Mapped;
    // OpenMP passes a pointer that it does not know as it is, and it may be a device's.
    for (StoredArray *Array : Storage.arraysIn({Value, 1}))
      return {nullptr, Array, Value};
    // The end of one array cannot be told from the start of the next allocation.
    if (Value && !Storage.Handed.count(Value))
      for (StoredArray *Array : Storage.arraysIn({Value - 1, 1}))
        if (Storage.Handed.count(Array->OnDevice.Begin))
          Needs[Array].Wide = Needs[Array].Written = true;
    return Mapped;
  }

  void followPointers() {
    readUses();
    Targets.clear();
    Targets.reserve(Uses.size());
    bool HasUnknownAccesses = !Version || Version->HasUnknownAccesses, HasMembers = false;
    for (const PointerUse &Use : Uses) {
      Target &Found = Targets.emplace_back();
      if (Use.Holder < 0) {
        Found = parameterTarget(Parameters.at(Use.Place));
        continue;
      }
      char *Holder = Targets[Use.Holder].OnHost;
      const auto Attached =
          Holder ? Storage.Attachments.find(Holder + Use.Place) : Storage.Attachments.end();
      if (Attached != Storage.Attachments.end())
        Found = mappedTarget(Attached->second.Base, Attached->second.Section, 0);
      HasUnknownAccesses |= Use.isTouched() && Attached == Storage.Attachments.end();
      HasMembers |= Use.isTouched();
    }
    if (HasUnknownAccesses || HasMembers)
      for (StoredArray *Array : Storage.Exposed)
        if (HasUnknownAccesses || Array->Known >= StoredArray::Device)
          Needs[Array].Wide = Needs[Array].Written = true;

    for (size_t I = 0; I < Uses.size(); ++I) {
      if (!Targets[I].Array)
        continue;
      Need &Own = Needs[Targets[I].Array];
      Own.Wide |= !suits(Uses[I], *Targets[I].Array);
      Own.Written |= (Uses[I].Flags & PointerUse::Written) != 0;
      Own.Escapes |= (Uses[I].Flags & PointerUse::Escapes) != 0;
    }
  }

  bool suits(const PointerUse &Use, const StoredArray &Array) const {
    return isNarrow(Array.format()) && canUseShadow(Use, Array);
  }

  bool canUseShadow(const PointerUse &Use, const StoredArray &Array) const {
    if (!Version || Array.Known == StoredArray::Everyone)
      return false;
    // An untouched member would stay wide, and could be compared with a tagged pointer.
    if (!Use.isTouched())
      return Use.Holder < 0;
    return Use.canBeNarrow() && Use.CellSize == Array.Asked.Element.CellSize &&
           (Array.hasOnlyReals() || !(Use.Flags & PointerUse::Untyped));
  }

  /// The versions differ in what they touch, so each one is planned for anew, until one fits its
  /// own plan. An array that one of them needs wide stays wide, which brings that to an end.
  void chooseVersion() {
    constexpr int MostRounds = 8;
    Version = Kernel ? Kernel->likelyOn(Storage.Device) : nullptr;
    for (int Round = 1;; ++Round) {
      followPointers();
      if (!Version || (fits() && allocateShadows()))
        break;
      KernelVersion *Next =
          Round < MostRounds ? Kernel->withFormats(Storage.Device, formats()) : nullptr;
      if (!Next) {
        for (auto &[Array, Own] : Needs)
          Own.Wide = true;
        Next = Kernel->withFormats(Storage.Device, formats());
      }
      Version = Round > MostRounds ? nullptr : Next;
    }
    for (auto &[Array, Own] : Needs) {
      if (Own.Wide)
        Array->useWide(Own.Written, Own.LacksMemory ? "too little device memory for a narrow copy"
                                    : Kernel        ? Kernel->entry().Title
                                                    : "a kernel that approx-clang did not compile");
      else
        Array->useNarrow(Own.Written);
      if (Own.Escapes)
        Storage.expose(*Array, StoredArray::Device);
    }
  }

  bool allocateShadows() {
    bool HasAll = true;
    for (auto &[Array, Own] : Needs)
      if (!Own.Wide && !Array->allocateShadow())
        HasAll = !(Own.Wide = Own.LacksMemory = true);
    return HasAll;
  }

  FloatFormat formatOf(const Target &Reached) const {
    return Reached.Array && !Needs.at(Reached.Array).Wide ? Reached.Array->format()
                                                          : FloatFormat::AsWritten;
  }

  /// A null pointer, say to an optional table, fits any format.
  bool matters(size_t I) const {
    return Uses[I].isTouched() && (Uses[I].Holder >= 0 || Listed.baseOf(Parameters[Uses[I].Place]));
  }

  bool fits() const {
    for (size_t I = 0; I < Uses.size(); ++I)
      if (matters(I) && Uses[I].Format != formatOf(Targets[I]))
        return false;
    return Version->Id;
  }

  std::map<PointerPath, FloatFormat> formats() const {
    std::map<PointerPath, FloatFormat> Wanted;
    for (size_t I = 0; I < Uses.size(); ++I)
      if (matters(I))
        Wanted[pathOf(Uses, I)] = formatOf(Targets[I]);
    return Wanted;
  }

  /// With this the tuner can tell what a launch would ask for, under any formats.
  void tellObserver() const {
    Observer *Watching = Observation::get().Exports && Kernel ? Observer::ifEnabled() : nullptr;
    if (!Watching)
      return;
    std::vector<Observer::Binding> Bound;
    for (size_t I = 0; I < Uses.size(); ++I)
      if (const StoredArray *Array = Targets[I].Array;
          Array && matters(I) && canUseShadow(Uses[I], *Array))
        Bound.push_back({pathOf(Uses, I), Array->Asked.Owner->label(), Array->Asked.name(),
                         Array->OnHost.size()});
    Watching->noteBindings(Kernel->entry(), std::move(Bound));
  }

  void retarget() {
    std::vector<Retarget> Members(Uses.size());
    for (size_t I = 0; I < Uses.size(); ++I) {
      const auto &[OnHost, Array, OnDevice] = Targets[I];
      if (formatOf(Targets[I]) == FloatFormat::AsWritten)
        continue;
      if (Uses[I].Holder >= 0) {
        Members[I] = {reinterpret_cast<uintptr_t>(OnDevice), Array->tagged(OnDevice)};
        continue;
      }
      const int Entry = Parameters[Uses[I].Place];
      Bases[Entry] = Pointers[Entry] = reinterpret_cast<void *>(Array->tagged(OnDevice));
      Types[Entry] = openmp::Literal | openmp::Parameter;
    }
    const size_t Size = Members.size() * sizeof(Retarget);
    if (!Version || !Version->Members.Address ||
        (!Version->Retargeted.empty() &&
         !std::memcmp(Members.data(), Version->Retargeted.data(), Size)))
      return;
    offload::copy(Version->Members, offload::onHost(Members.data()), Size);
    Version->Retargeted = Members;
  }
};

int DeviceStorage::launch(offload::Launch Call, Variant *Kernel) {
  std::unique_lock Using(InUse), Held(Lock);
  Plan Chosen(*this, Call, Kernel);
  if (Chosen.prepare())
    Call.Arguments->NoWait = false;
  else
    Using.unlock();
  Held.unlock();
  const int Status = offload::launch(Call);
  Held.lock();
  Chosen.finish();
  return Status;
}

} // namespace approx::host
