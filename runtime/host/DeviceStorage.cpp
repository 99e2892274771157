#include "DeviceStorage.h"

#include "Messages.h"
#include "ProcessWide.h"

#include <algorithm>

namespace approx::host {
namespace {

struct AllDevices {
  std::atomic<bool> Enabled = false;
  std::mutex Lock;
  std::map<int, DeviceStorage> Devices;
  std::vector<StorageRequest> Requests;

  static AllDevices &get() { return processWide<Shared::Storage, AllDevices>(); }
};

} // namespace

void DeviceStorage::enable() { AllDevices::get().Enabled = true; }

DeviceStorage *DeviceStorage::of(int64_t Clause) {
  AllDevices &All = AllDevices::get();
  const int Device = All.Enabled ? offload::resolveDevice(Clause) : offload::Host;
  if (Device == offload::Host)
    return nullptr;
  const std::lock_guard Held(All.Lock);
  return &All.Devices.try_emplace(Device, Device).first->second;
}

void DeviceStorage::request(const StorageRequest &Wanted) {
  AllDevices &All = AllDevices::get();
  if (!All.Enabled || offload::resolveDevice(0) == offload::Host)
    return;
  static const bool SeesAllCalls = [] {
    if (!offload::isIntercepted())
      warn("'storage' is ignored, since the executable was not linked by approx-clang");
    return offload::isIntercepted();
  }();
  const std::lock_guard Held(All.Lock);
  if (SeesAllCalls)
    All.Requests.push_back(Wanted);
}

void DeviceStorage::endRequests(const Site *By) {
  AllDevices &All = AllDevices::get();
  const std::lock_guard Held(All.Lock);
  All.Requests.erase(std::remove_if(All.Requests.begin(), All.Requests.end(),
                                    [&](const StorageRequest &R) { return R.By == By; }),
                     All.Requests.end());
}

std::optional<StorageRequest> DeviceStorage::requestFor(const offload::Maps &Listed, int Entry,
                                                        bool Takes) {
  if (!Listed.isMapped(Entry) || !Listed.Sizes[Entry])
    return std::nullopt;
  AllDevices &All = AllDevices::get();
  const std::lock_guard Held(All.Lock);
  const auto Found =
      std::find_if(All.Requests.begin(), All.Requests.end(),
                   [&](const StorageRequest &R) { return R.Start == Listed.Pointers[Entry]; });
  if (Found == All.Requests.end() || Listed.Sizes[Entry] < int64_t(Found->Element.CellSize))
    return std::nullopt;
  const StorageRequest Wanted = *Found;
  // An array that lies inside a mapped struct is reached by the struct's address.
  bool IsEmbedded = Listed.parentOf(Entry) >= 0 && !(Listed.Types[Entry] & openmp::Attach);
  for (int Other = 0; Other < Listed.Count; ++Other)
    IsEmbedded |= Listed.parentOf(Other) == Entry;
  if (Takes || IsEmbedded)
    All.Requests.erase(Found);
  if (!IsEmbedded)
    return Wanted;
  Wanted.countWidening("a larger mapping round the array");
  return std::nullopt;
}

void DeviceStorage::forget(const Region &Owner) {
  for (int Device = 0; DeviceStorage *Own = of(Device); ++Device) {
    const std::scoped_lock Held(Own->InUse, Own->Lock);
    for (auto Next = Own->Arrays.begin(); Next != Own->Arrays.end();)
      if (StoredArray &Array = Next++->second;
          Array.Asked.Owner == &Owner && !Array.startedNarrow()) {
        Array.useWide(true, "");
        Own->erase(Array);
      }
  }
}

void DeviceStorage::erase(StoredArray &Array) {
  Exposed.erase(&Array);
  ByDeviceAddress.erase(Array.OnDevice.Begin);
  Arrays.erase(Array.OnHost.Begin);
}

void DeviceStorage::expose(StoredArray &Array, StoredArray::Reach To) {
  Array.Known = std::max(Array.Known, To);
  Exposed.insert(&Array);
}

std::vector<StoredArray *> DeviceStorage::arraysIn(Range OnDevice) const {
  std::vector<StoredArray *> Found;
  for (auto Next = ByDeviceAddress.lower_bound(OnDevice.End);
       Next != ByDeviceAddress.begin() && (--Next)->second->OnDevice.overlaps(OnDevice);)
    Found.push_back(Next->second);
  return Found;
}

void DeviceStorage::around(std::initializer_list<Access> Accesses,
                           const std::function<void()> &Act) {
  // In the order of their devices, in which every thread locks them.
  std::map<int, DeviceStorage *> Touched;
  for (const Access &Own : Accesses)
    if (DeviceStorage *Storage = Own.Where.Device == offload::Host ? nullptr : of(Own.Where.Device))
      if (const std::lock_guard Held(Storage->Lock);
          !Storage->arraysIn({Own.Where.Address, int64_t(Own.Size)}).empty())
        Touched[Own.Where.Device] = Storage;
  std::vector<std::unique_lock<std::mutex>> Held;
  for (const auto &[Device, Storage] : Touched) {
    Held.emplace_back(Storage->InUse);
    Held.emplace_back(Storage->Lock);
  }
  const auto ForArrays = [&](bool Access::*Kind, void (StoredArray::*Step)(Range)) {
    for (const Access &Own : Accesses)
      if (const Range Part(Own.Where.Address, int64_t(Own.Size));
          Own.*Kind && Touched.count(Own.Where.Device))
        for (StoredArray *Array : Touched[Own.Where.Device]->arraysIn(Part))
          (Array->*Step)(Part);
  };
  ForArrays(&Access::Reads, &StoredArray::beforeRead);
  ForArrays(&Access::Writes, &StoredArray::beforeWrite);
  Act();
  ForArrays(&Access::Writes, &StoredArray::afterWrite);
}

bool DeviceStorage::copyWithHost(offload::Place To, offload::Place From, size_t Size) {
  const bool Sends = From.Device == offload::Host;
  const offload::Place There = Sends ? To : From;
  const Range Part(There.Address, int64_t(Size));
  DeviceStorage *Storage = Sends == (To.Device == offload::Host) ? nullptr : of(There.Device);
  const auto Holder = [&]() -> StoredArray * {
    const std::vector<StoredArray *> Found = Storage->arraysIn(Part);
    return Found.size() == 1 && Found.front()->OnDevice.holds(Part) ? Found.front() : nullptr;
  };
  if (!Storage || !To.Address || !From.Address || (std::lock_guard(Storage->Lock), !Holder()))
    return false;
  const std::scoped_lock Held(Storage->InUse, Storage->Lock);
  StoredArray *Array = Holder();
  if (Array)
    Sends ? Array->copyIn(Part, From.Address) : Array->copyOut(Part, To.Address);
  return Array;
}

void DeviceStorage::lendAll(std::initializer_list<Access> Accesses, const std::string &Cause) {
  for (const Access &Own : Accesses)
    if (DeviceStorage *Storage =
            Own.Where.Device == offload::Host ? nullptr : of(Own.Where.Device)) {
      const std::scoped_lock Held(Storage->InUse, Storage->Lock);
      for (StoredArray *Array : Storage->arraysIn({Own.Where.Address, int64_t(Own.Size)}))
        Storage->lendLocked(Array->OnHost.Begin, Cause);
    }
}

StoredArray *DeviceStorage::find(const void *Start, int64_t Size) {
  const Range Wanted(Start, std::max<int64_t>(Size, 1));
  const auto Following = Arrays.lower_bound(Wanted.End);
  if (Following != Arrays.begin() && std::prev(Following)->second.OnHost.overlaps(Wanted))
    return &std::prev(Following)->second;
  // A pointer also finds the section that was mapped through it, unless it points into another.
  const bool LeadsToNext =
      !Size && Following != Arrays.end() && Start >= Following->second.HostBase;
  return LeadsToNext && !offload::mapped(Start, Device) ? &Following->second : nullptr;
}

DeviceStorage::Copies DeviceStorage::currentCopies() {
  const std::lock_guard Held(Lock);
  Copies All;
  All.reserve(Arrays.size());
  for (const auto &[Start, Array] : Arrays)
    All.emplace_back(Start, Array.currentCopy());
  return All;
}

bool DeviceStorage::holdsArrayAt(const void *HostAddress) {
  const std::lock_guard Held(Lock);
  return Arrays.count(HostAddress);
}

bool DeviceStorage::touches(const offload::Maps &Listed) {
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    if (find(Listed, Entry) || requestFor(Listed, Entry, false) ||
        Listed.Types[Entry] & (openmp::Strided | openmp::Return))
      return true;
  return Listed.hasMappers() && !Arrays.empty();
}

/// What a mapper maps is known only inside OpenMP.
void DeviceStorage::widenForMappers(const offload::Maps &Listed) {
  if (!Listed.hasMappers())
    return;
  for (auto &[Start, Array] : Arrays) {
    Array.useWide(true, "a user-defined mapper");
    expose(Array, StoredArray::Device);
  }
}

/// Those of an earlier object at the address of one that is about to be mapped.
void DeviceStorage::forgetAttachments(const offload::Maps &Listed) {
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    const Range Object = rangeOf(Listed, Entry);
    const auto First = Attachments.lower_bound(Object.Begin),
               End = Attachments.lower_bound(Object.End);
    if (First != End && !(Listed.Types[Entry] & openmp::Literal) &&
        (Listed.Types[Entry] & openmp::Private || !offload::mapped(First->first, Device)))
      Attachments.erase(First, End);
  }
}

void DeviceStorage::noteAttachments(const offload::Maps &Listed) {
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    if (!Listed.attaches(Entry))
      continue;
    Attachments[Listed.Bases[Entry]] = {*static_cast<char **>(Listed.Bases[Entry]),
                                        static_cast<char *>(Listed.Pointers[Entry])};
    if (StoredArray *Array = find(Listed.Pointers[Entry], Listed.Sizes[Entry]))
      expose(*Array, StoredArray::Attached);
  }
}

void DeviceStorage::lendLocked(const void *HostAddress, const std::string &Cause) {
  Lent.insert(HostAddress);
  if (StoredArray *Array = find(HostAddress, 0)) {
    Array->useWide(true, Cause);
    expose(*Array, StoredArray::Everyone);
  }
}

void DeviceStorage::lend(const void *HostAddress, const std::string &Cause) {
  const std::scoped_lock Held(InUse, Lock);
  lendLocked(HostAddress, Cause);
}

void DeviceStorage::setAssociated(const void *HostAddress, bool IsAssociated) {
  const std::lock_guard Held(Lock);
  if (IsAssociated)
    Associated.insert(HostAddress);
  else
    Associated.erase(HostAddress);
}

} // namespace approx::host
