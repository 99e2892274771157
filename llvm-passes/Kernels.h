// A kernel with regions has three versions: the exact one, which is plain Clang's; one with the
// clauses as written, folded into it; and one that takes orders, for configurations and reports.
// One with a guard has a fourth: as written, and checked. One with `auto` has lean ones, for the
// common choices. The host picks at each launch.
#ifndef APPROX_LLVM_PASSES_KERNELS_H
#define APPROX_LLVM_PASSES_KERNELS_H

#include "Lowering.h"
#include "Precision.h"
#include "Storage.h"

#include "llvm/ADT/SetVector.h"

namespace approx {

struct KernelVersion {
  std::string Kernel;
  Version Kind;
  /// Of a region on the host that surrounds the launch.
  Mode Surrounding;
  bool Walks;

  std::string suffix() const;
};

/// What the host registers with OpenMP. A device image that lacks any of it does not load.
struct Manifest {
  std::vector<KernelVersion> Versions;
  std::vector<std::string> Slots;
  FileStorage Stored;
};

/// Makes the manifest's versions, and marks the original kernels as exact.
/// Returns the new kernels, in the manifest's order; null for one that the device lacks.
std::vector<llvm::Function *> makeKernelVersions(llvm::Module &Device, const Manifest &Wanted);

/// Gives a kernel's copy the environment and the annotations that make it a kernel.
void copyKernelProperties(llvm::Function &Original, llvm::Function &Copy);

} // namespace approx

#endif
