// Walks a region and all that it calls, as far as its `precision` would reach.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_REACH_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_REACH_H

#include "clang/Sema/Sema.h"

namespace approx {

struct Reached {
  clang::Stmt *S;
  /// The function that holds it, if that is not the region's.
  const clang::FunctionDecl *Callee;
  /// The last call that the user wrote on the way.
  clang::SourceLocation Call;
  /// The way led through a `target` construct.
  bool IsLaunched;

  /// In the user's code: the statement, or else the call that leads to it.
  clang::SourceLocation shown(const clang::SourceManager &Sources) const;
};

/// The rewritten markers of the regions that an outer `precision` does not enter.
using ShieldedMarkers = llvm::SmallPtrSetImpl<const clang::Stmt *>;

/// `Visit` returns whether to look inside. A function is entered once on the host, and once in
/// kernels.
void walkReach(clang::Stmt *Region, const ShieldedMarkers &Shielded, clang::Sema &Sema,
               llvm::function_ref<bool(const Reached &)> Visit);

} // namespace approx

#endif
