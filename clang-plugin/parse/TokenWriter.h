// Builds the tokens that the parser sees in a directive's place.
#ifndef APPROX_CLANG_PLUGIN_PARSE_TOKENWRITER_H
#define APPROX_CLANG_PLUGIN_PARSE_TOKENWRITER_H

#include "parse/Lookahead.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace approx {

class TokenWriter {
public:
  // As a macro's, the tokens draw no warning about their indentation.
  TokenWriter(clang::Preprocessor &PP, clang::SourceLocation Directive)
      : PP(PP), Own(PP.getSourceManager().createExpansionLoc(
                    PP.getSourceManager().getSpellingLoc(Directive), Directive, Directive, 1)) {}

  /// `Code` is identifiers, keywords, numbers and punctuators, between spaces.
  TokenWriter &code(llvm::StringRef Code, clang::SourceLocation At = {}) {
    for (const llvm::StringRef Word : llvm::split(Code, ' ')) {
      clang::Token &T = start(At);
      if (const clang::tok::TokenKind Mark = punctuatorOf(Word); Mark != clang::tok::unknown) {
        T.setKind(Mark);
      } else if (llvm::isDigit(Word[0])) {
        literal(T, clang::tok::numeric_constant, Word);
      } else {
        T.setIdentifierInfo(PP.getIdentifierInfo(Word));
        T.setKind(T.getIdentifierInfo()->getTokenID());
        // OpenMP's parser goes by the spelling.
        if (T.is(clang::tok::identifier))
          PP.CreateString(Word, T, T.getLocation(), T.getLocation());
      }
    }
    return *this;
  }

  /// One token that must also be spelled again, as those of a directive's line are.
  TokenWriter &word(llvm::StringRef Spelling) {
    code(Spelling);
    PP.CreateString(Spelling, Written.back(), Own, Own);
    return *this;
  }

  TokenWriter &string(llvm::StringRef Text, clang::SourceLocation At = {}) {
    literal(start(At), clang::tok::string_literal, '"' + clang::Lexer::Stringify(Text) + '"');
    return *this;
  }

  TokenWriter &copy(llvm::ArrayRef<clang::Token> From) {
    llvm::append_range(Written, From);
    return *this;
  }

  /// Without a location it cannot be blamed for dangling.
  void writeElse() { code("else").Written.back().setLocation({}); }

  const Tokens &written() const { return Written; }

  void enter() {
    auto Stream = std::make_unique<clang::Token[]>(Written.size());
    llvm::copy(Written, Stream.get());
    PP.EnterTokenStream(std::move(Stream), Written.size(), /*DisableMacroExpansion=*/true,
                        /*IsReinject=*/false);
  }

private:
  clang::Preprocessor &PP;
  clang::SourceLocation Own;
  Tokens Written;

  static clang::tok::TokenKind punctuatorOf(llvm::StringRef Word) {
    return llvm::StringSwitch<clang::tok::TokenKind>(Word)
#define PUNCTUATOR(Kind, Spelling) .Case(Spelling, clang::tok::Kind)
#include "clang/Basic/TokenKinds.def"
        .Default(clang::tok::unknown);
  }

  clang::Token &start(clang::SourceLocation At) {
    Written.emplace_back().startToken();
    Written.back().setLocation(At.isValid() ? At : Own);
    Written.back().setLength(1);
    return Written.back();
  }

  void literal(clang::Token &T, clang::tok::TokenKind Kind, llvm::StringRef Spelling) {
    T.setKind(Kind);
    PP.CreateString(Spelling, T, T.getLocation(), T.getLocation());
  }
};

} // namespace approx

#endif
