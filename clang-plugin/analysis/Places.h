// Address expressions that can be evaluated before a region runs.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_PLACES_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_PLACES_H

#include "ast/Builder.h"

namespace approx {

/// One dimension of a section. Both are `long`s, and the stride is in bytes.
struct Extent {
  clang::Expr *Count;
  clang::Expr *Stride;
};

/// An lvalue, repeated along any number of dimensions.
struct Section {
  clang::Expr *Start = nullptr;
  llvm::SmallVector<Extent, 2> Extents;

  explicit operator bool() const { return Start; }
  /// Equal for sections that are spelled alike.
  llvm::FoldingSetNodeID identity(const clang::ASTContext &Context) const;
};

/// A loop inside a region, whose counter takes the values `First + k * Step` for k below `Trips`.
struct CountedLoop {
  const clang::VarDecl *Counter;
  clang::Expr *First, *Step, *Trips;
};

/// A copy of a cast, operator, subscript or member access with other operands, or null for any
/// other kind of expression.
clang::Expr *withOperands(clang::Expr *E, llvm::ArrayRef<clang::Expr *> Operands,
                          const Builder &Build);

enum class Dependence { None, Affine, Other };

/// How the address of an lvalue, or the value of an rvalue, depends on the variables.
Dependence dependenceOn(llvm::ArrayRef<const clang::VarDecl *> Variables, clang::Expr *E);

/// All that `Inner` covers over a run of the loops, if that is a section.
Section sweep(Section Inner, llvm::ArrayRef<CountedLoop> Loops, const Builder &Build);

/// Whether `Part` is `Whole`, or a member or an element of it.
bool liesWithin(clang::Expr *Part, clang::Expr *Whole, const clang::ASTContext &Context);

struct Entry {
  Section Place;
  /// Of `Role`.
  unsigned Roles;
  /// Where to point if it is at fault.
  clang::Expr *Spelling;
};

} // namespace approx

#endif
