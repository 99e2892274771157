// `memo(model)`: a small network gives the region's results. In a specialized kernel it is a
// constant, so its weights become operands.
#ifndef APPROX_RUNTIME_DEVICE_MODEL_H
#define APPROX_RUNTIME_DEVICE_MODEL_H

#include "Surrogate.h"

namespace approx::model {

using namespace device;

/// Returns the next layer's weights.
template <bool Activates>
APPROX_INLINE const float *applyLayer(const float *Weights, const float *From, int Inputs,
                                      float *To, int Outputs) {
#pragma clang fp contract(fast)
  APPROX_UNROLL
  for (int Row = 0; Row < Outputs; ++Row) {
    const float *Own = Weights + int64_t(Row) * (Inputs + 1);
    float Sum = Own[Inputs];
    APPROX_UNROLL
    for (int I = 0; I < Inputs; ++I)
      Sum += Own[I] * From[I];
    To[Row] = Activates ? Sum * lanes::roughRsqrt(1 + Sum * Sum) : Sum;
  }
  return Weights + int64_t(Outputs) * (Inputs + 1);
}

/// False for keys unlike the samples.
APPROX_INLINE bool estimate(const Network &N, const Layout &L, const Bits *Keys, Bits *Results) {
  if (N.Keys != L.Keys || N.Results != L.Results)
    return false;
  float Scaled[MostInputs], Hidden[MostWidth], Last[MostWidth + MostInputs], Outputs[MostOutputs];
  bool IsKnown = true;
  APPROX_UNROLL
  for (int I = 0; I < L.Keys; ++I) {
    const KeyUse &Use = N.uses()[I];
    const double X = toDouble(L.key(I), Keys[I]);
    if (Use.Input < 0) {
      IsKnown &= bitCast<Bits>(X) == bitCast<Bits>(Use.Centre);
    } else if (Use.Sign) {
      IsKnown &= hasLogarithm(Use.Sign * X);
      Scaled[Use.Input] = log2Of<float>(Use.Sign * X, int(Use.Centre));
    } else {
      Scaled[Use.Input] = float((X - Use.Centre) * Use.Scale);
    }
  }
  float *Whitened = Last + N.Width;
  const float *Weights = applyLayer<false>(N.weights(), Scaled, N.Inputs, Whitened, N.Inputs);
  APPROX_UNROLL
  for (int I = 0; I < N.Inputs; ++I)
    IsKnown &= __builtin_fabsf(Whitened[I]) < 1 && N.covered()[I] >> binOf(Whitened[I]) & 1;
  if (!IsKnown)
    return false;

  Weights = applyLayer<true>(Weights, Whitened, N.Inputs, Hidden, N.Width);
  Weights = applyLayer<true>(Weights, Hidden, N.Width, Last, N.Width);
  applyLayer<false>(Weights, Last, N.Width + N.Inputs, Outputs, L.Results);
  APPROX_UNROLL
  for (int I = 0; I < L.Results; ++I) {
    const Output &Own = N.outputs()[I];
    const double Y = Own.Offset + Own.Scale * Outputs[I];
    Results[I] = bitCast<Bits>(Own.Sign ? double(Own.Sign) * exp2Of(float(Y)) : Y);
  }
  return true;
}

/// Returns true if the outputs are written, and the region must be skipped.
template <bool InLockstep>
APPROX_INLINE bool predict(Site &S, const Surrogated<InLockstep> &V, const Network *N) {
  if (!(S.Techniques & MemoModel) || !N)
    return false;
  V.readKeys();
  const bool TakesPart = V.keysAgree(applies(S, MemoModel) && fits(V.Shape, V.Runs));
  if (!V.share(V.decides() && TakesPart && estimate(*N, V.Shape, V.Row, V.estimates())))
    return false;
  V.writeEstimates(S);
  return true;
}

APPROX_INLINE Recording *recordingOf(const Site &S) {
  char *Memory = S.Techniques & MemoModel ? S.Block->In.Memory : nullptr;
  auto *Own = Memory ? reinterpret_cast<Recording *>(Memory + NetworkBytes) : nullptr;
  return Own && Own->IsAsked ? Own : nullptr;
}

/// Reservoir sampling: the nth visit replaces a row with a chance of one in n for each.
[[gnu::noinline]] inline void __approx_record_sample(Recording &Into, const Layout &L,
                                                     const Bits *Row) {
  const int Columns = L.Keys + L.Results;
  const uint64_t Visit = __atomic_fetch_add(&Into.Visits, 1, __ATOMIC_RELAXED),
                 Capacity = Recording::capacity(Columns),
                 Slot = Visit < Capacity ? Visit : scatter(Visit) % (Visit + 1);
  if (Visit == 0) {
    Into.Keys = L.Keys;
    Into.Results = L.Results;
    for (int I = 0; I < Columns; ++I)
      Into.IsSmooth[I] = I < L.Keys ? !L.key(I).Discrete : isReal(L.key(I));
  }
  if (Slot >= Capacity || __atomic_exchange_n(&Into.IsBusy[Slot], 1, __ATOMIC_RELAXED))
    return;
  lanes::fence();
  for (int I = 0; I < Columns; ++I)
    reinterpret_cast<double *>(&Into + 1)[Slot * Columns + I] = toDouble(L.key(I), Row[I]);
  lanes::fence();
  __atomic_store_n(&Into.IsBusy[Slot], 0, __ATOMIC_RELAXED);
}

template <bool InLockstep>
APPROX_INLINE void beginSample(const Site &S, const Surrogated<InLockstep> &V) {
  if (!recordingOf(S))
    return;
  V.readKeys();
  setTotalsAside(V.Shape, V.Runs, V.Row + V.Shape.Keys);
  V.sync();
}

template <bool InLockstep>
APPROX_INLINE void endSample(const Site &S, const Surrogated<InLockstep> &V) {
  Recording *Into = recordingOf(S);
  if (!Into)
    return;
  const Layout &L = V.Shape;
  const bool TakesPart = V.keysAgree(applies(S, MemoModel) && fits(L, V.Runs));
  APPROX_UNROLL
  for (int I = 0; I < V.columns(); ++I) {
    V.Spare[I] = I < L.Keys ? V.Row[I] : read(L.key(I), V.Runs);
    if (I >= L.Keys && L.key(I).Increment)
      write(L.key(I), V.Runs, sum(L.key(I), V.Row[I], V.Spare[I]));
  }
  const bool IsEven = V.resultsAgree(V.Spare + L.Keys);
  if (V.decides() && TakesPart && IsEven)
    __approx_record_sample(*Into, L, V.Spare);
  else if (V.decides() && TakesPart)
    __atomic_store_n(&Into->IsUneven, 1, __ATOMIC_RELAXED);
}

} // namespace approx::model

#endif
