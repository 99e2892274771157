// Marks that stay with a loop through the optimizer.
#ifndef APPROX_LLVM_PASSES_SUPPORT_LOOPMARKS_H
#define APPROX_LLVM_PASSES_SUPPORT_LOOPMARKS_H

#include "llvm/IR/Function.h"

namespace approx {

/// Adds `Mark` to each loop of the blocks that has hints.
void markLoops(llvm::ArrayRef<llvm::BasicBlock *> Blocks, llvm::StringRef Mark);
void markLoops(llvm::Function &F, llvm::StringRef Mark);

/// A loop with this mark keeps its hints, but draws no warning where LLVM cannot follow them. It is
/// a copy of one that does, or it has a region in it, which may be all that stands in the way.
constexpr llvm::StringLiteral QuietLoop = "approx.quiet";
/// Makes it so.
void filterLoopWarnings(llvm::LLVMContext &Context);

} // namespace approx

#endif
