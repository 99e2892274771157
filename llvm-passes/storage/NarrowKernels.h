// Tells what a kernel does through its pointers, and copies it for arrays in narrow formats. This
// runs after inlining, where the pointers are easiest to follow and a copy costs least.
#ifndef APPROX_LLVM_PASSES_STORAGE_NARROWKERNELS_H
#define APPROX_LLVM_PASSES_STORAGE_NARROWKERNELS_H

#include "storage/KernelClosure.h"
#include "storage/PointerFlow.h"

namespace approx {

/// One version of a kernel, as the host's runtime needs to know it.
struct SummarizedKernel {
  llvm::Function *Kernel;
  std::vector<PointerUse> Pointers;
  bool HasUnknownAccesses;
  /// A `Retarget` for each pointer. Null if no member is narrow.
  llvm::GlobalVariable *Members = nullptr;
};

class KernelPointers {
public:
  explicit KernelPointers(llvm::Function &Kernel);

  const PointerFlow &flow() const { return Flow; }
  SummarizedKernel summary() const {
    return {Closure.Code.front(), Flow.Roots, Flow.HasUnknownAccesses};
  }

  /// `Formats` has one for each root. Those that the kernel cannot take narrow stay wide.
  SummarizedKernel copyNarrow(std::unique_ptr<llvm::Function> Reserved,
                              llvm::ArrayRef<FloatFormat> Formats) const;

private:
  KernelClosure Closure;
  PointerFlow Flow;
};

} // namespace approx

#endif
