// `#pragma approx`, from its tokens to a marker.
#ifndef APPROX_CLANG_PLUGIN_PARSE_PRAGMA_H
#define APPROX_CLANG_PLUGIN_PARSE_PRAGMA_H

#include "ast/Diagnostics.h"
#include "clauses/Config.h"
#include "parse/Lookahead.h"

namespace clang {
class Sema;
} // namespace clang

namespace approx {

/// What the handlers of one compilation share.
struct PragmaState {
  PragmaState(clang::CompilerInstance &Compiler, llvm::ArrayRef<std::string> Warnings)
      : Diags(Compiler, Warnings) {}

  Diagnostics Diags;
  /// From -fapprox-config.
  Configuration Configured;
  /// -fapprox-auto.
  bool AddsDirectives = false;
  /// Null until the parser starts.
  clang::Sema *Sema = nullptr;
  unsigned Directives = 0;
  bool HasTargetConstructs = false;
  Claim Claimed;
  /// How many handlers are reading ahead.
  int Depth = 0;
  /// OpenMP lines, and the loop hints after them, that wait to see whether a directive stands
  /// below.
  std::vector<OpenMPLine> Held;
  Tokens HeldHints;
};

void installPragmaHandlers(clang::Preprocessor &PP, const std::shared_ptr<PragmaState> &State);

} // namespace approx

#endif
