// What makes a function a kernel on the device, and known as one on the host.
#ifndef APPROX_LLVM_PASSES_SUPPORT_KERNELFUNCTIONS_H
#define APPROX_LLVM_PASSES_SUPPORT_KERNELFUNCTIONS_H

#include "support/CallTree.h"

namespace approx {

/// Gives a kernel's copy the environment and the annotations that make it a kernel.
void copyKernelProperties(llvm::Function &Original, llvm::Function &Copy);

/// As `thread_limit` would. Without one, Clang compiles a GPU's kernel for a small team.
void setThreadLimit(llvm::Function &Kernel, uint32_t Threads);

// NVIDIA's back end remembers a function's annotations by its address, and does not forget when the
// function is deleted. A kernel that later got the address would lose its launch bounds, or be no
// kernel at all. These two keep that from happening.

/// Takes an unused function out of its module, and never frees it.
void retire(llvm::Function &F);
/// An empty function in no module, for a copy of `Kernel` that is made after LLVM has deleted
/// others.
std::unique_ptr<llvm::Function> reserveCopyOf(const llvm::Function &Kernel,
                                              const llvm::Twine &Name);

/// An empty kernel that runs none of OpenMP's start-up code. Its first parameter is still OpenMP's.
llvm::Function *createBareKernel(llvm::Module &M, const llvm::Twine &Name,
                                 llvm::ArrayRef<llvm::Type *> Parameters);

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
