// Follows a kernel's pointers from its parameters to its loads and stores: through locals, structs,
// calls and OpenMP's regions. It takes no heed of order or of who calls, so it may find too much.
#ifndef APPROX_LLVM_PASSES_STORAGE_POINTERFLOW_H
#define APPROX_LLVM_PASSES_STORAGE_POINTERFLOW_H

#include "approx/NarrowArrays.h"
#include "support/CallTree.h"

#include "llvm/ADT/MapVector.h"

namespace approx {

/// A *root* is a pointer parameter, or a pointer that is loaded from a fixed place behind a root.
struct PointerFlow {
  /// `Code` is the kernel, and then all the functions that it refers to.
  explicit PointerFlow(const FunctionSet &Code);

  std::vector<PointerUse> Roots;
  /// For each root: the name of the parameter or the member, as far as Clang has left one.
  std::vector<llvm::StringRef> Names;
  /// Memory is touched through some other pointer.
  bool HasUnknownAccesses = false;

  /// A pointer operand of a load, a store, a copy or a clearing.
  struct Access {
    llvm::SmallVector<int, 2> Roots;
    /// It may point to something else too, such as a local.
    bool HasOthers = false;
  };
  llvm::MapVector<llvm::Use *, Access> Accesses;
  /// The loads that may give a root which is a member.
  llvm::MapVector<llvm::Instruction *, llvm::SmallSetVector<int, 2>> MemberLoads;

  bool canBeNarrow(int Root) const { return Roots[Root].canBeNarrow(); }
};

} // namespace approx

#endif
