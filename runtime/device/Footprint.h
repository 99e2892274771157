// What the passes put beside each access of an iteration under `idle`. A store marks its granule
// for the scan. In a launch that records, each access also joins its block's footprint.
#ifndef APPROX_RUNTIME_DEVICE_FOOTPRINT_H
#define APPROX_RUNTIME_DEVICE_FOOTPRINT_H

#include "ChangeScan.h"

namespace approx::device {

/// Recording slows the whole launch, so blocks wait for it until they are many.
APPROX_INLINE bool recordsLaunch(const idle::Loop &L) {
  const idle::Census Own = L.Counted[L.Launch % 2];
  return Own.WantRecord && 4 * uint64_t(Own.WantRecord) + Own.Refreshed >= uint64_t(Own.Running);
}

APPROX_INLINE void beginVisit(idle::Visit &V, idle::Loop &L, uint32_t Task) {
  V.Own = &L;
  V.Marks = L.Memory->Marks;
  V.Task = Task;
  V.Mark = L.Mark;
  V.Stores = 0;
  V.Recorded = nullptr;
}

APPROX_INLINE void beginRecording(idle::Visit &V, const char *const *Known, uint32_t ControlBlocks,
                                  uint32_t KnownCount) {
  V.Known = Known;
  V.ControlBlocks = ControlBlocks;
  V.KnownCount = KnownCount;
  V.Recorded = V.Task & idle::WantsRecord ? &V.Own->Blocks[V.Task & idle::NumberMask] : nullptr;
  V.Cursor = 0;
  V.Frame = lanes::frame();
  if (V.Recorded)
    V.Recorded->WasRecorded = true;
}

/// A block that makes other stores than it did may have left its footprint.
APPROX_INLINE void endVisit(const idle::Visit &V) {
  if (V.Task & idle::Captures)
    lanes::add(&V.Own->Blocks[V.Task & idle::NumberMask].Digest, V.Stores);
}

APPROX_INLINE void markStore(idle::Visit &V, uint64_t Address, int64_t Size) {
  ++V.Stores;
  V.Marks[placeOfMark(Address)] = uint8_t(V.Mark);
  if (Size > 1)
    for (uint64_t Next = (Address | (idle::GranuleSize - 1)) + 1; Next < Address + Size;
         Next += idle::GranuleSize)
      V.Marks[placeOfMark(Next)] = uint8_t(V.Mark);
}

APPROX_INLINE void keepAwake(const idle::Visit &V, idle::Cause Why) {
  if (V.Recorded)
    V.Recorded->IsRestless = true;
  if (!(V.Own->Causes & Why))
    __atomic_fetch_or(&V.Own->Causes, Why, __ATOMIC_RELAXED);
}

/// Plain loads may be stale. An entry then only seems empty or smaller, and the atomics tell.
APPROX_INLINE void addToFootprint(idle::Visit &V, uint32_t Page, uint32_t Granules) {
  const uint32_t Capacity = V.Own->Capacity;
  uint64_t *Footprint = V.Own->Footprints + uint64_t(V.Task & idle::NumberMask) * Capacity;
  const uint64_t Wanted = uint64_t(Page + 1) << 32 | Granules;
  const auto IsOfPage = [&](uint64_t Entry)
                            __attribute__((always_inline)) { return Entry >> 32 == Wanted >> 32; };
  const auto Search = [&]() __attribute__((always_inline)) {
    uint32_t I = 0;
    for (uint32_t Passed = idle::EntriesAtOnce; I < Capacity && Passed == idle::EntriesAtOnce;
         I += Passed) {
      const idle::Entries Own = *reinterpret_cast<const idle::Entries *>(Footprint + I);
      for (int J = idle::EntriesAtOnce - 1; J >= 0; --J)
        Passed = !Own.Each[J] || IsOfPage(Own.Each[J]) ? J : Passed;
    }
    return I;
  };
  const uint32_t Next = least(V.Cursor + 1, Capacity - 1);
  for (uint32_t I = IsOfPage(Footprint[V.Cursor]) ? V.Cursor
                    : IsOfPage(Footprint[Next])   ? Next
                                                  : Search();
       I < Capacity; ++I) {
    uint64_t Entry = Footprint[I];
    const bool IsNew = !Entry && __atomic_compare_exchange_n(&Footprint[I], &Entry, Wanted, false,
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (!IsNew && !IsOfPage(Entry))
      continue;
    if (!IsNew && Wanted & ~Entry)
      __atomic_fetch_or(&Footprint[I], Wanted, __ATOMIC_RELAXED);
    if (Wanted & ~Entry)
      V.Recorded->HasGrown = true;
    V.Cursor = I;
    return;
  }
  keepAwake(V, idle::Scattered);
}

APPROX_INLINE idle::Array *arrayAt(const idle::Changes &C, uint64_t Address) {
  uint64_t Low = 0, High = C.ArrayCount;
  while (Low < High) {
    const uint64_t Middle = (Low + High) / 2;
    if (C.Arrays[Middle].End <= Address)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Low < C.ArrayCount && C.Arrays[Low].Begin <= Address ? &C.Arrays[Low] : nullptr;
}

/// Memory outside the arrays that does not keep a block awake.
APPROX_INLINE bool isHarmless(const idle::Visit &V, const char *Address, bool Writes) {
  for (uint32_t I = 0; I < (Writes ? V.ControlBlocks : V.KnownCount); ++I)
    if (reinterpret_cast<uintptr_t>(Address) - reinterpret_cast<uintptr_t>(V.Known[I]) <
        (I < V.ControlBlocks ? sizeof(ControlBlock) : idle::LargestParameter))
      return true;
  return lanes::isScratch(Address, V.Frame);
}

[[gnu::noinline]] inline void __approx_record_access(idle::Visit &V, const char *Pointer,
                                                     int64_t Size, int64_t Kind) {
  if (V.Recorded->IsRestless || Size <= 0)
    return;
  const auto Address = reinterpret_cast<uintptr_t>(Pointer);
  idle::Array *A = arrayAt(*V.Own->Memory, Address);
  if (!A && !isHarmless(V, Pointer, Kind & idle::Writes))
    keepAwake(V, idle::Unmapped);
  if (!A)
    return;
  // Two blocks whose terms cancel leave the sum as it was, but only if both run.
  if (Kind & idle::Adds)
    keepAwake(V, idle::Accumulates);
  if (const auto Content = uint32_t(Kind & (idle::Writes - 1)); !(A->Contents & Content))
    __atomic_fetch_or(&A->Contents, Content, __ATOMIC_RELAXED);
  for (uint64_t At = Address, End = least<uint64_t>(Address + Size, A->End); At < End;
       At = (At | (idle::GranuleSize - 1)) + 1)
    addToFootprint(V, A->pageOf(At), 1U << (At >> idle::GranuleShift) % idle::GranulesInPage);
}

} // namespace approx::device

#endif
