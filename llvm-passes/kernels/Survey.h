// What the host's IR tells of each kernel, from its host version.
#ifndef APPROX_LLVM_PASSES_KERNELS_SURVEY_H
#define APPROX_LLVM_PASSES_KERNELS_SURVEY_H

#include "approx/Kernels.h"
#include "storage/FormatGuesses.h"
#include "support/Hooks.h"

namespace approx {

struct KernelSurvey {
  std::string Name;
  /// Null under -fopenmp-offload-mandatory.
  llvm::Function *OnHost;
  /// Of `KernelEntry`.
  uint64_t Flags = 0;
  /// By identity, and without their control blocks.
  llvm::MapVector<uint64_t, KernelRegion> Regions = {};
  /// Their techniques that are in force as written.
  uint32_t Written = 0;
  /// The regions in recursive functions, whose state cannot be inlined into a thread's start.
  llvm::SmallVector<uint64_t> Recursive = {};
  std::set<FormatGuess> Guesses = {};
};

/// Call it while the hooks are there.
std::vector<KernelSurvey> surveyKernels(llvm::Module &Host, bool AllAreOpen);

/// The same for the host and its devices, and different for the files of a program. It needs no
/// function's body.
std::string fileIdOf(const llvm::Module &Host);

} // namespace approx

#endif
