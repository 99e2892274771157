// Each allocation of a team's array takes shared memory of its own. A general or guarded region
// has several copies, so the arrays of the functions that it calls are allocated once, outside it.
#include "precision/Precision.h"
#include "regions/Lowering.h"
#include "support/CallTree.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

bool allocatesTeamArray(const Instruction &I) { return isTeamAllocation(I, /*LeastSize=*/1024); }

bool leadsToTeamArray(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  return Callee && !Callee->isDeclaration() && !isLibraryFunction(*Callee) &&
         !Mode::of(Call).Format &&
         any_of(functionsRunBy(*Callee),
                [](Function *F) { return any_of(instructions(F), allocatesTeamArray); }) &&
         !isRecursive(*Callee);
}

} // namespace

void hoistTeamArrays(CallInst *Enter, const Region::Border &Outside) {
  // With another way out, an array could not be freed at the end.
  BasicBlock *End = branchOf(Enter, true)->getSingleSuccessor();
  if (vendorOf(*Enter->getModule()) == Vendor::Host || Outside.size() != 1 ||
      Outside.front() != End)
    return;
  SmallVector<CallBase *> Pending;
  for (BasicBlock *Block : Region::blocksOf(Enter, Outside))
    for (Instruction &I : *Block) {
      if (isa<ReturnInst>(I))
        return;
      if (auto *Call = dyn_cast<CallBase>(&I))
        Pending.push_back(Call);
    }
  while (!Pending.empty()) {
    CallBase *Call = Pending.pop_back_val();
    SmallVector<User *> Frees;
    if (allocatesTeamArray(*Call))
      copy_if(Call->users(), std::back_inserter(Frees),
              [](User *U) { return endsOrStartsLife(*cast<Instruction>(U)); });
    if (Frees.size() == 1) {
      Call->moveBefore(*Enter->getParent(), Enter->getIterator());
      cast<Instruction>(Frees.front())->moveBefore(*End, End->getFirstInsertionPt());
    } else if (InlineFunctionInfo Inlined;
               leadsToTeamArray(*Call) && InlineFunction(*Call, Inlined).isSuccess()) {
      append_range(Pending, Inlined.InlinedCallSites);
    }
  }
}

} // namespace approx
