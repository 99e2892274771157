// Builds the tokens that the parser sees in a directive's place.
#ifndef APPROX_CLANG_PLUGIN_PARSE_TOKENWRITER_H
#define APPROX_CLANG_PLUGIN_PARSE_TOKENWRITER_H

#include "parse/Lookahead.h"

#include "llvm/ADT/StringExtras.h"

namespace approx {

class TokenWriter {
public:
  // As a macro's, the tokens draw no warning about their indentation.
  TokenWriter(clang::Preprocessor &PP, clang::SourceLocation Directive)
      : PP(PP), Own(PP.getSourceManager().createExpansionLoc(
                    PP.getSourceManager().getSpellingLoc(Directive), Directive, Directive, 1)) {}

  /// `Code` is identifiers, keywords, numbers and single punctuation marks, between spaces.
  TokenWriter &code(llvm::StringRef Code, clang::SourceLocation At = {}) {
    for (const llvm::StringRef Word : llvm::split(Code, ' ')) {
      clang::Token &T = start(At);
      const size_t Mark = llvm::StringRef("(){}[];,=?:").find(Word[0]);
      constexpr clang::tok::TokenKind Marks[] = {
          clang::tok::l_paren,  clang::tok::r_paren,  clang::tok::l_brace, clang::tok::r_brace,
          clang::tok::l_square, clang::tok::r_square, clang::tok::semi,    clang::tok::comma,
          clang::tok::equal,    clang::tok::question, clang::tok::colon};
      if (Mark != llvm::StringRef::npos) {
        T.setKind(Marks[Mark]);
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
