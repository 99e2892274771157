// Where a thread keeps what it remembers of a region between visits. Wherever possible that is a
// local of the function that the thread starts in, which the optimizer turns into registers.
#ifndef APPROX_LLVM_PASSES_REGIONS_STATE_H
#define APPROX_LLVM_PASSES_REGIONS_STATE_H

#include "support/Emitter.h"
#include "support/Hooks.h"

namespace approx {

/// The enter hooks of the regions that have state.
llvm::SmallVector<llvm::CallInst *> statefulRegionsIn(llvm::Function &F);

/// Inlines each of the functions that has such a region into its callers, as far as the state must
/// last. Returns the functions that then have regions.
FunctionSet inlineStatefulRegions(FunctionSet WithRegions);

/// A `Memory`, and the words of a technique's table.
struct State {
  llvm::Value *Header;
  llvm::Value *Words;
};

/// The states of one function's regions. Make it before the function's blocks change.
class StateHomes {
public:
  explicit StateHomes(llvm::Function &F);

  /// Whether the region's state must outlive a call of the function.
  bool outlivesCall(const llvm::CallInst *Enter) const { return Persistent.count(Enter); }

  /// `Site` is the runtime's. Call it before the hook is erased.
  State stateOf(llvm::CallInst *Enter, llvm::Value *Site, uint64_t Words);

private:
  llvm::SmallPtrSet<const llvm::CallInst *, 4> Persistent;
  /// By instance: copies of a region that inlining made share their state.
  llvm::DenseMap<uint32_t, State> Locals;
};

} // namespace approx

#endif
