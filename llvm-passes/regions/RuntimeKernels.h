// The kernels that the host's runtime launches. A file has those that its techniques need.
#ifndef APPROX_LLVM_PASSES_REGIONS_RUNTIMEKERNELS_H
#define APPROX_LLVM_PASSES_REGIONS_RUNTIMEKERNELS_H

#include "llvm/IR/Module.h"

namespace approx {

/// Converts an array of `storage` to or from its shadow.
llvm::Constant *converterId(llvm::Module &Host);
/// Gathers or scatters the outputs of `every` that have gaps between them.
llvm::Constant *stridedCopierId(llvm::Module &Host);

void addRuntimeKernels(llvm::Module &Device, uint32_t Techniques);

/// The build makes this one only where `idle` is written. Else the specializer does.
llvm::Constant *idleHelperId(llvm::Module &Host);
llvm::Function *addIdleHelper(llvm::Module &Device);

} // namespace approx

#endif
