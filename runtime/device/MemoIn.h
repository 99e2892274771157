// Input memoization (iACT): a visit takes the results of the nearest stored key.
// The table is `TableSize` rows of keys and results, newest first. Lanes that share a table each
// hold a copy and pass their new rows round, so a look-up touches no memory and needs no lock.
#ifndef APPROX_RUNTIME_DEVICE_MEMOIN_H
#define APPROX_RUNTIME_DEVICE_MEMOIN_H

#include "Vote.h"

namespace approx::device::iact {

APPROX_INLINE int rowWords(const Layout &L) { return L.Keys + L.Results; }
APPROX_INLINE int words(const Layout &L) { return L.TableSize * rowWords(L); }

/// Infinite or NaN where the two cannot be compared.
APPROX_INLINE double distance(const Site &S, const Layout &L, const Run *Runs, const Bits *Keys,
                              const Bits *Row) {
  double Sum = 0;
  int Scalars = 0;
  bool Comparable = true, Identical = true;
  APPROX_UNROLL
  for (int I = 0; I < L.Keys; ++I) {
    const Scalar &V = L.key(I);
    const bool Equal = Keys[I] == Row[I];
    Identical &= Equal;
    Scalars += isPresent(V, Runs);
    if (V.Discrete) {
      Comparable &= Equal;
      continue;
    }
    const double Stored = toDouble(V, Row[I]);
    const double Apart = __builtin_fabs(toDouble(V, Keys[I]) - Stored);
    Sum += Stored == 0 || S.Threshold == 0 ? Apart : Apart / __builtin_fabs(Stored);
  }
  if (!Comparable || (S.Threshold == 0 && !Identical))
    return __builtin_inf();
  return Sum / most(Scalars, 1);
}

/// `Row` holds the visit's keys, and gets the results if there is a replay.
APPROX_INLINE bool recall(const Site &S, const Layout &L, const Run *Runs, const Memory &M,
                          const Bits *Table, bool TakesPart, Bits *Row) {
  double Nearest = __builtin_inf();
  APPROX_UNROLL
  for (int Entry = 0; Entry < L.TableSize; ++Entry) {
    if (!TakesPart || Entry >= M.Filled)
      continue;
    const Bits *Stored = Table + Entry * rowWords(L);
    const double Distance = distance(S, L, Runs, Row, Stored);
    if (!(Distance < Nearest))
      continue;
    Nearest = Distance;
    APPROX_UNROLL
    for (int I = L.Keys; I < rowWords(L); ++I)
      Row[I] = Stored[I];
  }
  const bool GroupReplays = majority(S, L, TakesPart, Nearest <= S.Threshold);
  return agreeToReplay(L, GroupReplays && Nearest < __builtin_inf());
}

APPROX_INLINE void insert(const Site &S, const Layout &L, Memory &M, Bits *Table, const Bits *Row) {
  APPROX_UNROLL
  for (int I = words(L) - 1; I >= 0; --I)
    Table[I] = I < rowWords(L) ? Row[I] : Table[I - rowWords(L)];
  M.Filled = least(M.Filled + 1, S.TableSize);
}

APPROX_INLINE bool sharesTables(const Site &S, const Layout &L) {
  return S.Tables < lanes::width() && L.Arrival != Participants::Alone;
}

/// The lanes that share this lane's table: one of `Tables` consecutive groups.
APPROX_INLINE lanes::Mask sharers(const Site &S) {
  const int Table = lanes::id() * S.Tables / lanes::width();
  const auto FirstOf = [&](int T) __attribute__((always_inline)) {
    return (T * lanes::width() + S.Tables - 1) / S.Tables;
  };
  return ~lanes::Mask(0) >> (64 - (FirstOf(Table + 1) - FirstOf(Table))) << FirstOf(Table);
}

/// All of `Lanes` call. Each table takes the new rows of its lanes, in lane order.
APPROX_INLINE void share(const Site &S, const Layout &L, Memory &M, Bits *Table, lanes::Mask Lanes,
                         bool HasRow, const Bits *Row, Bits *Received) {
  lanes::Mask Senders = lanes::ballot(Lanes, HasRow) & sharers(S);
  // Earlier rows would be pushed out at once.
  while (__builtin_popcountll(Senders) > S.TableSize)
    Senders &= Senders - 1;
  for (; lanes::ballot(Lanes, Senders != 0); Senders &= Senders - 1) {
    const int From = Senders ? __builtin_ctzll(Senders) : lanes::id();
    APPROX_UNROLL
    for (int I = 0; I < rowWords(L); ++I) {
      Received[I] = lanes::shuffle(Lanes, uint32_t(Row[I]), From);
      if (L.key(I).Size == 8)
        Received[I] |= Bits(lanes::shuffle(Lanes, uint32_t(Row[I] >> 32), From)) << 32;
    }
    if (Senders)
      insert(S, L, M, Table, Received);
  }
}

} // namespace approx::device::iact

#endif
