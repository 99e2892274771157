// A device's half of a file: saves its IR, and makes the versions that the host registers.
#ifndef APPROX_LLVM_PASSES_KERNELS_DEVICEMODULE_H
#define APPROX_LLVM_PASSES_KERNELS_DEVICEMODULE_H

#include "kernels/Manifest.h"
#include "support/BuildOptions.h"

namespace approx {

/// The kernel through which the host finds the file's `SavedModule` on a device. A variable would
/// not do: under unified shared memory, OpenMP overwrites those that the host registers.
std::string locatorName(llvm::StringRef FileId);

class DeviceFile {
public:
  explicit DeviceFile(Manifest Wanted) : Wanted(std::move(Wanted)) {}

  /// Returns false if the file has no regions.
  bool lower(llvm::Module &Device, const BuildOptions &Options);
  /// After inlining: makes the narrow versions, and gives the `SavedModule` its summaries.
  void summarize(llvm::Module &Device);

private:
  const Manifest Wanted;
  /// For each narrow version, by its name.
  llvm::StringMap<std::unique_ptr<llvm::Function>> Reserved;
};

} // namespace approx

#endif
