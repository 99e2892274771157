// Hands out a loop's iterations so that each warp walks one contiguous run. A thread's successive
// visits then lie one warp width apart, near enough for a replay to be right, and still coalesce.
#ifndef APPROX_RUNTIME_DEVICE_SCHEDULE_H
#define APPROX_RUNTIME_DEVICE_SCHEDULE_H

#include "Scalars.h"

namespace approx::device {

/// One chunk for each team, so that a thread's state lives through all its iterations. Clang's
/// counters go a whole round of chunks past the end, and must stay below `Limit`.
APPROX_INLINE int64_t teamChunk(int64_t Trips, int64_t Limit) {
  const int64_t Share =
      least(divideUp(Trips, lanes::teams()), (Limit - Trips) / 2 / lanes::teams());
  return divideUp(most<int64_t>(Share, 1), lanes::width()) * lanes::width();
}

/// The team's iterations where the launch has more teams than runs of `Visits` need: the first
/// teams get such runs, and the rest share what is left. `Step` is 0 where there are no such teams.
APPROX_INLINE Walk taperedChunk(int64_t Trips, int64_t Limit, int64_t Visits, int Team, int Teams,
                                int Threads) {
  const int64_t Long = Visits * Threads, Short = Visits / 2 * Threads;
  if (Teams < FewestTeamsToTaper || Short == 0 || (Teams - 2) * Long < Trips || Trips > Limit / 4)
    return {};
  const int64_t LongTeams = most<int64_t>((Trips - Teams * Short) / (Long - Short), 0);
  const int64_t Share =
      divideUp(divideUp(Trips - LongTeams * Long, Teams - LongTeams), Threads) * Threads;
  const int64_t First =
      least<int64_t>(Team, LongTeams) * Long + most<int64_t>(Team - LongTeams, 0) * Share;
  const int64_t End = least(First + (Team < LongTeams ? Long : Share), Trips);
  return {least(First, Trips), End - 1, Trips, First < End && End == Trips};
}

/// Shares the team's chunk [Lower, Upper] among `Threads` threads. Warps stay idle rather than get
/// fewer than `Visits` iterations for each lane.
APPROX_INLINE Walk walk(int64_t Lower, int64_t Upper, int Thread, int Threads, int64_t Visits) {
  const int Width = least(lanes::width(), Threads);
  const int64_t Rows = divideUp(Upper - Lower + 1, Width);
  const int64_t Warps = most<int64_t>(least<int64_t>(Threads / Width, Rows / Visits), 1);
  const int64_t Warp = Thread / Width;
  const int64_t First = Lower + Warp * Rows / Warps * Width + Thread % Width;
  const int64_t Last = least(Upper, Lower + (Warp + 1) * Rows / Warps * Width - 1);
  if (Warp >= Warps || First > Last)
    return {Upper + 1, Upper, Width, false};
  return {First, Last, Width, Last == Upper && (Upper - First) % Width == 0};
}

} // namespace approx::device

#endif
