#include "Variant.h"

#include "Messages.h"

#include <algorithm>

namespace approx::host {
namespace {

bool takes(const KernelVersion &Version, const std::map<PointerPath, FloatFormat> &Formats) {
  for (size_t I = 0; I < Version.Pointers.size(); ++I)
    if (const auto Wanted = Formats.find(pathOf(Version.Pointers, I));
        Wanted != Formats.end() && Wanted->second != Version.Pointers[I].Format)
      return false;
  return true;
}

} // namespace

PointerPath pathOf(const std::vector<PointerUse> &Pointers, size_t Index) {
  const PointerUse &Use = Pointers[Index];
  PointerPath Path = Use.Holder < 0 ? PointerPath() : pathOf(Pointers, Use.Holder);
  Path.push_back(Use.Place);
  return Path;
}

KernelVersion *Variant::specialize(int Device, const std::map<PointerPath, FloatFormat> &Narrow) {
  auto Known = Specialized.find(Narrow);
  if (Known == Specialized.end())
    Known = Specialized.try_emplace(Narrow, *Kernel.File, Made.Request.textFor(Narrow)).first;
  SpecializedKernel &Own = Known->second;
  if (KernelVersion *Version = Own.on(Device))
    return Version;
  const std::string Cannot =
      std::string("cannot specialize the kernel at ") + Kernel.Title + ": " + Own.failure() +
      ". A configuration needs ApproxOffload and the tools that built the program on this machine, "
      "unless it is compiled in with -fapprox-config=FILE";
  if (!Made.Built && !Made.Substitute)
    stop(Cannot);
  static std::once_flag Warned;
  std::call_once(Warned, [&] {
    warn(Cannot +
         ". Kernels run as written, with wide arrays where they must, and count no visits");
  });
  return nullptr;
}

void *Variant::wideOn(int Device) {
  for (const VersionEntry *Entry = Kernel.Versions; Made.Built; ++Entry)
    if (Entry->Kind == Made.Built && Entry->Surrounding == Made.Request.Surrounding)
      return Device == offload::Host ? Entry->OnHost : Entry->Id;
  const std::lock_guard Held(Lock);
  const KernelVersion *Version = specialize(Device, {});
  return Version ? Version->Id : Made.Substitute->wideOn(Device);
}

Variant::OnDevice &Variant::versionsOn(int Device) {
  const auto [Found, IsNew] = Devices.try_emplace(Device);
  OnDevice &Own = Found->second;
  for (uint64_t I = 0; IsNew && I < Kernel.VersionCount; ++I) {
    const VersionEntry &Entry = Kernel.Versions[I];
    const auto &Summaries = SavedFile::on(*Kernel.File, Device).Built;
    const auto Summary = Summaries.find(Entry.Name);
    if (Summary == Summaries.end())
      continue;
    if (Entry.Kind == Made.Built && Entry.Surrounding == Made.Request.Surrounding) {
      Own.Built.push_back(Summary->second);
      Own.Built.back().Id = Entry.Id;
      Own.Last = &Own.Built.front();
    } else if (I == 0) {
      Own.Last = &(Own.Rough = Summary->second);
    }
  }
  return Own;
}

KernelVersion *Variant::likelyOn(int Device) {
  const std::lock_guard Held(Lock);
  return versionsOn(Device).Last;
}

KernelVersion *Variant::withFormats(int Device, const std::map<PointerPath, FloatFormat> &Formats) {
  const std::lock_guard Held(Lock);
  OnDevice &Own = versionsOn(Device);
  for (KernelVersion &Version : Own.Built)
    if (takes(Version, Formats))
      return Own.Last = &Version;
  if (Kernel.Flags & KernelEntry::IsOpen)
    return nullptr;
  std::map<PointerPath, FloatFormat> Narrow;
  for (const auto &[Path, Format] : Formats)
    if (isNarrow(Format))
      Narrow[Path] = Format;
  if (KernelVersion *Version = specialize(Device, Narrow))
    return Own.Last = Version;
  return Made.Substitute ? Made.Substitute->withFormats(Device, Formats) : nullptr;
}

} // namespace approx::host
