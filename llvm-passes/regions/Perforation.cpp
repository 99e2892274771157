// One slot of a perforated loop. The loop's count and its counters are already the runtime's.
#include "regions/Lowering.h"
#include "support/CallTree.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace approx {
namespace {

/// A `ProbeFunction` and its context.
struct Callback {
  Function *Code;
  Value *Context;
};

SmallVector<BasicBlock *> blocksOfProbe(CallInst *Probe) {
  Function &F = *Probe->getFunction();
  SmallVector<BasicBlock *> Blocks;
  // An iterator's operators must not unwind out of the runtime.
  DominatorTree(F).getDescendants(branchOf(Probe, true), Blocks);
  for (BasicBlock *Block : Blocks)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block->getTerminator()))
      changeToCall(Invoke);
  EliminateUnreachableBlocks(F);
  DominatorTree(F).getDescendants(branchOf(Probe, true), Blocks);
  return Blocks;
}

/// Outlines the statements that set the counters and name the outputs, for any iteration.
Callback outlineProbe(CallInst *Probe, const Items &Outputs) {
  Function &F = *Probe->getFunction();
  Emitter Emit(Probe);
  // Stand-ins from outside the blocks, which therefore become parameters.
  auto *Iteration = cast<Instruction>(Emit.CreateFreeze(PoisonValue::get(Emit.getInt64Ty())));
  auto *Runs = cast<Instruction>(Emit.CreateFreeze(PoisonValue::get(Emit.getPtrTy())));
  const SmallVector<BasicBlock *> Blocks = blocksOfProbe(Probe);
  Outputs.storeRuns(Runs);
  const auto IsInside = [&](const CallInst *Call) {
    return is_contained(Blocks, Call->getParent());
  };
  for (CallInst *Call : callsIn(F, "__approx_rt_index"))
    if (IsInside(Call))
      replaceCall(Call, Iteration);
  for (const auto &Dead :
       {hooksIn(F, Hook::Item), callsIn(F, "__approx_rt_resolve"), hooksIn(F, Hook::Site)})
    for (CallInst *Call : Dead)
      if (IsInside(Call))
        Call->eraseFromParent();

  Function *Outlined = CodeExtractor(Blocks).extractCodeRegion(CodeExtractorAnalysisCache(F));
  if (!Outlined)
    report_fatal_error("approx: cannot outline the outputs of a perforated loop in " + F.getName());
  auto *Call = cast<CallInst>(Outlined->user_back());
  Function *Thunk = Function::Create(
      FunctionType::get(Emit.getVoidTy(), {Emit.getPtrTy(), Emit.getInt64Ty(), Emit.getPtrTy()},
                        false),
      GlobalValue::InternalLinkage, "__approx_rt_probe", F.getParent());
  Outlined->setName("__approx_rt_outputs");
  stripDebugInfo(*Outlined);

  Emit.SetInsertPoint(Probe);
  Value *Context = Emit.local<uint64_t>(Call->arg_size());
  IRBuilder<> Inside(BasicBlock::Create(F.getContext(), "", Thunk));
  SmallVector<Value *> Arguments;
  for (const auto &[Index, Input] : enumerate(Call->args())) {
    if (Input == Iteration || Input == Runs) {
      Arguments.push_back(Thunk->getArg(Input == Iteration ? 1 : 2));
      continue;
    }
    Emit.CreateStore(Input, Emit.at(Context, 8 * Index));
    Arguments.push_back(Inside.CreateLoad(
        Input->getType(),
        Inside.CreateConstInBoundsGEP1_64(Inside.getInt64Ty(), Thunk->getArg(0), Index)));
  }
  Inside.CreateCall(Outlined, Arguments);
  Inside.CreateRetVoid();

  settleBranch(Probe, branchOf(Probe, false));
  DeleteDeadBlock(Call->getParent());
  for (Instruction *StandIn : {Iteration, Runs})
    StandIn->eraseFromParent();
  return {Thunk, Context};
}

void addRescaling(Region &R, const Items &Sums, Value *Site, Value *Position) {
  const Region::Layer Around = R.wrap();
  Emitter Before(Around.Before);
  const std::vector<Scalar> Scalars = Sums.scalars(Rescaled);
  Value *Runs = Before.local<Run>(Sums.size()), *Carries = Before.local<double>(Scalars.size());
  Sums.storeRuns(Runs);
  // These bytes make a negative double.
  Emitter(&*Around.Before->getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
      .CreateMemSet(Carries->stripPointerCasts(), Before.getInt8(0xBF),
                    sizeof(double) * Scalars.size(), Align(8));

  const SmallVector<Value *> Arguments = {Site,
                                          Position,
                                          emitLayout(Before.module(), {}, {}, Scalars),
                                          Runs,
                                          Before.carriedWords(Scalars.size()),
                                          Carries};
  const bool IsLarge = int64_t(Scalars.size()) > MostUnrolledWords;
  Before.run("rescale_begin", Arguments, IsLarge);
  Emitter(Around.After).run("rescale_end", Arguments, IsLarge);
}

} // namespace

void lowerIteration(CallInst *Iterate, const Region::Border &Border, CallInst *Probe,
                    const LoweredSite &Site) {
  const Items Outputs(Site.ItemHooks, Filled), Sums(Site.ItemHooks, Rescaled);
  const std::vector<Scalar> Types = Outputs.types();
  const bool IsLarge = int64_t(Types.size()) > MostUnrolledWords / 8;
  Emitter Emit(Iterate);
  Value *Position = Emit.local<Iteration>();
  Emit.run("iteration", {Site.Handle, Position, Iterate->getArgOperand(1),
                         Iterate->getArgOperand(2), Iterate->getArgOperand(3)});
  SmallVector<Value *> Fill;
  if (Probe) {
    const auto [Code, Context] = outlineProbe(Probe, Outputs);
    Fill = {Site.Handle, Position, emitLayout(Emit.module(), {}, {}, Types),
            Code,        Context,  Emit.local<Run>(3 * Types.size())};
  }

  Region R(Iterate, Border);
  if (!Sums.empty())
    addRescaling(R, Sums, Site.Handle, Position);
  const bool IsGuarded = Probe && Site.Source.Compiled.Techniques & Guard;
  if (IsGuarded) {
    // The guard decides how often the body runs, and for which iterations.
    const Region::Layer Check = R.wrap();
    Emitter Ask(Check.Before);
    Ask.leaveIf(Ask.CreateIsNull(Ask.ask("check_fill", Fill, IsLarge)),
                Check.After->getSingleSuccessor());
    Check.After->getTerminator()->setSuccessor(0, Check.Before);
  }
  const Region::Layer Slot = R.wrap();
  Emitter Before(Slot.Before), After(Slot.After);
  if (Probe) {
    Before.run("fill_before", Fill, IsLarge);
    After.run("fill_after", Fill, IsLarge);
  }
  if (!IsGuarded)
    Before.leaveIf(Before.ask("keeps_none", {Site.Handle, Position}), Slot.After);
  if (Site.Source.Compiled.MayCount)
    After.run("count_iteration", {Site.Handle, Position});
}

} // namespace approx
