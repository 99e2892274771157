// From the sections of a region's lists to item hooks, each a run of scalars of one type.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_ITEMS_H
#define APPROX_CLANG_PLUGIN_REWRITE_ITEMS_H

#include "analysis/IdleLoop.h"
#include "analysis/Places.h"
#include "ast/Diagnostics.h"

namespace approx {

/// `every` on the host keeps its values on the heap, so its sections have no limits.
enum class Room { PerThread, Unlimited };

/// Appends the hooks to `Into`, or reports what is wrong and returns false.
bool writeItems(llvm::ArrayRef<Entry> Entries, Room Available, clang::Expr *Site,
                const Builder &Build, Diagnostics &Diags,
                llvm::SmallVectorImpl<clang::Stmt *> &Into);

/// A reduction variable of `idle`. Its stride stands for its operator.
clang::Stmt *writeReduction(const IdleLoop::Reduction &Sum, clang::Expr *Site,
                            const Builder &Build);

/// An item that has no values, but makes `every` run when `Count` changes.
clang::Stmt *writeTripCount(clang::Expr *Count, clang::Expr *Site, const Builder &Build);

} // namespace approx

#endif
