// Decides, for one launch, which arrays the kernel gets narrow, and which version of it runs.
#include "Storage.h"

#include <algorithm>
#include <cstring>

namespace approx::host {

class DeviceStorage::Plan {
public:
  Plan(DeviceStorage &Storage, offload::Launch &Call, const NarrowKernels *Versions)
      : Storage(Storage), Call(Call), Listed(Call.Arguments->maps()),
        Bases(Listed.Bases, Listed.Bases + Listed.Count),
        Pointers(Listed.Pointers, Listed.Pointers + Listed.Count),
        Types(Listed.Types, Listed.Types + Listed.Count) {
    while (Versions && Versions->Wide && Versions->Wide != Call.Kernel)
      ++Versions;
    Kernel = Versions && Versions->Wide ? Versions : nullptr;
    for (int Entry = 0; Entry < Listed.Count; ++Entry)
      if (Types[Entry] & offload::Parameter)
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
      followPointers();
      chooseForms();
      retarget();
    }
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

  const NarrowKernels *Kernel;
  KnownKernel *Known = nullptr;
  std::vector<PointerUse> Uses;
  std::vector<Target> Targets;
  std::map<StoredArray *, Need> Needs;

  /// Maps that may copy an array must happen outside the launch, so that it can be converted
  /// between.
  void takeOverTransfers() {
    constexpr int64_t Copies = offload::To | offload::From | offload::Always;
    for (int Entry = 0; Entry < Listed.Count; ++Entry) {
      if (!requestFor(Listed, Entry, false) &&
          !(Types[Entry] & offload::Always && Storage.find(Listed, Entry)))
        continue;
      Own.Bases.push_back(Listed.baseOf(Entry));
      Own.Pointers.push_back(Pointers[Entry]);
      Own.Sizes.push_back(Listed.Sizes[Entry]);
      Own.Types.push_back(Types[Entry] & (Copies | offload::Present));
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
    if (Kernel) {
      Known = &Storage.Kernels[Kernel->Uses];
      if (!Known->Where.Address) {
        Known->Where = offload::findGlobal(Storage.Device, Kernel->Uses);
        offload::copy(offload::onHost(&Known->Uses), Known->Where, sizeof Known->Uses);
      }
    }
    if (Known && Known->Uses.Count >= 0)
      return Uses.assign(Known->Uses.Pointers, Known->Uses.Pointers + Known->Uses.Count);
    Known = nullptr;
    for (size_t Place = 0; Place < Parameters.size(); ++Place)
      Uses.push_back({int32_t(Place), -1, 0, 0,
                      PointerUse::NeedsWide | PointerUse::Written | PointerUse::Escapes});
  }

  Target mappedTarget(char *Base, const void *Section, int64_t Size) {
    StoredArray *Array = Storage.find(Section, Size);
    return {Base, Array, Array ? Array->toDevice({Base, 0}).Begin : nullptr};
  }

  Target parameterTarget(int Entry) {
    char *Value = Listed.baseOf(Entry);
    if (Types[Entry] & offload::Private)
      return {Value};
    const Target Mapped = Listed.isMapped(Entry)
                              ? mappedTarget(Value, Pointers[Entry], Listed.Sizes[Entry])
                              : Target();
    if (Mapped.Array || (Listed.isMapped(Entry) && Listed.Sizes[Entry]))
      return Mapped;
    // OpenMP passes a pointer that it does not know as it is, and it may be a device's.
    for (StoredArray &Array : Storage.Arrays)
      if (Array.OnDevice.holds(Value))
        return {nullptr, &Array, Value};
    // The end of one array cannot be told from the start of the next allocation.
    for (StoredArray &Array : Storage.Arrays)
      if (Value == Array.OnDevice.End && Storage.Handed.count(Array.OnDevice.Begin) &&
          !Storage.Handed.count(Value))
        Needs[&Array] = {true, true, false};
    return Mapped;
  }

  void followPointers() {
    readUses();
    bool Strays = !Known || Known->Uses.Strays, HasMembers = false;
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
      Strays |= Use.isTouched() && Attached == Storage.Attachments.end();
      HasMembers |= Use.isTouched();
    }
    for (StoredArray &Array : Storage.Arrays)
      if ((Strays && Array.Known >= StoredArray::Attached) ||
          (HasMembers && Array.Known >= StoredArray::Device))
        Needs[&Array] = {true, true, false};
  }

  bool suits(const PointerUse &Use, const StoredArray &Array) const {
    if (!Known || !(Known->Uses.Formats & bitOf(Array.format())) ||
        Array.Known == StoredArray::Everyone)
      return false;
    // An untouched member would stay wide, and could be compared with a tagged pointer.
    if (!Use.isTouched())
      return Use.Holder < 0;
    return Use.canBeNarrow() && Use.CellSize == Array.Asked.Element.CellSize &&
           (Array.hasOnlyReals() || !(Use.Flags & PointerUse::Untyped));
  }

  void chooseForms() {
    for (size_t I = 0; I < Uses.size(); ++I) {
      if (!Targets[I].Array)
        continue;
      Need &Own = Needs[Targets[I].Array];
      Own.Wide |= !suits(Uses[I], *Targets[I].Array);
      Own.Written |= (Uses[I].Flags & PointerUse::Written) != 0;
      Own.Escapes |= (Uses[I].Flags & PointerUse::Escapes) != 0;
    }
    if (canRun())
      for (auto &[Array, Own] : Needs)
        if (!Own.Wide)
          Own.Wide = Own.LacksMemory = !Array->useNarrow(Own.Written);
    const bool Fits = canRun();
    for (auto &[Array, Own] : Needs) {
      if ((Own.Wide |= !Fits))
        Array->useWide(Own.Written, Own.LacksMemory ? "too little device memory for a narrow copy"
                                    : Kernel        ? Kernel->Name
                                                    : "a kernel that approx-clang did not compile");
      if (Own.Escapes)
        Array->exposeTo(StoredArray::Device);
    }
  }

  FloatFormat formatOf(const Target &Reached) const {
    return Reached.Array && !Needs.at(Reached.Array).Wide ? Reached.Array->format()
                                                          : FloatFormat::AsWritten;
  }

  /// A bit for each version that can run with the arrays' forms. A null pointer, say to an optional
  /// table, fits any.
  uint64_t fittingVersions() const {
    uint64_t Fitting = Known ? Known->Uses.Built : 0;
    for (size_t I = 0; I < Uses.size(); ++I) {
      const bool IsNull = Uses[I].Holder < 0 && !Listed.baseOf(Parameters[Uses[I].Place]);
      for (int Version = MixedVersion + 1; Version < NarrowVersions; ++Version)
        if (Uses[I].isTouched() && !IsNull && Uses[I].formatIn(Version) != formatOf(Targets[I]))
          Fitting &= ~(1 << Version);
    }
    return Fitting;
  }

  /// The wide kernel does, where it touches nothing narrow.
  bool canRun() const {
    for (size_t I = 0; I < Uses.size(); ++I)
      if (Uses[I].isTouched() && formatOf(Targets[I]) != FloatFormat::AsWritten)
        return fittingVersions() != 0;
    return true;
  }

  void retarget() {
    std::vector<Retarget> Members(Uses.size());
    bool IsNeeded = false;
    for (size_t I = 0; I < Uses.size(); ++I) {
      const auto &[OnHost, Array, OnDevice] = Targets[I];
      if (formatOf(Targets[I]) == FloatFormat::AsWritten)
        continue;
      IsNeeded |= Uses[I].isTouched();
      if (Uses[I].Holder >= 0) {
        Members[I] = {reinterpret_cast<uintptr_t>(OnDevice), Array->tagged(OnDevice)};
        continue;
      }
      const int Entry = Parameters[Uses[I].Place];
      Bases[Entry] = Pointers[Entry] = reinterpret_cast<void *>(Array->tagged(OnDevice));
      Types[Entry] = offload::Literal | offload::Parameter;
    }
    if (!IsNeeded)
      return;
    const uint64_t Fitting = fittingVersions();
    for (int Version = 0; Version < NarrowVersions; ++Version)
      if (Fitting >> Version & 1)
        Call.Kernel = Kernel->Versions[Kernel->Versions[Version] ? Version : 0];
    const size_t Size = Members.size() * sizeof(Retarget);
    if (std::memcmp(Members.data(), Known->Uses.Members, Size) == 0)
      return;
    std::memcpy(Known->Uses.Members, Members.data(), Size);
    offload::copy(Known->Where + offsetof(KernelUses, Members), offload::onHost(Members.data()),
                  Size);
  }
};

int DeviceStorage::launch(offload::Launch Call, const NarrowKernels *Versions) {
  std::unique_lock Using(InUse), Held(Lock);
  Plan Chosen(*this, Call, Versions);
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
