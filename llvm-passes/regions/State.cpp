#include "regions/State.h"

#include "support/KernelFunctions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

/// Of the 48 KiB that a team has, for one region in a function that is called from another file.
constexpr uint64_t SharedBytesForState = 16384;
constexpr uint64_t MostThreadsInTeam = 1024;

RegionInfo regionInfoOf(const CallInst *Enter) { return unpack<RegionInfo>(Enter, 1); }

/// In sequential host code, state lasts only for one run of the enclosing loop.
bool mustOutliveCall(Function &F, ArrayRef<CallInst *> Regions) {
  FunctionSet Itself;
  Itself.insert(&F);
  if (any_of(functionsRunning(Itself), [](Function *Caller) { return isThreadEntry(*Caller); }))
    return true;
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  return any_of(Regions, [&](CallInst *Enter) { return !Loops.getLoopFor(Enter->getParent()); });
}

} // namespace

SmallVector<CallInst *> statefulRegionsIn(Function &F) {
  // On the host, the runtime keeps the state of `every` from call to call.
  const uint32_t Remembering = Stateful & ~(isDeviceModule(*F.getParent()) ? 0 : uint32_t(Every));
  SmallVector<CallInst *> Found = hooksIn(F, Hook::Enter);
  erase_if(Found,
           [&](const CallInst *Enter) { return !(regionInfoOf(Enter).Techniques & Remembering); });
  return Found;
}

FunctionSet inlineStatefulRegions(FunctionSet WithRegions) {
  for (FunctionSet Pending = WithRegions; !Pending.empty();) {
    Function *F = Pending.pop_back_val();
    const SmallVector<CallInst *> Regions = statefulRegionsIn(*F);
    if (Regions.empty() || F->isInterposable() || isThreadEntry(*F) || isRecursive(*F) ||
        !mustOutliveCall(*F, Regions))
      continue;
    for (User *U : SmallVector<User *>(F->users())) {
      auto *Call = dyn_cast<CallBase>(U);
      if (!Call || Call->getCalledFunction() != F)
        continue;
      Pending.insert(Call->getFunction());
      WithRegions.insert(Call->getFunction());
      InlineFunctionInfo Unused;
      InlineFunction(*Call, Unused);
    }
    if (F->use_empty() && F->isDiscardableIfUnused()) {
      WithRegions.remove(F);
      retire(*F);
    }
  }
  return WithRegions;
}

StateHomes::StateHomes(Function &F) {
  const SmallVector<CallInst *> Regions = statefulRegionsIn(F);
  if (Regions.empty())
    return;
  const bool OnDevice = isDeviceModule(*F.getParent()), StartsThread = isThreadEntry(F);
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  for (CallInst *Enter : Regions) {
    const Loop *Around = Loops.getLoopFor(Enter->getParent());
    SmallVector<Instruction *> Starts;
    if (StartsThread || (Around && OnDevice))
      Starts.push_back(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    else if (Around)
      for (BasicBlock *Before : predecessors(Around->getHeader()))
        if (!Around->contains(Before))
          Starts.push_back(Before->getTerminator());
    if (Starts.empty())
      Persistent.insert(Enter);

    const RegionInfo Info = regionInfoOf(Enter);
    for (Instruction *Start : Starts) {
      Emitter Emit(Start);
      Value *&Header = Locals[Info.Instance].Header;
      if (!Header)
        Header = Emit.local<Memory>();
      // On AMD it is a cast, which may lie after the entry's first `alloca`s.
      if (auto *Made = cast<Instruction>(Header);
          Made->getParent() == Start->getParent() && !Made->comesBefore(Start))
        Emit.SetInsertPoint(Made->getNextNode());
      Emit.CreateMemSet(Header, Emit.getInt8(0), sizeof(Memory), Align(8));
      // A perforated loop's guard is told before the loop chooses its iterations.
      if (!OnDevice && Info.Techniques & Guard && Info.CountsVisits)
        Emit.call("__approx_host_launch", Emit.getVoidTy(), {});
    }
  }
}

State StateHomes::stateOf(CallInst *Enter, Value *Site, uint64_t Words) {
  Emitter Emit(Enter);
  const uint32_t Instance = regionInfoOf(Enter).Instance;
  if (!outlivesCall(Enter)) {
    State &Own = Locals[Instance];
    if (!Own.Words)
      Own.Words = Emit.carriedWords(Words);
    return Own;
  }

  Module &M = Emit.module();
  const bool OnGpu = vendorOf(M) != Vendor::Host;
  const uint64_t Size = sizeof(Memory) + 8 * Words;
  const uint64_t Capacity = OnGpu ? std::min(SharedBytesForState / Size, MostThreadsInTeam) : 1;
  const std::string Name = "__approx_state_" + std::to_string(Instance);
  GlobalVariable *States = M.getNamedGlobal(Name);
  if (!States) {
    Type *Room = ArrayType::get(Emit.getInt64Ty(), std::max<uint64_t>(Capacity * Size / 8, 1));
    States = new GlobalVariable(
        M, Room, false, GlobalValue::InternalLinkage,
        OnGpu ? UndefValue::get(Room) : Constant::getNullValue(Room), Name, nullptr,
        OnGpu ? GlobalValue::NotThreadLocal : GlobalValue::GeneralDynamicTLSModel,
        OnGpu ? SharedAddressSpace : 0);
    States->setAlignment(Align(8));
  }
  // A thread that finds no room starts afresh at each visit, and so runs exact.
  Value *Fallback = Emit.localBytes(Size);
  Emit.CreateMemSet(Fallback, Emit.getInt8(0), sizeof(Memory), Align(8));
  Value *All =
      OnGpu ? static_cast<Value *>(generic(States)) : Emit.CreateThreadLocalAddress(States);
  Value *Header = Emit.call(RuntimePrefix + "claim_state", Emit.getPtrTy(),
                            {Site, All, Emit.getInt64(Size), Emit.getInt64(Capacity), Fallback});
  return {Header, Emit.at(Header, sizeof(Memory))};
}

} // namespace approx
