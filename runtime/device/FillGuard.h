// `tolerance` on a filled loop. To check a gap, one thread runs a skipped iteration and the kept
// ones at both ends, compares, and only then fills. The slot at the near end gives its iteration
// away for that. So each kept iteration still runs once, no other thread sees a half-written end,
// and the loop's results are those that it has without the guard.
#ifndef APPROX_RUNTIME_DEVICE_FILLGUARD_H
#define APPROX_RUNTIME_DEVICE_FILLGUARD_H

#include "Fill.h"
#include "Guard.h"

namespace approx::device {

/// Which gaps this launch checks. Every slot works that out alike. A gap is named by the rank,
/// among the kept iterations, of its far end.
class GapSample {
public:
  /// The gaps before the first kept iteration and after the last may be most of the loop, so they
  /// are always checked, at this many places.
  static constexpr int EndProbes = 8;

  APPROX_INLINE GapSample(const Site &S, const Iteration &I)
      : Kept(S, I.Trips, true), Seed(uint64_t(S.SampleSeed) << 32),
        // A large launch on a GPU checks in whole warps, so that the others go round once.
        Run(S.Grain == 1 && !I.Sequential && Kept.kept() >= 32768 ? lanes::width() : 1),
        Odds(most<int64_t>(S.SamplePeriod / least<int64_t>(S.Grain, 4096) / (Run > 1 ? 2 : 1), 2)) {
  }

  const Plan Kept;

  APPROX_INLINE Gap gapBefore(int64_t Rank) const {
    return {Kept.before(Rank), Kept.after(Rank - 1), Kept.trips()};
  }

  /// Never true for two ranks in a row, nor for the gaps at the ends.
  APPROX_INLINE bool isChecked(int64_t Rank) const {
    const int64_t Unit = Rank / Kept.grain(), Group = Unit / Run;
    return Rank > 0 && Rank < Kept.kept() && Rank % Kept.grain() == 0 && isDrawn(Group) &&
           !isDrawn(Group - 1) && (Run == 1 || (Unit + scatter(Seed + Group)) % 2) &&
           // The first slot has the gap before it to check.
           (Rank > 1 || Kept.iteration(0) == 0);
  }

  /// The chance that `isChecked` holds for a unit's first rank.
  APPROX_INLINE double chance() const {
    return double(Odds - 1) / double(Odds * Odds * (Run > 1 ? 2 : 1));
  }

  APPROX_INLINE int probesIn(const Gap &G) const {
    return int(least<int64_t>(G.Right - G.Left - 1, G.isClosed() ? 1 : EndProbes));
  }

  /// The gap is cut into equal parts, and a hash picks one iteration of each.
  APPROX_INLINE int64_t probe(const Gap &G, int Part) const {
    const int64_t Length = (G.Right - G.Left - 1) / probesIn(G);
    return G.Left + 1 + Part * Length +
           int64_t(__uint128_t(scatter(~Seed + G.Right + Part)) * Length >> 32);
  }

private:
  uint64_t Seed;
  int64_t Run, Odds;

  APPROX_INLINE bool isDrawn(int64_t Group) const {
    return scatter(Seed + Group) * uint64_t(Odds) >> 32 == 0;
  }
};

/// Adds one iteration, which stands for `Weight` of them, to `Found`.
APPROX_INLINE void compareWithFill(const Site &S, const Outputs &Out, const Gap &G, int64_t K,
                                   double Weight, Deviation &Found) {
  const Run *Left = Out.of(G.Left < 0 ? G.Right : G.Left, 1);
  const Run *Right = Out.of(G.Right < G.Trips ? G.Right : G.Left, 2);
  const Run *Exact = Out.of(K, 0);
  Out.each(Exact, [&](const Scalar &V, int R, int64_t I) __attribute__((always_inline)) {
    const Bits Own = load(V, addressOf(Exact[R], I));
    Bits Rebuilt = K == G.Right ? Own : 0;
    if (K != G.Right && S.Fill != FillKind::Zero && I < Left[R].Count && I < Right[R].Count) {
      const Bits AtLeft = load(V, addressOf(Left[R], I)), AtRight = load(V, addressOf(Right[R], I));
      Rebuilt = S.Fill == FillKind::Linear ? G.interpolate(V, AtLeft, AtRight, K)
                : K <= G.middle()          ? AtLeft
                                           : AtRight;
    }
    Found.add(toDouble(V, Rebuilt), toDouble(V, Own), Weight);
    // Whichever slot zeroes this one may have done so already.
    if (K != G.Right && S.Fill == FillKind::Zero && !S.BackedOff)
      store(V, addressOf(Exact[R], I), 0);
  });
}

/// What one slot checks: the gap before its iteration, and the one after if it is the last.
struct GapCheck {
  Gap Gaps[2];
  int Probes[2];

  APPROX_INLINE GapCheck(const GapSample &Sample, int64_t Rank)
      : Gaps{Sample.gapBefore(Rank), Sample.gapBefore(Rank + 1)},
        Probes{Rank == 0 || Sample.isChecked(Rank) ? Sample.probesIn(Gaps[0]) : 0,
               Rank + 1 == Sample.Kept.kept() ? Sample.probesIn(Gaps[1]) : 0} {}

  APPROX_INLINE int probes() const { return Probes[0] + Probes[1]; }
  APPROX_INLINE Gap gapOf(int Number) const { return Number < Probes[0] ? Gaps[0] : Gaps[1]; }
  APPROX_INLINE int64_t probe(const GapSample &Sample, int Number) const {
    return Sample.probe(gapOf(Number), Number < Probes[0] ? Number : Number - Probes[0]);
  }
};

/// While the region is backed off, the iteration that would be skipped has a slot of its own. That
/// slot gives it away too, unless it ends the loop.
APPROX_INLINE bool isProbed(const GapSample &Sample, int64_t RankAfter, int64_t K) {
  const Gap G = Sample.gapBefore(RankAfter);
  bool Found = false;
  if (!G.isClosed() || Sample.isChecked(RankAfter))
    for (int Part = 0; Part < Sample.probesIn(G); ++Part)
      Found |= Sample.probe(G, Part) == K;
  return Found && K != G.Trips - 1;
}

/// Returns false if the slot has only its own iteration to run, or none.
APPROX_INLINE bool beginCheck(const Site &S, Iteration &I, const GapSample &Sample) {
  const Plan &Kept = Sample.Kept;
  if (Kept.kept() == 0) {
    if (I.Position == 0)
      Deviation{1, 1}.record(S, S.Block->Out.OfFill);
    return false;
  }
  I.Rank = S.BackedOff ? Kept.slotUpTo(I.Position) : I.Position;
  if (S.BackedOff && (I.Rank < 0 || Kept.iteration(I.Rank) != I.Position)) {
    I.IsGivenAway = isProbed(Sample, I.Rank + 1, I.Position);
    return false;
  }
  I.IsGivenAway = Sample.isChecked(I.Rank + 1);
  I.HasTakenPrevious = Sample.isChecked(I.Rank);
  return I.HasTakenPrevious || (!I.IsGivenAway && (I.Rank == 0 || I.Rank + 1 == Kept.kept()));
}

/// Stands before the loop's body, and is reached again after each run of it. Returns true, with the
/// counters set, while the body must run.
APPROX_INLINE bool advanceCheck(Site &S, Iteration &I, const Outputs &Out) {
  constexpr int32_t Unchecked = -1;
  if (I.CheckStep == Unchecked)
    return false;
  const Plan Running(S, I.Trips);
  const GapSample Sample(S, I);
  const bool IsGuarded =
      S.Active && S.Techniques & Guard && S.Techniques & Perfo && I.Position < Running.slots();
  if (I.CheckStep == 0 && !(IsGuarded && beginCheck(S, I, Sample))) {
    I.CheckStep = Unchecked;
    return Running.kept() && !I.IsGivenAway;
  }

  // The slot's own iteration runs last, so that private variables end as they would have.
  const GapCheck Check(Sample, I.Rank);
  const int64_t Own = Check.Gaps[0].Right;
  const auto Runs = [&](int64_t K)
                        __attribute__((always_inline)) { return !S.BackedOff || K != I.Trips - 1; };
  if (I.CheckStep + 1 == Check.probes() && !Runs(Check.probe(Sample, I.CheckStep)))
    ++I.CheckStep;
  const int Step = I.CheckStep++;
  if (Step <= Check.probes() + I.HasTakenPrevious) {
    S.Sampled = S.Approximated = false;
    S.Rerun = Step < Check.probes();
    Out.of(S.Rerun                                        ? Check.probe(Sample, Step)
           : Step == Check.probes() && I.HasTakenPrevious ? Check.Gaps[0].Left
                                                          : Own,
           0);
    return true;
  }

  Deviation Found = {};
  for (int Number = -int(I.HasTakenPrevious); Number < Check.probes(); ++Number) {
    const Gap G = Number < 0 ? Check.Gaps[0] : Check.gapOf(Number);
    const int64_t K = Number < 0 ? Own : Check.probe(Sample, Number);
    const double Weight = Number < 0 ? double(Sample.Kept.grain())
                          : G.isClosed()
                              ? double(G.Right - G.Left - 1)
                              : double(G.Right - G.Left - 1) / Sample.probesIn(G) * Sample.chance();
    if (K == Own || Runs(K))
      compareWithFill(S, Out, G, K, Weight, Found);
  }
  if (Found.Magnitude > 0 || Found.Error > 0 || I.HasTakenPrevious)
    Found.record(S, S.Block->Out.OfFill);
  Out.of(Own, 0);
  return false;
}

/// After the body: fills round the iterations that the slot ran.
APPROX_INLINE void fillOwnedSlots(const Site &S, const Iteration &I, const Outputs &Out) {
  if (I.IsGivenAway)
    return;
  Iteration Owned = I;
  for (Owned.Position -= I.HasTakenPrevious; Owned.Position <= I.Position; ++Owned.Position)
    fillAfter(S, Owned, Out);
}

} // namespace approx::device

#endif
