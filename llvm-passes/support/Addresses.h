// Addresses in an array whose cells have shrunk.
#ifndef APPROX_LLVM_PASSES_SUPPORT_ADDRESSES_H
#define APPROX_LLVM_PASSES_SUPPORT_ADDRESSES_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"

namespace approx {

/// A pointer as a base plus a whole number of cells.
class CellAddress {
public:
  CellAddress(llvm::Value *Pointer, unsigned CellSize, const llvm::DataLayout &Layout);

  llvm::Value *base() const { return Base; }
  /// The number of cells. Each term is scaled by itself, so that constants still fold into the
  /// instructions and loops still step by addition.
  llvm::Value *index(llvm::IRBuilder<> &Build) const;

private:
  llvm::Value *Base;
  const unsigned CellSize;
  /// In bytes.
  llvm::MapVector<llvm::Value *, llvm::APInt> Terms;
  int64_t Constant = 0;
};

} // namespace approx

#endif
