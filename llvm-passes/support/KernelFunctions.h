// What makes a function a kernel on the device, and known as one on the host.
#ifndef APPROX_LLVM_PASSES_SUPPORT_KERNELFUNCTIONS_H
#define APPROX_LLVM_PASSES_SUPPORT_KERNELFUNCTIONS_H

#include "support/CallTree.h"

namespace approx {

/// Gives a kernel's copy the environment and the annotations that make it a kernel.
void copyKernelProperties(llvm::Function &Original, llvm::Function &Copy);

/// NVIDIA's back end remembers annotations by a function's address, which a deleted function may
/// have had before. So a kernel that is made among the optimizations cannot rely on them.
void markAsKernel(llvm::Function &Kernel);

/// An empty kernel that runs none of OpenMP's start-up code. Its first parameter is still OpenMP's.
llvm::Function *createBareKernel(llvm::Module &M, const llvm::Twine &Name, llvm::ArrayRef<llvm::Type *> Parameters);

/// The variable by whose address the host launches a kernel. Registers it on first use.
llvm::Constant *kernelId(llvm::Module &Host, llvm::StringRef Kernel);
/// Empty if the variable is no kernel's id.
llvm::StringRef kernelNameOf(const llvm::Value &Id);
/// Whether the function is what the host runs where it cannot launch a kernel.
bool isHostVersion(const llvm::Function &F);

/// Tells OpenMP that the device has a variable of the same name and size.
void registerVariable(llvm::GlobalVariable &OnHost);

} // namespace approx

#endif
