// A visit's part in the workshop. It is rare, and so is kept out of the kernel's own code.
#ifndef APPROX_RUNTIME_DEVICE_TABLEERRANDS_H
#define APPROX_RUNTIME_DEVICE_TABLEERRANDS_H

#include "TablePhases.h"

namespace approx::table {

/// Of all the results at a spot, the worst error. `ExactOf` gives each as a double, and `Leeway`
/// scales the typical ones.
template <class Function>
APPROX_INLINE double errorAt(const Worker &Own, const Grid &G, const Spot &At, double Leeway,
                             Function ExactOf) {
  double Worst = 0;
  for (int I = 0; I < Own.L.Results; ++I) {
    Bits Estimate;
    interpolate<false>(At, Own.at<double>(G.Values) + I, Own.L.Results, 1, &Estimate);
    const double Exact = ExactOf(I), Error = bitCast<double>(Estimate) - Exact;
    const double Relative =
        isReal(Own.L.result(I))
            ? relativeError(Error, Exact, Leeway * Own.results()[I].Typical, G.Accuracy)
            : __builtin_fabs(Error) * 1e6;
    Worst = most(Worst, Relative < 1e30 ? Relative : 1e30);
  }
  return Worst;
}

/// The axes' values for a probe, a node, or the check of a cell. False for a probe in a scale that
/// its axis lacks.
APPROX_INLINE bool pointOf(const Worker &Own, Errand Job, double *Varying) {
  const Workshop &W = Own.shop();
  const Grid &G = W.Draft;
  uint32_t Rest = Job.index();
  for (int A = 0; A < G.Axes; ++A) {
    const Column &Key = W.Columns[W.KeyOf[A]];
    const Scalar &Type = Own.L.key(W.KeyOf[A]);
    Axis Along = G.Along[A];
    double Position = 0;
    if (Job.phase() == Probing) {
      const uint32_t Line = Rest / ProbePoints % ProbeLines;
      Varying[A] = toDouble(Type, Key.Samples[Line * (SampleCount / ProbeLines)]);
      Varying[A] = least(most(Key.Low, Varying[A]), Key.High);
      if (int(Rest / ProbesPerAxis) != A)
        continue;
      Along = axisFor(Key, Rest / ProbePoints / ProbeLines % 2, W.Plans[A].ProbeCells);
      if (!Along.Nodes)
        return false;
      Position = least(most(0.0, Along.positionOf(Varying[A]) - 2), Along.Nodes - 5.0) +
                 Rest % ProbePoints;
    } else {
      // Off the centre, where the errors of two axes could cancel.
      const uint32_t Count = Along.Nodes - (Job.phase() == Checking);
      Position = Rest % Count + (Job.phase() == Checking ? 0.46 + 0.09 * (A % 2) - 0.02 * A : 0);
      Rest /= Count;
    }
    Varying[A] = Along.valueAt(Position);
    if (Job.phase() == Checking)
      Varying[A] = toDouble(Type, fromDouble(Type, Varying[A]));
  }
  for (int I = 0; I < G.Followers; ++I)
    Varying[G.Axes + I] = G.Following[I].valueFor(Varying[G.Following[I].Leader]);
  return true;
}

APPROX_INLINE void compareSample(const Worker &Own, const Grid &G, uint32_t Index) {
  Workshop &W = Own.shop();
  double Varying[MostVarying];
  for (int I = 0; I < Own.L.Keys; ++I)
    if (const KeyUse &Use = G.uses()[I]; Use.Slot >= 0)
      Varying[Use.Slot] = toDouble(Own.L.key(I), W.Columns[I].Samples[Index]);
    else if (Use.Fixed != W.Columns[I].Samples[Index])
      return;
  Spot At;
  if (!locate(G, Varying, At))
    return;
  const int Grade = Own.at<uint8_t>(G.Grades)[At.Cell];
  lanes::add(&W.Counts[Grade], 1U);
  lanes::add(&W.Errors[Grade], errorAt(Own, G, At, 1, [&](int I) __attribute__((always_inline)) {
    return toDouble(Own.L.result(I), Own.results()[I].Samples[Index]);
  }));
}

APPROX_INLINE uint8_t gradeAmongNeighbours(const Grid &G, const uint8_t *Checked, uint32_t Cell) {
  int Failures = Checked[Cell] >= Grades - 1 ? 2 : 0;
  uint32_t Stride = 1;
  for (int A = 0; A < G.Axes; Stride *= G.Along[A++].Nodes - 1) {
    const uint32_t Count = G.Along[A].Nodes - 1, Place = Cell / Stride % Count;
    for (int Side = -1; Side <= 1; Side += 2)
      if (const int Grade = Place + Side < Count ? Checked[Cell + Side * Stride] : 0;
          Grade >= Grades - 1)
        // A cubic stencil reaches so far that its neighbours' trouble shows in its own check.
        Failures += Grade == Broken && G.Taps == 2 ? 2 : 1;
  }
  return Failures >= 2 ? Grades - 1 : Checked[Cell];
}

/// Does an errand's bookkeeping. `Row` has the region's keys and results, or is null where it did
/// not run.
[[gnu::noinline]] inline void __approx_hand_in(const Worker &Own, Errand Job, const Bits *Row) {
  Workshop &W = Own.shop();
  const Layout &L = Own.L;
  const Grid &G = W.Draft;
  const uint64_t Index = Job.index();
  const auto ResultOf = [&](int I) __attribute__((always_inline)) {
    return Row ? toDouble(L.result(I), Row[L.Keys + I]) : __builtin_nan("");
  };
  if (Job.phase() == Sampling) {
    for (int I = 0; I < L.Keys + L.Results; ++I)
      W.Columns[I].Samples[Index] = Row ? Row[I] : 0;
    if (!Row)
      post(W.IsUneven, true);
  } else if (Job.phase() == Measuring && int(Index) < L.Keys) {
    measureKey(W.Columns[Index], L.key(int(Index)), W.HasEarlier, W.IsSameLaunch);
  } else if (Job.phase() == Measuring) {
    measureResult(W.Columns[Index], L.key(int(Index)));
  } else if (Job.phase() == Probing) {
    for (int I = 0; I < L.Results; ++I)
      W.Probes[(Index / ProbePoints * L.Results + I) * ProbePoints + Index % ProbePoints] =
          ResultOf(I);
  } else if (Job.phase() == Filling) {
    for (int I = 0; I < L.Results; ++I)
      Own.at<double>(G.Values)[Index * L.Results + I] = ResultOf(I);
  } else if (Job.phase() == Checking) {
    double Varying[MostVarying];
    Spot At;
    pointOf(Own, Job, Varying);
    // A few rough cells with small results add little to the sum, and the samples bound how many.
    const double Error = locate(G, Varying, At) ? errorAt(Own, G, At, 4, ResultOf) : 1e30;
    uint8_t Grade = 0;
    while (Grade < Broken && 8 * Error > 1 << Grade)
      ++Grade;
    Own.at<uint8_t>(W.Checked)[Index] = Grade;
  } else if (Job.phase() == Spreading) {
    for (uint64_t Cell = Index * CellsToSpread;
         Cell < least<uint64_t>((Index + 1) * CellsToSpread, G.cells()); ++Cell)
      Own.at<uint8_t>(G.Grades)[Cell] = gradeAmongNeighbours(G, Own.at<uint8_t>(W.Checked), Cell);
  } else {
    compareSample(Own, Job.phase() == Judging ? G : *Own.at<Grid>(W.Table), Index);
  }
  lanes::fence();
  if (__atomic_add_fetch(&W.HandedIn, 1, __ATOMIC_RELAXED) < Job.count())
    return;
  lanes::fence();
  Foreman(Own).conclude(Job.phase());
}

APPROX_INLINE Step waitForOthers(Workshop &W, Visit &V) {
  // Seconds. It takes a very slow region, or one that calls itself and so waits for itself.
  constexpr uint32_t MostWaits = lanes::IsGpu ? 1 << 18 : 1 << 21;
  if (++V.Waits > MostWaits)
    post(W.HasStalled, true);
  if (V.Waits % 64 == 1 && peek(W.HasStalled))
    return RunExact;
  lanes::pause(least(1000 + 500 * V.Waits, 8000U));
  return Wait;
}

/// Of a GPU's first wave, so few take the first samples that these lie all over it.
APPROX_INLINE bool isDrawn(const Visit &V, uint64_t Salt) {
  if (!lanes::IsGpu)
    return true;
  const uint32_t Threads = least<uint64_t>(uint64_t(lanes::teams()) * lanes::threads(), 1 << 18),
                 OneIn = Threads / SampleCount >> least(V.Waits, 31U);
  return OneIn < 2 ||
         scatter(Salt << 48 ^ uint64_t(lanes::team()) << 16 ^ lanes::thread()) % OneIn == 0;
}

APPROX_INLINE Step reopen(const Worker &Own, Errand Seen, bool IsAudit) {
  if (__atomic_compare_exchange_n(&Own.shop().Next, &Seen.Word, Errand::first(Opening, 0).Word,
                                  false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    lanes::fence();
    Foreman(Own).open(IsAudit);
  }
  return Wait;
}

/// A visit cannot give an axis a value of its own while another key is the same memory. A follower
/// may be that in every visit, and gets the same value.
APPROX_INLINE bool canSetAxes(const Grid &G, uint32_t Aliased) {
  uint32_t Axes = 0, Followed = 0;
  for (int I = 0; Aliased >> I; ++I) {
    const int64_t Slot = Aliased >> I & 1 ? G.uses()[I].Slot : -1;
    if (Slot >= G.Axes)
      Followed |= 1U << G.Following[Slot - G.Axes].Leader;
    else if (Slot >= 0)
      Axes |= 1U << Slot;
  }
  return Axes == Followed;
}

/// For a visit that found no use for what lay behind the gate. `Keys` are its own, and become an
/// errand's. `Aliased` has a bit for each that shares its address with another.
[[gnu::noinline]] inline Step __approx_take_errand(const Worker &Own, Gate Seen, bool IsStranger,
                                                   Visit &V, Bits *Keys, uint32_t Aliased) {
  Workshop &W = Own.shop();
  const uint64_t Epoch = Own.Block.In.Epoch;
  const Errand Now = {peek(W.Next)};
  if (Now.phase() == Closed) {
    if (V.IsDone)
      return RunExact;
    // The fence also empties a GPU's cache of the old gate.
    if (peek(W.Way) != Seen.Word)
      return lanes::fence(), Wait;
    const bool IsAudit =
        !Seen.holdsIn(Epoch) || !Seen.Word || (IsStranger && peek(W.Epoch) != Epoch);
    return IsAudit || __atomic_add_fetch(&W.Misses, 1, __ATOMIC_RELAXED) >= peek(W.Patience)
               ? reopen(Own, Now, IsAudit)
               : RunExact;
  }
  // Another instantiation of the region may have left its survey unfinished.
  if (Now.phase() != Opening && peek(W.Code) != Own.Info.Code)
    return Now.phase() == Sampling && Now.exists() && peek(W.Epoch) != Epoch &&
                   peek(W.HandedIn) == Now.index()
               ? reopen(Own, Now, true)
               : RunExact;
  if (Now.phase() == Sampling && V.IsDone && Now.exists())
    return RunExact;
  if (!Now.exists() ||
      (Now.phase() == Sampling ? !isDrawn(V, Epoch) : Now.phase() == Measuring && !V.IsDone))
    return waitForOthers(W, V);

  // Whoever ends a phase must be able to go on with the next, and so must have the fixed keys.
  double Varying[MostVarying];
  lanes::fence();
  if (Now.phase() > Measuring && ((!V.IsDone && !matches<false>(W.Draft, Own.L, Keys, Varying)) ||
                                  !canSetAxes(W.Draft, Aliased)))
    return RunExact;
  const Errand Job = {V.Errand = __atomic_fetch_add(&W.Next, 1, __ATOMIC_RELAXED)};
  if (!Job.exists())
    return Wait;
  lanes::fence();
  if (Job.phase() == Sampling && !V.IsDone)
    return Sample;
  if (Job.phase() < Probing || Job.phase() > Checking || !canSetAxes(W.Draft, Aliased) ||
      !matches<false>(W.Draft, Own.L, Keys, Varying) || !pointOf(Own, Job, Varying))
    return __approx_hand_in(Own, Job, nullptr), Wait;
  for (int I = 0; I < Own.L.Keys; ++I)
    if (const int64_t Slot = W.Draft.uses()[I].Slot; Slot >= 0)
      Keys[I] = fromDouble(Own.L.key(I), Varying[Slot]);
  return Evaluate;
}

} // namespace approx::table

#endif
