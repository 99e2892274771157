// How a directive gets through the parser. The pragma handler writes it as ordinary code that never
// runs, so that Sema looks up its names, captures its variables and instantiates it:
//
//   if ((0)) { int __approx_marker = 0; (void)"<form><id> <clauses>"; (void)(operand); ... } else
//
// Above a loop the marker stands before the loop's body, where the loop variables are in scope. The
// numbers are then evaluated ahead of the construct, in a wrapper that runs once:
//
//   for (long __approx_once_<id> = 1, __approx_<id>_<field> = ((void)(double)(number), 0); ...)
#ifndef APPROX_CLANG_PLUGIN_MARKER_H
#define APPROX_CLANG_PLUGIN_MARKER_H

#include "llvm/ADT/StringRef.h"

namespace approx {

enum class Form : char {
  Statement = 'S',
  Loop = 'L',
  /// The marker is a function's first statement, and governs the rest.
  Function = 'F',
};

/// Its declaration also keeps template instantiations from sharing one marker.
constexpr llvm::StringLiteral MarkerVariable = "__approx_marker";
constexpr llvm::StringLiteral WrapperPrefix = "__approx_once_";

} // namespace approx

#endif
