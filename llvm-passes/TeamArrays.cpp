// Each allocation of a team's array takes shared memory of its own. A configurable region has several
// copies, so the arrays of the functions that it calls are allocated once, outside it.
#include "CallTree.h"
#include "Lowering.h"
#include "Precision.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

/// A large local whose address a GPU's team shares.
bool allocatesTeamArray(const Instruction &I) {
  constexpr uint64_t LargeSize = 1024;
  const auto *Call = dyn_cast<CallInst>(&I);
  const auto *Size = Call && Call->getCalledOperand()->getName() == "__kmpc_alloc_shared"
                         ? dyn_cast<ConstantInt>(Call->getArgOperand(0)) : nullptr;
  return Size && Size->getZExtValue() >= LargeSize;
}

} // namespace

void hoistTeamArrays(CallInst *Enter) {
  if (vendorOf(*Enter->getModule()) == Vendor::Host)
    return;
  Function &F = *Enter->getFunction();
  BasicBlock *End = branchOf(Enter, true)->getSingleSuccessor();
  SmallVector<BasicBlock *> Blocks;
  DominatorTree(F).getDescendants(branchOf(Enter, false), Blocks);
  SmallVector<CallBase *> Calls;
  for (BasicBlock *Block : Blocks) {
    // With another way out, the array could not be freed at the end.
    if (succ_empty(Block) || any_of(successors(Block), [&](BasicBlock *Next) { return Next != End && !is_contained(Blocks, Next); }))
      return;
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction() && !Mode::of(I).Format &&
          any_of(instructions(Call->getCalledFunction()), allocatesTeamArray) && !isLibraryFunction(*Call->getCalledFunction()))
        Calls.push_back(Call);
  }
  if (!End || !all_of(predecessors(End), [&](BasicBlock *From) { return From == branchOf(Enter, true) || is_contained(Blocks, From); }))
    return;
  for (CallBase *Call : Calls) {
    InlineFunctionInfo Inlined;
    InlineFunction(*Call, Inlined);
    for (CallBase *Allocation : SmallVector<CallBase *>(make_filter_range(Inlined.InlinedCallSites, [](CallBase *Own) { return allocatesTeamArray(*Own); }))) {
      SmallVector<User *> Frees;
 copy_if(Allocation->users(), std::back_inserter(Frees), [](User *U) { return endsOrStartsLife(*cast<Instruction>(U)); });
      if (Frees.size() != 1)
        continue;
      Allocation->moveBefore(Enter);
      cast<Instruction>(Frees.front())->moveBefore(&*End->getFirstInsertionPt());
    }
  }
}

} // namespace approx
