// Whether one block of a loop with `idle` may sleep through a launch.
#ifndef APPROX_RUNTIME_DEVICE_IDLEBLOCK_H
#define APPROX_RUNTIME_DEVICE_IDLEBLOCK_H

#include "Scalars.h"
#include "approx/Idle.h"

namespace approx::device {

APPROX_INLINE bool hasRecordedTrace(const idle::Block &B) {
  bool Found = false;
  APPROX_UNROLL
  for (const uint32_t Trace : B.RecordedTraces)
    Found |= Trace == B.Trace;
  return Found;
}

/// A footprint holds once a further run has stayed inside it, since the addresses may follow a
/// counter. A trace shows that as well as a recording does, unless the block has strayed.
APPROX_INLINE void reviewRun(idle::Block &B) {
  // Enough for three buffers that take turns within one array.
  constexpr uint8_t RunsAfterStraying = 3;
  const bool IsFamiliar = hasRecordedTrace(B);
  if (B.WasRecorded && !B.IsRestless) {
    B.Recorded |= B.LastKey;
    if (!IsFamiliar) {
      B.TraceCount = uint8_t(least(B.TraceCount + 1, 4));
      APPROX_UNROLL
      for (int I = 3; I >= 0; --I)
        B.RecordedTraces[I] = I ? B.RecordedTraces[I - 1] : B.Trace;
    }
  }
  const bool IsRecorded = B.Recorded & B.LastKey;
  if (IsRecorded && (B.WasRecorded || (IsFamiliar && !B.HasStrayed))) {
    B.Unconfirmed = uint8_t(most<int>(B.Unconfirmed - 1, B.HasGrown));
    B.HasStrayed &= B.Unconfirmed > 0;
    B.Verified |= B.LastKey;
  } else if (IsRecorded) {
    B.Unconfirmed = RunsAfterStraying;
    B.HasStrayed = true;
  }
  if (B.Digest != B.LastDigest)
    B.Verified = 0;
  B.LastDigest = B.Digest;
}

/// What the block adds to the launch's census. It does not run if that is nothing.
APPROX_INLINE idle::Census planBlock(const idle::Loop &L, const idle::Round &R, uint32_t Number,
                                     bool HasChanged) {
  // A copy, since on a GPU a load that follows a store to its line waits for memory again.
  idle::Block B = L.Blocks[Number];
  const bool HasTurn = (R.Launch + uint64_t(Number) * R.Cycle / L.BlockCount) % R.Cycle == 0;
  if (B.Captures)
    reviewRun(B);
  if (HasChanged || B.IsRestless)
    B.Verified = 0;
  // A counter may pick one of several stages, and each must see the change. This launch is one.
  if (HasChanged && B.TraceCount > R.KeyCycle)
    B.Unconfirmed = uint8_t(most<int>(B.Unconfirmed, B.TraceCount - 1));
  if (HasChanged && R.HasForgotten)
    B.Recorded = 0;
  if (B.IsRestless && HasTurn)
    B.IsRestless = false;
  const bool IsAtRest = B.Verified & R.KeyBit && !B.Unconfirmed;
  const bool Sleeps = IsAtRest && !HasTurn && R.Launch - B.LastLaunch < R.Period;
  if (Sleeps && B.Sleeps)
    return {};
  B.Sleeps = Sleeps;
  B.Captures = !B.Sleeps && !HasChanged && !B.IsRestless;
  B.WasRecorded = B.HasGrown = false;
  B.Digest = B.Trace = 0;
  for (int I = 0; B.Captures && I < idle::MostReductions; ++I)
    L.Shares[uint64_t(Number) * idle::MostReductions + I] = 0;
  if (!B.Sleeps) {
    B.LastLaunch = R.Launch;
    B.LastKey = uint16_t(R.KeyBit);
  }
  L.Blocks[Number] = B;
  return {!B.Sleeps, B.Captures && (B.HasStrayed || !(B.Recorded & R.KeyBit)),
          !B.Sleeps && IsAtRest};
}

} // namespace approx::device

#endif
