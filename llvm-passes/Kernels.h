// A kernel with regions has three versions: the exact one, which is plain Clang's; one with the
// clauses as written, folded into it; and one that takes orders, for configurations and reports.
// One with a guard has a fourth: as written, and checked. The host picks at each launch.
#ifndef APPROX_LLVM_PASSES_KERNELS_H
#define APPROX_LLVM_PASSES_KERNELS_H

#include "Lowering.h"
#include "Precision.h"

#include "llvm/ADT/SetVector.h"

#include <map>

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
};

/// Kernels.cpp: makes the manifest's versions, and marks the original kernels as exact.
/// Returns the new kernels, in the manifest's order; null for one that the device lacks.
std::vector<llvm::Function *> makeKernelVersions(llvm::Module &Device, const Manifest &Wanted);

/// Launches.cpp: routes the host's launches through the runtime, and registers the regions.
class HostLaunches {
public:
  /// Call it while the hooks are there.
  explicit HostLaunches(llvm::Module &Host);

  /// Call it while the marks of `precision` are there.
  Manifest rewrite(const llvm::StringSet<> &Roaming);

private:
  struct Kernel {
    llvm::SmallSetVector<llvm::GlobalVariable *, 4> Slots;
    uint64_t Shape = 0;
    bool IsGuarded = false;
  };
  struct KnownRegion {
    Descriptor Compiled;
    std::string Description;
    bool InKernel = false;
  };

  llvm::Module &Host;
  std::map<std::string, KnownRegion> Regions;
  llvm::StringMap<Kernel> Kernels;
  Manifest Registered;

  llvm::Constant *versionId(const KernelVersion &Wanted);
  llvm::Constant *entryFor(llvm::CallInst &Launch);
  void registerRegions(const llvm::StringSet<> &Roaming);
};

} // namespace approx

#endif
