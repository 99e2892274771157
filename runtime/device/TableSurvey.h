// What a sample of a region's visits tells: which inputs vary, over what range, and how large the
// results are.
#ifndef APPROX_RUNTIME_DEVICE_TABLESURVEY_H
#define APPROX_RUNTIME_DEVICE_TABLESURVEY_H

#include "Grid.h"

namespace approx::table {

constexpr int SampleCount = 256;

/// One key or result.
struct Column {
  /// Of a key's finite values, and of those in the survey before.
  double Low, High;
  bool Varies, GrowsDown, GrowsUp;
  /// Of a result: its mean size, without a pole's few huge values.
  double Typical;
  Bits Samples[SampleCount];
};

/// A sweep through sorted inputs shows each survey only a part of their range. So within a launch
/// the ranges add up.
APPROX_INLINE void measureKey(Column &C, const Scalar &Key, bool HasEarlier, bool IsSameLaunch) {
  double Low = __builtin_inf(), High = -Low;
  bool Varies = false;
  for (const Bits Sample : C.Samples) {
    Varies |= Sample != C.Samples[0];
    if (const double X = toDouble(Key, Sample); __builtin_isfinite(X)) {
      Low = least(Low, X);
      High = most(High, X);
    }
  }
  const bool Joins =
      HasEarlier && mayVary(Key) &&
      (IsSameLaunch || (Low < C.High && C.Low < High && C.High - C.Low < 2 * (High - Low)));
  const double Noise = (C.High - C.Low) / 50;
  C.GrowsDown = Joins && Low < C.Low - Noise;
  C.GrowsUp = Joins && High > C.High + Noise;
  C.Low = Joins ? least(C.Low, Low) : Low;
  C.High = Joins ? most(C.High, High) : High;
  C.Varies = mayVary(Key) ? C.Low < C.High : Varies;
}

APPROX_INLINE void measureResult(Column &C, const Scalar &Result) {
  C.Typical = 0x1p1000;
  for (int Round = 0; Round < 3; ++Round) {
    double Sum = 0;
    for (const Bits Sample : C.Samples)
      if (const double Size = __builtin_fabs(toDouble(Result, Sample)); __builtin_isfinite(Size))
        Sum += least(Size, 8 * C.Typical);
    C.Typical = Sum / SampleCount;
  }
}

/// Passes a polynomial through samples that lie about evenly, and tries it on the others.
APPROX_INLINE bool follows(const Column &Own, const Scalar &OwnKey, const Column &Leader,
                           const Scalar &LeaderKey, Follower &Into) {
  constexpr int Most = Follower::MostTerms;
  int Nearest[Most];
  double Distances[Most];
  for (double &Distance : Distances)
    Distance = 1;
  const double Scale = (Most - 1) / (Leader.High - Leader.Low);
  for (int I = 0; I < SampleCount; ++I) {
    const double Position = (toDouble(LeaderKey, Leader.Samples[I]) - Leader.Low) * Scale;
    if (!(Position >= 0 && Position < Most - 0.5))
      continue;
    const int Bin = int(Position + 0.5);
    if (const double Distance = __builtin_fabs(Position - Bin); Distance < Distances[Bin]) {
      Distances[Bin] = Distance;
      Nearest[Bin] = I;
    }
  }
  Into.Terms = 0;
  for (int Bin = 0; Bin < Most; ++Bin) {
    if (Distances[Bin] == 1)
      continue;
    const double X = toDouble(LeaderKey, Leader.Samples[Nearest[Bin]]);
    double Difference = toDouble(OwnKey, Own.Samples[Nearest[Bin]]);
    for (int I = 0; I < Into.Terms; ++I)
      Difference = (Difference - Into.Coefficients[I]) / (X - Into.At[I]);
    Into.At[Into.Terms] = X;
    Into.Coefficients[Into.Terms++] = Difference;
  }
  Into.Slack = most(-Own.Low, Own.High) * (OwnKey.Size == 8 && LeaderKey.Size == 8 ? 1e-11 : 1e-6);
  for (int I = 0; I < SampleCount; ++I)
    if (!Into.holds(toDouble(LeaderKey, Leader.Samples[I]), toDouble(OwnKey, Own.Samples[I])))
      return false;
  // An input that hardly moves in these samples would follow any other.
  return Into.Terms > 1 && Into.valueFor(Leader.Low) != Into.valueFor(Leader.High);
}

/// Gives each key its use. `KeyOf` gets each axis's key.
APPROX_INLINE Refusal chooseAxes(const Column *Columns, const Layout &L, Grid &G, int32_t *KeyOf) {
  Refusal Found = None;
  G.Axes = G.Followers = 0;
  for (int I = 0; I < L.Keys; ++I) {
    KeyUse &Use = G.uses()[I];
    Use = {-1, Columns[I].Samples[0]};
    if (!Columns[I].Varies)
      continue;
    if (!mayVary(L.key(I))) {
      Found = DiscreteInput;
      continue;
    }
    const bool HasRoom = G.Axes + G.Followers < MostVarying;
    for (int A = 0; HasRoom && Use.Slot < 0 && A < G.Axes; ++A)
      if (follows(Columns[I], L.key(I), Columns[KeyOf[A]], L.key(KeyOf[A]),
                  G.Following[G.Followers])) {
        G.Following[G.Followers].Leader = A;
        Use.Slot = MostVarying + G.Followers++;
      }
    if (Use.Slot < 0 && HasRoom && G.Axes < MostAxes)
      KeyOf[Use.Slot = G.Axes++] = I;
    if (Use.Slot < 0)
      Found = TooManyInputs;
  }
  for (int I = 0; I < L.Keys; ++I)
    if (G.uses()[I].Slot >= MostVarying)
      G.uses()[I].Slot += G.Axes - MostVarying;
  return Found;
}

/// Over the column's range and a margin, which never crosses zero. No nodes if it has no such
/// scale.
APPROX_INLINE Axis axisFor(const Column &C, bool IsLogarithmic, int Cells) {
  const int Sign = !IsLogarithmic ? 0 : C.Low > 0 ? 1 : -1;
  double Low = Sign < 0 ? -C.High : C.Low, High = Sign < 0 ? -C.Low : C.High;
  if (Sign && !(hasLogarithm(Low) && hasLogarithm(High) && High > 1.5 * Low))
    return {};
  if (Sign) {
    Low = log2Of<double>(Low);
    High = log2Of<double>(High);
  }
  const double Width = High - Low;
  const bool GrowsDown = Sign < 0 ? C.GrowsUp : C.GrowsDown,
             GrowsUp = Sign < 0 ? C.GrowsDown : C.GrowsUp;
  const double Lower = Low - Width * (GrowsDown ? 0.5 : 0.02),
               Higher = High + Width * (GrowsUp ? 0.5 : 0.02);
  Low = !Sign && Low >= 0 ? most(Lower, Low / 64) : Lower;
  High = !Sign && High <= 0 ? least(Higher, High / 64) : Higher;
  return {Low, (High - Low) / Cells, Cells / (High - Low), Cells + 1, Sign};
}

} // namespace approx::table

#endif
