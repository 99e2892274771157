// What follows each phase of the workshop. One thread decides it, while no errand is out.
#ifndef APPROX_RUNTIME_DEVICE_TABLEPHASES_H
#define APPROX_RUNTIME_DEVICE_TABLEPHASES_H

#include "Workshop.h"

namespace approx::table {

class Foreman {
public:
  APPROX_INLINE explicit Foreman(const Worker &Own)
      : Own(Own), W(Own.shop()), G(W.Draft), In(Own.Block.In), Results(Own.L.Results) {}

  /// `IsAudit` is false where the visits that missed the table have asked for another.
  APPROX_INLINE void open(bool IsAudit) {
    const uint64_t Misses = __atomic_exchange_n(&W.Misses, 0, __ATOMIC_RELAXED);
    const bool Rested = Gate{peek(W.Way)}.table() == Gate::Resting;
    W.Credit += double(Misses) + (Rested ? double(In.Epoch - W.Epoch) * double(In.Trips) : 0);
    W.HasEarlier = W.Surveys++ && W.Code == Own.Info.Code;
    W.IsSameLaunch = W.Epoch == In.Epoch;
    W.IsAudit = IsAudit;
    W.IsUneven = false;
    post(W.Code, Own.Info.Code);
    post(W.Epoch, In.Epoch);
    post(W.Way, Gate::to(0, In.Epoch, W.Surveys).Word);
    start(Errand::first(Sampling, SampleCount));
  }

  APPROX_INLINE void conclude(Phase Ended) {
    // Each step stands once, since all is inlined.
    if (Ended == Measuring)
      Ended = survey();
    if (Ended == Auditing || Ended == Measuring)
      Ended = review(Ended == Auditing);
    if (Ended == Judging)
      Ended = judge();
    if (Ended == Probing)
      Ended = plan();
    if (Ended == Sampling)
      Following = Errand::first(Measuring, Own.L.Keys + Results);
    if (Ended == Filling)
      Following = Errand::first(Checking, G.cells());
    if (Ended == Checking)
      Following = Errand::first(Spreading, divideUp(G.cells(), CellsToSpread));
    if (Ended == Spreading)
      Following = Errand::first(Judging, SampleCount);
    if (Following.phase() == Closed)
      close();
    start(Following);
  }

private:
  const Worker &Own;
  Workshop &W;
  Grid &G;
  const Settings &In;
  const int Results;
  Errand Following = {};
  Refusal Why = None;
  bool Passed = false;

  // Each step returns the phase whose conclusion comes next, or `Closed` if it has said what
  // follows.

  APPROX_INLINE Phase go(Phase Next, uint64_t Count) {
    Following = Errand::first(Next, Count);
    return Closed;
  }

  APPROX_INLINE Phase refuse(Refusal Cause) {
    Why = Cause;
    return Closed;
  }

  APPROX_INLINE void start(Errand First) {
    for (int Grade = 0; Grade < Grades; ++Grade)
      W.Errors[Grade] = W.Counts[Grade] = 0;
    post(W.HandedIn, 0U);
    lanes::fence();
    post(W.Next, First.Word);
  }

  APPROX_INLINE Phase survey() {
    W.Round = chooseAxes(W.Columns, Own.L, G, W.KeyOf);
    G.Code = Own.Info.Code;
    G.Accuracy = Own.Accuracy;
    uint64_t Context = G.Code + bitCast<Bits>(G.Accuracy);
    for (int I = 0; I < Own.L.Keys; ++I)
      Context = Context * 31 + (G.uses()[I].Slot < 0 ? scatter(G.uses()[I].Fixed) : 1);
    // What earlier visits missed says nothing of how long these parameters will last.
    if (Context != W.Context) {
      W.Patience = W.Rest = 0;
      W.Credit = SampleCount;
    }
    W.Context = Context;
    const Grid &Old = *Own.at<Grid>(W.Table);
    if (W.IsUneven || (W.Table && (Old.Code != G.Code || Old.Accuracy != G.Accuracy)))
      W.Table = 0;
    return W.Table ? go(Auditing, SampleCount) : Measuring;
  }

  /// How many samples lie in cells up to this grade, and their mean error.
  APPROX_INLINE uint32_t hitsUpTo(int Cutoff, double &Error) const {
    uint32_t Hits = 0;
    Error = 0;
    for (int Grade = 0; Grade <= Cutoff; ++Grade) {
      Hits += W.Counts[Grade];
      Error += W.Errors[Grade] / SampleCount;
    }
    return Hits;
  }

  APPROX_INLINE Phase review(bool WasAudited) {
    double Error = 0;
    const uint32_t Hits = WasAudited ? hitsUpTo(Own.at<Grid>(W.Table)->Cutoff, Error) : 0;
    if (!(Error <= 1.2) || !Hits)
      W.Table = 0;
    if ((Passed = W.Table && W.IsAudit && Hits >= SampleCount * 3 / 4))
      return Closed;
    if (W.IsUneven || W.Round != None)
      return refuse(W.IsUneven ? UnevenTeam : Refusal(W.Round));
    if (Own.Info.Cost < lookUpCost(G.Axes, 2, Results))
      return refuse(TooCheap);
    // A GPU's threads all arrive at once, so it cannot wait to see how many visits there are.
    W.Credit = most(W.Credit, In.Trips ? double(In.Trips) / 2 : lanes::IsGpu ? 1 << 14 : 0);
    // Visits that miss a table whose range is growing do not ask for a finer one.
    for (int A = 0; A < G.Axes; ++A)
      if (W.Columns[W.KeyOf[A]].GrowsDown || W.Columns[W.KeyOf[A]].GrowsUp)
        W.Patience = 0;
    W.WantedNodes = least(most(W.Credit / 64, W.IsAudit ? 0 : double(W.Patience) / 4), 0x1p16);
    for (AxisPlan &P : W.Plans)
      P = {FirstProbeCells, false, 0, 0};
    return G.Axes ? probe() : Probing;
  }

  APPROX_INLINE bool spend(double Evaluations) {
    if (Evaluations > W.Credit) {
      W.Patience = uint64_t(least(Evaluations - W.Credit, 0x1p40));
      return false;
    }
    W.Credit -= Evaluations;
    Own.Block.Out.Evaluations += uint64_t(Evaluations);
    return true;
  }

  APPROX_INLINE Phase probe() {
    const int Count = G.Axes * ProbesPerAxis;
    return spend(Count) ? go(Probing, Count) : refuse(TooFewVisits);
  }

  /// A GPU's caches may hold what this launch has read, so nothing there is written twice in one.
  APPROX_INLINE bool reserve(double Bytes) {
    if (!lanes::IsGpu || !W.End || W.RoomEpoch != In.Epoch) {
      W.Free = FirstHalf + (W.Table && W.Table < FirstHalf + HalfBytes ? HalfBytes : 0);
      W.End = W.Free + HalfBytes;
      W.RoomEpoch = In.Epoch;
    }
    return Bytes + gridBytes() + 4 * Gate::Alignment <= W.End - W.Free;
  }

  APPROX_INLINE uint32_t take(uint32_t Bytes) {
    const uint32_t Start = W.Free;
    W.Free += (Bytes + Gate::Alignment - 1) / Gate::Alignment * Gate::Alignment;
    return Start;
  }

  APPROX_INLINE uint32_t gridBytes() const { return sizeof G + Own.L.Keys * sizeof(KeyUse); }

  APPROX_INLINE Phase plan() {
    constexpr int MostRounds = 4;
    bool IsCoarse = false;
    for (int A = 0; W.Round < MostRounds && A < G.Axes; ++A)
      IsCoarse |=
          planAxis(W.Plans[A], W.Columns[W.KeyOf[A]],
                   W.Probes + int64_t(A) * ProbesPerAxis * Results, Own.results(), Results, G);
    if (++W.Round < MostRounds && IsCoarse)
      return probe();
    W.Round = most(W.Round, MostRounds);

    double Cells[2][MostAxes], Nodes[2];
    const double Wanted = least(W.WantedNodes, HalfBytes / 32.0 / Results);
    for (int Order = 0; Order < 2; ++Order)
      Nodes[Order] = spreadCells(W.Plans, G.Axes, 2 + 2 * Order, Wanted, Cells[Order]);
    const bool IsCubic =
        Nodes[0] > most(Nodes[1], Wanted) && Own.Info.Cost >= lookUpCost(G.Axes, 4, Results);
    if (!reserve(Nodes[IsCubic] * (8 * Results + 2)))
      return refuse(TooLarge);
    if (!spend(2 * Nodes[IsCubic]))
      return refuse(TooFewVisits);
    G.Taps = IsCubic ? 4 : 2;
    uint32_t Count = 1;
    for (int A = 0; A < G.Axes; ++A) {
      G.Along[A] = axisFor(W.Columns[W.KeyOf[A]], W.Plans[A].IsLogarithmic, int(Cells[IsCubic][A]));
      Count *= G.Along[A].Nodes;
    }
    W.Nodes = Count;
    G.Values = take(Count * 8 * Results);
    G.Grades = take(G.cells());
    W.Checked = take(G.cells());
    return go(Filling, Count);
  }

  APPROX_INLINE Phase judge() {
    double Error = 0;
    uint32_t Hits = 0;
    for (G.Cutoff = Grades - 2; Hits = hitsUpTo(G.Cutoff, Error), !(Error <= 0.8);)
      --G.Cutoff;
    if (Hits >= SampleCount / 8) {
      W.Table = take(gridBytes());
      for (uint32_t I = 0; I < gridBytes() / 8; ++I)
        Own.at<Bits>(W.Table)[I] = reinterpret_cast<const Bits *>(&G)[I];
      ++Own.Block.Out.Tables;
    }
    // Halving the steps should halve the visits that lie near a jump.
    const double Finer = W.Nodes * (1 << G.Axes);
    if (G.Axes && G.Cutoff >= 0 && W.Round < 7 && Finer <= 0x1p18 &&
        4 * Finer < W.Credit * (SampleCount - Hits) / SampleCount) {
      W.WantedNodes = Finer;
      return Probing;
    }
    return Hits >= SampleCount / 8 ? Closed : refuse(Inaccurate);
  }

  APPROX_INLINE void close() {
    // An audit costs a launch a few hundred exact visits, so they thin out while they pass.
    const uint32_t Longest = most<uint64_t>(15, (32 * SampleCount) / most<uint64_t>(In.Trips, 1));
    const bool Rests = !W.Table && Why != TooFewVisits && lanes::IsGpu;
    const bool IsUntried = W.Table && (!Passed || Own.Info.Traits & Descriptor::ReadsUnlisted);
    const uint32_t Launches = IsUntried ? 0 : W.Rest;
    W.Rest = least(2 * Launches + 1, In.Trips ? Longest : 63);
    if (!Passed && Why != TooFewVisits)
      W.Patience = most<uint64_t>(W.Patience + W.Patience / 4, SampleCount + uint64_t(8 * W.Nodes));
    if (Why != None && Why != TooFewVisits)
      W.Patience = least<uint64_t>(2 * W.Patience, uint64_t(1) << 40);
    post(W.Patience, most<uint64_t>(W.Patience, SampleCount));
    Own.Block.Out.Refusal = W.Table ? None : Why;
    lanes::fence();
    post(
        W.Way,
        Gate::to(Rests && In.Trips ? Gate::Resting : W.Table, In.Epoch + Launches, W.Surveys).Word);
    // A visit that saw it closed before must not open it now.
    Following = Errand::first(Closed, W.Surveys & 0xFFFFFF);
  }
};

} // namespace approx::table

#endif
