#include "WatchedArrays.h"

#include "DeviceStorage.h"
#include "Observation.h"
#include "device/Conversion.h"

#include <cfloat>
#include <cmath>
#include <nlohmann/json.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace approx::host {
namespace {

int64_t sizeOfBlocks(const std::vector<std::pair<int64_t, int64_t>> &Blocks) {
  int64_t Sum = 0;
  for (const auto &[Offset, Size] : Blocks)
    Sum += Size;
  return Sum;
}

} // namespace

void WatchedArrays::describe(const char *Description, const void *Start) {
  const std::lock_guard Held(Lock);
  const auto [Found, IsNew] = Layouts.try_emplace(Description);
  Described[Start] = &Found->second;
  if (!IsNew)
    return;
  const nlohmann::json Parsed = nlohmann::json::parse(Description);
  Found->second = {Description, Parsed["name"], Parsed["size"], {}};
  for (const nlohmann::json &Field : Parsed["fields"])
    for (int64_t I = 0, Size = Field["size"];
         Field["type"] == RecordType::Real && I < Field["count"]; ++I)
      Found->second.Reals.emplace_back(int64_t(Field["offset"]) + I * Size, Size);
}

WatchedArrays::Array *WatchedArrays::holderOf(int Device, Range Part) {
  auto Found = Mapped.upper_bound({Device, Part.Begin});
  if (Found == Mapped.begin() || (--Found)->first.first != Device)
    return nullptr;
  return Found->second.OnHost.holds(Part.Begin) && Found->second.OnHost.holds(Part) ? &Found->second
                                                                                    : nullptr;
}

/// A global variable, or what a mapper has mapped, is first seen when it is copied.
WatchedArrays::Array *WatchedArrays::watch(int Device, const offload::Maps &Listed, int Entry) {
  const Range Part = rangeOf(Listed, Entry);
  bool IsParent = false;
  for (int Other = Entry + 1; Other < Listed.Count; ++Other)
    IsParent |= Listed.parentOf(Other) == Entry;
  if (!Listed.isMapped(Entry) ||
      Listed.Types[Entry] & (openmp::Strided | (Part.size() ? 0 : openmp::Return)) || IsParent)
    return nullptr;
  if (Array *Known = holderOf(Device, Part))
    return Known->IsAllocated ? nullptr : Known;
  const auto Found = Described.find(Part.Begin);
  if (Found == Described.end() || Part.size() < Found->second->ElementSize)
    return nullptr;
  Mapped.erase(Mapped.lower_bound({Device, Part.Begin}), Mapped.lower_bound({Device, Part.End}));
  Array &New =
      Mapped.insert({{Device, Part.Begin}, {Found->second, Part, Device, ++Watched}}).first->second;
  if (offload::mapped(Part.Begin, Device))
    New.Uses.add(0);
  return &New;
}

WatchedArrays::Blocks WatchedArrays::blocksOf(const Array &Own) const {
  return host::blocksOf(Own.OnHost.size(), Own.Element->ElementSize,
                        Observation::get().RecordsWhole && !OnlySamples);
}

uint32_t WatchedArrays::flagsOf(const Array &Own, bool OnDevice, bool IsChanged) const {
  const bool IsSampled =
      sizeOfBlocks(blocksOf(Own)) + Own.Element->ElementSize <= Own.OnHost.size();
  return (OnDevice ? uint32_t(ArrayHeader::OnDevice) : 0) |
         (IsChanged ? uint32_t(ArrayHeader::Changed) : 0) |
         (IsSampled ? uint32_t(ArrayHeader::Sampled) : 0);
}

/// `Use` gets each block with its place in the record, and returns whether to write it back.
void WatchedArrays::read(const Array &Own,
                         const std::function<bool(int64_t, std::vector<char> &)> &Use) const {
  char *OnDevice =
      Own.IsAllocated ? Own.OnHost.Begin : offload::mapped(Own.OnHost.Begin, Own.Device);
  if (!OnDevice || (!Own.IsAllocated && !offload::mapped(Own.OnHost.End - 1, Own.Device)))
    return;
  std::vector<char> Block;
  int64_t Done = 0;
  for (const auto &[Offset, Size] : blocksOf(Own)) {
    Block.resize(Size);
    const offload::Place There = {Own.Device, OnDevice + Offset},
                         Here = offload::onHost(Block.data());
    copyCurrent(Here, There, Size);
    if (Use(std::exchange(Done, Done + Size), Block))
      copyCurrent(There, Here, Size);
  }
}

uint64_t WatchedArrays::digestOf(const Array &Own) const {
  uint64_t Digest = 0;
  read(Own, [&](int64_t, std::vector<char> &Block) {
    Digest = XXH3_64bits_withSeed(Block.data(), Block.size(), Digest);
    return false;
  });
  return Digest;
}

const ArrayFile::Record &WatchedArrays::recordOf(const Array &Own, bool OnDevice) {
  ArrayFile::Record &Found =
      Records[{Own.Element->Text, Own.OnHost.Begin, Own.OnHost.size(), OnDevice}];
  if (!Found.HeaderAt)
    Found = File.add(Own.Element->Text, Own.Element->ElementSize, sizeOfBlocks(blocksOf(Own)));
  return Found;
}

/// `Copy` is where the part now lies on the host.
void WatchedArrays::recordCopy(Array &Own, Range Part, const char *Copy) {
  const ArrayFile::Record &Into = recordOf(Own, false);
  int64_t Done = 0;
  for (const auto &[Offset, Size] : blocksOf(Own)) {
    const Range Block(Own.OnHost.Begin + Offset, Size);
    if (const char *First = std::max(Block.Begin, Part.Begin); Block.overlaps(Part))
      File.write(Into, Done + (First - Block.Begin), Copy + (First - Part.Begin),
                 std::min(Block.End, Part.End) - First);
    Done += Size;
  }
  File.stamp(Into, flagsOf(Own, false, Own.WasChanged || !Own.WasCopiedIn), 0);
}

void WatchedArrays::recordState(const Array &Own, const ArrayFile::Record &Into, uint32_t Launch) {
  uint64_t Digest = 0;
  read(Own, [&](int64_t At, std::vector<char> &Block) {
    File.write(Into, At, Block.data(), int64_t(Block.size()));
    Digest = Own.Digest ? XXH3_64bits_withSeed(Block.data(), Block.size(), Digest) : 0;
    return false;
  });
  File.stamp(Into, flagsOf(Own, true, Own.Digest != Digest || (Launch && Own.WasChanged)), Launch);
}

/// Before a copy, after which the device's bytes are the host's again.
void WatchedArrays::noteChange(Array &Own) {
  if (Own.Digest && !Own.WasChanged)
    Own.WasChanged = digestOf(Own) != *Own.Digest;
}

/// After a copy. If it was of a part, what the kernels did to the rest still counts.
void WatchedArrays::noteAgreement(Array &Own, bool WasSent, bool IsWhole) {
  if (Observation::get().IsReference && Own.WasCopiedIn &&
      (IsWhole || (WasSent && !Own.WasChanged)))
    Own.Digest = digestOf(Own);
}

void WatchedArrays::aroundTransfer(int Device, const offload::Transfer &Call,
                                   const std::function<void(const std::string &)> &Act) {
  const std::lock_guard Held(Lock);
  const offload::Maps &Listed = Call.Listed;
  const bool Begins = Call.Kind == offload::Transfer::Begin,
             Ends = Call.Kind == offload::Transfer::End;
  std::vector<std::pair<Array *, int>> Entries;
  std::set<Array *> New, Ending;
  std::string Names;
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    watch(Device, Listed, Entry);
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    Array *Own = watch(Device, Listed, Entry);
    if (!Own)
      continue;
    Entries.emplace_back(Own, Entry);
    if (Begins && !Own->Uses)
      New.insert(Own);
    if (Begins)
      Own->Uses.add(Listed.Types[Entry]);
    if (Ends && (Own->Uses.drop(Listed.Types[Entry]), !Own->Uses))
      Ending.insert(Own);
  }
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    Described.erase(Listed.Pointers[Entry]);

  const auto Copies = [&](Array *Own, int Entry, int64_t Way) {
    const int64_t Type = Listed.Types[Entry];
    return Type & Way && Listed.Sizes[Entry] && !(Way == openmp::To ? Ends : Begins) &&
           ((!Begins && !Ends) || Type & openmp::Always || New.count(Own) || Ending.count(Own));
  };
  std::set<Array *> Staying = Ending;
  for (const auto &[Own, Entry] : Entries) {
    Own->IsWanted |= (Listed.Types[Entry] & (openmp::To | openmp::From)) != 0;
    if (!Copies(Own, Entry, openmp::To) && !Copies(Own, Entry, openmp::From))
      continue;
    Names += (Names.empty() ? "" : ", ") + Own->Element->Name;
    noteChange(*Own);
    if (rangeOf(Listed, Entry).holds(Own->OnHost))
      Staying.erase(Own);
  }
  for (const auto &[Own, Entry] : Entries)
    if (Staying.erase(Own) && Own->WasCopiedIn)
      recordState(*Own, recordOf(*Own, true), 0);

  Act(Names);

  for (const auto &[Own, Entry] : Entries) {
    const bool IsSent = Copies(Own, Entry, openmp::To),
               IsFetched = Copies(Own, Entry, openmp::From);
    const Range Part = rangeOf(Listed, Entry);
    // What no kernel writes would come back as whatever the memory held, and differ from run to
    // run.
    OnlySamples = !Own->IsWanted;
    if (New.erase(Own) && !IsSent && !Own->WasCopiedIn)
      read(*Own, [](int64_t, std::vector<char> &Block) {
        return std::fill(Block.begin(), Block.end(), 0), true;
      });
    OnlySamples = false;
    if (IsFetched)
      recordCopy(*Own, Part, Part.Begin);
    Own->WasCopiedIn |= IsSent;
    if ((IsSent || IsFetched) && !Ending.count(Own))
      noteAgreement(*Own, IsSent, Part.holds(Own->OnHost));
  }
  for (const Array *Own : Ending)
    Mapped.erase({Device, Own->OnHost.Begin});
}

int64_t WatchedArrays::bytesIn(int Device, const offload::Maps &Listed) {
  const std::lock_guard Held(Lock);
  std::set<const Array *> Given;
  int64_t Sum = 0;
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    if (const Array *Own = holderOf(Device, {Listed.Pointers[Entry], 0});
        Own && (Own->IsAllocated || Listed.isMapped(Entry)) && Given.insert(Own).second)
      Sum += Own->OnHost.size();
  return Sum;
}

void WatchedArrays::checkpoint(int Device, uint32_t Launch) {
  const std::lock_guard Held(Lock);
  std::map<uint64_t, const Array *> InOrder;
  for (const auto &[Key, Own] : Mapped)
    if (Own.Device == Device && Own.IsWanted)
      InOrder.emplace(Own.Number, &Own);
  OnlySamples = true;
  for (const auto &[Number, Own] : InOrder)
    recordState(
        *Own, File.add(Own->Element->Text, Own->Element->ElementSize, sizeOfBlocks(blocksOf(*Own))),
        Launch);
  OnlySamples = false;
}

int64_t WatchedArrays::perturb(int Device, double Relative) {
  const std::lock_guard Held(Lock);
  int64_t Changed = 0;
  for (const auto &[Key, Own] : Mapped)
    if (Own.Device == Device)
      read(Own, [&, &Own = Own](int64_t Start, std::vector<char> &Block) {
        const int64_t Before = Changed;
        for (int64_t Element = 0; Element < int64_t(Block.size());
             Element += Own.Element->ElementSize)
          for (const auto &[Offset, Size] : Own.Element->Reals) {
            const Scalar Type = device::realOfSize(Size);
            char *At = &Block[Element + Offset];
            const double Value = device::toDouble(Type, device::load(Type, At)),
                         Step = std::max<double>(Relative, Size == 4 ? FLT_EPSILON : DBL_EPSILON);
            // A whole number may be a count or a flag. A float's last digit may be no tiny change.
            if (Value == std::trunc(Value) || Step > 100 * Relative)
              continue;
            const double Sign = device::scatter(Start + Element + Offset) & 1 ? 1 : -1;
            device::store(Type, At, device::fromDouble(Type, Value * (1 + Sign * Step)));
            ++Changed;
          }
        return Changed > Before;
      });
  return Changed;
}

void WatchedArrays::finish() {
  const std::lock_guard Held(Lock);
  std::map<uint64_t, const Array *> InOrder;
  for (const auto &[Key, Own] : Mapped)
    if (Own.WasCopiedIn && Own.Element != &Unnamed)
      InOrder[Own.Number] = &Own;
  for (const auto &[Number, Own] : InOrder)
    recordState(*Own, recordOf(*Own, true), 0);
}

} // namespace approx::host
