// Before a launch of a loop with `idle`: decides which of its blocks run.
#ifndef APPROX_RUNTIME_DEVICE_IDLEPLAN_H
#define APPROX_RUNTIME_DEVICE_IDLEPLAN_H

#include "ChangeScan.h"

namespace approx::device {

/// The clock may wrap.
APPROX_INLINE bool isRecent(uint32_t Time, const idle::Round &R) {
  return Time - R.Since - 1 < R.Now - R.Since;
}

/// A first look, for most blocks the only one.
APPROX_INLINE bool hasChangedPage(const idle::Loop &L, const uint64_t *Footprint,
                                  const idle::Round &R) {
  const uint32_t *ChangedAt = L.Memory->PageChangedAt;
  for (uint32_t First = 0; First < L.Capacity; First += idle::EntriesAtOnce) {
    const idle::Entries Own = *reinterpret_cast<const idle::Entries *>(Footprint + First);
    bool Found = false;
    APPROX_UNROLL
    for (const uint64_t Entry : Own.Each)
      Found |= isRecent(ChangedAt[most<uint64_t>(Entry >> 32, 1) - 1], R) & (Entry != 0);
    if (Found || !Own.Each[idle::EntriesAtOnce - 1])
      return Found;
  }
  return false;
}

APPROX_INLINE bool hasChanged(const idle::Changes &C, uint64_t Entry, const idle::Round &R) {
  const uint64_t Page = (Entry >> 32) - 1;
  if (!isRecent(C.PageChangedAt[Page], R))
    return false;
  for (auto Granules = uint32_t(Entry); Granules; Granules &= Granules - 1)
    if (isRecent(C.Granules[Page * idle::GranulesInPage + __builtin_ctz(Granules)].ChangedAt, R))
      return true;
  return false;
}

/// Takes in what the block's last run showed.
APPROX_INLINE void review(idle::Block &B, bool HasChanged) {
  if (B.WasRecorded) {
    B.IsClosed = !B.HasGrown;
    B.Verified |= B.LastKey;
  }
  if (HasChanged || B.IsRestless || (B.Captures && B.Digest != B.LastDigest))
    B.Verified = 0;
  if (B.Captures)
    B.LastDigest = B.Digest;
  B.WasRecorded = B.HasGrown = false;
}

APPROX_INLINE uint64_t *footprintOf(const idle::Loop &L, int64_t Number) {
  return L.Footprints + Number * L.Capacity;
}

APPROX_INLINE void planBlock(idle::Loop &L, const idle::Round &R, uint32_t Number,
                             bool HasChanged) {
  idle::Block B = L.Blocks[Number];
  const bool HasTurn = (R.Launch + uint64_t(Number) * R.Cycle / L.BlockCount) % R.Cycle == 0,
             StartsOver = B.IsRestless && HasTurn;
  for (uint32_t I = 0, Capacity = L.Capacity; StartsOver && I < Capacity; ++I)
    footprintOf(L, Number)[I] = 0;

  review(B, HasChanged);
  B.IsRestless &= !StartsOver;
  const bool IsAtRest = B.Verified & R.KeyBit && B.IsClosed;
  B.Sleeps = IsAtRest && !HasTurn && R.Launch - B.LastLaunch < R.Period;
  B.Captures = !B.Sleeps && !HasChanged && !B.IsRestless;
  if (B.Captures) {
    B.Digest = 0;
    for (int I = 0; I < idle::MostReductions; ++I)
      L.Shares[uint64_t(Number) * idle::MostReductions + I] = 0;
  }
  if (!B.Sleeps) {
    B.LastLaunch = R.Launch;
    B.LastKey = uint16_t(R.KeyBit);
    const idle::Census Own = {1, B.Captures && !IsAtRest, IsAtRest};
    const auto Earlier = bitCast<idle::Census>(
        __atomic_fetch_add(reinterpret_cast<uint64_t *>(&L.Counted[R.Launch % 2]),
                           bitCast<uint64_t>(Own), __ATOMIC_RELAXED));
    L.Tasks[Earlier.Running] = Number | (B.Captures ? uint32_t(idle::Captures) : 0) |
                               (Own.WantRecord ? uint32_t(idle::WantsRecord) : 0);
  }
  L.Blocks[Number] = B;
}

/// Each lane takes a block, and the warp shares the footprints that need a closer look. Such blocks
/// lie together, so a warp's are far apart.
APPROX_INLINE void planLoop(idle::Loop &L, const idle::Round &R, ControlBlock &Region) {
  const lanes::Mask Warp = lanes::active();
  if (!threadInLaunch()) {
    Region.Idle = &L;
    L.Launch = R.Launch;
    L.Mark = idle::markAt(R.Now);
    L.Counted[(R.Launch + 1) % 2] = {};
  }
  const int64_t Warps = threadsInLaunch() / lanes::width();
  for (int64_t First = threadInLaunch() / lanes::width(); First < L.BlockCount;
       First += threadsInLaunch()) {
    const int64_t Own = First + lanes::id() * Warps;
    bool HasChanged = false;
    for (lanes::Mask Near =
             lanes::ballot(Warp, Own < L.BlockCount && hasChangedPage(L, footprintOf(L, Own), R));
         Near; Near &= Near - 1) {
      const int Lane = __builtin_ctzll(Near);
      const uint64_t *Footprint = footprintOf(L, First + Lane * Warps);
      bool Found = false;
      for (uint32_t I = lanes::id(); !Found && I < L.Capacity && Footprint[I]; I += lanes::width())
        Found = hasChanged(*L.Memory, Footprint[I], R);
      HasChanged |= lanes::ballot(Warp, Found) && Lane == lanes::id();
    }
    if (Own < L.BlockCount)
      planBlock(L, R, uint32_t(Own), HasChanged);
  }
}

APPROX_INLINE void doIdleJob(const idle::Changes &C, void *Address, idle::Job Job,
                             const uint64_t (&Numbers)[4]) {
  const auto [A, B, Third, Fourth] = Numbers;
  switch (Job) {
  case idle::Job::Clear:
    for (int64_t I = threadInLaunch(); I < int64_t(A); I += threadsInLaunch())
      static_cast<uint64_t *>(Address)[I] = 0;
    return;
  case idle::Job::Sample:
    return sampleArrays(C, static_cast<Bits *>(Address));
  case idle::Job::Scan:
  case idle::Job::Forget:
    return scanPages(C, uint32_t(B), int64_t(Third), uint32_t(A), Job == idle::Job::Forget);
  case idle::Job::ScanMarked:
    if (static_cast<idle::Loop *>(Address)->Causes & idle::Unfollowed)
      return scanPages(C, 0, int64_t(B), uint32_t(A), false);
    return scanMarked(C, int64_t(B), uint32_t(Third), uint32_t(A));
  case idle::Job::Plan:
    const uint64_t Words[] = {A, B, Third};
    return planLoop(*static_cast<idle::Loop *>(Address), __builtin_bit_cast(idle::Round, Words),
                    *reinterpret_cast<ControlBlock *>(Fourth));
  }
}

} // namespace approx::device

#endif
