// Finds the arrays of `storage` in the map clauses of the construct below it.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_ARRAYHOOKS_H
#define APPROX_CLANG_PLUGIN_REWRITE_ARRAYHOOKS_H

#include "ast/Builder.h"
#include "parse/Directive.h"

#include "clang/AST/StmtOpenMP.h"

namespace approx {

/// The `target`, `target data` or `target enter data` that `Region` consists of, or null.
clang::OMPExecutableDirective *mappingConstruct(clang::Stmt *Region);

/// `DescriptorText::Arrays`: as the clause lists them, or would if `auto` were written out.
std::string storedArrayNames(const Directive &D, clang::Stmt *Region, const Builder &Build);

/// Appends an array hook for each array. Under `auto`, those are all that could be narrowed.
/// Reports what is wrong, and then returns false.
bool writeStoredArrays(const Directive &D, clang::Stmt *Region, clang::Expr *Site,
                       const Builder &Build, Diagnostics &Diags,
                       llvm::SmallVectorImpl<clang::Stmt *> &Into);

// These take an item of a `map`, `to` or `from` clause.

clang::Expr *withoutSections(clang::Expr *E);
/// As a directive or a configuration would name it, with its macros expanded.
std::string nameOf(clang::Expr *Mapped, const clang::ASTContext &Context);
/// Whether its address can be taken once more, before the construct.
bool isNameable(clang::Expr *Mapped, const Builder &Build);
/// The lvalue that it starts with.
clang::Expr *firstElement(clang::Expr *Mapped, const Builder &Build);

} // namespace approx

#endif
