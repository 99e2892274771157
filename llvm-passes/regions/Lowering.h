// Replaces a function's hooks with calls of the runtime. Each technique has a file of its own.
#ifndef APPROX_LLVM_PASSES_REGIONS_LOWERING_H
#define APPROX_LLVM_PASSES_REGIONS_LOWERING_H

#include "regions/Items.h"
#include "regions/Region.h"
#include "regions/State.h"

#include "llvm/ADT/DenseSet.h"

namespace approx {

/// A site hook, as the techniques see it.
struct LoweredSite {
  Directive Source;
  /// The runtime's `Site`.
  llvm::Value *Handle;
  llvm::SmallVector<llvm::CallInst *> ItemHooks;
  /// Whether its `if` or its guard may choose the exact code.
  bool MayRunExact;
  /// Whether the source says `only(kernels)`, and whether this code is a kernel's anyway.
  bool OnlyKernels, IsInKernel;

  /// Whether every visit has the one arithmetic.
  bool isSettled() const { return !MayRunExact && !Source.Compiled.isGeneral(); }
};

/// By their identities.
using RegionSet = llvm::DenseSet<uint64_t>;

/// Adds the regions whose state outlives a call of the function to `Persistent`.
void lowerFunction(llvm::Function &F, RegionSet &Persistent);

/// Perforation.cpp: the iterate hook, and the probe hook if the loop has one.
void lowerIteration(llvm::CallInst *Iterate, const Region::Border &Border, llvm::CallInst *Probe,
                    const LoweredSite &Site);

/// Idle.cpp: the iterate hook of a site that skips them.
bool skipsIdleBlocks(const LoweredSite &Site, const llvm::Module &M);
void lowerIdleSlot(llvm::CallInst *Iterate, const Region::Border &Border, const LoweredSite &Site);

/// TeamArrays.cpp: call it before the region is taken.
void hoistTeamArrays(llvm::CallInst *Enter, const Region::Border &Outside);

/// ArithmeticCopies.cpp: adds the region's copies in other formats. It must be the first layer.
void addArithmetic(Region &R, const LoweredSite &Site);
void shield(const Region &R);

/// Memo.cpp: the techniques that read and write a region's lists.
class ListedRegion {
public:
  ListedRegion(llvm::CallInst *Enter, const LoweredSite &Site, StateHomes &Homes);

  void addLayers(Region &R) const;

private:
  const LoweredSite &Site;
  RegionInfo Info;
  Items Listed;
  llvm::Value *Runs = nullptr;
  State Remembered = {};

  struct Table {
    uint32_t Kind;
    std::vector<Scalar> Keys, Results;
  };
  /// They share their state. Only `auto` has two, and it uses one at a time.
  llvm::SmallVector<Table, 2> Tables;

  llvm::Constant *layout(llvm::Module &M, llvm::ArrayRef<Scalar> Keys,
                         llvm::ArrayRef<Scalar> Results) const;
  uint64_t wordsOf(const Table &T) const;
  void addTable(Region &R, const Table &T) const;
  void addGuard(Region &R) const;
  void addHostEvery(Region &R) const;
};

} // namespace approx

#endif
