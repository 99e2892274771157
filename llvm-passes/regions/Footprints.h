// Instruments the accesses of the iterations under `idle`. It runs late, when locals are registers
// and narrow arrays have their true addresses.
#ifndef APPROX_LLVM_PASSES_REGIONS_FOOTPRINTS_H
#define APPROX_LLVM_PASSES_REGIONS_FOOTPRINTS_H

#include "llvm/IR/PassManager.h"

namespace approx {

/// The first takes the control block, the `idle::Task`, whether one thread runs all of it, and
/// whether the directive has a threshold.
constexpr llvm::StringLiteral IterationBegins = "__approx_iteration_begins",
                              IterationEnds = "__approx_iteration_ends";

struct FootprintsPass : llvm::PassInfoMixin<FootprintsPass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);
};

} // namespace approx

#endif
