// Routes the host's launches through the runtime, and registers the regions.
#ifndef APPROX_LLVM_PASSES_LAUNCHES_H
#define APPROX_LLVM_PASSES_LAUNCHES_H

#include "Kernels.h"

#include <map>

namespace approx {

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
    bool IsGuarded = false, HasWrittenClauses = false;
    /// All that its `auto` regions offer.
    uint32_t Offered = 0;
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

  /// Adds the name of each version to `Versions`.
  llvm::Constant *entryFor(llvm::CallInst &Launch, std::vector<std::string> &Versions);
  llvm::Constant *narrowKernelsFor(llvm::CallInst &Launch, llvm::ArrayRef<std::string> Versions);
  void registerRegions(const llvm::StringSet<> &Roaming);
};

/// The variable by whose address the host launches a kernel. Registers it on first use.
llvm::Constant *kernelId(llvm::Module &Host, llvm::StringRef Kernel);

} // namespace approx

#endif
