// Replaces a function's hooks with calls of the runtime. Each technique has a file of its own.
#ifndef APPROX_LLVM_PASSES_LOWERING_H
#define APPROX_LLVM_PASSES_LOWERING_H

#include "Items.h"
#include "Region.h"
#include "State.h"

#include "llvm/ADT/StringSet.h"

namespace approx {

/// How a function treats its regions. Those outside any kernel's own call tree are `Configured`.
enum class Version { Exact, Written, Checked, Configured };

void setVersion(llvm::Function &F, Version V);
Version versionOf(const llvm::Function &F);

/// A site hook, as the techniques see it.
struct LoweredSite {
  Directive Source;
  /// The runtime's `Site`.
  llvm::Value *Handle;
  llvm::SmallVector<llvm::CallInst *> ItemHooks;
  bool Configurable;
};

/// Adds the slots of the regions whose state roams to `Roaming`.
void lowerFunction(llvm::Function &F, llvm::StringSet<> &Roaming);

/// Perforation.cpp: the iterate hook, and the probe hook if the loop has one.
void lowerIteration(llvm::CallInst *Iterate, llvm::CallInst *Probe, const LoweredSite &Site);

/// Precision.cpp: adds the narrow copies. It must be the region's first layer.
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
  std::optional<Table> Stored;

  llvm::Constant *layout(llvm::Module &M, llvm::ArrayRef<Scalar> Keys,
                         llvm::ArrayRef<Scalar> Results) const;
  uint64_t wordsOf(const Table &T) const;
  void addTable(Region &R, const Table &T) const;
  void addGuard(Region &R) const;
  void addHostEvery(Region &R) const;
};

} // namespace approx

#endif
