#include "regions/IdleKernel.h"

#include "approx/Idle.h"
#include "regions/Footprints.h"
#include "support/Emitter.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral IdlingAttribute = "approx-idling";

/// Its loads tell roughly how many registers it takes.
bool isLarge(Function &Kernel) {
  constexpr size_t MostLoadsOfSmall = 64;
  size_t Loads = 0;
  for (Function *F : functionsRunBy(Kernel))
    Loads += count_if(instructions(F), IsaPred<LoadInst>);
  return Loads > MostLoadsOfSmall;
}

void addPlan(Function &Old) {
  Module &M = *Old.getParent();
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  Parameters.push_back(nullPointer(M)->getType());
  Parameters.append(idle::RoundWords, word(M, 0)->getType());
  Function &New = *Function::Create(FunctionType::get(Old.getReturnType(), Parameters, false),
                                    Old.getLinkage(), Old.getAddressSpace(), "", &M);
  New.copyAttributesFrom(&Old);
  New.copyMetadata(&Old, 0);
  New.setComdat(Old.getComdat());
  New.takeName(&Old);
  New.splice(New.begin(), &Old);
  for (Argument &Parameter : Old.args())
    Parameter.replaceAllUsesWith(New.getArg(Parameter.getArgNo()));
  Emitter Emit(&*New.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<Value *> Arguments(make_pointer_range(drop_begin(New.args(), Old.arg_size())));
  Arguments.push_back(Emit.getInt64(isLarge(New)));
  Emit.run("plan_launch", Arguments);
  New.removeFnAttr(IdlingAttribute);
  Old.replaceAllUsesWith(&New);
  Old.eraseFromParent();
}

} // namespace

void markIfIdling(Function &Kernel, const FunctionSet &Lowered) {
  if (any_of(Lowered, [](Function *F) { return !callsIn(*F, IterationBegins).empty(); }))
    Kernel.addFnAttr(IdlingAttribute);
}

bool addIdlePlans(Module &M, FunctionAnalysisManager &Analyses) {
  bool HasAny = false;
  for (Function &F : make_early_inc_range(M))
    if (!F.isDeclaration() && F.hasFnAttribute(IdlingAttribute)) {
      Analyses.clear(F, F.getName());
      addPlan(F);
      HasAny = true;
    }
  return HasAny;
}

} // namespace approx
