// The declaration below a `choice`, as tokens.
#ifndef APPROX_CLANG_PLUGIN_PARSE_DEFINITION_H
#define APPROX_CLANG_PLUGIN_PARSE_DEFINITION_H

#include "parse/Lookahead.h"

namespace approx {

struct Definition {
  /// Reads up to the semicolon.
  Definition(clang::Preprocessor &PP, const clang::IdentifierInfo *Variable);

  Tokens All;
  /// The variable's initializer, without any brackets round it. Empty if it has none, or is no
  /// plain local variable.
  llvm::ArrayRef<clang::Token> Initializer;
  /// Its type is that of the initializer.
  bool IsDeduced = false;

private:
  bool startsDeclarator(size_t At) const;
  void findInitializer(size_t Name);
};

} // namespace approx

#endif
