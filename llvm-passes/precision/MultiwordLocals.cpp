// A wide number's extra words travel beside it in registers, or in planes behind a local array. So
// the code that it passes through is inlined, and the locals that the region owns become values.
#include "precision/Precision.h"
#include "support/CallTree.h"
#include "support/Emitter.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

bool isOwn(Instruction &Variable) {
  bool IsKept = false;
  forEachUse(&Variable,
             [&](Instruction &Use) { IsKept |= isa<StoreInst>(Use) && Mode::of(Use).Kept; });
  return Mode::of(Variable).words() && !IsKept;
}

/// Whether every pointer into the variable is only loaded from, stored to or copied through.
bool isOnlyAccessed(Instruction &Variable) {
  SetVector<Value *> Pointers;
  Pointers.insert(&Variable);
  for (size_t Next = 0; Next < Pointers.size(); ++Next)
    for (Use &U : Pointers[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      SmallVector<const Value *> Objects;
      if (isa<PHINode, SelectInst>(I))
        getUnderlyingObjects(I, Objects, nullptr, /*MaxLookup=*/0);
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(I) || Objects.size() == 1)
        Pointers.insert(I);
      else if (!isa<LoadInst, ICmpInst, MemIntrinsic>(I) &&
               !(isa<StoreInst>(I) && U.getOperandNo() == 1) && !endsOrStartsLife(*I))
        return false;
    }
  return true;
}

/// A GPU's Clang shares with the team every local whose address is taken. Returns whether any was
/// not.
bool unshareLocals(Function &F) {
  bool Changed = false;
  for (CallInst *Call : callsIn(F, openmp::AllocateShared)) {
    const auto *Size = dyn_cast<ConstantInt>(Call->getArgOperand(0));
    if (!Size || !isOwn(*Call) || !isOnlyAccessed(*Call))
      continue;
    for (User *U : make_early_inc_range(Call->users()))
      if (endsOrStartsLife(*cast<Instruction>(U)))
        cast<Instruction>(U)->eraseFromParent();
    Value *Local = Emitter(Call).localBytes(Size->getZExtValue());
    auto *Variable = cast<AllocaInst>(Local->stripPointerCasts());
    Variable->setAlignment(std::max(Variable->getAlign(), Call->getRetAlign().valueOrOne()));
    Mode::of(*Call).applyTo(*Variable);
    Call->replaceAllUsesWith(Local);
    Call->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

/// LLVM's own simplifications would also fold arithmetic, in double.
void unpackStructs(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Part = dyn_cast<ExtractValueInst>(&I))
      if (Value *Packed = FindInsertedValue(Part->getAggregateOperand(), Part->getIndices())) {
        Part->replaceAllUsesWith(Packed);
        Part->eraseFromParent();
      }
}

} // namespace

void inlineWideCalls(Function &F) {
  SmallVector<CallBase *> Pending;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Pending.push_back(Call);
  while (!Pending.empty()) {
    CallBase *Call = Pending.pop_back_val();
    Function *Callee = Call->getCalledFunction();
    const Mode Own = Mode::of(*Call);
    if (!Own.words() || !Callee || !Callee->hasFnAttribute(OriginalAttribute))
      continue;
    InlineFunctionInfo Inlined;
    if (isRecursive(*Callee) || !InlineFunction(*Call, Inlined).isSuccess())
      remarkMissed(*Call, "gets and returns doubles, since it cannot be inlined");
    append_range(Pending, Inlined.InlinedCallSites);
    // The copy of an argument that is passed by value is new.
    for (AllocaInst *Variable : Inlined.StaticAllocas)
      if (!Mode::of(*Variable).Format)
        Own.applyTo(*Variable);
  }
}

SmallVector<AllocaInst *> exposeWideLocals(Function &F, FunctionAnalysisManager &Analyses) {
  // What is declared outside must round at each store. An escaping address keeps it in memory.
  SmallVector<Instruction *> Pins;
  for (Instruction &I : F.getEntryBlock())
    if (isa<AllocaInst>(I) && !isOwn(I))
      Pins.push_back(new PtrToIntInst(&I, Type::getInt64Ty(F.getContext()), "",
                                      F.getEntryBlock().getTerminator()->getIterator()));
  do {
    Analyses.clear(F, F.getName());
    SROAPass(SROAOptions::PreserveCFG).run(F, Analyses);
    unpackStructs(F);
  } while (unshareLocals(F));

  SmallVector<AllocaInst *> InMemory;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && Variable->isStaticAlloca() && isOnlyAccessed(I))
      InMemory.push_back(Variable);
  for (Instruction *Pin : Pins)
    Pin->eraseFromParent();
  return InMemory;
}

} // namespace approx
