// Replaces a function's hooks with calls of the runtime. Each technique has a file of its own.
#ifndef APPROX_LLVM_PASSES_LOWERING_H
#define APPROX_LLVM_PASSES_LOWERING_H

#include "Items.h"
#include "Region.h"
#include "State.h"

#include "llvm/ADT/StringSet.h"

namespace approx {

/// How a function treats its regions. Those outside any kernel's own call tree are `Configured`.
enum class Version { Exact, Written, Checked, Configured, FirstLean };

inline Version leanVersion(int Index) { return Version(int(Version::FirstLean) + Index); }
/// One of `LeanChoices`, or 0.
inline uint32_t leanChoiceOf(Version V) {
  return V < Version::FirstLean ? 0 : LeanChoices[int(V) - int(Version::FirstLean)];
}

void setVersion(llvm::Function &F, Version V);
Version versionOf(const llvm::Function &F);

/// Takes from the function's `auto` regions the techniques that its version does not hold.
void limitOffers(llvm::Function &F);

/// A site hook, as the techniques see it.
struct LoweredSite {
  Directive Source;
  /// The runtime's `Site`.
  llvm::Value *Handle;
  llvm::SmallVector<llvm::CallInst *> ItemHooks;
  /// Whether a configuration may choose its arithmetic, and have its visits counted.
  bool Configurable;
  /// Whether every visit has the one arithmetic.
  bool IsSettled;
  /// What this version holds of it.
  uint32_t Techniques;
  FloatFormat Format;
};

/// Adds the slots of the regions whose state roams to `Roaming`.
void lowerFunction(llvm::Function &F, llvm::StringSet<> &Roaming);

/// Perforation.cpp: the iterate hook, and the probe hook if the loop has one.
void lowerIteration(llvm::CallInst *Iterate, const Region::Border &Border, llvm::CallInst *Probe,
                    const LoweredSite &Site);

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
