#include "kernels/Specialize.h"

#include "kernels/Schedule.h"
#include "precision/Precision.h"
#include "regions/IdleKernel.h"
#include "support/KernelFunctions.h"
#include "support/LoopMarks.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

/// Makes `Kernel` run its own copy of each function that `Wanted` picks. Returns it and the copies.
FunctionSet separateCallees(Function &Kernel, StringRef Suffix,
                            function_ref<bool(Function *)> Wanted) {
  DenseMap<Function *, Function *> Copies;
  FunctionSet Own;
  Own.insert(&Kernel);
  for (size_t Next = 0; Next < Own.size(); ++Next)
    for (Instruction &I : instructions(Own[Next]))
      for (Use *Code : isa<CallBase>(I) ? codeRunBy(cast<CallBase>(I)) : SmallVector<Use *, 2>()) {
        auto *Callee = cast<Function>(Code->get()->stripPointerCastsAndAliases());
        if (isReplaceable(*Code) || !Wanted(Callee))
          continue;
        Function *&Copy = Copies[Callee];
        if (!Copy)
          Own.insert(Copy = copyFunction(*Callee, Suffix));
        Code->set(Copy);
      }
  return Own;
}

/// What every kernel now has a copy of would else be lowered and optimized for nothing.
void dropUnused(FunctionSet Functions) {
  while (Functions.remove_if([](Function *F) {
    const bool IsUnused = F->isDiscardableIfUnused() && F->use_empty() && !isKernel(*F) &&
                          (!F->hasComdat() || F->getComdat()->getUsers().size() == 1);
    if (IsUnused)
      retire(*F);
    return IsUnused;
  }))
    ;
}

/// With debug information Clang moves a kernel's body, and its environment's use, into a helper.
void inlineDebugBody(Function &Kernel) {
  for (CallInst *Call : callsIn(Kernel, (Kernel.getName() + openmp::DebugInfix).str()))
    if (!Call->getCalledFunction()->getName().contains(openmp::OutlinedInfix)) {
      InlineFunctionInfo Unused;
      Function *Body = Call->getCalledFunction();
      InlineFunction(*Call, Unused);
      if (Body->use_empty())
        retire(*Body);
    }
}

} // namespace

void prepareHooks(Module &M) {
  if (findHook(M, Hook::Site))
    connectSites(M);
  markExceptions(M);
}

FunctionSet isolateKernels(Module &M, ArrayRef<Function *> Kernels) {
  for (Function *Kernel : Kernels)
    inlineDebugBody(*Kernel);
  const FunctionSet LeadToRegions = functionsRunning(functionsWithRegions(M));
  FunctionSet Isolated;
  for (Function *Kernel : Kernels)
    Isolated.set_union(
        separateCallees(*Kernel, "_exact", [&](Function *F) { return LeadToRegions.count(F); }));
  dropUnused(LeadToRegions);
  return Isolated;
}

Function *specialize(Function &Kernel, const KernelRequest &Request, const Twine &Name,
                     RegionSet &Persistent) {
  Function *Made = copyFunction(Kernel, "", /*IsKernel=*/true);
  Made->setName(Name);
  copyKernelProperties(Kernel, *Made);
  // With more callers, a function would be inlined differently into the exact kernel.
  const FunctionSet Own = separateCallees(*Made, "_approx", [](Function *) { return true; });
  FunctionSet WithRegions;
  for (Function *F : Own) {
    markLoops(*F, QuietLoop);
    if (Request.Chosen)
      applyChoices(*F, *Request.Chosen);
    for (const CallInst *Site : hooksIn(*F, Hook::Site))
      if (const Descriptor Own = Directive(Site).Compiled;
          Request.Chosen && Own.Techniques & LaunchShape && Own.Threads)
        setThreadLimit(*Made, Own.Threads);
    if (!hooksIn(*F, Hook::Site).empty())
      WithRegions.insert(F);
    else
      stripHooks(*F);
  }
  WithRegions = inlineStatefulRegions(WithRegions);
  reschedule(*Made, Request.Walks);
  for (Function *F : WithRegions)
    lowerFunction(*F, Persistent);
  markIfIdling(*Made, WithRegions);
  // After the regions inside, whose own precision wins.
  if (Request.Surrounding)
    markFunction(*Made, Mode::ofKey(Request.Surrounding));
  FunctionSet Marked = functionsRunBy(*Made);
  Marked.remove_if([&](Function *F) { return !Own.count(F); });
  spreadModes(Marked);
  return Made;
}

DenseMap<uint64_t, uint32_t> lowerGeneralCode(Module &M, const FunctionSet &Isolated,
                                              RegionSet &Persistent) {
  FunctionSet General = functionsWithRegions(M);
  General.remove_if([&](Function *F) { return Isolated.count(F); });
  General = inlineStatefulRegions(General);
  DenseMap<uint64_t, uint32_t> Lowered;
  for (Function *F : General) {
    for (const CallInst *Site : hooksIn(*F, Hook::Site))
      Lowered[Directive(Site).Compiled.Identity] |= techniquesAt(Site);
    lowerFunction(*F, Persistent);
  }
  spreadModes(General);
  return Lowered;
}

} // namespace approx
