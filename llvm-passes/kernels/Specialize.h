// The one way to make a kernel. The build calls it for the clauses as written, and the specializer
// for whatever a running program asks.
#ifndef APPROX_LLVM_PASSES_KERNELS_SPECIALIZE_H
#define APPROX_LLVM_PASSES_KERNELS_SPECIALIZE_H

#include "regions/Choices.h"
#include "regions/Lowering.h"

namespace approx {

struct KernelRequest {
  /// Without them the code is general: it holds every technique, and reads its settings as it runs.
  std::optional<Choices> Chosen;
  /// The `arithmeticKey` of a region on the host round the launch.
  uint32_t Surrounding = 0;
  /// Whether the host sizes the launch so that each warp walks a run of iterations.
  bool Walks = false;
};

/// Replaces the hooks that only carry values. Call it before all else.
void prepareHooks(llvm::Module &M);

/// Gives each kernel its own copy of the functions that lead to regions, which others may lower as
/// they like. Returns those copies, and the kernels.
FunctionSet isolateKernels(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Kernels);

/// Makes a new kernel from one that still has its hooks. Its arithmetic is only marked, and its
/// calls of the runtime are not yet inlined. storage/NarrowKernels.h gives it narrow arrays later.
llvm::Function *specialize(llvm::Function &Kernel, const KernelRequest &Request,
                           const llvm::Twine &Name, RegionSet &Persistent);

/// Lowers the regions of all other functions than `Isolated`, as general code. Returns the
/// techniques of each such region, by its identity.
llvm::DenseMap<uint64_t, uint32_t> lowerGeneralCode(llvm::Module &M, const FunctionSet &Isolated,
                                                    RegionSet &Persistent);

} // namespace approx

#endif
