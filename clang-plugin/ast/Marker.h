// How a directive gets through the parser. The pragma handler writes it as ordinary code that never
// runs, so that Sema looks up its names, captures its variables and instantiates it:
//
//   if ((0)) { int __approx_marker = 0; (void)"<header> <clauses>"; (void)(operand); ... } else
//
// The header is the form, the clauses' source, 1 if the directive is implicit or 2 if it is a
// part of another, and the id.
//
// Above a loop the marker stands before the loop's body, where the loop variables are in scope. The
// numbers are then evaluated ahead of the construct, in a wrapper that runs once:
//
//   for (long __approx_once_<id> = 1, __approx_<id>_<field> = ((void)(double)(number), 0); ...)
//
// A `choice` governs an assignment of its own, which the variable's initializer then tests:
//
//   long __approx_pick_<id> = -1; <marker> __approx_pick_<id> = -1;
//   T v = (__approx_pick_<id> == 0 ? (T)(a) : ... : (T)(initializer));
#ifndef APPROX_CLANG_PLUGIN_AST_MARKER_H
#define APPROX_CLANG_PLUGIN_AST_MARKER_H

#include "clang/AST/Stmt.h"

namespace approx {

enum class Form : char {
  Statement = 'S',
  Loop = 'L',
  /// The marker is a function's first statement, and governs the rest.
  Function = 'F',
};

/// Where a directive's clauses come from.
enum class ClauseSource : char {
  Written = 'W',
  /// From -fapprox-config.
  Configured = 'C',
  /// As written, but -fapprox-config has turned the region off.
  TurnedOff = 'O',
};

/// Its declaration also keeps template instantiations from sharing one marker.
constexpr llvm::StringLiteral MarkerVariable = "__approx_marker";
constexpr llvm::StringLiteral WrapperPrefix = "__approx_once_";

/// True until the marker is rewritten.
bool isMarker(const clang::Stmt *S);
bool isWrapper(const clang::Stmt *S);
bool isWrapperOf(const clang::Stmt *S, llvm::StringRef Id);

} // namespace approx

#endif
