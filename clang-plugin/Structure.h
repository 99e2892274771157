// Questions about the shape of the code in and round a region.
#ifndef APPROX_CLANG_PLUGIN_STRUCTURE_H
#define APPROX_CLANG_PLUGIN_STRUCTURE_H

#include "Diagnostics.h"
#include "approx/Contract.h"

#include "clang/AST/StmtOpenMP.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace approx {

/// The statements that hold a region, from the function's body inward.
using Ancestors = llvm::ArrayRef<clang::Stmt *>;

/// The user's code directly under `S`: this enters OpenMP regions and lambdas, and passes over
/// what Clang and the markers add.
void forEachChild(clang::Stmt *S, llvm::function_ref<void(clang::Stmt *)> Visit);
/// `S` and all under it.
void forEachNode(clang::Stmt *S, llvm::function_ref<void(clang::Stmt *)> Visit);

bool isLoop(const clang::Stmt *S);
/// The variable that `E` names, under parentheses and implicit casts, or null.
clang::VarDecl *variableOf(const clang::Expr *E);
bool mentions(clang::Stmt *S, const clang::ValueDecl *Variable);
std::string sourceText(const clang::Expr *E, const clang::ASTContext &Context);

/// Calls `Visit` for each use of a variable that may change it: all but plain reads.
void forEachChange(clang::Stmt *S, llvm::function_ref<void(clang::DeclRefExpr *)> Visit);

/// The first statement that leaves `Region` other than by its end, or null.
clang::Stmt *findJumpOut(clang::Stmt *Region, bool MayContinue);
clang::Stmt *findJumpIn(clang::Stmt *Region, Ancestors Outside);

/// Whether a value that the region leaves in a local variable can be seen afterwards.
bool isReadLater(const clang::VarDecl *Variable, clang::Stmt *Region, Ancestors Outside);
/// Whether a variable can differ from one visit of the region to the next.
bool variesBetweenVisits(const clang::VarDecl *Variable, Ancestors Outside);

/// Whether code in `Owner` that these hold is in a kernel or a `declare target` function.
bool runsOnDevice(Ancestors Holders, const clang::DeclContext *Owner);

/// Who is sure to reach a region without a barrier together.
Company companyOf(Ancestors Outside);

/// The variables that the construct lists in clauses of one kind.
template <class Clause>
llvm::SmallVector<clang::Expr *> listedIn(const clang::OMPExecutableDirective *Construct) {
  llvm::SmallVector<clang::Expr *> Listed;
  for (const Clause *C : Construct->getClausesOfKind<Clause>())
    llvm::append_range(Listed, const_cast<Clause *>(C)->varlists());
  return Listed;
}

/// The variable or member that an lvalue such as `a[i].x` or `a[0:n]` starts from, or null.
const clang::ValueDecl *rootOf(const clang::Expr *Lvalue);

} // namespace approx

#endif
