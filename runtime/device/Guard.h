// `tolerance`: runs a sample of the approximated work exactly as well, and sums the differences.
// The host reads the sums after each launch and decides whether the region backs off.
#ifndef APPROX_RUNTIME_DEVICE_GUARD_H
#define APPROX_RUNTIME_DEVICE_GUARD_H

#include "Fill.h"

namespace approx::device {

/// Threads that pass the same `Visit` decide alike, so a warp checks together or not at all.
APPROX_INLINE bool isSampled(const Site &S, uint32_t Visit) {
  uint32_t Draw = (Visit + S.SampleSeed) * 0x85EBCA6BU;
  Draw = (Draw ^ Draw >> 15) * 0xC2B2AE35U;
  return uint64_t(Draw) * S.SamplePeriod >> 32 == 0;
}

struct Deviation {
  double Error, Magnitude;

  APPROX_INLINE void add(double Approximate, double Exact) {
    // Where the exact result is not finite there is nothing to be near to.
    if (!__builtin_isfinite(Exact))
      return;
    Error += __builtin_isfinite(Approximate) ? __builtin_fabs(Approximate - Exact) : 0x1p900;
    Magnitude += __builtin_fabs(Exact);
  }

  APPROX_INLINE void record(const Site &S, Estimate &Into) const {
    lanes::add(&Into.Error, Error);
    lanes::add(&Into.Magnitude, Magnitude);
    lanes::add(&Into.Samples, uint64_t(1));
    double Tolerance = S.Tolerance;
    __atomic_store(&S.Region->Out.Tolerance, &Tolerance, __ATOMIC_RELAXED);
  }
};

//===--- Memoization and precision
//--------------------------------------------------------------===//

struct Guarded {
  const Layout &Shape;
  const Run *Runs;
  Memory &State;
  /// The results before the visit, and after its approximate run.
  Bits *Before, *Approximate;
};

APPROX_INLINE void readResults(const Guarded &G, Bits *Into) {
  APPROX_UNROLL
  for (int I = 0; I < G.Shape.Results; ++I)
    Into[I] = read(G.Shape.result(I), G.Runs);
}

APPROX_INLINE void beginGuard(Site &S, const Guarded &G) {
  if (!applies(S, Guard))
    return;
  S.Active = fits(G.Shape, G.Runs);
  const uint64_t Warp = G.Shape.Arrival == Company::Alone ? 0 : lanes::thread() / lanes::width();
  S.Sampled = S.Active && isSampled(S, scatter(Warp << 32 | lanes::team()) + G.State.Visits++);
  if (S.Active && (S.Sampled || S.BackedOff))
    readResults(G, G.Before);
}

/// Returns true if the region must run again, exactly. A region that has backed off still consults
/// its memo state, to learn when the data suits it again, but keeps none of the replays.
APPROX_INLINE bool endGuard(Site &S, const Guarded &G) {
  if (!(S.Chosen & Guard) || !S.Active || !(S.Sampled || S.BackedOff))
    return false;
  if (S.Approximated) {
    readResults(G, G.Approximate);
    APPROX_UNROLL
    for (int I = 0; I < G.Shape.Results; ++I)
      write(G.Shape.result(I), G.Runs, G.Before[I]);
    S.Approximated = false;
    return S.Rerun = true;
  }
  if (S.Sampled) {
    Deviation Found = {};
    APPROX_UNROLL
    for (int I = 0; I < G.Shape.Results; ++I) {
      const Scalar &V = G.Shape.result(I);
      if (!isPresent(V, G.Runs))
        continue;
      const double Base = V.Increment ? toDouble(V, G.Before[I]) : 0;
      const Bits Exact = read(V, G.Runs);
      Found.add(toDouble(V, S.Rerun ? G.Approximate[I] : Exact) - Base, toDouble(V, Exact) - Base);
    }
    Found.record(S, S.Region->Out.OfVisits);
  }
  S.Sampled = false;
  return false;
}

//===--- Filled perforation
//---------------------------------------------------------------------===//

APPROX_INLINE void compareWithFill(const Site &S, const Outputs &Out, const Gap &G, int64_t K) {
  const bool Zero = S.Fill == FillKind::Zero || (G.Left < 0 && G.Right == G.Trips);
  const Run *Left = Out.of(G.Left < 0 ? least(G.Right, G.Trips - 1) : G.Left, 1);
  const Run *Right = Out.of(G.Right < G.Trips ? G.Right : most<int64_t>(G.Left, 0), 2);
  const Run *Exact = Out.of(K, 0);
  Deviation Found = {};
  Out.each(Exact, [&](const Scalar &V, int R, int64_t I) __attribute__((always_inline)) {
    const Bits Own = load(V, addressOf(Exact[R], I));
    Bits Rebuilt = K == G.Left ? Own : 0;
    if (K != G.Left && !Zero && I < Left[R].Count && I < Right[R].Count) {
      const Bits AtLeft = load(V, addressOf(Left[R], I)), AtRight = load(V, addressOf(Right[R], I));
      Rebuilt = S.Fill == FillKind::Linear ? G.interpolate(V, AtLeft, AtRight, K)
                : K <= G.middle()          ? AtLeft
                                           : AtRight;
    }
    Found.add(toDouble(V, Rebuilt), toDouble(V, Own));
  });
  Found.record(S, S.Region->Out.OfFill);
}

/// A sampled slot picks an iteration anywhere in the loop, and runs it after its two kept
/// neighbours, which other threads may not have reached. Returns true, with the counters set, while
/// the body must run again.
APPROX_INLINE bool checkFill(Site &S, Iteration &I, const Outputs &Out) {
  if (I.CheckStep == 0) {
    if (!S.Active || !(S.Chosen & Guard) || !(S.Chosen & Perfo))
      return false;
    // On a GPU the first warps do all the checks, so that none holds up the end of the launch.
    const bool ByPosition = lanes::width() > 1 && !I.Sequential;
    if (ByPosition ? I.Position * S.SamplePeriod >= Plan(S, I.Trips).slots()
                   : !isSampled(S, I.Position))
      return false;
    const uint64_t Draw = scatter(I.Position + (uint64_t(S.SampleSeed) << 32));
    I.Checked = int64_t(__uint128_t(Draw) * I.Trips >> 32);
    S.Rerun = true;
    S.Sampled = S.Approximated = false;
  }

  const Plan P(S, I.Trips, true);
  const int64_t Position = P.slotUpTo(I.Checked);
  const Gap G = {P.before(Position + 1), P.after(Position), I.Trips};
  if (I.CheckStep == 3) {
    compareWithFill(S, Out, G, I.Checked);
    Out.of(iterationOf(S, I.Position, I.Trips, I.Sequential), 0);
    return false;
  }
  const int64_t Next = I.CheckStep == 0 ? G.Left : I.CheckStep == 1 ? G.Right : I.Checked;
  ++I.CheckStep;
  Out.of(Next >= 0 && Next < I.Trips ? Next : I.Checked, 0);
  return true;
}

} // namespace approx::device

#endif
