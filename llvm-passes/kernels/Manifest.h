// What a file registers with OpenMP beside Clang's own kernels. A device image that lacks any of it
// does not load, so the host and each device work it out alike, from the host's IR.
#ifndef APPROX_LLVM_PASSES_KERNELS_MANIFEST_H
#define APPROX_LLVM_PASSES_KERNELS_MANIFEST_H

#include "approx/Kernels.h"
#include "kernels/Specialize.h"
#include "kernels/Survey.h"

namespace approx {

struct PlannedVersion {
  /// The same as the kernel's for plain Clang's version.
  std::string Name;
  VersionKind Kind;
  uint32_t Surrounding;
  /// Its copies for narrow arrays, by name.
  std::vector<std::pair<std::string, FormatGuess>> Narrow;
};

struct PlannedKernel {
  std::string Name;
  uint64_t Flags;
  std::vector<PlannedVersion> Versions;

  KernelRequest requestFor(const PlannedVersion &Version) const;
};

struct Manifest {
  /// Empty if the file has no kernels.
  std::string FileId;
  std::vector<PlannedKernel> Kernels;
  /// The regions that have a control block on the devices.
  std::vector<uint64_t> Regions;
  /// All that its regions have, and all that are in force without a configuration.
  uint32_t Techniques = 0, Written = 0;
};

// Call these once the host's general code is lowered, when each launch bears the mode round it.

/// Those that the file itself calls without a configuration.
FunctionSet functionsRunAsWritten(llvm::Module &Host);
PlannedKernel planVersions(const KernelSurvey &Kernel, llvm::StringRef FileId,
                           const FunctionSet &RunAsWritten);

} // namespace approx

#endif
