// Writes one directive's marker and wrapper among the tokens that were read ahead.
#ifndef APPROX_CLANG_PLUGIN_PARSE_MARKERWRITER_H
#define APPROX_CLANG_PLUGIN_PARSE_MARKERWRITER_H

#include "ast/Marker.h"
#include "clauses/Clauses.h"
#include "parse/Definition.h"
#include "parse/TokenWriter.h"

namespace approx {

/// The text of a directive's tokens, which end with `eod`.
std::string spell(const clang::Preprocessor &PP, llvm::ArrayRef<clang::Token> Line);

/// A directive's tokens, and what they say.
struct ParsedLine {
  Tokens Line;
  Clauses Parsed;
  ClauseSource Source;
  /// It comes from -fapprox-auto.
  bool IsImplicit;
};

void writeMarker(clang::Preprocessor &PP, TokenWriter &Out, const ParsedLine &Directive,
                 unsigned Id, const Lookahead &Ahead);
void writeChoice(clang::Preprocessor &PP, TokenWriter &Out, const ParsedLine &Directive,
                 unsigned Id, const Definition &Below);

} // namespace approx

#endif
