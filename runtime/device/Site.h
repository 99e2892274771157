// From the clauses as written, and the host's settings, to what holds for one visit.
#ifndef APPROX_RUNTIME_DEVICE_SITE_H
#define APPROX_RUNTIME_DEVICE_SITE_H

#include "Scalars.h"

namespace approx::device {

template <class Type> APPROX_INLINE Type fieldAs(double Value) {
  if constexpr (__is_enum(Type))
    return Type(int32_t(Value));
  else
    return Type(Value);
}

/// Only the `Variable` fields depend on the settings, so constant clauses fold away.
APPROX_INLINE void resolve(Site &S, ControlBlock &Block, const Settings &In, const double *Written,
                           uint32_t Compiled, field::Set Variable, bool MayCount) {
  uint64_t BadField = 0;
  const auto Get = [&](field::Id Field, uint32_t Readers) __attribute__((always_inline)) {
    if (!(Compiled & Readers))
      return Written[Field];
    if (Variable >> Field & 1 && In.Overridden >> Field & 1)
      return In.Values[Field];
    if (field::inRange(Field, Written[Field]))
      return Written[Field];
    BadField = Field + 1;
    return 1.0;
  };

  S = {};
  S.Block = &Block;
#define APPROX_FIELD(Name, Type, Readers, ...) S.Name = fieldAs<Type>(Get(field::Name, Readers));
#include "approx/Techniques.def"
  S.IsGeneral = Variable >> field::Techniques & 1;
  S.Techniques &= S.IsGeneral && !In.Enabled ? 0 : Compiled;
  S.Counting = MayCount && (!S.IsGeneral || In.Counting);
  S.BackedOff = S.Techniques & Guard && In.BackedOff;
  S.SamplePeriod = In.SamplePeriod;
  S.SampleSeed = (uint32_t(In.Epoch) << 8) * 0x9E3779B1U;

  const bool Wanted = S.Techniques && S.Condition;
  S.Active = Wanted && !BadField;
  if (Wanted && BadField)
    __atomic_store_n(&Block.Out.BadField, BadField, __ATOMIC_RELAXED);
}

APPROX_INLINE bool applies(const Site &S, uint32_t Technique) {
  return S.Active && !S.Rerun && S.Techniques & Technique;
}

/// The `arithmeticKey` of this visit.
APPROX_INLINE uint32_t chooseArithmetic(Site &S) {
  if (!applies(S, Arithmetic) || (S.BackedOff && !S.Sampled))
    return 0;
  S.Approximated = true;
  return arithmeticKey(S.Techniques, S.Format) | (S.OnlyKernels ? OnlyKernelsKey : 0);
}

/// Counts this visit, and `Skipped` iterations with it.
APPROX_INLINE void countVisits(const Site &S, uint64_t Ran, uint64_t Skipped) {
  if (!S.Counting)
    return;
  lanes::add(&S.Block->Out.Visits, Ran + Skipped);
  if (const uint64_t Approximated = (Ran && S.Approximated) + Skipped)
    lanes::add(&S.Block->Out.Approximated, Approximated);
}

} // namespace approx::device

#endif
