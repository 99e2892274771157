// Finds what the plugin left in a module.
#ifndef APPROX_LLVM_PASSES_SUPPORT_HOOKS_H
#define APPROX_LLVM_PASSES_SUPPORT_HOOKS_H

#include "approx/Contract.h"
#include "support/CallTree.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace approx {

bool isHook(const llvm::Value *V, Hook Which);
llvm::Function *findHook(const llvm::Module &M, Hook Which);
llvm::SmallVector<llvm::CallInst *> hooksIn(const llvm::Module &M, Hook Which);
/// In the order of the function's blocks, which is the order of the source.
llvm::SmallVector<llvm::CallInst *> hooksIn(llvm::Function &F, Hook Which);

FunctionSet functionsWithRegions(const llvm::Module &M);

/// An argument that carries a struct of the contract.
template <class T> T unpack(const llvm::CallInst *Call, unsigned Argument) {
  return llvm::bit_cast<T>(
      llvm::cast<llvm::ConstantInt>(Call->getArgOperand(Argument))->getZExtValue());
}

/// The site hook that another hook's first argument stands for.
inline llvm::CallInst *siteOf(const llvm::CallInst *User) {
  return llvm::cast<llvm::CallInst>(User->getArgOperand(0));
}

/// The directive that a site hook evaluates.
struct Directive {
  explicit Directive(const llvm::CallInst *Site);

  Descriptor Compiled;
  /// The descriptor's bytes and strings, as the host runtime reads them.
  llvm::StringRef Description;

  llvm::StringRef text(DescriptorText Which) const;
  /// The items of one of the strings that are lists.
  llvm::SmallVector<llvm::StringRef> list(DescriptorText Which) const;
};

/// Those that the hooks of one site apply. A directive on a loop may have another round the loop.
uint32_t techniquesAt(const llvm::CallInst *Site);

/// The loads that get `V` back from the local variables which it is copied to.
llvm::SmallVector<llvm::LoadInst *> copiesOf(llvm::Value *V);

/// Makes each hook name its site hook directly, without a variable between them.
void connectSites(llvm::Module &M);

/// The block that a hook's `if` enters when the hook returns `Result`.
llvm::BasicBlock *branchOf(llvm::CallInst *Call, bool Result);
/// Makes the hook's `if` a jump to `Target`, and erases the hook.
void settleBranch(llvm::CallInst *Call, llvm::BasicBlock *Target);

void replaceCall(llvm::CallInst *Call, llvm::Value *Result);

/// Leaves what the hook is in the exact code.
void stripHook(llvm::CallInst *Call);
/// Leaves the function as plain Clang would have made it.
void stripHooks(llvm::Function &F);

} // namespace approx

#endif
