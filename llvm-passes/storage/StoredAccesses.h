// Makes a copy of a kernel decode the tagged pointers of include/approx/NarrowArrays.h.
#ifndef APPROX_LLVM_PASSES_STORAGE_STOREDACCESSES_H
#define APPROX_LLVM_PASSES_STORAGE_STOREDACCESSES_H

#include "storage/PointerFlow.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace approx {

/// `Roots` are the flow's, with their formats. `Members` is a `Retarget` for each.
void decodeAccesses(const PointerFlow &Flow, llvm::ArrayRef<PointerUse> Roots,
                    llvm::ValueToValueMapTy &Copies, llvm::Constant *Members);

} // namespace approx

#endif
