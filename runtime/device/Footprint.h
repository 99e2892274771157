// Records the footprints of the blocks of a loop with `idle`.
#ifndef APPROX_RUNTIME_DEVICE_FOOTPRINT_H
#define APPROX_RUNTIME_DEVICE_FOOTPRINT_H

#include "ChangeScan.h"

namespace approx::device {

APPROX_INLINE void noteCause(idle::Loop &L, idle::Cause Why) {
  if (!(L.Causes & Why))
    __atomic_fetch_or(&L.Causes, Why, __ATOMIC_RELAXED);
}

APPROX_INLINE void keepAwake(idle::Loop &L, uint32_t Number, idle::Cause Why) {
  L.Blocks[Number].IsRestless = true;
  noteCause(L, Why);
}

APPROX_INLINE void addToFootprint(idle::Loop &L, uint32_t Number, uint64_t Address) {
  constexpr int MostProbes = 64;
  const uint32_t Granule = L.Memory->Changed.granuleAt(Address),
                 Page = idle::Stamps::pageOf(Granule), Bit = 1U << Number % idle::BlocksInGroup;
  const uint64_t First = uint64_t(Number / idle::BlocksInGroup) * L.Capacity;
  for (uint32_t Hash = scatter(Page), Probe = 0; Probe < MostProbes; ++Probe) {
    const uint64_t Place = First + ((Hash + Probe) & (L.Capacity - 1));
    // A plain load may be stale. The place then only seems empty, and the atomic tells.
    uint32_t Seen = L.Pages[Place];
    if (!Seen && __atomic_compare_exchange_n(&L.Pages[Place], &Seen, Page, false, __ATOMIC_RELAXED,
                                             __ATOMIC_RELAXED))
      Seen = Page;
    if (Seen != Page)
      continue;
    if (!(__atomic_fetch_or(
              &L.Touches[Place * idle::GranulesInPage + Granule % idle::GranulesInPage], Bit,
              __ATOMIC_RELAXED) &
          Bit))
      L.Blocks[Number].HasGrown = true;
    return;
  }
  keepAwake(L, Number, idle::Scattered);
}

APPROX_INLINE idle::Array *arrayAt(const idle::Changes &C, uint64_t Address) {
  auto Low = uint32_t(0), High = uint32_t(C.ArrayCount);
  while (Low < High) {
    const uint32_t Middle = (Low + High) / 2;
    if (C.Arrays[Middle].End <= Address)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Low < C.ArrayCount && C.Arrays[Low].Begin <= Address ? &C.Arrays[Low] : nullptr;
}

/// Memory outside the arrays that does not keep a block awake.
APPROX_INLINE bool isHarmless(const idle::Recorder &R, uint64_t Address, bool Writes) {
  for (uint32_t I = 0; I < (Writes ? R.ControlBlocks : R.KnownCount); ++I)
    if (Address - reinterpret_cast<uintptr_t>(R.Known[I]) <
        (I < R.ControlBlocks ? sizeof(ControlBlock) : idle::LargestParameter))
      return true;
  return lanes::isScratch(reinterpret_cast<const void *>(Address), R.Frame);
}

/// An entry of a log, and its block. Zeros are none.
struct LoggedAccess {
  uint64_t Entry;
  uint32_t Number;
};

APPROX_INLINE void enterAccess(idle::Loop &L, const idle::Recorder &R, LoggedAccess Own) {
  const uint64_t Address = Own.Entry & ((uint64_t(1) << idle::AccessShift) - 1);
  const uint32_t Number = Own.Number, Kind = uint32_t(Own.Entry >> idle::AccessShift);
  if (!Own.Entry || L.Blocks[Number].IsRestless)
    return;
  idle::Array *A = arrayAt(*L.Memory, Address);
  if (!A && !isHarmless(R, Address, Kind & idle::Writes))
    keepAwake(L, Number, idle::Unmapped);
  if (!A)
    return;
  // Two blocks whose terms cancel leave the sum as it was, but only if both run.
  if (Kind & idle::Adds)
    keepAwake(L, Number, idle::Accumulates);
  if (const uint32_t Content = Kind & (idle::Writes - 1); !(A->Contents & Content))
    __atomic_fetch_or(&A->Contents, Content, __ATOMIC_RELAXED);
  addToFootprint(L, Number, Address);
}

/// Entering an access waits for memory several times. So the lanes deal out one access for each
/// granule that they touch, and enter them all at once when each lane holds one.
APPROX_INLINE void __approx_enter_log(idle::Loop &L, const idle::Recorder &R, uint32_t Number,
                                      uint32_t Count) {
  const lanes::Mask Lanes = lanes::active();
  lanes::Mask Left = 0;
  uint32_t Read = 0;
  const auto ReadAhead = [&]() __attribute__((always_inline)) {
    return Read < Count ? R.Log[Read++] : 0;
  };
  uint64_t Entry = 0, Following = ReadAhead();
  for (bool HasMore = true; HasMore;) {
    LoggedAccess Held = {};
    for (lanes::Mask Free = Lanes; Free; Free &= Free - 1) {
      if (!Left) {
        Entry = Following;
        Following = ReadAhead();
        Left = lanes::ballot(Lanes, Entry);
      }
      if (!(HasMore = Left))
        break;
      const int From = __builtin_ctzll(Left);
      const LoggedAccess Next = {Bits(lanes::shuffle(Lanes, uint32_t(Entry >> 32), From)) << 32 |
                                     lanes::shuffle(Lanes, uint32_t(Entry), From),
                                 lanes::shuffle(Lanes, Number, From)};
      Left &=
          ~lanes::ballot(Lanes, (Next.Entry ^ Entry) < idle::GranuleSize && Next.Number == Number);
      if (lanes::id() == __builtin_ctzll(Free))
        Held = Next;
    }
    enterAccess(L, R, Held);
  }
}

} // namespace approx::device

#endif
