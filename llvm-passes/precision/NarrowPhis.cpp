#include "precision/Precision.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace approx {
namespace {

/// The phis and selects that feed one phi, and the other values that flow into them.
class Web {
public:
  explicit Web(PHINode &Root) {
    Members.insert(&Root);
    for (size_t Next = 0; Next < Members.size(); ++Next)
      for (Value *Input : inputsOf(Members[Next])) {
        if (isa<PHINode, SelectInst>(Input))
          Members.insert(cast<Instruction>(Input));
        else
          Leaves.insert(Input);
      }
    for (Value *Leaf : Leaves)
      if (auto *Widened = dyn_cast<FPExtInst>(Leaf))
        Narrow = Widened->getSrcTy();
  }

  /// Nothing changes if all that comes in is narrow already, or if all that goes out is rounded.
  bool canNarrow() const {
    const auto IsRounding = [&](User *U) {
      return Members.count(cast<Instruction>(U)) || (isa<FPTruncInst>(U) && U->getType() == Narrow);
    };
    return Narrow && none_of(Leaves, IsaPred<InvokeInst>) &&
           (all_of(Leaves, [&](Value *Leaf) { return isNarrow(Leaf); }) ||
            all_of(Members, [&](Instruction *I) { return all_of(I->users(), IsRounding); }));
  }

  void narrow() {
    DenseMap<Value *, Instruction *> Copies;
    for (Instruction *Member : Members) {
      Instruction *Copy = Copies[Member] = Member->clone();
      Copy->mutateType(Narrow);
      Copy->insertBefore(Member->getIterator());
    }
    for (Instruction *Member : Members) {
      auto *Phi = dyn_cast<PHINode>(Copies[Member]);
      // A block that leads to a phi twice must bring one value.
      DenseMap<BasicBlock *, Value *> FromBlock;
      for (Use &Input : inputsOf(Copies[Member])) {
        BasicBlock *From = Phi ? Phi->getIncomingBlock(Input) : nullptr;
        Value *Rounded = Copies.count(Input) ? Copies[Input] : FromBlock.lookup(From);
        if (!Rounded)
          Rounded = round(Input, Phi ? From->getTerminator() : Copies[Member]);
        if (Phi)
          FromBlock[From] = Rounded;
        Input.set(Rounded);
      }
    }
    for (Instruction *Member : Members) {
      Instruction *Copy = Copies[Member];
      Member->replaceAllUsesWith(
          new FPExtInst(Copy, Member->getType(), "", *Copy->getInsertionPointAfterDef()));
    }
    for (Instruction *Member : Members)
      Member->eraseFromParent();
  }

private:
  SmallSetVector<Instruction *, 8> Members;
  SmallSetVector<Value *, 8> Leaves;
  Type *Narrow = nullptr;

  static iterator_range<Use *> inputsOf(Instruction *I) {
    return drop_begin(I->operands(), isa<SelectInst>(I));
  }

  bool isNarrow(Value *Leaf) const {
    if (auto *Widened = dyn_cast<FPExtInst>(Leaf))
      return Widened->getSrcTy() == Narrow;
    auto *Number = dyn_cast<ConstantFP>(Leaf);
    return isa<UndefValue>(Leaf) ||
           (Number && ConstantFP::isValueValidForType(Narrow, Number->getValueAPF()));
  }

  Value *round(Value *Leaf, Instruction *Before) const {
    if (isa<FPExtInst>(Leaf) && isNarrow(Leaf))
      return cast<FPExtInst>(Leaf)->getOperand(0);
    return IRBuilder<>(Before).CreateFPTrunc(Leaf, Narrow);
  }
};

} // namespace

PreservedAnalyses NarrowPhisPass::run(Function &F, FunctionAnalysisManager &) {
  if (!F.getParent()->getNamedMetadata(NarrowedMark))
    return PreservedAnalyses::all();
  SmallVector<WeakVH> Candidates;
  for (BasicBlock &Block : F)
    for (PHINode &Phi : Block.phis())
      if (Phi.getType()->isFPOrFPVectorTy())
        Candidates.emplace_back(&Phi);
  bool Changed = false;
  for (Value *Candidate : Candidates) {
    if (!Candidate)
      continue;
    if (Web Feeding(*cast<PHINode>(Candidate)); Feeding.canNarrow()) {
      Feeding.narrow();
      Changed = true;
    }
  }
  return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace approx
