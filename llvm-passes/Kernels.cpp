#include "Kernels.h"

#include "CallTree.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

/// Makes `Kernel` run its own copy of each function that leads to a region. A new version copies
/// the others too: with more callers they would be inlined differently into the exact kernel.
void separateCallees(Function &Kernel, const FunctionSet &LeadToRegions, Version Kind,
                     StringRef Suffix) {
  DenseMap<Function *, Function *> Copies;
  for (SmallVector<Function *> Pending = {&Kernel}; !Pending.empty();) {
    Function *F = Pending.pop_back_val();
    setVersion(*F, Kind);
    limitOffers(*F);
    for (Instruction &I : instructions(F))
      for (Use *Code : isa<CallBase>(I) ? codeRunBy(cast<CallBase>(I)) : SmallVector<Use *, 2>()) {
        auto *Callee = cast<Function>(Code->get()->stripPointerCastsAndAliases());
        if (Callee->isInterposable() || (Kind == Version::Exact && !LeadToRegions.count(Callee)))
          continue;
        Function *&Copy = Copies[Callee];
        if (!Copy)
          Pending.push_back(Copy = copyFunction(*Callee, Suffix));
        Code->set(Copy);
      }
  }
}

/// What every kernel now has a copy of would else be lowered and optimized for nothing.
void dropUnused(FunctionSet Functions) {
  while (Functions.remove_if([](Function *F) {
    const bool IsUnused = F->hasLocalLinkage() && F->use_empty();
    if (IsUnused)
      F->eraseFromParent();
    return IsUnused;
  }))
    ;
}

/// libomptarget finds a kernel's environment by the kernel's name, and the optimizer writes to it.
void copyEnvironment(Function &Original, Function &Copy) {
  Module &M = *Original.getParent();
  ValueToValueMapTy Map;
  for (const StringRef Suffix : {"_dynamic_environment", "_kernel_environment"}) {
    GlobalVariable *Old = M.getNamedGlobal((Original.getName() + Suffix).str());
    if (!Old)
      continue;
    auto *New = new GlobalVariable(M, Old->getValueType(), Old->isConstant(), Old->getLinkage(),
                                   MapValue(Old->getInitializer(), Map), Copy.getName() + Suffix,
                                   nullptr, Old->getThreadLocalMode(), Old->getAddressSpace());
    New->copyAttributesFrom(Old);
    Map[Old] = New;
  }
  for (Instruction &I : instructions(Copy))
    for (Use &Operand : I.operands())
      if (isa<Constant>(Operand))
        Operand.set(MapValue(Operand, Map));
}

void copyAnnotations(Function &Original, Function &Copy) {
  NamedMDNode *All = Original.getParent()->getNamedMetadata("nvvm.annotations");
  for (unsigned I = 0, End = All ? All->getNumOperands() : 0; I < End; ++I) {
    SmallVector<Metadata *> Parts(All->getOperand(I)->operands());
    if (mdconst::dyn_extract_or_null<Function>(Parts.front()) != &Original)
      continue;
    Parts.front() = ValueAsMetadata::get(&Copy);
    All->addOperand(MDNode::get(Copy.getContext(), Parts));
  }
}

/// With debug information Clang moves a kernel's body, and its environment's use, into a helper.
void inlineDebugBody(Function &Kernel) {
  for (CallInst *Call : callsIn(Kernel, (Kernel.getName() + "_debug__").str()))
    if (!Call->getCalledFunction()->getName().contains("omp_outlined")) {
      InlineFunctionInfo Unused;
      InlineFunction(*Call, Unused);
    }
}

} // namespace

void copyKernelProperties(Function &Original, Function &Copy) {
  copyEnvironment(Original, Copy);
  copyAnnotations(Original, Copy);
}

std::string KernelVersion::suffix() const {
  constexpr const char *Names[] = {"", "_approx", "_checked", "_configured"};
  return (leanChoiceOf(Kind) ? "_lean" + std::to_string(leanChoiceOf(Kind)) : Names[int(Kind)]) +
         Surrounding.suffix();
}

std::vector<Function *> makeKernelVersions(Module &Device, const Manifest &Wanted) {
  FunctionSet WithRegions, Originals;
  for (CallInst *Site : hooksIn(Device, Hook::Site))
    WithRegions.insert(Site->getFunction());
  const FunctionSet LeadToRegions = functionsRunning(WithRegions);

  std::vector<Function *> Made;
  for (const KernelVersion &V : Wanted.Versions) {
    Function *Original = Device.getFunction(V.Kernel);
    if (!Original) {
      Made.push_back(nullptr);
      continue;
    }
    if (Originals.insert(Original))
      inlineDebugBody(*Original);
    Function *Copy = Made.emplace_back(copyFunction(*Original, V.suffix(), /*IsKernel=*/true));
    copyKernelProperties(*Original, *Copy);
    separateCallees(*Copy, LeadToRegions, V.Kind, V.suffix());
  }
  for (Function *Original : Originals)
    separateCallees(*Original, LeadToRegions, Version::Exact, "_exact");
  dropUnused(LeadToRegions);
  for (const std::string &Name : Wanted.Slots)
    slotNamed(Device, Name);
  return Made;
}

} // namespace approx
