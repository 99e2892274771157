// What the passes put into an iteration under `idle`. A store that changes a value stamps its
// granule, and each access joins the trace. In a launch that records, it also joins the footprint.
#ifndef APPROX_RUNTIME_DEVICE_IDLEVISIT_H
#define APPROX_RUNTIME_DEVICE_IDLEVISIT_H

#include "Footprint.h"

namespace approx::device {

APPROX_INLINE void beginVisit(idle::Visit &V, const idle::Underway &Launch, uint32_t Task,
                              bool HasThreshold) {
  V = {&Launch,
       {Launch.OfPage, Launch.OfGranule, Launch.GranuleMask, Launch.Skew},
       Launch.StoreTime,
       HasThreshold ? Launch.DroppedBits : 0,
       Task,
       0,
       0};
}

APPROX_INLINE uint32_t blockOf(const idle::Visit &V) { return V.Task & idle::NumberMask; }

APPROX_INLINE void enterLog(idle::Visit &V, const idle::Recorder &R) {
  if (V.Task & idle::WantsRecord)
    __approx_enter_log(*V.Launch->Own, R, blockOf(V), V.Logged);
  V.Logged = 0;
}

APPROX_INLINE void endRecording(idle::Visit &V, const idle::Recorder &R) {
  enterLog(V, R);
  if (V.Task & idle::WantsRecord)
    V.Launch->Own->Blocks[blockOf(V)].WasRecorded = true;
}

/// A whole warp in one block makes one atomic addition.
APPROX_INLINE void addToTrace(const idle::Visit &V, uint32_t Term) {
  const lanes::Mask Lanes = lanes::active();
  const bool IsWhole = __builtin_popcountll(Lanes) == lanes::width() &&
                       lanes::ballot(Lanes, lanes::shuffle(Lanes, V.Task, 0) == V.Task) == Lanes;
  for (int Distance = 1; IsWhole && Distance < lanes::width(); Distance *= 2)
    Term += lanes::shuffle(Lanes, Term, lanes::id() ^ Distance);
  if (!IsWhole || !lanes::id())
    lanes::add(&V.Launch->Own->Blocks[blockOf(V)].Trace, Term);
}

APPROX_INLINE void endVisit(const idle::Visit &V) {
  // Under a plain test, the trace would be worked out here, from addresses kept in registers.
  if (const uint32_t Term = scatter(V.Trace) & uint32_t(int32_t(V.Task << 1) >> 31))
    addToTrace(V, Term);
  static_assert(idle::Captures << 1 == 1U << 31);
}

APPROX_INLINE void traceAccess(idle::Visit &V, uint64_t Address) {
  V.Trace = V.Trace * 0x9E3779B1 + uint32_t(Address);
}

/// For each granule of the range. A `Size` of 1 leaves no loop.
template <class Action> APPROX_INLINE void forEachPart(uint64_t Address, int64_t Size, Action Act) {
  if (Size == 1)
    return Act(Address);
  for (uint64_t At = Address; At < Address + Size; At = startOfGranule(At) + idle::GranuleSize)
    Act(At);
}

/// A `Room` of 0 means that the log holds the whole iteration, so no access has to empty it.
APPROX_INLINE void logAccess(idle::Visit &V, const idle::Recorder &R, uint64_t *Log, uint32_t Room,
                             uint64_t Address, int64_t Size, uint64_t Kind) {
  forEachPart(Address, Size, [&](uint64_t At) __attribute__((always_inline)) {
    Log[V.Logged++] = At | Kind << idle::AccessShift;
    if (Room && V.Logged == Room)
      enterLog(V, R);
  });
}

/// A large kernel has too few threads to hide a long path, so this and the stamping have no
/// branches.
template <class Word> APPROX_INLINE bool differ(Word Old, Word New, int DoubleBits) {
  const Word A = rounded(Old, DoubleBits), B = rounded(New, DoubleBits);
  return (A != B) & (!DoubleBits | (Word((A | B) << 1) != 0));
}

APPROX_INLINE bool differ(const idle::Visit &V, idle::Content Kind, Bits Old, Bits New) {
  return Kind == idle::Doubles  ? differ(Old, New, int(V.DroppedBits))
         : Kind == idle::Floats ? differ(uint32_t(Old), uint32_t(New), int(V.DroppedBits))
                                : Old != New;
}

APPROX_INLINE void stampStore(const idle::Visit &V, uint64_t Address, int64_t Size, bool IsChange) {
  forEachPart(Address, Size, [&](uint64_t At) __attribute__((always_inline)) {
    const uint32_t Granule = V.Left.granuleAt(At);
    lanes::storeIf(IsChange, V.Left.OfGranule + Granule, V.StoreTime);
    lanes::storeIf(IsChange, V.Left.OfPage + idle::Stamps::pageOf(Granule), V.StoreTime);
  });
}

/// Code that is not instrumented may write anything.
APPROX_INLINE void loseTrack(const idle::Visit &V) {
  idle::Loop &L = *V.Launch->Own;
  if (V.Task & idle::Captures)
    L.Blocks[blockOf(V)].IsRestless = true;
  noteCause(L, idle::Unfollowed);
  if (!L.IsScannedWhole)
    L.Memory->AllChangedAt = V.StoreTime;
}

} // namespace approx::device

#endif
