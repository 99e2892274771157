// Walks over the user's own code, and the variables that it names.
#ifndef APPROX_CLANG_PLUGIN_AST_TRAVERSAL_H
#define APPROX_CLANG_PLUGIN_AST_TRAVERSAL_H

#include "ast/Versions.h"

#include "clang/AST/StmtOpenMP.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace approx {

/// The user's code directly under `S`: this enters OpenMP regions and lambdas, and passes over
/// what Clang and the markers add.
void forEachChild(clang::Stmt *S, llvm::function_ref<void(clang::Stmt *)> Visit);
/// `S` and all under it.
void forEachNode(clang::Stmt *S, llvm::function_ref<void(clang::Stmt *)> Visit);

/// `target`, alone or combined.
bool isKernelConstruct(const clang::Stmt *S);
bool isLoop(const clang::Stmt *S);
/// The variable that `E` names, under parentheses and implicit casts, or null.
clang::VarDecl *variableOf(const clang::Expr *E);
bool mentions(clang::Stmt *S, const clang::ValueDecl *Variable);
std::string sourceText(const clang::Expr *E, const clang::ASTContext &Context);

/// Calls `Visit` for each use of a variable that may change it: all but plain reads.
void forEachChange(clang::Stmt *S, llvm::function_ref<void(clang::DeclRefExpr *)> Visit);

/// The variables that the construct lists in clauses of one kind.
template <class Clause>
llvm::SmallVector<clang::Expr *> listedIn(const clang::OMPExecutableDirective *Construct) {
  llvm::SmallVector<clang::Expr *> Listed;
  for (const Clause *C : Construct->getClausesOfKind<Clause>())
    llvm::append_range(Listed, itemsOf(const_cast<Clause *>(C)));
  return Listed;
}

/// The variable or member that an lvalue such as `a[i].x` or `a[0:n]` starts from, or null.
const clang::ValueDecl *rootOf(const clang::Expr *Lvalue);

} // namespace approx

#endif
