// A directive with the code that it governs, and the code round that.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_PLACEDDIRECTIVE_H
#define APPROX_CLANG_PLUGIN_REWRITE_PLACEDDIRECTIVE_H

#include "analysis/IdleLoop.h"
#include "analysis/LoopNest.h"
#include "rewrite/Rewriter.h"

namespace approx {

struct PlacedDirective {
  PlacedDirective(Directive &D, const Surroundings &Around, Unit &File)
      : D(D), Around(Around), Outside(Around.Statements), File(File), Diags(File.Diags),
        Build(File.Sema, File.Hooks, Around.Owner, D.Location), Region(D.Marker->getElse()) {}

  Directive &D;
  const Surroundings &Around;
  Ancestors Outside;
  Unit &File;
  Diagnostics &Diags;
  const Builder Build;
  clang::Stmt *Region;

  std::optional<LoopNest> Nest;
  std::optional<IdleLoop> Idling;
  /// For the statement of a `target` construct: the wrapper round that, as a place in `Outside`.
  std::optional<size_t> KernelWrapper;

  std::optional<size_t> wrapper() const { return Nest ? Nest->Wrapper : KernelWrapper; }
  /// The statement that `storage` would govern, and what builds code round that.
  clang::Stmt *whole() const {
    return wrapper() ? llvm::cast<clang::ForStmt>(Outside[*wrapper()])->getBody() : Region;
  }
  Builder buildWhole() const { return wrapper() ? Build.within(Around.Owners[*wrapper()]) : Build; }
};

} // namespace approx

#endif
