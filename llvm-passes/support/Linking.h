// Brings in the code that the rewritten module calls.
#ifndef APPROX_LLVM_PASSES_SUPPORT_LINKING_H
#define APPROX_LLVM_PASSES_SUPPORT_LINKING_H

#include "support/CallTree.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace approx {

/// Where this plugin lies, and with it the runtime and the specializer.
std::string ownFolder();

/// Defines, as internal, those functions of a bitcode file that the module declares.
void linkNeeded(llvm::Module &M, llvm::StringRef Path);

/// On the functions of a kernel's host version that was made for the clauses as written.
constexpr llvm::StringLiteral FallbackAttribute = "approx-fallback";

/// Links the runtime's bitcode for the module's target, and inlines every call of it. The
/// optimizer would too, but only after it has decided each kernel's execution mode.
/// Returns the functions that it went into.
FunctionSet inlineRuntime(llvm::Module &M);

/// OpenMP's optimizer comes next, and takes several times as long on the runtime's code as it is
/// inlined.
void tidyRuntime(const FunctionSet &Functions, llvm::FunctionAnalysisManager &Analyses);

/// Runs after full unrolling. A loop of the runtime's that is still a loop was too large, which is
/// nothing for LLVM to warn the user of.
struct DropUnrollHintsPass : llvm::PassInfoMixin<DropUnrollHintsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &);
};

} // namespace approx

#endif
