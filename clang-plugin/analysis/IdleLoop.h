// Whether `idle` can skip a loop's iterations, and the reductions that a skipped one has a share
// in.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_IDLELOOP_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_IDLELOOP_H

#include "analysis/Accesses.h"
#include "analysis/LoopNest.h"
#include "approx/Idle.h"

namespace approx {

struct IdleLoop {
  /// Reports what is wrong, and then returns nothing.
  static std::optional<IdleLoop> find(const Directive &D, const LoopNest &Nest,
                                      const Builder &Build, Diagnostics &Diags);

  struct Reduction {
    /// As the loop's body names it.
    clang::DeclRefExpr *Variable;
    idle::Operator Combines;
  };
  llvm::SmallVector<Reduction> Reductions;
  /// Calls of functions that may yet get a body.
  std::vector<SideEffect> OpenCalls;
};

} // namespace approx

#endif
