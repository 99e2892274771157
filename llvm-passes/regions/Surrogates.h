// `memo(table)` and `memo(model)`: layers that give a region's results from its keys.
#ifndef APPROX_LLVM_PASSES_REGIONS_SURROGATES_H
#define APPROX_LLVM_PASSES_REGIONS_SURROGATES_H

#include "regions/Lowering.h"

namespace approx {

class SurrogateRegion {
public:
  SurrogateRegion(llvm::CallInst *Enter, const LoweredSite &Site);

  /// The copy that fills a table. Call it before any layer is added.
  void copyExactCode(const Region &R);
  void addLayers(Region &R);

private:
  const LoweredSite &Site;
  RegionInfo Info;
  Items Listed;
  llvm::Value *Runs = nullptr;
  std::vector<Scalar> Keys, Results;
  llvm::SmallVector<llvm::BasicBlock *> Copy;

  bool isInPlace(const Scalar &Key) const;
  /// The arguments that every call of the runtime starts with.
  llvm::SmallVector<llvm::Value *> argumentsFor(Emitter &Emit, llvm::ArrayRef<Scalar> Ordered,
                                                int KeysInPlace) const;
  std::string entry(llvm::StringRef Name) const;
  bool isLarge() const { return int64_t(Keys.size() + Results.size()) > MostUnrolledWords; }
  void addTable(Region &R);
  void addModel(Region &R) const;
};

/// A load of `Address` is to give `Value` instead.
struct Substitute {
  llvm::Value *Address, *Value;
};

/// Substitution.cpp: changes what the blocks from `First` up to `End` read, and what they call.
void substituteLoads(llvm::BasicBlock *First, llvm::BasicBlock *End,
                     llvm::ArrayRef<Substitute> Substitutes);

} // namespace approx

#endif
