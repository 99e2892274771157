// Turns each marker into the hooks of include/approx/Hooks.def, before Clang generates code.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_REWRITER_H
#define APPROX_CLANG_PLUGIN_REWRITE_REWRITER_H

#include "analysis/Structure.h"
#include "rewrite/Unit.h"

namespace approx {

/// A marker's ancestors, and for each the function, lambda or OpenMP region that it stands in.
struct Surroundings {
  llvm::SmallVector<clang::Stmt *> Statements;
  llvm::SmallVector<clang::DeclContext *> Owners;
  clang::DeclContext *Owner;
};

void rewriteMarker(clang::IfStmt *Marker, const Surroundings &Around, Unit &File);

} // namespace approx

#endif
