// From item hooks to the `Layout` and the `Run`s that the runtime reads.
#ifndef APPROX_LLVM_PASSES_REGIONS_ITEMS_H
#define APPROX_LLVM_PASSES_REGIONS_ITEMS_H

#include "support/Emitter.h"
#include "support/Hooks.h"

namespace approx {

/// The item hooks of one site that have one of some roles.
class Items {
public:
  Items(llvm::ArrayRef<llvm::CallInst *> All, unsigned Roles);

  bool empty() const { return Hooks.empty(); }
  size_t size() const { return Hooks.size(); }
  llvm::CallInst *hookOf(const Scalar &Own) const { return Hooks[Own.Run]; }
  bool hasType(ScalarType Type) const;

  /// Makes each hook fill its place in an array of `Run`s.
  void storeRuns(llvm::Value *Runs) const;

  /// A `Scalar` for each value of the items that have one of `Roles`, and for each unknown length.
  std::vector<Scalar> scalars(unsigned Roles) const;
  /// A `Scalar` for each item's address.
  std::vector<Scalar> addresses() const;
  /// One `Scalar` for each item, whatever its length.
  std::vector<Scalar> types() const;

private:
  llvm::SmallVector<llvm::CallInst *> Hooks;
};

/// Fills in the counts of `Head`.
llvm::Constant *emitLayout(llvm::Module &M, Layout Head, llvm::ArrayRef<Scalar> Keys,
                           llvm::ArrayRef<Scalar> Results);

} // namespace approx

#endif
