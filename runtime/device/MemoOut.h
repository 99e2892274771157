// Output memoization (TAF): while a thread's results stand still, it repeats the latest.
// The window is `History` rows of results, newest first.
#ifndef APPROX_RUNTIME_DEVICE_MEMOOUT_H
#define APPROX_RUNTIME_DEVICE_MEMOOUT_H

#include "Vote.h"

namespace approx::device::taf {

APPROX_INLINE int words(const Layout &L) { return L.History * L.Results; }

APPROX_INLINE bool isStable(const Site &S, const Layout &L, const Bits *Window, int Column) {
  const Scalar &V = L.result(Column);
  const auto At = [&](int Row)
                      __attribute__((always_inline)) { return Window[Row * L.Results + Column]; };
  // Working from the newest value keeps equal values at a deviation of exactly zero.
  const double Newest = toDouble(V, At(0));
  bool Equal = true;
  double Shift = 0;
  APPROX_UNROLL
  for (int Row = 1; Row < L.History; ++Row) {
    if (Row >= S.History)
      continue;
    Equal &= At(Row) == At(0);
    Shift += toDouble(V, At(Row)) - Newest;
  }
  if (V.Discrete)
    return Equal;
  Shift *= 1.0 / S.History;

  // Scaled before squaring, which would overflow or vanish for very large or small values.
  const double Mean = __builtin_fabs(Newest + Shift);
  const double Scale = Mean > 0x1p300 ? 0x1p-600 : Mean > 0 && Mean < 0x1p-300 ? 0x1p600 : 1;
  double Squares = 0;
  APPROX_UNROLL
  for (int Row = 0; Row < L.History; ++Row) {
    if (Row >= S.History)
      continue;
    const double Deviation = (toDouble(V, At(Row)) - Newest - Shift) * Scale;
    Squares += Deviation * Deviation;
  }
  const double Allowed = S.Threshold * (Mean == 0 ? 1 : Mean * Scale);
  return Squares <= Allowed * Allowed * S.History && Squares < __builtin_inf();
}

APPROX_INLINE bool hasSameLengths(const Layout &L, const Run *Runs, const Bits *Results) {
  bool Same = true;
  APPROX_UNROLL
  for (int I = 0; I < L.Results; ++I)
    if (L.result(I).Type == ScalarType::Length)
      Same &= read(L.result(I), Runs) == Results[I];
  return Same;
}

APPROX_INLINE bool recall(const Site &S, const Layout &L, const Run *Runs, Memory &M,
                          const Bits *Window, bool TakesPart, Bits *Results) {
  const bool Can = TakesPart && M.HasResult && hasSameLengths(L, Runs, Window);
  // Threads in mid-run do not vote, or two halves of a warp could keep each other replaying.
  const bool Votes = TakesPart && M.ReplaysLeft == 0;
  const bool Starts = majority(S, L, Votes, Can && M.Stable) && Votes;
  if (!agreeToReplay(L, Can && (Starts || M.ReplaysLeft > 0)))
    return false;
  if (Starts) {
    M.ReplaysLeft = S.Prediction;
    M.Filled = 0;
    M.Stable = false;
  }
  --M.ReplaysLeft;
  APPROX_UNROLL
  for (int I = 0; I < L.Results; ++I)
    Results[I] = Window[I];
  return true;
}

APPROX_INLINE void remember(const Site &S, const Layout &L, Memory &M, Bits *Window,
                            const Bits *Results) {
  APPROX_UNROLL
  for (int I = words(L) - 1; I >= 0; --I)
    Window[I] = I < L.Results ? Results[I] : Window[I - L.Results];
  M.HasResult = true;
  M.ReplaysLeft = 0;
  M.Filled = least(M.Filled + 1, S.History);
  M.Stable = M.Filled == S.History;
  if (!M.Stable)
    return;
  APPROX_UNROLL
  for (int Column = 0; Column < L.Results; ++Column)
    M.Stable &= isStable(S, L, Window, Column);
}

} // namespace approx::device::taf

#endif
