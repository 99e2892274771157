// Shrinks a perforated loop to its slots, and maps each slot back to an iteration.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_LOOPHOOKS_H
#define APPROX_CLANG_PLUGIN_REWRITE_LOOPHOOKS_H

#include "ast/Builder.h"
#include "ast/Diagnostics.h"

#include "clang/AST/StmtOpenMP.h"

namespace approx {

/// What the loop's body needs to know of the loop.
struct HookedLoop {
  clang::Expr *Site;
  clang::Expr *Position;
  clang::Expr *Trips;
  bool Sequential;
  /// Sets the counters from the index hook.
  llvm::SmallVector<clang::Stmt *> Updates;
};

/// `Site` is a call of the site hook.
HookedLoop hookOpenMPLoop(clang::OMPLoopDirective *Loop, clang::Expr *Site, const Builder &Build);
std::optional<HookedLoop> hookSequentialLoop(clang::Stmt *Loop, clang::Expr *Site,
                                             const Builder &Build, Diagnostics &Diags);

} // namespace approx

#endif
