#include "support/CallTree.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

bool startsRegion(const CallBase &Call) {
  const StringRef Name = Call.getCalledOperand()->getName();
  return Name == openmp::ForkCall || Name == openmp::ForkTeams || Name == openmp::ForkCallIf ||
         Name == openmp::Parallel ||
         (Name.starts_with(openmp::ThreadsPrefix) && Name.ends_with(openmp::TaskAllocationSuffix));
}

} // namespace

bool isLibraryFunction(const Function &F) {
  const auto Starts = [&](StringRef Prefix) { return F.getName().starts_with(Prefix); };
  return F.isIntrinsic() || any_of(openmp::FunctionPrefixes, Starts) ||
         any_of(ArrayRef<StringRef>{"__nv_", "__ocml_", "__ockl_", "__approx_"}, Starts);
}

SmallVector<Use *, 2> codeRunBy(CallBase &Call) {
  SmallVector<Use *, 2> Found;
  const bool StartsRegion = startsRegion(Call);
  for (Use &Operand : Call.operands()) {
    const auto *F = dyn_cast<Function>(Operand.get()->stripPointerCastsAndAliases());
    if (F && !F->isDeclaration() && !isLibraryFunction(*F) &&
        (StartsRegion || Call.isCallee(&Operand)))
      Found.push_back(&Operand);
  }
  return Found;
}

bool isReplaceable(const Use &Code) {
  return cast<GlobalValue>(Code->stripPointerCasts())->isInterposable();
}

FunctionSet functionsRunBy(Function &Root) {
  FunctionSet Found;
  Found.insert(&Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (Instruction &I : instructions(Found[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I))
        for (const Use *Code : codeRunBy(*Call))
          Found.insert(cast<Function>(Code->get()->stripPointerCastsAndAliases()));
  return Found;
}

SetVector<GlobalValue *> globalsReachedBy(Function &Root) {
  SetVector<GlobalValue *> Found;
  SmallPtrSet<Constant *, 32> Seen;
  for (SmallVector<Value *> Pending = {&Root}; !Pending.empty();) {
    auto *C = dyn_cast<Constant>(Pending.pop_back_val());
    if (!C || isa<ConstantData>(C) || !Seen.insert(C).second)
      continue;
    if (auto *Global = dyn_cast<GlobalValue>(C))
      Found.insert(Global);
    auto *F = dyn_cast<Function>(C);
    auto *Variable = dyn_cast<GlobalVariable>(C);
    if ((F && isLibraryFunction(*F)) || (Variable && !Variable->isConstant()))
      continue;
    append_range(Pending, C->operand_values());
    if (F)
      for (Instruction &I : instructions(F))
        copy_if(I.operand_values(), std::back_inserter(Pending), IsaPred<Constant>);
  }
  return Found;
}

FunctionSet functionsRunning(FunctionSet Targets) {
  for (size_t Next = 0; Next < Targets.size(); ++Next)
    for (SmallVector<User *> Users(Targets[Next]->users()); !Users.empty();) {
      User *U = Users.pop_back_val();
      if (auto *Call = dyn_cast<CallBase>(U))
        Targets.insert(Call->getFunction());
      else if (isa<GlobalAlias>(U))
        append_range(Users, U->users());
    }
  return Targets;
}

bool isRecursive(Function &F) {
  const FunctionSet Below = functionsRunBy(F);
  return any_of(F.users(), [&](User *U) {
    return isa<CallBase>(U) && Below.count(cast<CallBase>(U)->getFunction());
  });
}

bool isKernel(const Function &F) {
  const StringRef Name = F.getName();
  return Name.starts_with(openmp::KernelPrefix) && !Name.contains(openmp::OutlinedInfix) &&
         !Name.contains(openmp::DebugInfix);
}

bool isThreadEntry(const Function &F) {
  return isKernel(F) || any_of(F.uses(), [](const Use &U) {
           const auto *Call = dyn_cast<CallBase>(U.getUser());
           return Call && !Call->isCallee(&U) && startsRegion(*Call);
         });
}

Function *copyFunction(Function &F, const Twine &Suffix, bool IsKernel) {
  ValueToValueMapTy Map;
  return copyFunction(F, Suffix, IsKernel, Map);
}

Function *copyFunction(Function &F, const Twine &Suffix, bool IsKernel, ValueToValueMapTy &Map) {
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(F.getName() + Suffix);
  Copy->setComdat(nullptr);
  if (!IsKernel)
    Copy->setLinkage(GlobalValue::InternalLinkage);
  return Copy;
}

void copyProcessor(const Module &M, Function &F) {
  const auto Model = find_if(M, [](const Function &Own) {
    return Own.hasFnAttribute("target-cpu") && !Own.isDeclaration() && !isLibraryFunction(Own);
  });
  for (const StringRef Name : {"target-cpu", "target-features"})
    if (Model != M.end() && Model->hasFnAttribute(Name))
      F.addFnAttr(Model->getFnAttribute(Name));
}

SmallVector<CallInst *> callsOf(const Module &M, StringRef Name) {
  SmallVector<CallInst *> Found;
  if (Function *Callee = M.getFunction(Name))
    for (User *U : Callee->users())
      if (auto *Call = dyn_cast<CallInst>(U))
        Found.push_back(Call);
  return Found;
}

SmallVector<CallInst *> callsIn(Function &F, StringRef Prefix) {
  SmallVector<CallInst *> Found;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() &&
        Call->getCalledFunction()->getName().starts_with(Prefix))
      Found.push_back(Call);
  return Found;
}

} // namespace approx
