// A narrow region's local arrays, and its team's, are still wide in memory, so each access
// converts. An array can be narrow itself if it is only loaded from and stored to, and all that is
// stored is narrow already or the region owns the array.
#include "precision/Precision.h"
#include "support/Addresses.h"
#include "support/Emitter.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace approx {
namespace {

constexpr unsigned WideSize = sizeof(double);

class WideArray {
public:
  WideArray(Value &Start, const DataLayout &Layout) : Start(Start), Layout(Layout) {
    for (const FloatFormat Format : AllFormats)
      if (Start.getName().starts_with((TeamArrayPrefix + FormatNames[int(Format)] + "_").str()))
        Narrow = Owned = typeOf(Format, Start.getContext());
  }

  /// The type that it can have, or null.
  Type *narrowType() {
    const auto Fits = [&](Instruction *I) {
      auto *Number = isa<StoreInst>(I) ? dyn_cast<ConstantFP>(I->getOperand(0)) : nullptr;
      return Owned || !Number || ConstantFP::isValueValidForType(Narrow, Number->getValueAPF());
    };
    return follow(&Start) && Narrow && all_of(Accesses, Fits) ? Narrow : nullptr;
  }

  void moveTo(Value *NewStart) {
    const Align Aligned(Layout.getTypeStoreSize(Narrow));
    for (Instruction *I : Accesses) {
      IRBuilder<> Build(I);
      auto *Clearing = dyn_cast<MemSetInst>(I);
      Value *Address = Build.CreateInBoundsGEP(Narrow, NewStart, addressOf(*I).index(Build));
      if (Clearing)
        Build.CreateMemSet(Address, Clearing->getValue(),
                           cast<ConstantInt>(Clearing->getLength())->getZExtValue() / WideSize *
                               Aligned.value(),
                           Aligned);
      else if (isa<StoreInst>(I))
        Build.CreateAlignedStore(Build.CreateFPTrunc(I->getOperand(0), Narrow), Address, Aligned);
      else
        I->replaceAllUsesWith(
            Build.CreateFPExt(Build.CreateAlignedLoad(Narrow, Address, Aligned), I->getType()));
      I->eraseFromParent();
    }
  }

private:
  Value &Start;
  const DataLayout &Layout;
  /// `Owned` is set where whatever is stored is to be rounded.
  Type *Narrow = nullptr, *Owned = nullptr;
  SmallVector<Instruction *> Accesses;

  CellAddress addressOf(Instruction &I) const {
    return {I.getOperand(isa<StoreInst>(I)), WideSize, Layout};
  }

  bool isNarrow(Value *Stored) {
    auto *Widened = dyn_cast<FPExtInst>(Stored);
    Narrow = Narrow || !Widened ? Narrow : Widened->getSrcTy();
    return Widened ? Widened->getSrcTy() == Narrow : isa<ConstantFP>(Stored);
  }

  bool accepts(Instruction &I) {
    const auto *Clearing = dyn_cast<MemSetInst>(&I);
    const auto *Length = Clearing ? dyn_cast<ConstantInt>(Clearing->getLength()) : nullptr;
    if (Clearing)
      return Length && Length->getZExtValue() % WideSize == 0 &&
             isa<ConstantInt>(Clearing->getValue()) &&
             cast<ConstantInt>(Clearing->getValue())->isZero();
    return isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I)->isDoubleTy() && !I.isAtomic() &&
           (isa<LoadInst>(I) || Owned || isNarrow(I.getOperand(0)));
  }

  bool follow(Value *Pointer) {
    return all_of(Pointer->users(), [&](User *U) {
      if (isa<GEPOperator, AddrSpaceCastOperator>(U))
        return follow(U);
      auto *I = dyn_cast<Instruction>(U);
      if (!I || I->isLifetimeStartOrEnd())
        return I != nullptr;
      Accesses.push_back(I);
      return accepts(*I) && addressOf(*I).base()->stripPointerCasts() == &Start;
    });
  }
};

} // namespace

PreservedAnalyses NarrowLocalArraysPass::run(Function &F, FunctionAnalysisManager &) {
  if (!F.getParent()->getNamedMetadata(NarrowedMark))
    return PreservedAnalyses::all();
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I); Variable && Variable->isStaticAlloca())
      Variables.push_back(Variable);
  bool Changed = false;
  for (AllocaInst *Variable : Variables) {
    WideArray Array(*Variable, F.getDataLayout());
    if (Type *Narrow = Array.narrowType()) {
      Array.moveTo(IRBuilder<>(Variable).CreateAlloca(
          ArrayType::get(Narrow, *Variable->getAllocationSize(F.getDataLayout()) / WideSize)));
      Changed = true;
    }
  }
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

PreservedAnalyses NarrowTeamArraysPass::run(Module &M, ModuleAnalysisManager &) {
  if (!M.getNamedMetadata(NarrowedMark))
    return PreservedAnalyses::all();
  for (GlobalVariable *Variable : SmallVector<GlobalVariable *>(make_pointer_range(M.globals()))) {
    if (Variable->getAddressSpace() != SharedAddressSpace || !Variable->hasLocalLinkage())
      continue;
    Variable->removeDeadConstantUsers();
    WideArray Array(*Variable, M.getDataLayout());
    if (Type *Narrow = Array.narrowType()) {
      Type *Row = ArrayType::get(
          Narrow, M.getDataLayout().getTypeAllocSize(Variable->getValueType()) / WideSize);
      auto *New = new GlobalVariable(M, Row, false, Variable->getLinkage(), PoisonValue::get(Row),
                                     Variable->getName() + "_narrow", nullptr,
                                     GlobalValue::NotThreadLocal, SharedAddressSpace);
      New->setAlignment(Align(16));
      Array.moveTo(New);
    }
  }
  return PreservedAnalyses::none();
}

} // namespace approx
