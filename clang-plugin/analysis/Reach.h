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

struct ShieldedMarkers {
  /// The rewritten markers of the regions that an outer `precision` does not enter.
  const llvm::SmallPtrSetImpl<const clang::Stmt *> &Rewritten;
  /// The region's own, which lies inside it if it is a loop.
  const clang::Stmt *Own;
};

/// Instantiating a template early changes the order in which lambdas get their names. So the host
/// and the devices must do it alike, or wait for the file's end.
enum class Templates { Instantiate, PassOver };

/// `Visit` returns whether to look inside. A function is entered once on the host, and once in
/// kernels.
void walkReach(clang::Stmt *Region, const ShieldedMarkers &Shielded, clang::Sema &Sema,
               Templates Pending, llvm::function_ref<bool(const Reached &)> Visit);

} // namespace approx

#endif
