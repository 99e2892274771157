// The start of a kernel with `idle`, which lists the blocks that run. A launch of its own would
// take longer than the work. The teams that start first take the plan's parts in turn, so each
// waits only for others that are running.
#ifndef APPROX_RUNTIME_DEVICE_IDLEPLAN_H
#define APPROX_RUNTIME_DEVICE_IDLEPLAN_H

#include "ChangeScan.h"
#include "IdleBlock.h"

namespace approx::device {

/// A thread asks for `AtOnce` quads of a table at a time.
template <int AtOnce> class IdlePlan {
public:
  APPROX_INLINE IdlePlan(idle::Loop &L, const idle::Round &R)
      : L(L), R(R), Launch(*L.Launch), Shared(L.Planned[R.Launch % 2]),
        Groups((L.BlockCount - 1) / idle::BlocksInGroup + 1),
        Parts((Groups - 1) / GroupsInPart + 1) {}

  /// Every thread of the launch calls it. The ticket before the parts is for `beginRound`.
  APPROX_INLINE void run() const {
    Board Own;
    Board &Team = lanes::teamCopy(Own);
    for (bool HasWorked = false;; HasWorked = true) {
      if (!lanes::thread()) {
        if (HasWorked)
          endPart();
        const bool IsLate = __atomic_load_n(&Shared.IsPublished, __ATOMIC_RELAXED);
        Team.Ticket = __atomic_fetch_add(&Shared.PartsTaken, 1, __ATOMIC_RELAXED);
        for (uint32_t &Blocks : Team.Changed)
          Blocks = 0;
        if (!IsLate && !HasWorked)
          lanes::add(&Shared.EarlyTeams, 1U);
        if (IsLate)
          lanes::handOver();
        else if (Team.Ticket > Parts)
          await(Shared.IsPublished);
        else if (Team.Ticket && R.ScansSmallArrays)
          await(Shared.PartsDone);
      }
      lanes::entryBarrier();
      const uint32_t Ticket = Team.Ticket;
      if (Ticket > Parts)
        return;
      if (Ticket)
        planPart(Ticket - 1, Team);
      else
        beginRound();
      lanes::entryBarrier();
    }
  }

private:
  static constexpr int GroupsInPart = 4;
  struct Board {
    uint32_t Ticket;
    /// For each group of the part, its blocks whose footprints have changed.
    uint32_t Changed[GroupsInPart];
  };

  idle::Loop &L;
  const idle::Round R;
  idle::Underway &Launch;
  idle::Progress &Shared;
  const uint32_t Groups, Parts;

  APPROX_INLINE static void await(const uint32_t &Flag) {
    while (!__atomic_load_n(&Flag, __ATOMIC_RELAXED))
      lanes::pause(100);
    lanes::handOver();
  }

  /// The last to end one tells the loop what runs.
  APPROX_INLINE void endPart() const {
    lanes::handOver();
    if (__atomic_fetch_add(&Shared.PartsDone, 1, __ATOMIC_RELAXED) < Parts)
      return;
    lanes::handOver();
    const auto All = bitCast<idle::Census>(
        __atomic_load_n(reinterpret_cast<uint64_t *>(&Shared.Counted), __ATOMIC_RELAXED));
    Launch.Running = uint32_t(All.Running) << L.BlockShift;
    // Recording slows the whole launch, so blocks wait for it until they are many.
    Launch.Records = All.WantRecord && 4 * uint64_t(All.WantRecord) + All.Refreshed >= All.Running;
    lanes::handOver();
    __atomic_store_n(&Shared.IsPublished, 1, __ATOMIC_RELAXED);
  }

  APPROX_INLINE void beginRound() const {
    const idle::Changes &C = *L.Memory;
    if (R.ScansSmallArrays)
      scanSmallArrays(C, R.Now);
    if (lanes::thread())
      return;
    const idle::Stamps Left = R.Watches == idle::Watch::Stores ? C.Changed : C.Marked;
    Launch = {0,         uint32_t(L.Trips), L.BlockCount,   L.BlockShift,     L.Tasks,
              &L,        Left.OfPage,       Left.OfGranule, Left.GranuleMask, Left.Skew,
              R.Now + 1, C.DroppedBits,     false};
    L.IsScannedWhole = R.Watches == idle::Watch::Arrays;
    idle::Progress &Next = L.Planned[(R.Launch + 1) % 2];
    Next.PartsTaken = Next.PartsDone = Next.IsPublished = Next.EarlyTeams = 0;
    Next.Counted = {};
  }

  /// Busy groups lie together, so those of a part are far apart. It may be past the last.
  APPROX_INLINE uint32_t groupOf(uint32_t Part, uint32_t Index) const {
    return Part + Index * Parts;
  }

  /// The blocks that touch a changed granule of the page at this place.
  APPROX_INLINE uint32_t blocksWokenAt(uint64_t Place, const idle::Stamps &Changed) const {
    constexpr int Quads = idle::GranulesInPage / 4;
    const auto *Touches = reinterpret_cast<const idle::Quad *>(L.Touches) + Place * Quads,
               *Times = reinterpret_cast<const idle::Quad *>(Changed.OfGranule) +
                        uint64_t(L.Pages[Place] - 1) * Quads;
    uint32_t Blocks = 0;
    APPROX_NO_UNROLL
    for (int First = 0; First < Quads; First += AtOnce) {
      APPROX_UNROLL
      for (int I = 0; I < AtOnce; ++I) {
        const idle::Quad Who = Touches[First + I], When = Times[First + I];
        APPROX_UNROLL
        for (int J = 0; J < 4; ++J)
          Blocks |= R.isRecent(When.Each[J]) ? Who.Each[J] : 0;
      }
    }
    return Blocks;
  }

  /// A bit for each of the four places from this one on whose page has changed.
  APPROX_INLINE uint32_t recentAmong(uint64_t Place, const idle::Stamps &Changed) const {
    const idle::Quad Pages = *reinterpret_cast<const idle::Quad *>(L.Pages + Place);
    uint32_t Recent = 0;
    APPROX_UNROLL
    for (int I = 0; I < 4; ++I)
      Recent |= uint32_t(R.isRecent(Changed.OfPage[Pages.Each[I]]) & (Pages.Each[I] != 0)) << I;
    return Recent;
  }

  APPROX_INLINE void findChanges(uint32_t Part, Board &Team) const {
    const idle::Stamps Changed = L.Memory->Changed;
    const auto PlaceOf = [&](uint32_t Index, uint32_t Within) __attribute__((always_inline)) {
      return uint64_t(least(groupOf(Part, Index), Groups - 1)) * L.Capacity + Within;
    };
    for (uint32_t First = 4 * lanes::thread(); First < L.Capacity; First += 4 * lanes::threads()) {
      uint32_t Recent = 0;
      constexpr int GroupsAtOnce = AtOnce < GroupsInPart ? AtOnce : GroupsInPart;
      APPROX_NO_UNROLL
      for (int Index = 0; Index < GroupsInPart; Index += GroupsAtOnce) {
        APPROX_UNROLL
        for (int I = 0; I < GroupsAtOnce; ++I)
          Recent |= recentAmong(PlaceOf(Index + I, First), Changed) << 4 * (Index + I);
      }
      for (; Recent; Recent &= Recent - 1) {
        const int Bit = __builtin_ctz(Recent);
        // Amid the changes, the first few places wake a whole group.
        if (__atomic_load_n(&Team.Changed[Bit / 4], __ATOMIC_RELAXED) == ~0U)
          continue;
        if (const uint32_t Blocks = blocksWokenAt(PlaceOf(Bit / 4, First + Bit % 4), Changed))
          __atomic_fetch_or(&Team.Changed[Bit / 4], Blocks, __ATOMIC_RELAXED);
      }
    }
  }

  /// The lanes share one atomic addition.
  APPROX_INLINE void list(uint32_t Number, idle::Census Own) const {
    const lanes::Mask Lanes = lanes::active(), Running = lanes::ballot(Lanes, Own.Running);
    const auto Count = [&](bool Vote) __attribute__((always_inline)) {
      return uint64_t(__builtin_popcountll(lanes::ballot(Lanes, Vote)));
    };
    if (!Running)
      return;
    const idle::Census All = {uint64_t(__builtin_popcountll(Running)), Count(Own.WantRecord),
                              Count(Own.Refreshed)};
    const uint32_t Task =
        Number | (Own.Running && L.Blocks[Number].Captures ? uint32_t(idle::Captures) : 0) |
        (Own.WantRecord ? uint32_t(idle::WantsRecord) : 0);
    const int Leader = __builtin_ctzll(Lanes);
    uint32_t First = 0;
    if (lanes::id() == Leader)
      First =
          bitCast<idle::Census>(__atomic_fetch_add(reinterpret_cast<uint64_t *>(&Shared.Counted),
                                                   bitCast<uint64_t>(All), __ATOMIC_RELAXED))
              .Running;
    First = lanes::shuffle(Lanes, First, Leader);
    if (Own.Running)
      L.Tasks[First + __builtin_popcountll(Running & ((lanes::Mask(1) << lanes::id()) - 1))] = Task;
  }

  APPROX_INLINE void planPart(uint32_t Part, Board &Team) const {
    const bool AllChanged = R.isRecent(L.Memory->AllChangedAt);
    findChanges(Part, Team);
    lanes::entryBarrier();
    // The bound is the same for all threads, so that a warp's stay together.
    for (uint32_t First = 0; First < GroupsInPart * idle::BlocksInGroup;
         First += lanes::threads()) {
      const uint32_t Index = (First + lanes::thread()) / idle::BlocksInGroup,
                     Bit = (First + lanes::thread()) % idle::BlocksInGroup,
                     Number = groupOf(Part, Index) * idle::BlocksInGroup + Bit;
      list(Number, Index < GroupsInPart && Number < L.BlockCount
                       ? planBlock(L, R, Number, AllChanged || Team.Changed[Index] >> Bit & 1)
                       : idle::Census());
    }
  }
};

/// The plan's time is mostly its waits for memory. But a small kernel would lose threads to the
/// registers that it takes to wait for much at once.
APPROX_INLINE void planLaunch(idle::Loop &L, const idle::Round &R, bool IsKernelLarge) {
  IsKernelLarge ? IdlePlan<8>(L, R).run() : IdlePlan<2>(L, R).run();
}

} // namespace approx::device

#endif
