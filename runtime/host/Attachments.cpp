#include "Attachments.h"

#include "ChangeMap.h"
#include "DeviceStorage.h"
#include "Messages.h"

#include <algorithm>
#include <strings.h>

namespace approx::host {
namespace {

enum class Presence { Absent, Mapped, New };

/// What the address will be once the construct has begun.
Presence presenceOf(const void *Address, int Device, const offload::Maps &Listed) {
  if (offload::mapped(Address, Device))
    return Presence::Mapped;
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    if (Listed.isMapped(Entry) && rangeOf(Listed, Entry).holds(Address))
      return Presence::New;
  return Presence::Absent;
}

bool attachesAlways() {
  const std::string Given = environment(openmp::AlwaysAttachVariable);
  constexpr const char *Yes[] = {"1", "on", "true", "yes"};
  return std::any_of(std::begin(Yes), std::end(Yes),
                     [&](const char *Word) { return !strcasecmp(Given.c_str(), Word); });
}

} // namespace

std::vector<int64_t> settleAttachments(int64_t DeviceClause, const offload::Maps &Listed) {
  const auto IsOpen = [](int64_t Type) { return Type == openmp::AttachOnly; };
  if (std::none_of(Listed.Types, Listed.Types + Listed.Count, IsOpen) ||
      (!DeviceStorage::of(DeviceClause) && !ChangeMap::of(DeviceClause)))
    return {};
  static const bool Always = attachesAlways();
  const int Device = offload::resolveDevice(DeviceClause);
  std::vector<int64_t> Types(Listed.Types, Listed.Types + Listed.Count);
  for (int Entry = 0; Entry < Listed.Count; ++Entry) {
    const Presence Pointer =
        IsOpen(Types[Entry]) ? presenceOf(Listed.Bases[Entry], Device, Listed) : Presence::Absent;
    if (Pointer == Presence::Absent)
      continue;
    if (const Presence Target = presenceOf(Listed.Pointers[Entry], Device, Listed);
        Target != Presence::Absent &&
        (Always || Pointer == Presence::New || Target == Presence::New))
      Types[Entry] |= openmp::Always;
  }
  return Types;
}

} // namespace approx::host
