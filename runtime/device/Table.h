// `memo(table)`: one visit's steps. It looks its results up, or else helps to build the table.
#ifndef APPROX_RUNTIME_DEVICE_TABLE_H
#define APPROX_RUNTIME_DEVICE_TABLE_H

#include "TableErrands.h"

namespace approx::table {

/// A GPU reads it through its cache, and may get an older one. That is still good for this launch.
APPROX_INLINE Gate gateOf(const Workshop &W) {
  return {lanes::IsGpu ? W.Way : __atomic_load_n(&W.Way, __ATOMIC_ACQUIRE)};
}

/// On a CPU a table's room is used again at once, so a thread that was held up must notice.
APPROX_INLINE bool isStill(const Workshop &W, Gate Seen) {
  if constexpr (!lanes::IsGpu)
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return lanes::IsGpu || peek(W.Way) == Seen.Word;
}

/// `IsStranger` is set where the table is for other parameters.
APPROX_INLINE bool lookUp(const Worker &Own, Gate Seen, const Bits *Keys, Bits *Results,
                          bool &IsStranger) {
  const Grid &G = *Own.at<Grid>(Seen.table());
  double Varying[MostVarying];
  Spot At;
  IsStranger = G.Code != Own.Info.Code || G.Accuracy != Own.Accuracy ||
               !matches<true>(G, Own.L, Keys, Varying);
  const uint32_t Values = G.Values, Grades = G.Grades;
  if (IsStranger || !isStill(Own.shop(), Seen) || !locate(G, Varying, At) ||
      !isStill(Own.shop(), Seen) || Own.at<uint8_t>(Grades)[At.Cell] > G.Cutoff)
    return false;
  interpolate<true>(At, Own.at<double>(Values), Own.L.Results, Own.L.Results, Results);
  return isStill(Own.shop(), Seen);
}

/// A bit for each of the first keys that shares its address with another, as `x[i]` and `x[0]` may.
/// Those before `First` are the thread's own, and must stay in registers.
APPROX_INLINE uint32_t aliasedKeys(const Layout &L, int First, const Run *Runs) {
  constexpr int MostCompared = 16;
  uint32_t Aliased = 0;
  APPROX_UNROLL
  for (int I = First; I < least(L.Keys, MostCompared); ++I) {
    APPROX_UNROLL
    for (int J = First; J < I; ++J)
      if (const Scalar &A = L.key(I), &B = L.key(J);
          A.Run != B.Run && isReal(A) && isReal(B) &&
          addressOf(Runs[A.Run], A.Index) == addressOf(Runs[B.Run], B.Index))
        Aliased |= 1U << I | 1U << J;
  }
  return Aliased;
}

template <bool InLockstep>
APPROX_INLINE Step decide(const Site &S, const Surrogated<InLockstep> &V, Visit &Own) {
  const Worker Fast = {*S.Block, V.Shape, V.Info, S.Accuracy};
  const Gate Seen = gateOf(Fast.shop());
  bool IsStranger = false;
  if (Seen.table() && Seen.holdsIn(S.Block->In.Epoch) && !Own.IsDone) {
    if (Seen.table() == Gate::Resting)
      return RunExact;
    if (lookUp(Fast, Seen, V.Row, V.estimates(), IsStranger))
      return Skip;
  }
  // Copies, so that what the look-up uses stays in registers.
  const Worker Slow = Fast;
  Visit Carried = Own;
  APPROX_UNROLL
  for (int I = 0; I < V.Shape.Keys; ++I)
    V.Spare[I] = V.Row[I];
  const Step Next = __approx_take_errand(Slow, Seen, IsStranger, Carried, V.Spare,
                                         aliasedKeys(V.Shape, V.Info.KeysInPlace, V.Runs));
  Own = Carried;
  return Next;
}

/// `Kept` has the results as they stood before the visit, or after it once it is done.
template <bool InLockstep>
APPROX_INLINE Step begin(Site &S, const Surrogated<InLockstep> &V, Visit &Own, Bits *Kept) {
  const Layout &L = V.Shape;
  if (!(S.Techniques & MemoTable) || !S.Block->In.Memory)
    return RunExact;
  if (!Own.IsDone)
    V.readKeys();
  const bool TakesPart = V.keysAgree(applies(S, MemoTable) && (Own.IsDone || fits(L, V.Runs)));
  const auto Next = Step(V.share(V.decides() && TakesPart ? decide(S, V, Own) : RunExact));
  if (Next == Skip)
    V.writeEstimates(S);
  if (Next != Sample && Next != Evaluate)
    return Next == RunExact && Own.IsDone ? Skip : Next;

  APPROX_UNROLL
  for (int I = 0; I < L.Results; ++I)
    Kept[I] = read(L.result(I), V.Runs);
  V.sync();
  APPROX_UNROLL
  for (int I = 0; I < V.columns(); ++I)
    if (I < V.Info.KeysInPlace)
      write(L.key(I), V.Runs, mayVary(L.key(I)) ? V.Spare[I] : V.Row[I]);
    else if (I >= L.Keys && L.key(I).Increment)
      write(L.key(I), V.Runs, 0);
  V.sync();
  return Next;
}

/// Follows every step that asks again.
template <bool InLockstep>
APPROX_INLINE void end(const Site &S, const Surrogated<InLockstep> &V, Visit &Own, Bits *Kept,
                       Step Done) {
  const Layout &L = V.Shape;
  if (Done != Wait) {
    V.sync();
    Bits *Results = V.Spare + L.Keys;
    APPROX_UNROLL
    for (int I = 0; I < L.Results; ++I) {
      const Scalar &Result = L.result(I);
      Results[I] = read(Result, V.Runs);
      if (Done == Sample)
        Kept[I] = Result.Increment ? sum(Result, Kept[I], Results[I]) : Results[I];
    }
    const bool IsEven = V.resultsAgree(Results);
    APPROX_UNROLL
    for (int I = 0; I < V.columns(); ++I)
      if (I < V.Info.KeysInPlace || I >= L.Keys)
        write(L.key(I), V.Runs, I < L.Keys ? V.Row[I] : Kept[I - L.Keys]);
    V.sync();
    Own.IsDone |= Done == Sample;
    if (V.decides())
      __approx_hand_in({*S.Block, L, V.Info, S.Accuracy}, {Own.Errand}, IsEven ? V.Spare : nullptr);
  }
  lanes::rejoin();
}

} // namespace approx::table

#endif
