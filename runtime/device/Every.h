// `every(n)` inside a kernel. The one saved row's keys are the outputs' addresses and lengths.
#ifndef APPROX_RUNTIME_DEVICE_EVERY_H
#define APPROX_RUNTIME_DEVICE_EVERY_H

#include "Vote.h"

namespace approx::device::every {

APPROX_INLINE bool recall(const Layout &L, Memory &M, const Bits *Saved, bool TakesPart,
                          Bits *Row) {
  bool Replays = TakesPart && M.ReplaysLeft > 0;
  APPROX_UNROLL
  for (int I = 0; I < L.Keys; ++I)
    Replays = Replays && Row[I] == Saved[I];
  if (!agreeToReplay(L, Replays))
    return false;
  --M.ReplaysLeft;
  APPROX_UNROLL
  for (int I = L.Keys; I < L.Keys + L.Results; ++I)
    Row[I] = Saved[I];
  return true;
}

APPROX_INLINE void remember(const Site &S, const Layout &L, Memory &M, Bits *Saved,
                            const Bits *Row) {
  APPROX_UNROLL
  for (int I = 0; I < L.Keys + L.Results; ++I)
    Saved[I] = Row[I];
  M.ReplaysLeft = S.Period - 1;
}

} // namespace approx::device::every

#endif
