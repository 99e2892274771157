// The functions that an optimized kernel refers to, and the team-shared variables that they do.
#ifndef APPROX_LLVM_PASSES_STORAGE_KERNELCLOSURE_H
#define APPROX_LLVM_PASSES_STORAGE_KERNELCLOSURE_H

#include "support/CallTree.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace approx {

class KernelClosure {
public:
  explicit KernelClosure(llvm::Function &Kernel);

  /// The kernel comes first.
  FunctionSet Code;

  /// Drops the functions that a copy can share with the original, given those that it will change.
  void keepPathsTo(FunctionSet Changed);
  /// Returns the new functions, the kernel first.
  FunctionSet copy(std::unique_ptr<llvm::Function> Reserved, llvm::ValueToValueMapTy &Copies) const;

private:
  /// Those that no other kernel uses.
  llvm::SetVector<llvm::GlobalVariable *> Shared;

  void add(llvm::Value *V);
  bool holdsAllUsers(const llvm::Value *V) const;
  void addUsers(llvm::Value *V, FunctionSet &Users) const;
};

} // namespace approx

#endif
