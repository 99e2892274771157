// `tolerance`: runs a sample of the approximated work exactly as well, and sums the differences.
// The host reads the sums after each launch and decides whether the region backs off.
#ifndef APPROX_RUNTIME_DEVICE_GUARD_H
#define APPROX_RUNTIME_DEVICE_GUARD_H

#include "Site.h"

namespace approx::device {

/// Threads that pass the same `Visit` decide alike, so a warp checks together or not at all.
APPROX_INLINE bool isSampled(const Site &S, uint32_t Visit) {
  uint32_t Draw = (Visit + S.SampleSeed) * 0x85EBCA6BU;
  Draw = (Draw ^ Draw >> 15) * 0xC2B2AE35U;
  return uint64_t(Draw) * S.SamplePeriod >> 32 == 0;
}

struct Deviation {
  double Error, Magnitude;

  APPROX_INLINE void add(double Approximate, double Exact, double Weight = 1) {
    // Where the exact result is not finite there is nothing to be near to.
    if (!__builtin_isfinite(Exact))
      return;
    Error +=
        __builtin_isfinite(Approximate) ? Weight * __builtin_fabs(Approximate - Exact) : 0x1p900;
    Magnitude += Weight * __builtin_fabs(Exact);
  }

  APPROX_INLINE void record(const Site &S, Estimate &Into) const {
    lanes::add(&Into.Error, Error);
    lanes::add(&Into.Magnitude, Magnitude);
    lanes::add(&Into.Samples, uint64_t(1));
    double Tolerance = S.Tolerance;
    __atomic_store(&S.Block->Out.Tolerance, &Tolerance, __ATOMIC_RELAXED);
  }
};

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
  const uint64_t Warp =
      G.Shape.Arrival == Participants::Alone ? 0 : lanes::thread() / lanes::width();
  S.Sampled = S.Active && isSampled(S, scatter(Warp << 32 | lanes::team()) + G.State.Visits++);
  if (S.Active && (S.Sampled || S.BackedOff))
    readResults(G, G.Before);
}

/// Returns true if the region must run again, exactly. A region that has backed off still consults
/// its memo state, to learn when the data suits it again, but keeps none of the replays.
APPROX_INLINE bool endGuard(Site &S, const Guarded &G) {
  if (!(S.Techniques & Guard) || !S.Active || !(S.Sampled || S.BackedOff))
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
    Found.record(S, S.Block->Out.OfVisits);
  }
  S.Sampled = false;
  return false;
}

} // namespace approx::device

#endif
