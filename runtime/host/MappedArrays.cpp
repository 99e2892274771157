#include "MappedArrays.h"

#include "approx/Idle.h"

#include <algorithm>

namespace approx::host {

MappedArrays::MappedArrays(int Device) : Device(Device) {
  for (const Range Variable : offload::declaredVariables())
    if (Variable.size() > idle::LargestParameter)
      if (char *OnDevice = offload::findGlobal(Device, Variable.Begin).Address)
        Arrays.emplace(Variable.Begin, Array{Variable, OnDevice, ++Serials})
            .first->second.IsDeclared = true;
}

void MappedArrays::noteAllocation(Range OnDevice) {
  Arrays.insert_or_assign(OnDevice.Begin, Array{OnDevice, OnDevice.Begin, ++Serials})
      .first->second.IsLent = true;
}

MappedArrays::Array *MappedArrays::holderOf(const void *Address) {
  auto Found = Arrays.upper_bound(static_cast<const char *>(Address));
  return Found != Arrays.begin() && (--Found)->second.OnHost.holds(Address) ? &Found->second
                                                                            : nullptr;
}

MappedArrays::Array *MappedArrays::find(const offload::Maps &Listed, int Entry) {
  Array *Holder = holderOf(Listed.Pointers[Entry]);
  if (!Listed.isMapped(Entry))
    return Holder && Holder->isAllocated() ? Holder : nullptr;
  if (Holder)
    return Holder;
  const auto Section = Bases.find(static_cast<const char *>(Listed.Pointers[Entry]));
  return Section == Bases.end() || Listed.Sizes[Entry] ? nullptr : holderOf(Section->second);
}

void MappedArrays::add(Range OnHost, const char *Base) {
  auto First = Arrays.upper_bound(OnHost.Begin);
  if (First != Arrays.begin() && std::prev(First)->second.OnHost.overlaps(OnHost))
    --First;
  Arrays.erase(First, Arrays.lower_bound(OnHost.End));
  if (char *OnDevice = offload::mapped(OnHost.Begin, Device))
    Arrays.emplace(OnHost.Begin, Array{OnHost, OnDevice, ++Serials});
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

void MappedArrays::noteAllWritten() {
  for (auto &[Start, Own] : Arrays)
    Own.Written = Own.OnHost;
}

void MappedArrays::lend(const void *HostAddress) {
  const auto Section = Bases.find(static_cast<const char *>(HostAddress));
  for (Array *Own :
       {holderOf(HostAddress), Section == Bases.end() ? nullptr : holderOf(Section->second)})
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
    if (Listed.Types[I] & openmp::Return)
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
    else if (Entry < 0 ||
             (Listed.isMapped(Entry) && !Listed.Sizes[Entry] && Listed.Pointers[Entry]))
      noteAllWritten();
  }
}

} // namespace approx::host
