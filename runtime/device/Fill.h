// Rebuilds the outputs of skipped iterations from inside the loop, so that it takes no second
// kernel and no barrier, and works under every construct and schedule.
#ifndef APPROX_RUNTIME_DEVICE_FILL_H
#define APPROX_RUNTIME_DEVICE_FILL_H

#include "Perforation.h"

namespace approx::device {

/// The outputs of a loop's iterations.
struct Outputs {
  const Layout &Shape;
  ProbeFunction Probe;
  void *Context;
  /// Room for the runs of three iterations.
  Run *Room;

  /// Also sets the loop's counters to iteration `K`.
  APPROX_INLINE const Run *of(int64_t K, int Place) const {
    Run *Runs = Room + Place * Shape.Results;
    Probe(Context, K, Runs);
    return Runs;
  }

  /// Calls `Visit(scalar, run, index)` for each scalar in `Runs`.
  template <class Visitor> APPROX_INLINE void each(const Run *Runs, Visitor Visit) const {
    APPROX_UNROLL
    for (int R = 0; R < Shape.Results; ++R)
      for (int64_t I = 0; I < Runs[R].Count; ++I)
        Visit(Shape.result(R), R, I);
  }
};

/// The kept iterations on either side of some skipped ones. A side may be missing: -1, or `Trips`.
struct Gap {
  int64_t Left, Right, Trips;

  APPROX_INLINE bool isEmpty() const { return Right - Left <= 1; }
  APPROX_INLINE bool isClosed() const { return Left >= 0 && Right < Trips; }

  /// The last iteration that is nearest to `Left`.
  APPROX_INLINE int64_t middle() const {
    return Left < 0 ? Left : Right == Trips ? Right - 1 : Left + (Right - Left) / 2;
  }

  APPROX_INLINE Bits interpolate(const Scalar &S, Bits AtLeft, Bits AtRight, int64_t K) const {
    if (S.Discrete || AtLeft == AtRight)
      return K <= middle() ? AtLeft : AtRight;
    const double From = toDouble(S, AtLeft), Rise = toDouble(S, AtRight) - From;
    // An integer's ties must round as the exact quotient does; a real can take the cheaper product.
    return fromDouble(S,
                      From + (isReal(S) ? Rise * (double(K - Left) * (1.0 / double(Right - Left)))
                                        : Rise * double(K - Left) / double(Right - Left)));
  }
};

APPROX_INLINE void zeroIterations(const Outputs &Out, int64_t First, int64_t End, int64_t Step) {
  for (int64_t K = First; K < End; K += Step) {
    const Run *To = Out.of(K, 0);
    Out.each(To, [&](const Scalar &S, int R, int64_t I)
                     __attribute__((always_inline)) { store(S, addressOf(To[R], I), 0); });
  }
}

/// Zeros need no neighbour, so the slots share a long gap between them, lane by lane.
APPROX_INLINE void zeroShare(const Plan &P, const Outputs &Out, int64_t Position) {
  const int64_t Offset = Position % P.grain(), Leader = Position - Offset;
  if (Leader > 0)
    zeroIterations(Out, P.before(Leader) + 1 + Offset, P.iteration(Leader),
                   least(P.grain(), P.kept() - Leader));
  zeroIterations(Out, Position, P.iteration(0), P.kept());
  zeroIterations(Out, P.iteration(P.kept() - 1) + 1 + Position, P.trips(), P.kept());
}

APPROX_INLINE void copyIterations(const Outputs &Out, int64_t Source, int64_t First, int64_t End) {
  const Run *From = Out.of(Source, 1);
  for (int64_t K = First; K < End; ++K) {
    const Run *To = Out.of(K, 0);
    Out.each(To, [&](const Scalar &S, int R, int64_t I) __attribute__((always_inline)) {
      if (I < From[R].Count)
        store(S, addressOf(To[R], I), load(S, addressOf(From[R], I)));
    });
  }
}

/// Fills a closed gap. Where `Racing`, the far end's iteration may not have finished. Both ends
/// then fill the gap, and each starts over if an end has changed meanwhile. Whoever writes last has
/// therefore used both final values: an end that finishes later writes later.
APPROX_INLINE void interpolateGap(const Outputs &Out, const Gap &G, bool Racing) {
  const Run *Left = Out.of(G.Left, 1), *Right = Out.of(G.Right, 2);
  Out.each(Left, [&](const Scalar &S, int R, int64_t I) __attribute__((always_inline)) {
    if (I >= Right[R].Count)
      return;
    const volatile char *LeftEnd = addressOf(Left[R], I), *RightEnd = addressOf(Right[R], I);
    Bits AtLeft, AtRight;
    do {
      AtLeft = load(S, LeftEnd);
      AtRight = load(S, RightEnd);
      for (int64_t K = G.Left + 1; K < G.Right; ++K)
        if (const Run &To = Out.of(K, 0)[R]; I < To.Count)
          store(S, addressOf(To, I), G.interpolate(S, AtLeft, AtRight, K));
      if (Racing)
        lanes::fence();
    } while (Racing && (AtLeft != load(S, LeftEnd) || AtRight != load(S, RightEnd)));
  });
}

/// Whether the lane `Step` away has just finished iteration `K` of this very loop.
APPROX_INLINE bool laneFinished(const Outputs &Out, lanes::Mask Lanes, int Step, int64_t Own,
                                int64_t K) {
  const int Lane = lanes::id() + Step;
  const bool Present = Lane >= 0 && Lane < lanes::width() && Lanes >> Lane & 1;
  const int From = Present ? Lane : lanes::id();
  const auto Mine = reinterpret_cast<uintptr_t>(Out.of(Own, 0)->Start);
  const uint64_t Theirs = lanes::shuffle(Lanes, uint32_t(Mine), From) |
                          uint64_t(lanes::shuffle(Lanes, uint32_t(Mine >> 32), From)) << 32;
  return Present && Theirs == reinterpret_cast<uintptr_t>(Out.of(K, 0)->Start);
}

APPROX_INLINE void fillFromNeighbours(const Site &S, const Iteration &I, const Plan &P,
                                      const Outputs &Out) {
  const int64_t Own = P.iteration(I.Position);
  const Gap Behind = {P.before(I.Position), Own, I.Trips};
  const Gap Ahead = {Own, P.after(I.Position), I.Trips};
  const bool Linear = S.Fill == FillKind::Linear;

  // A sequential loop may yet break, so it leaves the gap ahead to the next iteration.
  if (!Linear && I.Sequential && Behind.isClosed())
    copyIterations(Out, Behind.Left, Behind.Left + 1, Behind.middle() + 1);
  if (!Linear || !Behind.isClosed())
    copyIterations(Out, Own, Behind.middle() + 1, Own);
  if (!Ahead.isClosed() || (!Linear && !I.Sequential))
    copyIterations(Out, Own, Own + 1, Ahead.middle() + 1);
  if (!Linear)
    return;

  bool FillsAhead = !I.Sequential && Ahead.isClosed() && !Ahead.isEmpty();
  if (!I.Sequential) {
    lanes::fence();
    // Within a warp the next lane is known to be done, and fills the gap between the two alone.
    if (lanes::width() > 1)
      FillsAhead &= !laneFinished(Out, lanes::active(), 1, Own, least(Ahead.Right, I.Trips - 1));
  }
  if (Behind.isClosed() && !Behind.isEmpty())
    interpolateGap(Out, Behind, !I.Sequential);
  if (FillsAhead)
    interpolateGap(Out, Ahead, true);
}

APPROX_INLINE bool fills(const Site &S, const Iteration &I, const Plan &P) {
  return S.Fill != FillKind::None && P.kept() < I.Trips && I.Position < P.slots();
}

/// Zeros come first in a sequential loop, whose iteration may read what the skipped ones left.
APPROX_INLINE void fillBefore(const Site &S, const Iteration &I, const Outputs &Out) {
  const Plan P(S, I.Trips);
  if (S.Fill != FillKind::Zero || !fills(S, I, P))
    return;
  if (!P.kept())
    return zeroIterations(Out, 0, I.Trips, 1);
  if (I.Sequential)
    zeroIterations(Out, P.before(I.Position) + 1, P.iteration(I.Position), 1);
  else
    zeroShare(P, Out, I.Position);
  Out.of(P.iteration(I.Position), 0);
}

APPROX_INLINE void fillAfter(const Site &S, const Iteration &I, const Outputs &Out) {
  const Plan P(S, I.Trips);
  if (!fills(S, I, P) || !P.kept())
    return;
  if (S.Fill != FillKind::Zero)
    fillFromNeighbours(S, I, P, Out);
  else if (I.Sequential && I.Position + 1 == P.kept())
    zeroIterations(Out, P.iteration(I.Position) + 1, I.Trips, 1);
  Out.of(P.iteration(I.Position), 0);
}

} // namespace approx::device

#endif
