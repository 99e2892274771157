// Memory from `omp_target_alloc` among the watched arrays. The first kernel that lists it gives it
// a name and a type.
#include "WatchedArrays.h"

namespace approx::host {

WatchedArrays::Array *WatchedArrays::allocationAt(offload::Place Start, size_t Size) {
  Array *Own = holderOf(Start.Device, {Start.Address, int64_t(Size)});
  return Own && Own->IsAllocated ? Own : nullptr;
}

void WatchedArrays::noteAllocation(offload::Place Start, size_t Size) {
  const std::lock_guard Held(Lock);
  Array New = {&Unnamed, {Start.Address, int64_t(Size)}, Start.Device, ++Watched};
  New.IsAllocated = true;
  Mapped.insert_or_assign({Start.Device, Start.Address}, New);
  // The program may copy in only a part, and a kernel may leave the rest alone.
  offload::clear(Start, Size);
}

void WatchedArrays::name(Array &Own, const Layout *Element) {
  if (Own.Element != &Unnamed || Own.OnHost.size() < Element->ElementSize)
    return;
  Own.Element = Element;
  Own.IsWanted = true;
  noteAgreement(Own, true, true);
}

void WatchedArrays::nameAllocations(int Device, const offload::Maps &Listed) {
  const std::lock_guard Held(Lock);
  for (int Entry = 0; Entry < Listed.Count; ++Entry)
    if (Array *Own = allocationAt({Device, static_cast<char *>(Listed.Pointers[Entry])}, 0))
      if (const auto Found = Described.extract(Listed.Pointers[Entry]))
        name(*Own, Found.mapped());
}

void WatchedArrays::aroundCopy(offload::Place To, offload::Place From, size_t Size,
                               const std::function<void()> &Act) {
  const std::lock_guard Held(Lock);
  Array *Source = allocationAt(From, Size), *Target = allocationAt(To, Size);
  // A result may leave through a buffer that no kernel sees.
  if (Source && Target && Source->Element != &Unnamed)
    name(*Target, Source->Element);
  Array *Own = To.Device == offload::Host     ? Source
               : From.Device == offload::Host ? Target
                                              : nullptr;
  if (Own)
    noteChange(*Own);
  Act();
  if (!Own)
    return;
  Own->WasCopiedIn |= Own == Target;
  if (Own->Element == &Unnamed)
    return;
  if (Own == Source)
    recordCopy(*Own, {From.Address, int64_t(Size)}, To.Address);
  noteAgreement(*Own, Own == Target, int64_t(Size) == Own->OnHost.size());
}

void WatchedArrays::noteRelease(offload::Place Start) {
  const std::lock_guard Held(Lock);
  const Array *Own = allocationAt(Start, 0);
  if (!Own)
    return;
  if (Own->IsWanted && Own->WasCopiedIn)
    recordState(*Own, recordOf(*Own, true), 0);
  Mapped.erase({Own->Device, Own->OnHost.Begin});
}

} // namespace approx::host
