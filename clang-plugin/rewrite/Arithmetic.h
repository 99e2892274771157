// The front end's part of `precision`. The passes do the narrowing.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_ARITHMETIC_H
#define APPROX_CLANG_PLUGIN_REWRITE_ARITHMETIC_H

#include "analysis/Structure.h"
#include "ast/Builder.h"
#include "parse/Directive.h"

namespace approx {

/// Marks each update of a variable that `keep` or an OpenMP reduction names.
bool markKeptUpdates(const Directive &D, clang::Stmt *Region, Ancestors Outside,
                     const Builder &Build, Diagnostics &Diags);

} // namespace approx

#endif
