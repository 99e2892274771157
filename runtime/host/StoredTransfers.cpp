// The data constructs. OpenMP copies the arrays that it has mapped itself, by way of their wide
// copies. It only finds those that start narrow: their references and their copies are kept here.
#include "DeviceStorage.h"
#include "Messages.h"

#include <dlfcn.h>

namespace approx::host {
namespace {

constexpr int64_t CopyFlags = openmp::To | openmp::From | openmp::Always;

/// Where the sections that mappers name go, while this thread is in a construct.
thread_local std::vector<DeviceStorage::Section> *MapperSections;

/// Returns what the construct's mappers mapped.
std::vector<DeviceStorage::Section> transferWith(offload::Transfer Call,
                                                 std::vector<int64_t> &Types) {
  std::vector<DeviceStorage::Section> Named;
  Call.Listed.Types = Types.data();
  MapperSections = &Named;
  offload::transfer(Call);
  MapperSections = nullptr;
  return Named;
}

} // namespace

void DeviceStorage::noteMapperSection(Section Named) {
  if (MapperSections && !(Named.Type & openmp::AttachOnly))
    MapperSections->push_back(Named);
}

/// A mapper's own entry counts through the sections that it names.
StoredArray *DeviceStorage::referencedBy(const offload::Maps &Listed, int Entry) {
  const bool OnlyAsks = Listed.Types[Entry] & openmp::Return && !Listed.Sizes[Entry];
  return OnlyAsks || (Listed.Mappers && Listed.Mappers[Entry]) ? nullptr : find(Listed, Entry);
}

void DeviceStorage::adopt(const StorageRequest &Wanted, const offload::Maps &Listed, int Entry,
                          bool WasMapped) {
  const Range OnHost = rangeOf(Listed, Entry);
  char *Wide = offload::mapped(OnHost.Begin, Device);
  if (!Wide || find(OnHost.Begin, OnHost.size()))
    return;
  if (WasMapped && (offload::mapped(OnHost.Begin - 1, Device) == Wide - 1 ||
                    offload::mapped(OnHost.End, Device) == Wide + OnHost.size()))
    return Wanted.countWidening("a larger mapping round the array");
  if (Associated.count(OnHost.Begin))
    return Wanted.countWidening("omp_target_associate_ptr");
  StoredArray &Array = Arrays
                           .try_emplace(OnHost.Begin, Wanted, OnHost, Listed.baseOf(Entry),
                                        offload::Place{Device, Wide}, Stage)
                           .first->second;
  ByDeviceAddress[Wide] = &Array;
  if (!WasMapped)
    return;
  const auto Earlier = Lent.lower_bound(std::min(Array.HostBase, OnHost.Begin));
  expose(Array, Earlier != Lent.end() && *Earlier < OnHost.End ? StoredArray::Everyone
                                                               : StoredArray::Device);
}

/// Under unified shared memory, OpenMP makes no copy of what is mapped.
bool DeviceStorage::makesCopies() {
  if (!MakesCopies) {
    char Probe = 0;
    void *Start = &Probe;
    int64_t Size = 1, Type = 0;
    const offload::Maps Listed = {1, &Start, &Start, &Size, &Type, nullptr, nullptr};
    offload::transfer({offload::Transfer::Begin, nullptr, Device, Listed});
    MakesCopies = offload::mapped(Start, Device) != nullptr;
    offload::transfer({offload::Transfer::End, nullptr, Device, Listed});
  }
  return *MakesCopies;
}

StoredArray *DeviceStorage::startNarrow(const StorageRequest &Wanted, const offload::Maps &Listed,
                                        int Entry) {
  const Range OnHost = rangeOf(Listed, Entry);
  const FloatFormat Format = Wanted.format();
  const int64_t Cell = Wanted.Element.CellSize;
  // OpenMP would not find an associated section by a pointer that lies before it.
  if (!isNarrow(Format) || Wanted.Element.Period != 1 || OnHost.size() % Cell ||
      Listed.baseOf(Entry) != OnHost.Begin || Listed.Types[Entry] & openmp::Present ||
      Listed.hasMappers() || offload::mapped(OnHost.End - 1, Device) || !makesCopies())
    return nullptr;
  for (int Other = 0; Other < Listed.Count; ++Other)
    if (const Range Part = rangeOf(Listed, Other);
        Listed.isMapped(Other) && Part.overlaps(OnHost) && !OnHost.holds(Part))
      return nullptr;

  if (Dl_info Image; !IsCpu)
    IsCpu = dladdr(offload::findGlobal(Device, Wanted.By->Block).Address, &Image) != 0;
  const offload::Place Shadow =
      offload::allocate(Device, StoredArray::shadowSize(OnHost.size() / Cell, Format));
  if (!Shadow.Address)
    return nullptr;
  auto Wide = std::make_unique<ReservedMemory>(Shadow, *IsCpu, OnHost.size());
  if (!Wide->place().Address || !offload::associate(OnHost, Wide->place())) {
    offload::release(Shadow);
    return nullptr;
  }
  StoredArray &Array =
      Arrays.try_emplace(OnHost.Begin, Wanted, OnHost, std::move(Wide), Shadow, Format, Stage)
          .first->second;
  return ByDeviceAddress[Array.OnDevice.Begin] = &Array;
}

void DeviceStorage::begin(const offload::Transfer &Call) {
  const offload::Maps &Listed = Call.Listed;
  std::vector<std::tuple<StorageRequest, int, bool>> New;
  std::set<StoredArray *> Started;
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    if (const auto Wanted = requestFor(Listed, Entry, true)) {
      // A `declare target` variable counts as mapped only once its image is loaded.
      const bool WasMapped = offload::findGlobal(Device, Listed.Pointers[Entry]).Address;
      if (StoredArray *Array = WasMapped ? nullptr : startNarrow(*Wanted, Listed, Entry))
        Started.insert(Array);
      else
        New.emplace_back(*Wanted, Entry, WasMapped);
    }

  std::vector<int64_t> Types(Listed.Types, Listed.Types + Listed.Count);
  std::vector<std::pair<StoredArray *, Range>> Sent;
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    StoredArray *Array = referencedBy(Listed, Entry);
    if (!Array)
      continue;
    Array->Uses.add(Types[Entry]);
    if (const Range Part = rangeOf(Listed, Entry);
        Types[Entry] & openmp::To && Array->OnHost.holds(Part) &&
        (Types[Entry] & openmp::Always || Started.count(Array))) {
      Sent.emplace_back(Array, Part);
      Types[Entry] &= ~CopyFlags;
    }
  }

  // OpenMP answers `use_device_ptr` by overwriting the entry's base.
  std::vector<void *> Answers(Listed.Bases, Listed.Bases + Listed.Count);
  offload::Transfer Own = Call;
  Own.Listed.Bases = Answers.data();
  for (const auto &[Part, Type] : transferWith(Own, Types))
    if (StoredArray *Array = find(Part.Begin, Part.size()))
      Array->Uses.add(Type);

  for (const auto &[Array, Part] : Sent)
    Array->copyIn(Array->toDevice(Part), Part.Begin);
  for (const auto &[Wanted, Entry, WasMapped] : New)
    adopt(Wanted, Listed, Entry, WasMapped);
  noteAttachments(Listed);
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    if (!(Listed.Types[Entry] & openmp::Return))
      continue;
    const StoredArray *Array = find(Listed, Entry);
    if (!(Listed.Types[Entry] & TrackedPointer) ||
        (Array && !Array->OnDevice.holds(Answers[Entry])))
      lendLocked(Listed.Pointers[Entry], "use_device_ptr");
    Handed.insert(Listed.Bases[Entry] = Answers[Entry]);
  }
}

// Whether `from` copies is known only afterwards, when the last reference may be gone.
void DeviceStorage::end(const offload::Transfer &Call) {
  const offload::Maps &Listed = Call.Listed;
  std::vector<int64_t> Types(Listed.Types, Listed.Types + Listed.Count);
  std::set<StoredArray *> Released;
  std::vector<std::pair<StoredArray *, Range>> Owed;
  const auto Release = [&](StoredArray &Array, Range Part, int64_t &Type) {
    Released.insert(&Array);
    Array.Uses.drop(Type);
    if (!(Type & openmp::From) || !Array.OnHost.holds(Part) ||
        (Array.isWideCurrent() && !Array.startedNarrow()))
      return;
    if (Type & openmp::Always)
      Array.copyOut(Array.toDevice(Part), Part.Begin);
    else
      Owed.emplace_back(&Array, Part);
    if (Type & openmp::Always || Array.hasOnlyReals())
      Type &= ~CopyFlags;
  };
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    if (StoredArray *Array = referencedBy(Listed, Entry))
      Release(*Array, rangeOf(Listed, Entry), Types[Entry]);
  for (auto &[Part, Type] : transferWith(Call, Types))
    if (StoredArray *Array = find(Part.Begin, Part.size()))
      Release(*Array, Part, Type);

  for (StoredArray *Array : Released) {
    if (Array->startedNarrow() ? bool(Array->Uses)
                               : offload::mapped(Array->OnHost.Begin, Device) != nullptr)
      continue;
    for (const auto &[Debtor, Part] : Owed)
      if (Debtor == Array)
        Array->startedNarrow() ? Array->copyOut(Array->toDevice(Part), Part.Begin)
                               : Array->copyRealsToHost(Part);
    erase(*Array);
  }
}

void DeviceStorage::update(const offload::Transfer &Call) {
  const offload::Maps &Listed = Call.Listed;
  std::vector<int64_t> Types(Listed.Types, Listed.Types + Listed.Count);
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    const bool Writes = Types[Entry] & openmp::To;
    // Such an entry points to a description of the section.
    if (StoredArray *Whole =
            Types[Entry] & openmp::Strided ? find(Listed.baseOf(Entry), 0) : nullptr)
      Whole->useWide(Writes, "a strided 'target update'");
    StoredArray *Array = find(Listed, Entry);
    const Range Part = rangeOf(Listed, Entry);
    if (!Array || !Array->OnHost.holds(Part) || Listed.hasMappers())
      continue;
    Writes ? Array->copyIn(Array->toDevice(Part), Part.Begin)
           : Array->copyOut(Array->toDevice(Part), Part.Begin);
    Types[Entry] &= ~CopyFlags;
  }
  transferWith(Call, Types);
}

void DeviceStorage::transfer(offload::Transfer Call) {
  std::unique_lock Held(Lock);
  if (Call.Kind == offload::Transfer::Begin)
    forgetAttachments(Call.Listed);
  if (!touches(Call.Listed)) {
    if (Call.Kind == offload::Transfer::Begin)
      noteAttachments(Call.Listed);
    Held.unlock();
    return offload::transfer(Call);
  }
  Held.unlock();
  const std::scoped_lock Both(InUse, Lock);
  Call.NoWait = false;
  widenForMappers(Call.Listed);
  if (Call.Kind == offload::Transfer::Begin)
    begin(Call);
  else if (Call.Kind == offload::Transfer::End)
    end(Call);
  else
    update(Call);
}

} // namespace approx::host
