// A `for` loop in OpenMP's canonical form, whether or not OpenMP governs it.
#ifndef APPROX_CLANG_PLUGIN_AST_CANONICALLOOP_H
#define APPROX_CLANG_PLUGIN_AST_CANONICALLOOP_H

#include "ast/Builder.h"

#include <variant>

namespace approx {

struct CanonicalLoop {
  struct Fault {
    clang::SourceLocation Where;
    std::string Why;
  };

  /// `S` is a `for` or a range-based `for`.
  static std::variant<CanonicalLoop, Fault> analyze(clang::Stmt *S, const Builder &Build);

  clang::VarDecl *Counter;
  /// A use of the counter, from the loop's condition.
  clang::Expr *CounterUse;
  clang::Expr *First;
  clang::Expr *Bound;
  /// A `long`, negative for a loop that counts down.
  clang::Expr *Step;
  /// With the counter on the left.
  clang::BinaryOperatorKind Comparison;

  /// The number of iterations, from the `long` distance between the first value and the bound.
  clang::Expr *trips(const Builder &Build, clang::Expr *Distance, clang::Expr *StepValue) const;
};

clang::Stmt *bodyOf(clang::Stmt *Loop);

} // namespace approx

#endif
