// Makes the writes of an iteration under `idle` tell whether they change memory.
#ifndef APPROX_LLVM_PASSES_REGIONS_STORECHANGES_H
#define APPROX_LLVM_PASSES_REGIONS_STORECHANGES_H

#include "approx/Idle.h"
#include "support/Emitter.h"

namespace approx {

/// `Moved` is null for bytes of no type.
idle::Content contentOf(const llvm::Type *Moved);

/// Whether doing an atomic twice differs from doing it once. Null where it never does.
llvm::Value *accumulates(llvm::Instruction &Access);

class StoreChanges {
public:
  /// `Ends` are where the `Iteration`'s instructions end.
  StoreChanges(llvm::Value *Visit, llvm::ArrayRef<llvm::Instruction *> Iteration,
               llvm::ArrayRef<llvm::Instruction *> Ends);

  /// A store or an atomic, in the order of its block. `Adds` is what `accumulates` gave.
  void watch(llvm::Instruction &Write, llvm::Value *Pointer, llvm::Value *Extent,
             llvm::Value *Adds);
  /// When nothing more is to be put beside the stores.
  void finish() const;

private:
  llvm::Value *const Visit;
  /// For each block, the latest loads of old values: the first, and how many.
  llvm::DenseMap<llvm::BasicBlock *, std::pair<llvm::Instruction *, int>> Batches;
  /// The stores to places that are written again. The first to each maps to the iteration's end,
  /// and the others to null.
  llvm::DenseMap<llvm::Instruction *, llvm::Instruction *> Rewrites;
  /// Those first stores, and their old values.
  llvm::SmallVector<std::pair<llvm::StoreInst *, llvm::Value *>> Waiting;

  llvm::Value *loadOld(llvm::StoreInst &Store);
  void compare(llvm::Instruction *Before, llvm::Value *Pointer, llvm::Value *Extent,
               llvm::Value *Old, llvm::Value *New) const;
};

} // namespace approx

#endif
