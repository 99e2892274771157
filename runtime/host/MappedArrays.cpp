#include "MappedArrays.h"

#include "approx/Idle.h"
#include "approx/NarrowArrays.h"

#include <algorithm>

namespace approx::host {

MappedArrays::MappedArrays(int Device) : Device(Device) {
  for (const Range Variable : offload::declaredVariables())
    if (Variable.size() > idle::LargestParameter)
      if (char *OnDevice = offload::findGlobal(Device, Variable.Begin).Address)
        insert(Variable, OnDevice).IsDeclared = true;
}

MappedArrays::Array &MappedArrays::insert(Range OnHost, char *OnDevice) {
  ByDeviceAddress.erase(ByDeviceAddress.lower_bound(OnDevice),
                        ByDeviceAddress.lower_bound(OnDevice + OnHost.size()));
  ByDeviceAddress[OnDevice] = OnHost.Begin;
  return Arrays.insert_or_assign(OnHost.Begin, Array{OnHost, OnDevice, ++Serials}).first->second;
}

void MappedArrays::noteAllocation(Range OnDevice) {
  insert(OnDevice, OnDevice.Begin).IsLent = true;
}

MappedArrays::Array *MappedArrays::holderOf(const void *Address) {
  auto Found = Arrays.upper_bound(static_cast<const char *>(Address));
  return Found != Arrays.begin() && (--Found)->second.OnHost.holds(Address) ? &Found->second
                                                                            : nullptr;
}

MappedArrays::Array *MappedArrays::holderOnDevice(const void *Address) {
  auto Found = ByDeviceAddress.upper_bound(static_cast<const char *>(Address));
  Array *Own = Found == ByDeviceAddress.begin() ? nullptr : holderOf((--Found)->second);
  return Own && Range(Own->OnDevice, Own->OnHost.size()).holds(Address) ? Own : nullptr;
}

MappedArrays::Array *MappedArrays::pointedToBy(const void *HostAddress) {
  if (Array *Holder = holderOf(HostAddress))
    return Holder;
  const auto Section = Bases.find(static_cast<const char *>(HostAddress));
  return Section == Bases.end() ? nullptr : holderOf(Section->second);
}

MappedArrays::Array *MappedArrays::find(const offload::Maps &Listed, int Entry) {
  const void *Pointer = Listed.Pointers[Entry];
  if (Listed.isMapped(Entry) && Listed.Sizes[Entry])
    return holderOf(Pointer);
  // OpenMP passes on a pointer to nothing that is mapped.
  Array *Mapped = Listed.isMapped(Entry) ? pointedToBy(Pointer) : nullptr;
  return Mapped ? Mapped : holderOnDevice(Pointer);
}

void MappedArrays::add(Range OnHost, const char *Base) {
  auto First = Arrays.upper_bound(OnHost.Begin);
  if (First != Arrays.begin() && std::prev(First)->second.OnHost.overlaps(OnHost))
    --First;
  Arrays.erase(First, Arrays.lower_bound(OnHost.End));
  if (char *OnDevice = offload::mapped(OnHost.Begin, Device))
    insert(OnHost, OnDevice);
  if (Base != OnHost.Begin)
    Bases[Base] = OnHost.Begin;
}

void MappedArrays::noteWrite(Range Part) {
  Array *Own = holderOf(Part.Begin);
  if (!Own || !Part.size())
    return;
  Part.End = std::min(Part.End, Own->OnHost.End);
  if (Own->Written.size()) {
    Part.Begin = std::min(Part.Begin, Own->Written.Begin);
    Part.End = std::max(Part.End, Own->Written.End);
  }
  Own->Written = Part;
}

void MappedArrays::noteWriteOnDevice(Range Part) {
  if (const Array *Own = holderOnDevice(Part.Begin))
    noteWrite({Own->OnHost.Begin + (Part.Begin - Own->OnDevice), Part.size()});
}

void MappedArrays::noteAllWritten() {
  for (auto &[Start, Own] : Arrays)
    Own.Written = Own.OnHost;
}

void MappedArrays::lend(const void *Address) {
  const auto Section = Bases.find(static_cast<const char *>(Address));
  for (Array *Own : {holderOf(Address), holderOnDevice(Address),
                     Section == Bases.end() ? nullptr : holderOf(Section->second)})
    if (Own)
      Own->IsLent = true;
}

std::vector<bool> MappedArrays::whichAreNew(const offload::Transfer &Call) const {
  const offload::Maps &Listed = Call.Listed;
  std::vector<bool> AreNew(Listed.Count);
  for (int I = 0; Call.Kind == offload::Transfer::Begin && !Call.IsOfLaunch && I < Listed.Count;
       ++I)
    AreNew[I] = Listed.isMapped(I) && Listed.Sizes[I] > 0 &&
                (Listed.parentOf(I) < 0 || Listed.Types[I] & openmp::Attach) &&
                !offload::mapped(Listed.Pointers[I], Device);
  return AreNew;
}

void MappedArrays::noteCopies(const offload::Maps &Listed, bool CopiesAll) {
  if (Listed.hasMappers())
    noteAllWritten();
  for (int I = 0; I < Listed.Count; ++I) {
    const int64_t Type = Listed.Types[I];
    if (Type & openmp::Strided && Type & openmp::To)
      noteAllWritten();
    else if (Listed.isMapped(I) && Type & openmp::To && (CopiesAll || Type & openmp::Always))
      noteWrite(offload::rangeOf(Listed, I));
    if (Listed.attaches(I))
      noteWrite({Listed.Bases[I], sizeof(void *)});
  }
}

void MappedArrays::noteTransfer(const offload::Transfer &Call, const std::vector<bool> &AreNew) {
  const offload::Maps &Listed = Call.Listed;
  if (Call.Kind != offload::Transfer::End)
    noteCopies(Listed, Call.Kind == offload::Transfer::Update);
  for (int I = 0; I < Listed.Count; ++I) {
    if (AreNew[I])
      add(offload::rangeOf(Listed, I), Listed.baseOf(I));
    else if (const Array *Own = Call.Kind == offload::Transfer::End ? find(Listed, I) : nullptr;
             Own && !Own->isAllocated() && !offload::mapped(Own->OnHost.Begin, Device))
      Arrays.erase(Own->OnHost.Begin);
  }
  for (int I = 0; I < Listed.Count; ++I)
    if (Listed.Types[I] & TrackedPointer)
      HasGivenAddresses = true;
    else if (Listed.Types[I] & openmp::Return)
      lend(Listed.Pointers[I]);
  for (auto Next = Arrays.begin(); Listed.hasMappers() && Next != Arrays.end();)
    Next =
        Next->second.isAllocated() || offload::mapped(Next->first, Device) == Next->second.OnDevice
            ? std::next(Next)
            : Arrays.erase(Next);
}

void MappedArrays::noteLaunch(const offload::Maps &Listed, const KernelVersion *Ran) {
  if (!Ran || Ran->HasUnknownAccesses)
    return noteAllWritten();
  noteCopies(Listed, false);
  for (auto &[Start, Own] : Arrays)
    if (Own.IsDeclared)
      Own.Written = Own.OnHost;
  std::vector<int> Parameters;
  for (int I = 0; I < Listed.Count; ++I)
    if (Listed.Types[I] & openmp::Parameter)
      Parameters.push_back(I);
  for (const PointerUse &Use : Ran->Pointers) {
    if (!(Use.Flags & PointerUse::Written))
      continue;
    const int Entry = Use.Holder < 0 ? Parameters.at(Use.Place) : -1;
    // A pointer may also lead into an array from beyond its ends.
    if (Array *Own = Entry < 0 ? nullptr : find(Listed, Entry))
      Own->Written = Own->OnHost;
    else if (Entry < 0 || (Listed.Pointers[Entry] &&
                           (Listed.isMapped(Entry) ? !Listed.Sizes[Entry] : HasGivenAddresses)))
      noteAllWritten();
  }
}

} // namespace approx::host
