// From the clauses as written, and the host's orders, to what holds for one visit.
#ifndef APPROX_RUNTIME_DEVICE_SITE_H
#define APPROX_RUNTIME_DEVICE_SITE_H

#include "Scalars.h"

namespace approx::device {

/// Unless `Configurable`, the orders do not matter, so constant clauses fold away. Nor do they
/// matter for the `Settled` techniques, which the host has seen to be chosen.
APPROX_INLINE void resolve(Site &S, Slot &Region, const Orders &In, const double *Written,
                           uint32_t Compiled, uint32_t Settled, bool Configurable) {
  const uint32_t Overridden = Configurable ? In.Overridden : 0;
  uint64_t BadField = 0;
  const auto Get = [&](field::Id Field, uint32_t Users) __attribute__((always_inline)) {
    if (!(Compiled & Users))
      return Written[Field];
    if (Overridden >> Field & 1)
      return In.Values[Field];
    if (field::inRange(Field, Written[Field]))
      return Written[Field];
    BadField = Field + 1;
    return 1.0;
  };

  S = {};
  S.Region = &Region;
  S.Chosen = Settled |
             (Configurable && !In.Enabled ? 0 : Compiled & uint32_t(Get(field::Techniques, ~0U)));
  S.Configurable = Configurable;
  S.Counting = Configurable && In.Counting;
  S.BackedOff = Configurable && S.Chosen & Guard && In.BackedOff;
  S.Perforation = PerfoKind(int(Get(field::Perforation, Perfo)));
  S.Stride = int64_t(Get(field::Stride, Perfo));
  S.Rate = Get(field::Rate, Perfo);
  S.Grain = int64_t(Get(field::Grain, Perfo));
  S.Fill = FillKind(int(Get(field::Fill, Perfo)));
  S.Level = VoteLevel(int(Get(field::Level, Memo)));
  S.Format = FloatFormat(int(Get(field::Format, Precision)));
  S.History = int32_t(Get(field::History, MemoOut));
  S.Prediction = int32_t(Get(field::Prediction, MemoOut));
  S.TableSize = int32_t(Get(field::TableSize, MemoIn));
  S.Tables = int32_t(Get(field::Tables, MemoIn));
  S.Threshold = Get(field::Threshold, Memo);
  S.Period = int32_t(Get(field::Period, Every));
  S.Tolerance = Get(field::Tolerance, Guard);
  S.SamplePeriod = In.SamplePeriod;
  S.SampleSeed = (uint32_t(In.Epoch) << 8) * 0x9E3779B1U;

  S.Condition = Written[field::Condition] != 0;
  const bool Wanted = S.Chosen && S.Condition;
  S.Active = Wanted && !BadField;
  if (Wanted && BadField)
    __atomic_store_n(&Region.Out.BadField, BadField, __ATOMIC_RELAXED);
}

APPROX_INLINE bool applies(const Site &S, uint32_t Technique) {
  return S.Active && !S.Rerun && S.Chosen & Technique;
}

/// The `arithmeticKey` of this visit.
APPROX_INLINE uint32_t chooseArithmetic(Site &S) {
  if (!applies(S, Arithmetic) || (S.BackedOff && !S.Sampled))
    return 0;
  S.Approximated = true;
  return arithmeticKey(S.Chosen, S.Format);
}

/// Counts this visit, and `Skipped` iterations with it.
APPROX_INLINE void countVisits(const Site &S, uint64_t Ran, uint64_t Skipped) {
  if (!S.Counting)
    return;
  lanes::add(&S.Region->Out.Visits, Ran + Skipped);
  if (const uint64_t Approximated = (Ran && S.Approximated) + Skipped)
    lanes::add(&S.Region->Out.Approximated, Approximated);
}

} // namespace approx::device

#endif
