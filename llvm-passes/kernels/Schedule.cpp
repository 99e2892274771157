#include "kernels/Schedule.h"

#include "approx/Kernels.h"
#include "regions/State.h"
#include "support/CallTree.h"

#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

using omp::OMPScheduleType;

/// A call of `__kmpc_for_static_init` or `__kmpc_distribute_static_init`.
struct StaticInit {
  CallInst *Call;

  bool is(OMPScheduleType Kind) const {
    constexpr uint64_t WithoutModifiers = 0xFF;
    return (cast<ConstantInt>(Call->getArgOperand(openmp::static_init::Schedule))->getZExtValue() &
            WithoutModifiers) == uint64_t(Kind);
  }
  Value *isLast() const { return Call->getArgOperand(openmp::static_init::IsLast); }
  Value *lower() const { return Call->getArgOperand(openmp::static_init::Lower); }
  Value *upper() const { return Call->getArgOperand(openmp::static_init::Upper); }
  Value *stride() const { return Call->getArgOperand(openmp::static_init::Stride); }
  Use &chunk() const { return Call->getArgOperandUse(openmp::static_init::Chunk); }
  Type *counterType() const { return chunk()->getType(); }
  Value *load(Emitter &Emit, Value *Bound) const {
    return Emit.CreateZExt(Emit.CreateLoad(counterType(), Bound), Emit.getInt64Ty());
  }
};

/// The `for` half of a `distribute parallel for`: its function gets the team's bounds as its third
/// and fourth parameters.
std::optional<StaticInit> findInnerLoop(Function &F) {
  if (F.arg_size() <= openmp::TeamUpperBound)
    return std::nullopt;
  for (CallInst *Call : callsIn(F, openmp::ForStaticInit)) {
    const auto SetsLower = [&](User *U) {
      return isa<StoreInst>(U) &&
             cast<StoreInst>(U)->getPointerOperand() == StaticInit{Call}.lower();
    };
    for (LoadInst *Bound : copiesOf(F.getArg(openmp::TeamLowerBound)))
      for (User *U : Bound->users())
        if (SetsLower(U) || (isa<TruncInst>(U) && any_of(U->users(), SetsLower)))
          return StaticInit{Call};
  }
  return std::nullopt;
}

bool distributesByDefault(Function &HostFunction) {
  return any_of(functionsRunBy(HostFunction), [](Function *F) {
    return any_of(callsIn(*F, openmp::ForStaticInit), [](CallInst *Call) {
      return StaticInit{Call}.is(OMPScheduleType::OrderedDistribute);
    });
  });
}

Value *visitsFor(Emitter &Emit, ArrayRef<CallInst *> Regions) {
  Value *Most = Emit.getInt64(1);
  for (const CallInst *Enter : Regions) {
    const Directive Source(siteOf(Enter));
    Value *Own = Emit.getInt64(Source.Compiled.Visits);
    if (Source.Compiled.Variable & (1U << field::History | 1U << field::Prediction))
      Own = Emit.ask("visits", generic(controlBlockOf(Emit.module(), Source.Compiled.Identity)));
    Most = Emit.CreateBinaryIntrinsic(Intrinsic::smax, Most, Own);
  }
  return Most;
}

Value *fieldOf(Emitter &Emit, Value *Own, size_t Offset, Type *As) {
  return Emit.CreateTrunc(Emit.CreateLoad(Emit.getInt64Ty(), Emit.at(Own, Offset)), As);
}

/// Whether `F` has state once the functions that it calls directly are inlined.
bool reachesState(Function &F) {
  FunctionSet Called;
  Called.insert(&F);
  for (size_t Next = 0; Next < Called.size(); ++Next)
    for (Instruction &I : instructions(Called[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I))
        for (Use *Code : codeRunBy(*Call))
          if (auto *Callee = dyn_cast<Function>(Code->get()); Callee && !isThreadEntry(*Callee))
            Called.insert(Callee);
  return any_of(Called, [](Function *Own) { return !statefulRegionsIn(*Own).empty(); });
}

/// Overwrites OpenMP's answer, if the launch has teams to spare.
void taper(const StaticInit &Init, Value *Trips, Value *Limit, ArrayRef<CallInst *> Regions) {
  Emitter Emit(Init.Call->getNextNode());
  Value *Own = Emit.local<Walk>();
  Emit.run("tapered_chunk", {Own, Trips, Limit, visitsFor(Emit, Regions)});
  Value *Applies =
      Emit.CreateIsNotNull(fieldOf(Emit, Own, offsetof(Walk, Step), Emit.getInt64Ty()));
  for (const auto &[Offset, Bound] : {std::pair(offsetof(Walk, First), Init.lower()),
                                      {offsetof(Walk, Last), Init.upper()},
                                      {offsetof(Walk, Step), Init.stride()},
                                      {offsetof(Walk, EndsChunk), Init.isLast()}}) {
    Type *Of = Bound == Init.isLast() ? Emit.getInt32Ty() : Init.counterType();
    Emit.CreateStore(
        Emit.CreateSelect(Applies, fieldOf(Emit, Own, Offset, Of), Emit.CreateLoad(Of, Bound)),
        Bound);
  }
}

/// Clang's default is a chunk of one iteration for each thread, and a new call for each chunk.
void giveEachTeamOneChunk(Function &Teams, ArrayRef<CallInst *> WalkingRegions) {
  for (CallInst *Call : callsIn(Teams, openmp::DistributeStaticInit)) {
    const StaticInit Init = {Call};
    const auto *Default =
        dyn_cast<CallInst>(isa<CastInst>(Init.chunk()) ? cast<CastInst>(Init.chunk())->getOperand(0)
                                                       : Init.chunk().get());
    if (!Default || Default->getCalledOperand()->getName() != openmp::ThreadsInBlock)
      continue;
    Emitter Emit(Call);
    Value *Trips = Emit.CreateAdd(Init.load(Emit, Init.upper()), Emit.getInt64(1));
    Value *Limit = Emit.getInt64(maxIntN(Init.counterType()->getIntegerBitWidth()));
    Init.chunk().set(Emit.CreateTrunc(Emit.ask("team_chunk", {Trips, Limit}), Init.counterType()));
    if (!WalkingRegions.empty())
      taper(Init, Trips, Limit, WalkingRegions);
  }
}

/// OpenMP's own answer, one iteration for each thread in turn, tells the thread's number and how
/// many there are. It is then overwritten.
void walkInRuns(Function &F, const StaticInit &Init, ArrayRef<CallInst *> Regions) {
  const DominatorTree Dominators(F);
  SmallVector<LoadInst *> Ends = copiesOf(F.getArg(openmp::TeamUpperBound));
  erase_if(Ends, [&](LoadInst *End) { return !Dominators.dominates(Init.Call, End); });

  Emitter Emit(Init.Call->getNextNode());
  Value *Own = Emit.local<Walk>(), *Lower = F.getArg(openmp::TeamLowerBound),
        *Upper = F.getArg(openmp::TeamUpperBound);
  Emit.run("walk", {Own, Lower, Upper, Emit.CreateSub(Init.load(Emit, Init.lower()), Lower),
                    Init.load(Emit, Init.stride()), visitsFor(Emit, Regions)});
  const auto Read = [&](size_t Offset, Type *As) { return fieldOf(Emit, Own, Offset, As); };
  Emit.CreateStore(Read(offsetof(Walk, First), Init.counterType()), Init.lower());
  Emit.CreateStore(Read(offsetof(Walk, Step), Init.counterType()), Init.stride());
  Emit.CreateStore(Read(offsetof(Walk, EndsChunk), Emit.getInt32Ty()), Init.isLast());
  Value *Last = Read(offsetof(Walk, Last), Emit.getInt64Ty());
  for (LoadInst *End : Ends)
    End->replaceAllUsesWith(Last);
}

} // namespace

uint64_t launchShapeOf(Function &HostKernel) {
  if (!distributesByDefault(HostKernel))
    return 0;
  bool Owns = false, IsCombined = false, Reduces = false;
  for (Function *F : functionsRunBy(HostKernel)) {
    const std::optional<StaticInit> Inner = findInnerLoop(*F);
    const bool IsDefault = Inner && Inner->is(OMPScheduleType::UnorderedStatic);
    IsCombined |= IsDefault;
    Reduces |= !callsIn(*F, openmp::HostReduce).empty();
    if ((isThreadEntry(*F) || Inner) && (Inner ? IsDefault : distributesByDefault(*F)))
      Owns |= reachesState(*F);
  }
  return Owns * KernelEntry::OwnsSchedule | (IsCombined && !Reduces) * KernelEntry::AnyTeamCount;
}

void reschedule(Function &Kernel, bool Walks) {
  if (vendorOf(*Kernel.getParent()) == Vendor::Host)
    return;
  for (Function *F : functionsRunBy(Kernel)) {
    const SmallVector<CallInst *> Regions = statefulRegionsIn(*F);
    const std::optional<StaticInit> Inner = Regions.empty() ? std::nullopt : findInnerLoop(*F);
    if (!Inner)
      continue;
    const auto *Chunk = dyn_cast<ConstantInt>(Inner->chunk());
    const bool IsOurs =
        Walks && Inner->is(OMPScheduleType::UnorderedStaticChunked) && Chunk && Chunk->isOne();
    for (User *U : F->users())
      giveEachTeamOneChunk(*cast<Instruction>(U)->getFunction(),
                           IsOurs ? ArrayRef(Regions) : ArrayRef<CallInst *>());
    if (IsOurs)
      walkInRuns(*F, *Inner, Regions);
  }
}

} // namespace approx
