// What a table and a model share: one visit's way from the program's values and back.
#ifndef APPROX_RUNTIME_DEVICE_SURROGATE_H
#define APPROX_RUNTIME_DEVICE_SURROGATE_H

#include "Logarithms.h"
#include "Site.h"
#include "approx/Surrogates.h"

namespace approx::device {

/// With `InLockstep` the region holds a barrier. The team's first thread then decides for all.
template <bool InLockstep> struct Surrogated {
  const Layout &Shape;
  const SurrogateInfo &Info;
  const Run *Runs;
  /// The visit's keys, then its results.
  Bits *Row;
  /// One word longer. It stays in memory, for the calls that are not inlined.
  Bits *Spare;

  APPROX_INLINE int columns() const { return Shape.Keys + Shape.Results; }
  APPROX_INLINE static bool decides() {
    if constexpr (InLockstep)
      return lanes::leadsTeam();
    return true;
  }
  APPROX_INLINE static void sync() {
    if constexpr (InLockstep)
      lanes::barrier();
  }

  APPROX_INLINE void readKeys() const {
    APPROX_UNROLL
    for (int I = 0; I < Shape.Keys; ++I)
      Row[I] = read(Shape.key(I), Runs);
  }

  /// Whether every thread takes part, with the deciding one's real keys.
  APPROX_INLINE bool keysAgree(bool TakesPart) const {
    Bits Hash = TakesPart;
    APPROX_UNROLL
    for (int I = 0; I < Shape.Keys; ++I)
      if (InLockstep && isReal(Shape.key(I)))
        Hash = scatter(Hash + Row[I]);
    return agreeOn(Hash) && TakesPart;
  }

  APPROX_INLINE bool resultsAgree(const Bits *Results) const {
    Bits Hash = 0;
    APPROX_UNROLL
    for (int I = 0; I < Shape.Results; ++I)
      if (InLockstep && !(Info.Traits & Descriptor::LeaderUsesResults))
        Hash = scatter(Hash + Results[I]);
    return agreeOn(Hash);
  }

  /// Gives the team the deciding thread's verdict and `Spare`.
  APPROX_INLINE int64_t share(int64_t Verdict) const {
    if constexpr (InLockstep) {
      Spare[columns()] = Verdict;
      lanes::broadcast(Spare, columns() + 1);
      return int64_t(Spare[columns()]);
    }
    return Verdict;
  }

  /// Where the deciding thread leaves its estimates, as doubles.
  APPROX_INLINE Bits *estimates() const { return (InLockstep ? Spare : Row) + Shape.Keys; }

  APPROX_INLINE void writeEstimates(Site &S) const {
    APPROX_UNROLL
    for (int I = 0; I < Shape.Results; ++I) {
      const Scalar &V = Shape.result(I);
      const Bits Value = fromDouble(V, bitCast<double>(estimates()[I]));
      write(V, Runs, V.Increment ? sum(V, read(V, Runs), Value) : Value);
    }
    S.Approximated = true;
    sync();
  }

private:
  APPROX_INLINE static bool agreeOn(Bits Hash) {
    if constexpr (InLockstep) {
      Bits Leaders = Hash;
      lanes::broadcast(&Leaders, 1);
      return !lanes::teamSum(Hash != Leaders);
    }
    return true;
  }
};

} // namespace approx::device

#endif
