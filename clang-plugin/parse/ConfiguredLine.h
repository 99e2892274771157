// -fapprox-config: a directive's tokens, as if the configuration's clauses stood in the source.
#ifndef APPROX_CLANG_PLUGIN_PARSE_CONFIGUREDLINE_H
#define APPROX_CLANG_PLUGIN_PARSE_CONFIGUREDLINE_H

#include "clauses/Config.h"
#include "parse/MarkerWriter.h"

namespace approx {

/// What the configuration has for the directive at `At`, or null.
const Override *findOverride(const Configuration &All, const ParsedLine &Directive,
                             clang::SourceLocation At, clang::Preprocessor &PP);

/// The label, `if` and the lists stay. `Wanted` must name a technique.
Tokens configuredLine(const ParsedLine &Directive, const Override &Wanted, clang::SourceLocation At,
                      clang::Preprocessor &PP);

} // namespace approx

#endif
