// Which iterations a perforated loop runs. They are packed into consecutive slots, so that the
// loop itself shrinks and no lane idles.
#ifndef APPROX_RUNTIME_DEVICE_PERFORATION_H
#define APPROX_RUNTIME_DEVICE_PERFORATION_H

#include "Site.h"

namespace approx::device {

/// The units are cut into `KeptUnits` strata of nearly equal size, and a hash picks one of each.
APPROX_INLINE int64_t pickInStratum(uint64_t Rank, uint64_t Units, uint64_t KeptUnits) {
  const uint64_t Whole = Units / KeptUnits;
  // Fixed point, so that Rank * Units cannot overflow.
  const auto Fraction = uint64_t(double(Units - Whole * KeptUnits) / double(KeptUnits) * 0x1p63);
  const auto Start = [&](uint64_t R) __attribute__((always_inline)) {
    return R == KeptUnits ? Units : R * Whole + uint64_t(__uint128_t(R) * Fraction >> 63);
  };
  const uint64_t First = Start(Rank);
  return First + uint64_t(__uint128_t(Start(Rank + 1) - First) * scatter(Rank) >> 32);
}

/// A unit is a run of `Grain` iterations.
APPROX_INLINE int64_t keptIteration(uint64_t Position, PerfoKind Kind, uint64_t Stride,
                                    uint64_t Grain, uint64_t Units, uint64_t KeptUnits) {
  const uint64_t Rank = Position / Grain;
  const uint64_t Unit = Kind == PerfoKind::Small
                            ? (Rank == 0 || Stride == 1 ? 0 : Rank + (Rank - 1) / (Stride - 1))
                        : Kind == PerfoKind::Large ? Rank * Stride
                        : Kind == PerfoKind::Init  ? Rank + (Units - KeptUnits)
                        : Kind == PerfoKind::Fini  ? Rank
                                                   : pickInStratum(Rank, Units, KeptUnits);
  return Unit * Grain + Position % Grain;
}

/// A fill asks some twenty times. Where the kind is no constant, inlining each would take seconds
/// to compile.
[[gnu::noinline, gnu::const]] inline int64_t
__approx_kept_iteration(uint64_t Position, PerfoKind Kind, uint64_t Stride, uint64_t Grain,
                        uint64_t Units, uint64_t KeptUnits) {
  return keptIteration(Position, Kind, Stride, Grain, Units, KeptUnits);
}

class Plan {
public:
  /// `Trips` must be positive.
  APPROX_INLINE Plan(const Site &S, int64_t Trips, bool Perforates)
      : Trips(Trips), Grain(S.Grain), Stride(S.Stride), Kind(S.Perforation), Perforates(Perforates),
        IsGeneral(S.IsGeneral), Units(divideUp(Trips, Grain)), KeptUnits(countKeptUnits(S.Rate)),
        Kept(countKept()) {}

  /// The plan that the site follows now.
  APPROX_INLINE Plan(const Site &S, int64_t Trips)
      : Plan(S, Trips, S.Active && S.Techniques & Perfo && !S.BackedOff) {}

  APPROX_INLINE int64_t trips() const { return Trips; }
  APPROX_INLINE int64_t grain() const { return Grain; }
  APPROX_INLINE int64_t kept() const { return Kept; }
  /// A loop that keeps nothing still has one slot, which counts and fills.
  APPROX_INLINE int64_t slots() const { return most<int64_t>(Kept, 1); }

  /// Increases with `Position`, which must be less than `kept()`.
  APPROX_INLINE int64_t iteration(int64_t Position) const {
    if (!Perforates)
      return Position;
    if (!IsGeneral)
      return keptIteration(Position, Kind, Stride, Grain, Units, KeptUnits);
    if (Grain != 1 || Kind == PerfoKind::Small || Kind == PerfoKind::Rand)
      return __approx_kept_iteration(Position, Kind, Stride, Grain, Units, KeptUnits);
    return Position * (Kind == PerfoKind::Large ? Stride : 1) +
           (Kind == PerfoKind::Init ? Units - KeptUnits : 0);
  }

  /// -1 before the first slot.
  APPROX_INLINE int64_t before(int64_t Position) const {
    return Position > 0 ? iteration(Position - 1) : -1;
  }

  /// `trips()` after the last slot.
  APPROX_INLINE int64_t after(int64_t Position) const {
    return Position + 1 < Kept ? iteration(Position + 1) : Trips;
  }

  /// The last slot whose iteration is at most `K`, or -1.
  APPROX_INLINE int64_t slotUpTo(int64_t K) const {
    int64_t Low = -1, High = Kept;
    while (High - Low > 1) {
      const int64_t Middle = Low + (High - Low) / 2;
      if (iteration(Middle) <= K)
        Low = Middle;
      else
        High = Middle;
    }
    return Low;
  }

private:
  int64_t Trips, Grain, Stride;
  PerfoKind Kind;
  bool Perforates, IsGeneral;
  int64_t Units, KeptUnits, Kept;

  APPROX_INLINE int64_t countKeptUnits(double Rate) const {
    if (!Perforates)
      return Units;
    if (Kind == PerfoKind::Small)
      return Units - (Units - 1) / Stride;
    if (Kind == PerfoKind::Large)
      return divideUp(Units, Stride);
    return most<int64_t>(Units - int64_t(double(Units) * Rate), 0);
  }

  APPROX_INLINE int64_t countKept() const {
    if (!Perforates)
      return Trips;
    if (Grain == 1 || KeptUnits == 0)
      return KeptUnits;
    return (KeptUnits - 1) * Grain + least(Grain, Trips - iteration((KeptUnits - 1) * Grain));
  }
};

APPROX_INLINE int64_t slotCount(const Site &S, int64_t Trips) {
  return Trips > 0 ? Plan(S, Trips).slots() : Trips;
}

/// A sequential loop ends by its own condition, so its slots go on past the last iteration.
APPROX_INLINE int64_t iterationOf(const Site &S, int64_t Position, int64_t Trips, bool Sequential) {
  if (Sequential && Trips <= 0)
    return Position;
  const Plan P(S, Trips);
  if (Sequential && Position >= P.slots())
    return Trips + (Position - P.slots());
  return P.kept() ? P.iteration(Position) : 0;
}

/// Counts a slot's iteration and the skipped ones before it, so that a `break` leaves a true count.
APPROX_INLINE void countIteration(const Site &S, const Iteration &I) {
  if (!S.Counting)
    return;
  const Plan P(S, I.Trips);
  if (!P.kept())
    return countVisits(S, 0, I.Trips);
  if (I.Position >= P.kept())
    return countVisits(S, 1, 0);
  const int64_t Last = I.Position + 1 == P.kept() ? I.Trips - 1 : P.iteration(I.Position);
  countVisits(S, 1, Last - P.before(I.Position) - 1);
}

/// Adds `Trips / kept` times what this iteration added. An integer's rounding is carried over to
/// the thread's next iteration; `Carries` start out negative.
APPROX_INLINE void rescale(const Site &S, const Iteration &I, const Layout &L, const Run *Runs,
                           const Bits *Totals, double *Carries) {
  const double Scale = double(I.Trips) / double(Plan(S, I.Trips).slots());
  APPROX_UNROLL
  for (int R = 0; R < L.Results; ++R) {
    const Scalar &V = L.result(R);
    if (!V.Increment)
      continue;
    Scalar AsAdded = V;
    AsAdded.Type = isReal(V) ? V.Type : ScalarType::Signed;
    double Added = toDouble(AsAdded, read(V, Runs)) * Scale;
    if (!isReal(V)) {
      // Threads start from evenly spread carries, so that their roundings cancel.
      if (I.Position == 0 || Carries[R] < 0)
        Carries[R] = uint32_t(0x80000000U + uint32_t(I.Position) * 0x9E3779B9U) * 0x1p-32;
      const double Owed = Added + Carries[R];
      Added = __builtin_floor(Owed);
      Carries[R] = Owed - Added;
    }
    write(V, Runs, sum(V, Totals[R], fromDouble(V, Added)));
  }
}

} // namespace approx::device

#endif
