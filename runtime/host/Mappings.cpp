#include "Mappings.h"

#include "Messages.h"
#include "ProcessWide.h"

#include <algorithm>

namespace approx::host {
namespace {

/// How many bytes from `Part`'s first on are mapped as that one is. This finds the end of what was
/// mapped unseen: by a mapper, or as a `declare target` variable.
int64_t evenLength(Range Part, int Device) {
  char *First = offload::mapped(Part.Begin, Device);
  const auto Continues = [&](int64_t Offset) {
    return offload::mapped(Part.Begin + Offset, Device) == (First ? First + Offset : nullptr);
  };
  int64_t Low = 0, High = Part.size() - 1;
  if (Continues(High))
    return Part.size();
  while (High - Low > 1) {
    const int64_t Middle = Low + (High - Low) / 2;
    (Continues(Middle) ? Low : High) = Middle;
  }
  return High;
}

} // namespace

Mappings::Mappings() : Enabled(!environment("APPROX_OUTPUT").empty()) {}
Mappings &Mappings::get() { return processWide<Shared::Mappings, Mappings>(); }
void Mappings::enable() { get().Enabled = true; }
Mappings *Mappings::ifEnabled() { return get().Enabled ? &get() : nullptr; }

Mappings::Section *Mappings::sectionAt(int Device, const void *Address) {
  auto &Sections = Devices[Device].Sections;
  auto Found = Sections.upper_bound(static_cast<const char *>(Address));
  return Found != Sections.begin() && Address < (--Found)->second.End ? &Found->second : nullptr;
}

void Mappings::tellWatches(bool NoWait, int Device, Range CopiedBack) {
  for (Watch *Own : Watches) {
    if (!NoWait && Own->Thread != std::this_thread::get_id())
      continue;
    if (CopiedBack.Begin)
      Own->CopiedBack.push_back(CopiedBack);
    else
      Own->Devices.insert(Device);
  }
}

void Mappings::noteSection(int Device, Range OnHost) {
  const bool IsMapped = offload::mapped(OnHost.Begin, Device);
  const std::lock_guard Held(Lock);
  auto &Sections = Devices[Device].Sections;
  if (const Section *Known = sectionAt(Device, OnHost.Begin);
      Known && IsMapped && Known->End >= OnHost.End)
    return;
  // Those that it overlaps are gone, or were its parts.
  auto First = Sections.upper_bound(OnHost.Begin);
  if (First != Sections.begin() && std::prev(First)->second.End > OnHost.Begin)
    --First;
  Sections.erase(First, Sections.lower_bound(std::max(OnHost.End, OnHost.Begin + 1)));
  if (IsMapped && OnHost.size())
    Sections[OnHost.Begin] = {OnHost.End, 0};
}

void Mappings::noteTransfer(int Device, const offload::Transfer &Call) {
  const offload::Maps &Listed = Call.Listed;
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    const int64_t Type = Listed.Types[Entry];
    const Range Part(Listed.Pointers[Entry], Listed.Sizes[Entry]);
    if (!Listed.isMapped(Entry) || !Part.Begin || Type & openmp::Strided)
      continue;
    if (Call.Kind != offload::Transfer::Update &&
        (Part.size() || !offload::mapped(Part.Begin, Device)))
      noteSection(Device, Part);
    const bool Copies = Call.Kind == offload::Transfer::Update || Type & openmp::Always;
    const std::lock_guard Held(Lock);
    if (Copies && Type & openmp::From && Call.Kind != offload::Transfer::Begin)
      tellWatches(Call.NoWait, Device, Part);
    if (Section *Own = sectionAt(Device, Part.Begin);
        Own && Copies && Type & openmp::To && Call.Kind != offload::Transfer::End) {
      Own->LastUse = ++Clock;
      tellWatches(Call.NoWait, Device);
    }
  }
}

void Mappings::noteCopy(offload::Place To, size_t Size) {
  const std::lock_guard Held(Lock);
  tellWatches(false, To.Device, {To.Device == offload::Host ? To.Address : nullptr, int64_t(Size)});
}

void Mappings::noteLaunch(int Device, const offload::KernelArguments &Call) {
  const offload::Maps Listed = Call.maps();
  const std::lock_guard Held(Lock);
  Devices[Device].LastLaunch = ++Clock;
  tellWatches(Call.NoWait, Device);
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    if (Section *Own = Listed.isMapped(Entry) ? sectionAt(Device, Listed.Pointers[Entry]) : nullptr)
      Own->LastUse = Clock;
    if (Listed.Types[Entry] & openmp::From && Listed.Types[Entry] & openmp::Always)
      tellWatches(Call.NoWait, Device, {Listed.Pointers[Entry], Listed.Sizes[Entry]});
  }
}

std::vector<Mappings::Piece> Mappings::piecesOf(Range OnHost) {
  const int Count = offload::deviceCount(), Default = offload::resolveDevice(-1);
  const std::lock_guard Held(Lock);
  std::vector<Piece> Pieces;
  for (Range Rest = OnHost; Rest.size() > 0; Rest.Begin = Pieces.back().OnHost.End) {
    Piece &Part = Pieces.emplace_back(Piece{Rest, {}});
    for (int Device = 0; Device < Count; ++Device) {
      const auto &Sections = Devices[Device].Sections;
      const auto Next = Sections.upper_bound(Rest.Begin);
      const Section *Own = sectionAt(Device, Rest.Begin);
      const char *End = Own ? Own->End : Next == Sections.end() ? Rest.End : Next->first;
      Part.OnHost.End =
          Rest.Begin +
          evenLength({Rest.Begin, std::min<const char *>(End, Part.OnHost.End) - Rest.Begin},
                     Device);
      if (char *Copy = offload::mapped(Rest.Begin, Device))
        Part.Copies.push_back({Device, Copy});
    }
    const auto Recency = [&](offload::Place Copy) {
      const Section *Own = sectionAt(Copy.Device, Rest.Begin);
      return std::tuple(Own ? Own->LastUse : 0, Devices[Copy.Device].LastLaunch,
                        Copy.Device == Default, -Copy.Device);
    };
    std::sort(Part.Copies.begin(), Part.Copies.end(),
              [&](offload::Place A, offload::Place B) { return Recency(A) > Recency(B); });
  }
  return Pieces;
}

Mappings::Watch::Watch() {
  const std::lock_guard Held(get().Lock);
  Since = get().Clock;
  get().Watches.insert(this);
}

Mappings::Watch::~Watch() {
  const std::lock_guard Held(get().Lock);
  get().Watches.erase(this);
}

std::vector<offload::Place> Mappings::Watch::written(const Piece &Part) const {
  const std::lock_guard Held(get().Lock);
  // A kernel may also reach an array that it was not passed.
  std::vector<offload::Place> Passed, Reachable;
  for (const offload::Place Copy : Part.Copies)
    if (Devices.count(Copy.Device)) {
      const Section *Own = get().sectionAt(Copy.Device, Part.OnHost.Begin);
      (Own && Own->LastUse > Since ? Passed : Reachable).push_back(Copy);
    }
  std::vector<offload::Place> Found = Passed.empty() ? Reachable : Passed;
  if (Found.empty() || std::any_of(CopiedBack.begin(), CopiedBack.end(),
                                   [&](Range Back) { return Back.overlaps(Part.OnHost); }))
    Found.push_back(offload::onHost(Part.OnHost.Begin));
  return Found;
}

int Mappings::Watch::device() const {
  const std::lock_guard Held(get().Lock);
  return Devices.size() == 1 ? *Devices.begin() : offload::resolveDevice(-1);
}

} // namespace approx::host
