// Questions about the shape of the code in and round a region.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_STRUCTURE_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_STRUCTURE_H

#include "approx/Contract.h"
#include "ast/Traversal.h"

namespace approx {

/// The statements that hold a region, from the function's body inward.
using Ancestors = llvm::ArrayRef<clang::Stmt *>;

/// The first statement that leaves `Region` other than by its end, or null.
clang::Stmt *findJumpOut(clang::Stmt *Region, bool MayContinue);
clang::Stmt *findJumpIn(clang::Stmt *Region, Ancestors Outside);

/// A call of `omp_get_thread_num`, or a variable that always holds its result.
bool isThreadNumber(clang::Expr *E);

enum class Readers { Any, NotLeader };
/// Whether a value that the region leaves in a local variable can be seen afterwards.
bool isReadLater(const clang::VarDecl *Variable, clang::Stmt *Region, Ancestors Outside,
                 Readers Counted = Readers::Any);
/// Whether a variable can differ from one visit of the region to the next.
bool variesBetweenVisits(const clang::VarDecl *Variable, Ancestors Outside);

/// Whether code in `Owner` that these hold is in a kernel or a `declare target` function.
bool runsOnDevice(Ancestors Holders, const clang::DeclContext *Owner);

/// Who is sure to reach a region without a barrier together.
Participants participantsOf(Ancestors Outside);

} // namespace approx

#endif
