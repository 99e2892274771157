// One visit to a region that may be replayed: moves values between the program and the technique.
#ifndef APPROX_RUNTIME_DEVICE_MEMO_H
#define APPROX_RUNTIME_DEVICE_MEMO_H

#include "Every.h"
#include "MemoIn.h"
#include "MemoOut.h"

namespace approx::device {

struct Memoized {
  /// `MemoOut`, `MemoIn` or `Every`.
  uint32_t Kind;
  const Layout &Shape;
  const Run *Runs;
  Memory &State;
  Bits *Stored;
  /// The visit's keys, then its results.
  Bits *Row;
  /// As long as `Row`.
  Bits *Spare;
  MemoVisit &Visit;
};

/// Returns true if the outputs were replayed, and the region must be skipped.
APPROX_INLINE bool beginMemo(Site &S, const Memoized &M) {
  const Layout &L = M.Shape;
  M.Visit = {};
  if (!(S.Techniques & M.Kind) || S.Rerun)
    return false;
  const bool TakesPart = M.Visit.TakesPart = S.Active && fits(L, M.Runs);
  if (M.Kind == MemoIn && iact::sharesTables(S, L))
    M.Visit.Lanes = lanes::ballot(lanes::active(), TakesPart);

  Bits *Results = M.Row + L.Keys;
  APPROX_UNROLL
  for (int I = 0; I < L.Keys + L.Results; ++I)
    M.Row[I] = TakesPart && I < L.Keys ? read(L.key(I), M.Runs) : 0;
  M.Visit.Replayed =
      M.Kind == MemoOut  ? taf::recall(S, L, M.Runs, M.State, M.Stored, TakesPart, Results)
      : M.Kind == MemoIn ? iact::recall(S, L, M.Runs, M.State, M.Stored, TakesPart, M.Row)
                         : every::recall(L, M.State, M.Stored, TakesPart, M.Row);
  if (!M.Visit.Replayed) {
    if (TakesPart)
      setTotalsAside(L, M.Runs, M.Spare);
    return false;
  }

  APPROX_UNROLL
  for (int I = 0; I < L.Results; ++I) {
    const Scalar &V = L.result(I);
    write(V, M.Runs, V.Increment ? sum(V, read(V, M.Runs), Results[I]) : Results[I]);
  }
  return S.Approximated = true;
}

/// Follows the region, whether it ran or not.
APPROX_INLINE void endMemo(const Site &S, const Memoized &M) {
  const Layout &L = M.Shape;
  if (!M.Visit.TakesPart)
    return;
  const bool Ran = !M.Visit.Replayed;
  Bits *Results = M.Row + L.Keys;
  if (Ran) {
    APPROX_UNROLL
    for (int I = 0; I < L.Results; ++I) {
      const Scalar &V = L.result(I);
      Results[I] = read(V, M.Runs);
      if (V.Increment)
        write(V, M.Runs, sum(V, M.Spare[I], Results[I]));
    }
  }

  if (M.Kind == MemoIn && iact::sharesTables(S, L))
    iact::share(S, L, M.State, M.Stored, M.Visit.Lanes, Ran, M.Row, M.Spare);
  else if (Ran && M.Kind == MemoIn)
    iact::insert(S, L, M.State, M.Stored, M.Row);
  else if (Ran && M.Kind == MemoOut)
    taf::remember(S, L, M.State, M.Stored, Results);
  else if (Ran)
    every::remember(S, L, M.State, M.Stored, M.Row);
}

/// For a region whose function is called from elsewhere: finds the thread's state among `Capacity`
/// that outlive the call, and empties it if an earlier launch or team left it.
APPROX_INLINE Memory *claimState(const Site &S, char *States, int64_t Size, int Capacity,
                                 Memory *Fallback) {
  if (!S.Techniques || lanes::thread() >= Capacity)
    return Fallback;
  auto *State = reinterpret_cast<Memory *>(States + lanes::thread() * Size);
  const uint64_t Owner = S.Block->In.Epoch ^ uint64_t(lanes::team()) << 32;
  if (State->Owner != Owner) {
    *State = {};
    State->Owner = Owner;
  }
  return State;
}

} // namespace approx::device

#endif
