// How a warp or a team decides together.
#ifndef APPROX_RUNTIME_DEVICE_VOTE_H
#define APPROX_RUNTIME_DEVICE_VOTE_H

#include "Site.h"

namespace approx::device {

/// The widest group that is both asked for and known to arrive together.
APPROX_INLINE VoteLevel groupOf(const Site &S, const Layout &L) {
  switch (L.Arrival) {
  case Participants::Alone:
    return VoteLevel::Thread;
  case Participants::Warp:
    return least(S.Level, VoteLevel::Warp);
  case Participants::Team:
    return S.Level;
  default:
    return VoteLevel::Team;
  }
}

/// Whether at least half of the group's voters are in favour. Threads that do not vote call too.
APPROX_INLINE bool majority(const Site &S, const Layout &L, bool Votes, bool InFavour) {
  InFavour &= Votes;
  const VoteLevel Level = groupOf(S, L);
  if (Level == VoteLevel::Thread)
    return InFavour;
  if (Level == VoteLevel::Warp || L.Arrival == Participants::Warp) {
    const lanes::Mask Lanes = lanes::active();
    const int Voters = __builtin_popcountll(lanes::ballot(Lanes, Votes));
    const int Ayes = __builtin_popcountll(lanes::ballot(Lanes, InFavour));
    return Ayes && 2 * Ayes >= Voters;
  }
  const uint32_t Both = lanes::teamSum(uint32_t(Votes) << 16 | InFavour);
  const uint32_t Ayes = Both & 0xFFFF;
  return Ayes && 2 * Ayes >= Both >> 16;
}

/// A team with a barrier in the region replays only if every thread can.
APPROX_INLINE bool agreeToReplay(const Layout &L, bool Replays) {
  return L.Arrival == Participants::Lockstep ? lanes::teamSum(!Replays) == 0 : Replays;
}

} // namespace approx::device

#endif
