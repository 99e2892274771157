// The calls that LLVM 19 and LLVM 22 spell differently.
#ifndef APPROX_LLVM_PASSES_SUPPORT_VERSIONS_H
#define APPROX_LLVM_PASSES_SUPPORT_VERSIONS_H

#include "approx/OpenMPAbi.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace approx {

/// What `GEPOperator::collectOffset` fills.
using OffsetTerms =
    std::conditional_t<APPROX_LLVM == 19, llvm::MapVector<llvm::Value *, llvm::APInt>,
                       llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4>>;

inline llvm::Intrinsic::ID intrinsicNamed(llvm::StringRef Name) {
#if APPROX_LLVM == 19
  return llvm::Function::lookupIntrinsicID(Name);
#else
  return llvm::Intrinsic::lookupIntrinsicID(Name);
#endif
}

/// Of `llvm.lifetime.start` or `end`, which in LLVM 19 have a size before it.
inline llvm::Value *variableOfLifetime(const llvm::Instruction &Marker) {
  return Marker.getOperand(APPROX_LLVM == 19 ? 1 : 0);
}

/// Returns the place for its body, and its counter.
inline std::pair<llvm::Instruction *, llvm::Value *> insertCountedLoop(llvm::Value *Count,
                                                                       llvm::Instruction *Before) {
#if APPROX_LLVM == 19
  return llvm::SplitBlockAndInsertSimpleForLoop(Count, Before);
#else
  return llvm::SplitBlockAndInsertSimpleForLoop(Count, Before->getIterator());
#endif
}

/// Registers a kernel with libomptarget, or a variable if it has a size.
inline void addOffloadEntry(llvm::GlobalVariable &Address, llvm::StringRef Name, uint64_t Size) {
#if APPROX_LLVM == 19
  llvm::offloading::emitOffloadingEntry(*Address.getParent(), &Address, Name, Size, 0, 0,
                                        openmp::EntrySection);
#else
  llvm::offloading::emitOffloadingEntry(*Address.getParent(), llvm::object::OFK_OpenMP, &Address,
                                        Name, Size, 0, 0, nullptr, openmp::EntrySection);
#endif
}

} // namespace approx

#endif
