// The functions that the passes call. This file is compiled to bitcode for each backend, linked
// into the user's module and inlined.
#include "Conversion.h"
#include "FillGuard.h"
#include "Idle.h"
#include "IdlePlan.h"
#include "IdleVisit.h"
#include "Memo.h"
#include "Model.h"
#include "Schedule.h"
#include "Table.h"
#include "approx/multiword.h"

using namespace approx;
using namespace approx::device;

// Every integer is 64 bits wide, so that the passes need no table of signatures.
#define APPROX_ENTRY extern "C" __attribute__((always_inline))

APPROX_ENTRY void __approx_rt_resolve(Site *S, ControlBlock *Block, const Settings *In,
                                      const double *Written, int64_t Compiled, int64_t Variable,
                                      int64_t MayCount) {
  resolve(*S, *Block, *In, Written, Compiled, Variable, MayCount);
}

APPROX_ENTRY void __approx_rt_count_visit(const Site *S) { countVisits(*S, 1, 0); }
APPROX_ENTRY int64_t __approx_rt_arithmetic(Site *S) { return chooseArithmetic(*S); }

APPROX_ENTRY int64_t __approx_rt_choose(Site *S) {
  S->Approximated = applies(*S, Selection) && S->Selected >= 0;
  countVisits(*S, 1, 0);
  return S->Approximated ? S->Selected : -1;
}

// Perforation.

APPROX_ENTRY int64_t __approx_rt_count(const Site *S, int64_t Trips) {
  return slotCount(*S, Trips);
}

APPROX_ENTRY int64_t __approx_rt_last(const Site *S, int64_t Last) {
  return slotCount(*S, Last + 1) - 1;
}

APPROX_ENTRY int64_t __approx_rt_any(const Site *S, int64_t Trips) {
  return Trips <= 0 || Plan(*S, Trips).kept() > 0;
}

APPROX_ENTRY int64_t __approx_rt_index(const Site *S, int64_t Position, int64_t Trips,
                                       int64_t Sequential) {
  return iterationOf(*S, Position, Trips, Sequential);
}

APPROX_ENTRY void __approx_rt_iteration(Site *S, Iteration *I, int64_t Position, int64_t Trips,
                                        int64_t Sequential) {
  // A sequential loop has one site for all its iterations.
  S->Approximated = S->Sampled = S->Rerun = false;
  *I = {Position, most<int64_t>(Trips, 1), Sequential != 0, false, false, 0, 0};
}

APPROX_ENTRY int64_t __approx_rt_keeps_none(const Site *S, const Iteration *I) {
  return Plan(*S, I->Trips).kept() == 0;
}

APPROX_ENTRY void __approx_rt_count_iteration(const Site *S, const Iteration *I) {
  countIteration(*S, *I);
}

APPROX_ENTRY void __approx_rt_rescale_begin(const Site *S, const Iteration *I, const Layout *L,
                                            const Run *Runs, Bits *Totals, double *) {
  if (Plan(*S, I->Trips).kept() < I->Trips)
    setTotalsAside(*L, Runs, Totals);
}

APPROX_ENTRY void __approx_rt_rescale_end(const Site *S, const Iteration *I, const Layout *L,
                                          const Run *Runs, Bits *Totals, double *Carries) {
  if (Plan(*S, I->Trips).kept() < I->Trips)
    rescale(*S, *I, *L, Runs, Totals, Carries);
}

APPROX_ENTRY void __approx_rt_fill_before(const Site *S, const Iteration *I, const Layout *L,
                                          ProbeFunction Probe, void *Context, Run *Room) {
  fillBefore(*S, *I, {*L, Probe, Context, Room});
}

APPROX_ENTRY void __approx_rt_fill_after(const Site *S, const Iteration *I, const Layout *L,
                                         ProbeFunction Probe, void *Context, Run *Room) {
  fillOwnedSlots(*S, *I, {*L, Probe, Context, Room});
}

APPROX_ENTRY int64_t __approx_rt_check_fill(Site *S, Iteration *I, const Layout *L,
                                            ProbeFunction Probe, void *Context, Run *Room) {
  return advanceCheck(*S, *I, {*L, Probe, Context, Room});
}

// Memoization and the guard.

APPROX_ENTRY int64_t __approx_rt_memo_begin(Site *S, int64_t Kind, const Layout *L, const Run *Runs,
                                            Memory *State, Bits *Stored, Bits *Row, Bits *Spare,
                                            MemoVisit *Visit) {
  return beginMemo(*S, {uint32_t(Kind), *L, Runs, *State, Stored, Row, Spare, *Visit});
}

APPROX_ENTRY void __approx_rt_memo_end(Site *S, int64_t Kind, const Layout *L, const Run *Runs,
                                       Memory *State, Bits *Stored, Bits *Row, Bits *Spare,
                                       MemoVisit *Visit) {
  endMemo(*S, {uint32_t(Kind), *L, Runs, *State, Stored, Row, Spare, *Visit});
}

APPROX_ENTRY Memory *__approx_rt_claim_state(const Site *S, char *States, int64_t Size,
                                             int64_t Capacity, Memory *Fallback) {
  return claimState(*S, States, Size, int(Capacity), Fallback);
}

APPROX_ENTRY void __approx_rt_guard_begin(Site *S, const Layout *L, const Run *Runs, Memory *State,
                                          Bits *Before, Bits *Approximate) {
  beginGuard(*S, {*L, Runs, *State, Before, Approximate});
}

APPROX_ENTRY int64_t __approx_rt_guard_end(Site *S, const Layout *L, const Run *Runs, Memory *State,
                                           Bits *Before, Bits *Approximate) {
  return endGuard(*S, {*L, Runs, *State, Before, Approximate});
}

// Tables and models. A team in lockstep has its own, so that no other host code needs OpenMP.

#define APPROX_SURROGATE_ENTRY(Result, Name, Body, ...)                                            \
  APPROX_SURROGATE_ENTRY_FOR(false, Result, Name, Body, __VA_ARGS__)                               \
  APPROX_SURROGATE_ENTRY_FOR(true, Result, Name##_in_lockstep, Body, __VA_ARGS__)
#define APPROX_SURROGATE_ENTRY_FOR(InLockstep, Result, Name, Body, ...)                            \
  APPROX_ENTRY Result __approx_rt_##Name(const Layout *L, const SurrogateInfo *Info,               \
                                         const Run *Runs, Bits *Row, Bits *Spare, __VA_ARGS__) {   \
    const Surrogated<InLockstep> V = {*L, *Info, Runs, Row, Spare};                                \
    return Body;                                                                                   \
  }

APPROX_SURROGATE_ENTRY(int64_t, table_begin, table::begin(*S, V, *Own, Kept), Site *S,
                       table::Visit *Own, Bits *Kept)
APPROX_SURROGATE_ENTRY(void, table_end, table::end(*S, V, *Own, Kept, Done), Site *S,
                       table::Visit *Own, Bits *Kept, table::Step Done)
APPROX_SURROGATE_ENTRY(int64_t, predict, model::predict(*S, V, N), Site *S, const model::Network *N)
APPROX_SURROGATE_ENTRY(void, sample_begin, model::beginSample(*S, V), Site *S)
APPROX_SURROGATE_ENTRY(void, sample_end, model::endSample(*S, V), Site *S)

APPROX_ENTRY const char *__approx_rt_sent_network(const Site *S) { return S->Block->In.Memory; }

// Idle loops. `Reduces` says whether sleeping blocks have shares to add.

APPROX_ENTRY int64_t __approx_rt_idle_count(const Site *S, int64_t Trips, int64_t Reduces) {
  return IdleSlots(*S, Trips).count(Reduces || S->Counting);
}

APPROX_ENTRY int64_t __approx_rt_idle_last(const Site *S, int64_t Last, int64_t Reduces) {
  return __approx_rt_idle_count(S, Last + 1, Reduces) - 1;
}

APPROX_ENTRY int64_t __approx_rt_idle_index(const Site *S, int64_t Slot, int64_t Trips, int64_t) {
  return least(IdleSlots(*S, Trips).iterationOf(Slot), Trips - 1);
}

APPROX_ENTRY int64_t __approx_rt_begin_idle_slot(const Site *S, int64_t Slot, int64_t Trips,
                                                 const Layout *L, const Run *Runs, Bits *Totals) {
  return beginIdleSlot(*S, Slot, Trips, {*L, Runs, Totals});
}

APPROX_ENTRY void __approx_rt_end_idle_slot(const Site *S, int64_t Task, const Layout *L,
                                            const Run *Runs, Bits *Totals) {
  endIdleSlot(*S, Task, {*L, Runs, Totals});
}

APPROX_ENTRY void __approx_rt_plan_launch(idle::Loop *L, uint64_t First, uint64_t Second,
                                          uint64_t Third, uint64_t Fourth, int64_t IsKernelLarge) {
  const uint64_t Words[idle::RoundWords] = {First, Second, Third, Fourth};
  planLaunch(*L, __builtin_bit_cast(idle::Round, Words), IsKernelLarge);
}

APPROX_ENTRY int64_t __approx_rt_records_launch(const ControlBlock *Block) {
  return Block->Idle.Records;
}

/// The loops of a device share their smallest, so a constant 0 spares the rounding.
APPROX_ENTRY int64_t __approx_rt_has_threshold(const Site *S) { return S->Threshold != 0; }

APPROX_ENTRY void __approx_rt_begin_visit(idle::Visit *V, const ControlBlock *Block, int64_t Task,
                                          int64_t HasThreshold) {
  beginVisit(*V, Block->Idle, uint32_t(Task), HasThreshold);
}

APPROX_ENTRY void __approx_rt_begin_recording(idle::Recorder *R, uint64_t *Log,
                                              const char *const *Known, int64_t ControlBlocks,
                                              int64_t KnownCount) {
  *R = {Log, lanes::frame(), Known, uint32_t(ControlBlocks), uint32_t(KnownCount)};
}

APPROX_ENTRY void __approx_rt_end_recording(idle::Visit *V, const idle::Recorder *R) {
  endRecording(*V, *R);
}

APPROX_ENTRY void __approx_rt_end_visit(const idle::Visit *V) { endVisit(*V); }
APPROX_ENTRY void __approx_rt_lose_track(const idle::Visit *V) { loseTrack(*V); }

APPROX_ENTRY void __approx_rt_trace_access(idle::Visit *V, const char *Address, int64_t Detail) {
  traceAccess(*V, reinterpret_cast<uintptr_t>(Address) + Detail);
}

APPROX_ENTRY void __approx_rt_compare_store(const idle::Visit *V, const char *Address, int64_t Size,
                                            int64_t Content, Bits Old, Bits New) {
  stampStore(*V, reinterpret_cast<uintptr_t>(Address), Size,
             differ(*V, idle::Content(Content), Old, New));
}

APPROX_ENTRY void __approx_rt_stamp_store(const idle::Visit *V, const char *Address, int64_t Size) {
  stampStore(*V, reinterpret_cast<uintptr_t>(Address), Size, true);
}

APPROX_ENTRY void __approx_rt_log_access(idle::Visit *V, const idle::Recorder *R, uint64_t *Log,
                                         int64_t Room, const char *Address, int64_t Size,
                                         int64_t Kind) {
  logAccess(*V, *R, Log, uint32_t(Room), reinterpret_cast<uintptr_t>(Address), Size, Kind);
}

// The kernels that the host launches.

APPROX_ENTRY void __approx_rt_idle(const idle::Changes *C, void *Address, int64_t Job,
                                   uint64_t First, uint64_t Second, uint64_t Third, uint64_t) {
  doIdleJob(*C, Address, idle::Job(Job), First, Second, Third);
}

APPROX_ENTRY void __approx_rt_convert(char *Wide, char *Narrow, int64_t First, int64_t End,
                                      int64_t Element, int64_t Format, int64_t Widens) {
  convert({Wide, Narrow, First, End, bitCast<ElementLayout>(Element), FloatFormat(Format),
           Widens != 0});
}

APPROX_ENTRY void __approx_rt_copy_strided(char *To, char *From, int64_t ToStride,
                                           int64_t FromStride, int64_t Count, int64_t Size,
                                           int64_t) {
  const Scalar Word = {0, 0, ScalarType::Unsigned, uint8_t(Size), true, false};
  const int64_t Step = int64_t(lanes::teams()) * lanes::threads();
  for (int64_t I = int64_t(lanes::team()) * lanes::threads() + lanes::thread(); I < Count;
       I += Step)
    store(Word, To + I * ToStride, load(Word, From + I * FromStride));
}

// Wide precision, with the number of words at the end of each name.

#define APPROX_WIDE_ENTRY(Name, Count, Result)                                                     \
  APPROX_ENTRY void __approx_rt_##Name##Count(Multiword<Count> &Into, const Multiword<Count> &A,   \
                                              [[maybe_unused]] const Multiword<Count> &B) {        \
    Into = Result;                                                                                 \
  }
#define APPROX_WIDE(Name, Result)                                                                  \
  APPROX_WIDE_ENTRY(Name, 2, Result) APPROX_WIDE_ENTRY(Name, 4, Result)

APPROX_WIDE(negate, -A)
APPROX_WIDE(fadd, A + B)
APPROX_WIDE(fsub, A - B)
APPROX_WIDE(fmul, (A * B))
APPROX_WIDE(fdiv, A / B)
APPROX_WIDE(compare, difference(A, B))
APPROX_WIDE(fabs, abs(A))
APPROX_WIDE(fmin, (B < A || __builtin_isnan(A.Words[0]) ? B : A))
APPROX_WIDE(fmax, (B > A || __builtin_isnan(A.Words[0]) ? B : A))
APPROX_WIDE(sqrt, sqrt(A))
APPROX_WIDE(exp, exp(A))
APPROX_WIDE(log, log(A))
APPROX_WIDE(pow, pow(A, B))
APPROX_WIDE(sin, sin(A))
APPROX_WIDE(cos, cos(A))

// The schedule.

APPROX_ENTRY int64_t __approx_rt_team_chunk(int64_t Trips, int64_t Limit) {
  return teamChunk(Trips, Limit);
}

APPROX_ENTRY void __approx_rt_tapered_chunk(Walk *Into, int64_t Trips, int64_t Limit,
                                            int64_t Visits) {
  *Into = taperedChunk(Trips, Limit, Visits, lanes::team(), lanes::teams(), lanes::threads());
}

APPROX_ENTRY int64_t __approx_rt_visits(const ControlBlock *Block) { return Block->In.Visits; }

APPROX_ENTRY void __approx_rt_walk(Walk *Into, int64_t Lower, int64_t Upper, int64_t Thread,
                                   int64_t Threads, int64_t Visits) {
  const int64_t Fewest = lanes::teams() < FewestTeamsToTaper ? Visits : Visits / 2;
  *Into = walk(Lower, Upper, int(Thread), int(Threads), most<int64_t>(Fewest, 1));
}

#if !defined __NVPTX__ && !defined __AMDGCN__
// Code generation for bfloat16 calls these, and libgcc 12 lacks them. The result is the low half of
// a float's register: a function that returned a bfloat16 would call itself.
extern "C" float __truncsfbf2(float Value) {
  constexpr Scalar Narrow = {0, 0, ScalarType::BFloat16, 2, false, false};
  return bitCast<float>(uint32_t(fromDouble(Narrow, Value)));
}

extern "C" float __truncdfbf2(double Value) { return __truncsfbf2(float(Value)); }
#endif
