// What a region, and all that it calls, does with reals.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_REALS_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_REALS_H

#include "analysis/Reach.h"

#include "llvm/ADT/MapVector.h"

namespace approx {

struct RealsSurvey {
  /// In bytes, of any operation that is not folded.
  uint32_t WidestReal = 0;
  bool LaunchesKernels = false;
  /// It calls a function whose body may yet follow.
  bool IsIncomplete = false;
  /// The variables that are set, with the first statement that does arithmetic for each, if any.
  llvm::MapVector<llvm::StringRef, clang::SourceLocation> Computed;
  /// Outside kernels: loops whose conditions compare reals, and calls that read a clock.
  llvm::SmallVector<clang::SourceLocation> RealLoops, Timers;
};

RealsSurvey surveyReals(clang::Stmt *Region, const ShieldedMarkers &Shielded, clang::Sema &Sema,
                        Templates Pending);

} // namespace approx

#endif
