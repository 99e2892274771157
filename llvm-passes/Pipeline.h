// The passes, for Clang and for the specializer.
#ifndef APPROX_LLVM_PASSES_PIPELINE_H
#define APPROX_LLVM_PASSES_PIPELINE_H

#include "support/BuildOptions.h"

#include "llvm/Passes/PassBuilder.h"

namespace approx {

/// What differs between a file's compilation and one kernel's specialization.
struct PipelineSteps {
  /// Gets Clang's own output. Returns false if the module has no regions.
  std::function<bool(llvm::Module &, const BuildOptions &)> Lower;
  /// Gets the module after inlining.
  std::function<void(llvm::Module &)> NarrowKernels;
};

void registerPipeline(llvm::PassBuilder &Builder, PipelineSteps Steps);

} // namespace approx

#endif
