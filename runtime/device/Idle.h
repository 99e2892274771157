// A loop with `idle` as it runs. The blocks that the plan lists are packed into consecutive slots.
// After those, each block has one more slot where a sleeper must count or add its shares.
#ifndef APPROX_RUNTIME_DEVICE_IDLE_H
#define APPROX_RUNTIME_DEVICE_IDLE_H

#include "ChangeScan.h"
#include "Site.h"

namespace approx::device {

class IdleSlots {
public:
  APPROX_INLINE IdleSlots(const Site &S, int64_t Trips)
      : Plan(S.Block->Idle), Trips(Trips), IsPlanned(Trips == Plan.Trips) {}

  const idle::Underway Plan;
  const int64_t Trips;
  /// False if the loop's bounds are not those that the host saw.
  const bool IsPlanned;

  APPROX_INLINE int64_t count(bool WithSleepers) const {
    return IsPlanned ? most(Plan.Running + (WithSleepers ? Plan.BlockCount : 0), 1U) : Trips;
  }

  APPROX_INLINE uint32_t taskOf(int64_t Slot) const {
    const uint32_t Task = Plan.Tasks[least(uint32_t(Slot), Plan.Running) >> Plan.BlockShift];
    return IsPlanned ? Task : 0;
  }

  /// `Trips` or more for a slot that runs none.
  APPROX_INLINE int64_t iterationOf(int64_t Slot) const {
    const uint32_t Listed = (taskOf(Slot) & idle::NumberMask) << Plan.BlockShift |
                            (uint32_t(Slot) & ((1U << Plan.BlockShift) - 1));
    return !IsPlanned ? Slot : uint32_t(Slot) < Plan.Running ? Listed : Plan.Trips;
  }
};

APPROX_INLINE Bits identityOf(const Scalar &V, idle::Operator Op) {
  const Bits All = ~Bits(0) >> (64 - 8 * V.Size),
             Greatest = V.Type == ScalarType::Signed ? All >> 1 : All;
  switch (Op) {
  case idle::Operator::Multiply:
  case idle::Operator::Both:
    return fromDouble(V, 1);
  case idle::Operator::Least:
    return isReal(V) ? fromDouble(V, __builtin_inf()) : Greatest;
  case idle::Operator::Most:
    return isReal(V) ? fromDouble(V, -__builtin_inf()) : All ^ Greatest;
  case idle::Operator::And:
    return V.Discrete ? 1 : All;
  default:
    return 0;
  }
}

APPROX_INLINE Bits combine(const Scalar &V, idle::Operator Op, Bits A, Bits B) {
  const bool IsLess = isReal(V)                      ? toDouble(V, A) < toDouble(V, B)
                      : V.Type == ScalarType::Signed ? signExtend(V, A) < signExtend(V, B)
                                                     : A < B;
  const Bits All = ~Bits(0) >> (64 - 8 * V.Size);
  switch (Op) {
  case idle::Operator::Add:
    return V.Discrete ? A | B : sum(V, A, B) & All;
  case idle::Operator::Multiply:
    return isReal(V) ? fromDouble(V, toDouble(V, A) * toDouble(V, B)) : A * B & All;
  case idle::Operator::Least:
    return IsLess ? A : B;
  case idle::Operator::Most:
    return IsLess ? B : A;
  case idle::Operator::And:
    return A & B;
  case idle::Operator::Or:
    return A | B;
  case idle::Operator::Xor:
    return A ^ B;
  case idle::Operator::Both:
    return fromDouble(V, toDouble(V, A) != 0 && toDouble(V, B) != 0);
  default:
    return fromDouble(V, toDouble(V, A) != 0 || toDouble(V, B) != 0);
  }
}

/// The thread's copies of the reduction variables. A run's stride stands for its operator.
struct Reductions {
  const Layout &L;
  const Run *Runs;
  Bits *Totals;

  template <class Action> APPROX_INLINE void forEach(Action Act) const {
    APPROX_UNROLL
    for (int I = 0; I < L.Results; ++I)
      Act(I, L.result(I), idle::Operator(Runs[I].Stride));
  }
};

/// A share is kept as its difference in bits from the identity, so that zeros stand for none.
APPROX_INLINE void addSleepersShares(const Site &S, const IdleSlots &Slots, int64_t Number,
                                     const Reductions &Sums) {
  const idle::Loop &L = *Slots.Plan.Own;
  if (Number < 0 || Number >= L.BlockCount || !L.Blocks[Number].Sleeps)
    return;
  countVisits(S, 0, least(int64_t(1) << L.BlockShift, Slots.Trips - (Number << L.BlockShift)));
  Sums.forEach([&](int I, const Scalar &V, idle::Operator Op) __attribute__((always_inline)) {
    if (const Bits Share = L.Shares[Number * idle::MostReductions + I])
      write(V, Sums.Runs, combine(V, Op, read(V, Sums.Runs), Share ^ identityOf(V, Op)));
  });
}

/// Returns the slot's `idle::Task`, or -1 if it runs no iteration.
APPROX_INLINE int64_t beginIdleSlot(const Site &S, int64_t Slot, int64_t Trips,
                                    const Reductions &Sums) {
  const IdleSlots Slots(S, Trips);
  if (Slots.iterationOf(Slot) >= Trips) {
    if (Sums.L.Results || S.Counting)
      addSleepersShares(S, Slots, Slot - Slots.Plan.Running, Sums);
    return -1;
  }
  const uint32_t Task = Slots.taskOf(Slot);
  if (Task & idle::Captures)
    Sums.forEach([&](int I, const Scalar &V, idle::Operator Op) __attribute__((always_inline)) {
      Sums.Totals[I] = read(V, Sums.Runs);
      write(V, Sums.Runs, identityOf(V, Op));
    });
  return Task;
}

APPROX_INLINE void endIdleSlot(const Site &S, int64_t Task, const Reductions &Sums) {
  countVisits(S, 1, 0);
  if (!(Task & idle::Captures))
    return;
  Sums.forEach([&](int I, const Scalar &V, idle::Operator Op) __attribute__((always_inline)) {
    const idle::Loop &L = *S.Block->Idle.Own;
    const Bits Own = read(V, Sums.Runs), None = identityOf(V, Op);
    write(V, Sums.Runs, combine(V, Op, Sums.Totals[I], Own));
    if (Own == None)
      return;
    const int64_t Number = Task & idle::NumberMask;
    const Bits Rounded =
        isReal(V) ? withoutDigits(bitCast<Bits>(toDouble(V, Own)), int(S.Block->Idle.DroppedBits))
                  : Own;
    lanes::add(&L.Blocks[Number].Digest,
               scatter(Rounded * idle::MostReductions + I + (Rounded >> 32)));
    Bits *Share = &L.Shares[Number * idle::MostReductions + I];
    for (Bits Seen = 0, Wanted; (Wanted = combine(V, Op, Seen ^ None, Own) ^ None) != Seen;)
      if (__atomic_compare_exchange_n(Share, &Seen, Wanted, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
        break;
  });
}

} // namespace approx::device

#endif
