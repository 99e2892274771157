// OpenMP tells its runtime only of bytes. The tools compare what a program maps, and need its names
// and its types.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_DESCRIPTIONS_H
#define APPROX_CLANG_PLUGIN_REWRITE_DESCRIPTIONS_H

#include "rewrite/Unit.h"

namespace approx {

/// Puts describe hooks before each construct in `Body` that maps or copies. Call it after the
/// markers are rewritten.
void describeMappings(clang::Stmt *Body, clang::DeclContext *Owner, Unit &File);

} // namespace approx

#endif
