// A kernel whose loop has `idle` takes more parameters, and starts with its plan.
#ifndef APPROX_LLVM_PASSES_REGIONS_IDLEKERNEL_H
#define APPROX_LLVM_PASSES_REGIONS_IDLEKERNEL_H

#include "support/CallTree.h"

#include "llvm/IR/PassManager.h"

namespace approx {

/// `Lowered` are its functions that had regions. Its narrow copies inherit the mark.
void markIfIdling(llvm::Function &Kernel, const FunctionSet &Lowered);

/// For each marked kernel. It comes late, so that OpenMP's optimizer sees kernels as Clang makes
/// them. Returns whether there was one.
bool addIdlePlans(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

} // namespace approx

#endif
