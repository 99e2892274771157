// `#pragma approx`, from its tokens to a marker.
#ifndef APPROX_CLANG_PLUGIN_PRAGMA_H
#define APPROX_CLANG_PLUGIN_PRAGMA_H

#include "Diagnostics.h"
#include "Lookahead.h"

namespace approx {

/// What the handlers of one compilation share.
struct PragmaState {
  explicit PragmaState(clang::CompilerInstance &Compiler) : Diags(Compiler) {}

  Diagnostics Diags;
  unsigned Directives = 0;
  /// How many handlers are reading ahead.
  int Depth = 0;
  /// OpenMP lines that wait to see whether a directive stands below them.
  std::vector<OpenMPLine> Held;
};

void installPragmaHandlers(clang::Preprocessor &PP, const std::shared_ptr<PragmaState> &State);

} // namespace approx

#endif
