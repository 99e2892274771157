#include "storage/KernelClosure.h"

#include "support/Emitter.h"
#include "support/KernelFunctions.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {

KernelClosure::KernelClosure(Function &Kernel) {
  Code.insert(&Kernel);
  for (size_t Next = 0; Next < Code.size(); ++Next)
    for (Instruction &I : instructions(Code[Next]))
      for (Value *Operand : I.operands())
        add(Operand);
  Shared.remove_if([&](const GlobalVariable *Variable) { return !holdsAllUsers(Variable); });
}

void KernelClosure::add(Value *V) {
  auto *F = dyn_cast<Function>(V->stripPointerCastsAndAliases());
  auto *Variable = dyn_cast<GlobalVariable>(V);
  if (F && !F->isDeclaration() && !F->isInterposable() && !isLibraryFunction(*F))
    Code.insert(F);
  else if (Variable && Variable->hasLocalLinkage() &&
           Variable->getAddressSpace() == SharedAddressSpace)
    Shared.insert(Variable);
  else if (auto *Expression = dyn_cast<ConstantExpr>(V))
    for_each(Expression->operand_values(), [&](Value *Operand) { add(Operand); });
}

bool KernelClosure::holdsAllUsers(const Value *V) const {
  return all_of(V->users(), [&](const User *U) {
    const auto *I = dyn_cast<Instruction>(U);
    return I ? Code.count(const_cast<Function *>(I->getFunction()))
             : isa<ConstantExpr>(U) && holdsAllUsers(U);
  });
}

void KernelClosure::addUsers(Value *V, FunctionSet &Users) const {
  for (User *U : V->users()) {
    if (auto *I = dyn_cast<Instruction>(U); I && Code.count(I->getFunction()))
      Users.insert(I->getFunction());
    else if (isa<ConstantExpr, GlobalAlias>(U))
      addUsers(U, Users);
  }
}

void KernelClosure::keepPathsTo(FunctionSet Changed) {
  Changed.insert(Code.front());
  for (GlobalVariable *Variable : Shared)
    addUsers(Variable, Changed);
  for (size_t Next = 0; Next < Changed.size(); ++Next)
    addUsers(Changed[Next], Changed);
  Code.remove_if([&](Function *F) { return !Changed.count(F); });
}

FunctionSet KernelClosure::copy(std::unique_ptr<Function> Reserved,
                                ValueToValueMapTy &Copies) const {
  Function &Kernel = *Code.front();
  Module &M = *Kernel.getParent();
  // NVIDIA's linker makes every kernel set aside room for a shared variable that two of them use.
  for (GlobalVariable *Old : Shared) {
    auto *New = new GlobalVariable(M, Old->getValueType(), false, Old->getLinkage(),
                                   Old->getInitializer(), Old->getName() + "_narrow", nullptr,
                                   Old->getThreadLocalMode(), SharedAddressSpace);
    New->copyAttributesFrom(Old);
    Copies[Old] = New;
  }
  FunctionSet Made;
  for (Function *F : Code) {
    ValueToValueMapTy Own;
    Function *Copy = F == &Kernel ? Reserved.release() : copyFunction(*F, "_narrow", false, Own);
    if (F == &Kernel) {
      M.getFunctionList().push_back(Copy);
      for (const auto &[Old, New] : zip(Kernel.args(), Copy->args()))
        Own[&Old] = &New;
      SmallVector<ReturnInst *> Unused;
      CloneFunctionInto(Copy, F, Own, CloneFunctionChangeType::LocalChangesOnly, Unused);
    }
    Made.insert(Copy);
    Copies[F] = Copy;
    for (Instruction &I : instructions(F))
      Copies[&I] = Own[&I];
  }
  for (GlobalAlias &Alias : M.aliases())
    if (Value *Copy = Copies.lookup(Alias.getAliaseeObject()))
      Copies[&Alias] = Copy;
  for (Function *Copy : Made)
    for (Instruction &I : instructions(Copy))
      for (Use &Operand : I.operands())
        if (isa<Constant>(Operand))
          Operand.set(MapValue(Operand, Copies));
  copyKernelProperties(Kernel, *Made.front());
  return Made;
}

} // namespace approx
