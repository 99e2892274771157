#include "regions/Region.h"

#include "support/Emitter.h"
#include "support/Hooks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace approx {
namespace {

BasicBlock *splitOffJump(BasicBlock *Block) {
  return Block->splitBasicBlock(Block->getTerminator(), "approx");
}

/// Those of the blocks that can be reached without an exception.
SmallSetVector<BasicBlock *, 16> ordinaryBlocks(ArrayRef<BasicBlock *> Blocks) {
  const SmallPtrSet<BasicBlock *, 16> Inside(Blocks.begin(), Blocks.end());
  SmallSetVector<BasicBlock *, 16> Found;
  Found.insert(Blocks.front());
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (BasicBlock *Successor : successors(Found[Next]))
      if (Inside.count(Successor) && !Successor->isEHPad())
        Found.insert(Successor);
  return Found;
}

} // namespace

Region::Border Region::borderOf(CallInst *Hook, const DominatorTree &Dominators) {
  BasicBlock *First = branchOf(Hook, false);
  SmallVector<BasicBlock *> Inside;
  Dominators.getDescendants(First, Inside);
  Border Found;
  for (BasicBlock *Block : Inside)
    for (BasicBlock *Successor : successors(Block))
      if (!Dominators.dominates(First, Successor) && !is_contained(Found, Successor))
        Found.emplace_back(Successor);
  return Found;
}

SmallVector<BasicBlock *> Region::blocksOf(CallInst *Hook, const Border &Outside) {
  SetVector<BasicBlock *> Reached;
  Reached.insert(branchOf(Hook, false));
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (BasicBlock *Successor : successors(Reached[Next]))
      if (!is_contained(Outside, Successor))
        Reached.insert(Successor);
  return {Reached.begin(), Reached.end()};
}

Region::Region(CallInst *Hook, const Border &Outside) : Blocks(blocksOf(Hook, Outside)) {
  Function &F = *Hook->getFunction();
  BasicBlock *First = branchOf(Hook, false), *End = branchOf(Hook, true);
  for (BasicBlock *Block : Blocks)
    if (isa<ReturnInst>(Block->getTerminator()))
      splitOffJump(Block);

  // Clang passes almost nothing between statements in registers. The rest goes through memory too.
  const SmallPtrSet<BasicBlock *, 16> Inside(Blocks.begin(), Blocks.end());
  SmallSetVector<PHINode *, 4> Joins;
  for (BasicBlock *Block : Blocks)
    for (BasicBlock *Successor : successors(Block))
      if (!Inside.count(Successor))
        for (PHINode &Join : Successor->phis())
          Joins.insert(&Join);
  for (PHINode *Join : Joins)
    DemotePHIToStack(Join);
  SmallVector<Instruction *> Escaping;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (any_of(I.users(),
                 [&](User *U) { return !Inside.count(cast<Instruction>(U)->getParent()); }))
        Escaping.push_back(&I);
  for (Instruction *I : Escaping)
    DemoteRegToStack(*I);

  BasicBlock *Head = Hook->getParent();
  const DebugLoc Location = Hook->getDebugLoc();
  settleBranch(Hook, First);
  Head->getTerminator()->setDebugLoc(Location);
  Entry = splitOffJump(Head);
  Exit = BasicBlock::Create(F.getContext(), "approx", &F, End);
  BranchInst::Create(End, Exit)->setDebugLoc(Location);
  funnelExits(End);
}

/// Each exit notes where it was going, and a switch after `Exit` takes it there.
void Region::funnelExits(BasicBlock *End) {
  const SmallPtrSet<BasicBlock *, 16> Inside(Blocks.begin(), Blocks.end());
  Emitter AtHead(Entry->getSinglePredecessor());
  Value *Destination = AtHead.local(AtHead.getInt32Ty());
  AtHead.CreateStore(AtHead.getInt32(0), Destination);

  BasicBlock *Dispatch = splitOffJump(Exit);
  Emitter AtDispatch(Dispatch);
  SwitchInst *Switch =
      AtDispatch.CreateSwitch(AtDispatch.CreateLoad(AtDispatch.getInt32Ty(), Destination), End);
  Dispatch->getTerminator()->eraseFromParent();

  DenseMap<BasicBlock *, BasicBlock *> Stubs = {{End->getSingleSuccessor(), Exit}};
  for (BasicBlock *Block : ordinaryBlocks(Blocks)) {
    Instruction *Jump = Block->getTerminator();
    for (unsigned I = 0; I < Jump->getNumSuccessors(); ++I) {
      BasicBlock *Target = Jump->getSuccessor(I);
      if (Inside.count(Target) || Target->isEHPad() || isa<UnreachableInst>(Target->front()))
        continue;
      BasicBlock *&Stub = Stubs[Target];
      if (!Stub) {
        Stub = BasicBlock::Create(Exit->getContext(), "approx", Exit->getParent(), Exit);
        IRBuilder<> Build(Stub);
        ConstantInt *Number = Build.getInt32(Switch->getNumCases() + 1);
        Build.CreateStore(Number, Destination);
        Build.CreateBr(Exit);
        Switch->addCase(Number, Target);
      }
      Jump->setSuccessor(I, Stub);
    }
  }
}

Region::Layer Region::wrap() {
  Layer Added = {};
  Added.Before = splitOffJump(Entry);
  Added.Inside = splitOffJump(Added.Before);
  Added.After = splitOffJump(Exit);
  Exit = splitOffJump(Added.After);
  return Added;
}

SmallVector<BasicBlock *> Region::duplicate() const {
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (const BasicBlock *Block : Blocks) {
    Copies.push_back(CloneBasicBlock(Block, Map, "", Entry->getParent()));
    Map[Block] = Copies.back();
  }
  remapInstructionsInBlocks(Copies, Map);
  return Copies;
}

Fork::Fork(Instruction &I) : Before(I.getParent()), Original(I) {
  BasicBlock *Own = Before->splitBasicBlock(&I, "approx");
  After = I.isTerminator() ? SplitKnownCriticalEdge(&I, 0)
                           : Own->splitBasicBlock(I.getNextNode(), "approx");
  if (I.getType()->isVoidTy())
    return;
  Result = PHINode::Create(I.getType(), 2, "", After->begin());
  I.replaceAllUsesWith(Result);
  Result->addIncoming(&I, Own);
}

BasicBlock *Fork::duplicate() const {
  ValueToValueMapTy Map;
  BasicBlock *Copy = CloneBasicBlock(Original.getParent(), Map, "", Before->getParent());
  if (Result)
    Result->addIncoming(Map[&Original], Copy);
  return Copy;
}

} // namespace approx
