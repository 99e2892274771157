// The front end's part of `precision`. The passes do the narrowing.
#ifndef APPROX_CLANG_PLUGIN_ARITHMETIC_H
#define APPROX_CLANG_PLUGIN_ARITHMETIC_H

#include "Builder.h"
#include "Directive.h"
#include "Structure.h"

namespace approx {

/// Marks each update of a variable that `keep` or an OpenMP reduction names.
bool markKeptUpdates(const Directive &D, clang::Stmt *Region, Ancestors Outside,
                     const Builder &Build, Diagnostics &Diags);

/// The lvalue as it was before it was marked.
clang::Expr *withoutKeepMark(clang::Expr *E);

/// Warns of the constants that become zero or infinite in the region's type.
void checkConstants(const Directive &D, clang::Stmt *Region, const clang::ASTContext &Context,
                    Diagnostics &Diags);

} // namespace approx

#endif
