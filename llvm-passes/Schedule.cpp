#include "Schedule.h"

#include "CallTree.h"
#include "Lowering.h"

#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace approx {
namespace {

using omp::OMPScheduleType;

/// A call of `__kmpc_for_static_init` or `__kmpc_distribute_static_init`.
struct StaticInit {
  CallInst *Call;

  bool is(OMPScheduleType Kind) const {
    constexpr uint64_t WithoutModifiers = 0xFF;
    return (cast<ConstantInt>(Call->getArgOperand(2))->getZExtValue() & WithoutModifiers) ==
           uint64_t(Kind);
  }
  Value *isLast() const { return Call->getArgOperand(3); }
  Value *lower() const { return Call->getArgOperand(4); }
  Value *upper() const { return Call->getArgOperand(5); }
  Value *stride() const { return Call->getArgOperand(6); }
  Use &chunk() const { return Call->getArgOperandUse(8); }
  Type *counterType() const { return chunk()->getType(); }
  Value *load(Emitter &Emit, Value *Bound) const {
    return Emit.CreateZExt(Emit.CreateLoad(counterType(), Bound), Emit.getInt64Ty());
  }
};

/// The `for` half of a `distribute parallel for`: its function gets the team's bounds as its third
/// and fourth parameters.
std::optional<StaticInit> findInnerLoop(Function &F) {
  if (F.arg_size() < 4)
    return std::nullopt;
  for (CallInst *Call : callsIn(F, "__kmpc_for_static_init")) {
    const auto SetsLower = [&](User *U) {
      return isa<StoreInst>(U) &&
             cast<StoreInst>(U)->getPointerOperand() == StaticInit{Call}.lower();
    };
    for (LoadInst *Bound : copiesOf(F.getArg(2)))
      for (User *U : Bound->users())
        if (SetsLower(U) || (isa<TruncInst>(U) && any_of(U->users(), SetsLower)))
          return StaticInit{Call};
  }
  return std::nullopt;
}

bool distributesByDefault(Function &HostFunction) {
  return any_of(functionsRunBy(HostFunction), [](Function *F) {
    return any_of(callsIn(*F, "__kmpc_for_static_init"), [](CallInst *Call) {
      return StaticInit{Call}.is(OMPScheduleType::OrderedDistribute);
    });
  });
}

Value *visitsFor(Emitter &Emit, Function &F, ArrayRef<CallInst *> Regions) {
  Value *Most = Emit.getInt64(1);
  for (const CallInst *Enter : Regions) {
    const Directive Source(siteOf(Enter));
    Value *Own = Emit.getInt64(Source.Compiled.Visits);
    if (versionOf(F) >= Version::Configured)
      Own = Emit.ask("visits", generic(slotNamed(Emit.module(), Source.SlotName)));
    Most = Emit.CreateBinaryIntrinsic(Intrinsic::smax, Most, Own);
  }
  return Most;
}

Value *fieldOf(Emitter &Emit, Value *Own, size_t Offset, Type *As) {
  return Emit.CreateTrunc(Emit.CreateLoad(Emit.getInt64Ty(), Emit.at(Own, Offset)), As);
}

/// Overwrites OpenMP's answer, if the launch has teams to spare.
void taper(const StaticInit &Init, Value *Trips, Value *Limit, ArrayRef<CallInst *> Regions) {
  Emitter Emit(Init.Call->getNextNode());
  Value *Own = Emit.local<Walk>();
  Emit.run("tapered_chunk",
           {Own, Trips, Limit, visitsFor(Emit, *Init.Call->getFunction(), Regions)});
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
  for (CallInst *Call : callsIn(Teams, "__kmpc_distribute_static_init")) {
    const StaticInit Init = {Call};
    const auto *Default =
        dyn_cast<CallInst>(isa<CastInst>(Init.chunk()) ? cast<CastInst>(Init.chunk())->getOperand(0)
                                                       : Init.chunk().get());
    if (!Default ||
        Default->getCalledOperand()->getName() != "__kmpc_get_hardware_num_threads_in_block")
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
  SmallVector<LoadInst *> Ends = copiesOf(F.getArg(3));
  erase_if(Ends, [&](LoadInst *End) { return !Dominators.dominates(Init.Call, End); });

  Emitter Emit(Init.Call->getNextNode());
  Value *Own = Emit.local<Walk>(), *Lower = F.getArg(2), *Upper = F.getArg(3);
  Emit.run("walk", {Own, Lower, Upper, Emit.CreateSub(Init.load(Emit, Init.lower()), Lower),
                    Init.load(Emit, Init.stride()), visitsFor(Emit, F, Regions)});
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
    Reduces |= !callsIn(*F, "__kmpc_reduce").empty();
    if (!statefulRegionsIn(*F).empty())
      Owns |= Inner ? IsDefault : distributesByDefault(*F);
  }
  return Owns * OwnsSchedule | (IsCombined && !Reduces) * AnyTeamCount;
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
                           IsOurs ? ArrayRef(Regions) : std::nullopt);
    if (IsOurs)
      walkInRuns(*F, *Inner, Regions);
  }
}

} // namespace approx
