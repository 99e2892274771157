// A region's blocks, given one way in and one way out, so that each technique can wrap them.
// They stay in their function: a region may `return`, `break` or unwind, which an outlined one
// could not.
#ifndef APPROX_LLVM_PASSES_REGIONS_REGION_H
#define APPROX_LLVM_PASSES_REGIONS_REGION_H

#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"

namespace approx {

class Region {
public:
  /// The blocks outside a hook's `else` branch that it leads to. They stay the same while other
  /// regions are lowered, so one dominator tree serves all of a function's.
  using Border = llvm::SmallVector<llvm::WeakVH, 4>;
  static Border borderOf(llvm::CallInst *Hook, const llvm::DominatorTree &Dominators);

  static llvm::SmallVector<llvm::BasicBlock *> blocksOf(llvm::CallInst *Hook,
                                                        const Border &Outside);

  /// Takes the `else` branch of an enter or iterate hook, and erases the hook.
  Region(llvm::CallInst *Hook, const Border &Outside);

  /// Each holds only a jump.
  struct Layer {
    llvm::BasicBlock *Before;
    /// Jump here to run what the layer wraps.
    llvm::BasicBlock *Inside;
    /// Jump here to skip it.
    llvm::BasicBlock *After;
  };

  /// Adds a layer round all the earlier ones.
  Layer wrap();

  /// The statement's own blocks. The first is its entry.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Blocks; }

  /// Another copy of the statement's blocks, which nothing enters yet.
  llvm::SmallVector<llvm::BasicBlock *> duplicate() const;

private:
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  llvm::BasicBlock *Entry, *Exit;

  void funnelExits(llvm::BasicBlock *End);
};

/// One instruction in a block of its own, so that copies can run in its place.
struct Fork {
  explicit Fork(llvm::Instruction &I);

  /// Another copy of the instruction's block, which nothing enters yet.
  llvm::BasicBlock *duplicate() const;

  llvm::BasicBlock *Before, *After;

private:
  llvm::Instruction &Original;
  llvm::PHINode *Result = nullptr;
};

} // namespace approx

#endif
