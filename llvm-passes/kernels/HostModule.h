// The host's half of a file: lowers its regions, routes its launches through the runtime, and tells
// the runtime of its regions and kernels.
#ifndef APPROX_LLVM_PASSES_KERNELS_HOSTMODULE_H
#define APPROX_LLVM_PASSES_KERNELS_HOSTMODULE_H

#include "kernels/Manifest.h"
#include "support/BuildOptions.h"

namespace approx {

/// The device is compiled between the host's two halves, so it finds out what the host will
/// register by starting on the host's IR itself.
Manifest readManifest(const BuildOptions &OfDevice, llvm::LLVMContext &ForErrors);

void lowerHostModule(llvm::Module &Host, const BuildOptions &Options);

/// Each parallel region is a launch to the guards of host code, and to state that outlives a call.
void announceParallelRegions(llvm::Module &Host);

} // namespace approx

#endif
