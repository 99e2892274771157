// A kernel with too many inputs for a table may have costly statements with few. Each of those gets
// a marker, as if `auto` stood above it.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_PARTS_H
#define APPROX_CLANG_PLUGIN_REWRITE_PARTS_H

#include "analysis/Structure.h"
#include "rewrite/Unit.h"

namespace approx {

/// Looks in `Body` for such statements, or without `Searches` only for those that -fapprox-config
/// names.
void markParts(const Directive &Whole, clang::Stmt *Body, Ancestors Holders, bool Searches,
               const Builder &Build, Unit &File);

} // namespace approx

#endif
