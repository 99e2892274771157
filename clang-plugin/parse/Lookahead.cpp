#include "parse/Lookahead.h"

#include "ast/Marker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

bool startsDeclaration(const Token &T) {
  return T.isOneOf(tok::kw_auto, tok::kw_bool, tok::kw__Bool, tok::kw_char, tok::kw_class,
                   tok::kw_const, tok::kw_constexpr, tok::kw_double, tok::kw_enum, tok::kw_extern,
                   tok::kw_float, tok::kw_inline, tok::kw_int, tok::kw_long, tok::kw_namespace,
                   tok::kw_register, tok::kw_short, tok::kw_signed, tok::kw_static, tok::kw_struct,
                   tok::kw_template, tok::kw_thread_local, tok::kw_typedef, tok::kw_union,
                   tok::kw_unsigned, tok::kw_using, tok::kw_void, tok::kw_volatile, tok::kw_virtual,
                   tok::kw_friend, tok::kw_explicit);
}

bool isAssignmentOrShift(const Token &T) {
  return T.isOneOf(tok::equal, tok::plusequal, tok::minusequal, tok::starequal, tok::slashequal,
                   tok::lessless, tok::period, tok::question);
}

} // namespace

StringRef OpenMPLine::word(size_t Index) const {
  const bool IsWord =
      Index < Line.size() && !Line[Index].isAnnotation() && Line[Index].getIdentifierInfo();
  return IsWord ? Line[Index].getIdentifierInfo()->getName() : "";
}

bool OpenMPLine::names(StringRef Word) const {
  for (size_t I = 1; !word(I).empty(); ++I)
    if (word(I) == Word)
      return true;
  return false;
}

bool OpenMPLine::isLoop() const {
  return !startsWith("declare") && !startsWith("ordered") && !word(1).starts_with("cancel") &&
         (names("for") || names("simd") || names("distribute") || names("loop") ||
          names("taskloop"));
}

bool OpenMPLine::isTransformation() const {
  return is_contained({"tile", "unroll", "reverse", "interchange"}, word(1));
}

bool OpenMPLine::isTargetOrTeams() const {
  return startsWith("teams") || (startsWith("target") && !names("data") && !names("update"));
}

bool OpenMPLine::isBareTarget() const {
  return startsWith("target") && isTargetOrTeams() &&
         !is_contained({"teams", "parallel", "simd", "loop"}, word(2));
}

bool OpenMPLine::startsMapping() const {
  return startsWith("target") && is_contained({"data", "enter"}, word(2));
}

bool OpenMPLine::isStandalone() const {
  return startsWith("target") && is_contained({"enter", "exit", "update"}, word(2));
}

bool OpenMPLine::mustComeFirst() const {
  return startsWith("teams") || startsWith("distribute") || startsWith("loop");
}

size_t OpenMPLine::findClause(StringRef Name) const {
  int Depth = 0;
  for (size_t I = 1; I + 2 < Line.size(); ++I) {
    if (Depth == 0 && word(I) == Name && Line[I + 1].is(tok::l_paren))
      return I + 2;
    Depth += Line[I].is(tok::l_paren) - Line[I].is(tok::r_paren);
  }
  return 0;
}

Lookahead::Lookahead(Preprocessor &PP, std::vector<OpenMPLine> Above, Tokens Hints, Claim &Claimed)
    : Lines(std::move(Above)), Position(Lines.size()), Head(std::move(Hints)), PP(PP) {
  const llvm::SaveAndRestore Own(Claimed, Claim{true});
  PP.Lex(Next);
  readConstructs(Claimed);
  Claimed.TakesLines = false;
  if (transformation())
    Found = Subject::Statement;
  else if (Found == Subject::Loop)
    takeCollapsedHeaders();
  else if (Lines.size() == Position && Head.empty())
    Found = readStatementOrDeclaration();
  if (Found != Subject::Loop && Found != Subject::Function)
    std::swap(Head, Rest);
  if (Lines.empty() || !Lines.back().isStandalone())
    Rest.push_back(Next);
}

const OpenMPLine *Lookahead::transformation() const {
  const auto Found = llvm::find_if(Lines, std::mem_fn(&OpenMPLine::isTransformation));
  return Found == Lines.end() ? nullptr : &*Found;
}

void Lookahead::take(Tokens &Into) {
  if (Next.is(tok::eof))
    return;
  Into.push_back(Next);
  PP.Lex(Next);
}

void Lookahead::takeBalanced(Tokens &Into) {
  int Depth = 0;
  do {
    Depth += Next.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
             Next.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
    take(Into);
  } while (Depth > 0 && Next.isNot(tok::eof));
}

/// Returns false if the header was another directive's wrapper.
bool Lookahead::takeLoopHeader(Tokens &Into) {
  Tokens Header;
  take(Header);
  if (Next.is(tok::l_paren))
    takeBalanced(Header);
  const bool IsWrapper = Header.size() > 3 && Header[3].is(tok::identifier) &&
                         Header[3].getIdentifierInfo()->getName().starts_with(WrapperPrefix);
  llvm::append_range(IsWrapper ? InnerWrappers : Into, Header);
  return !IsWrapper;
}

/// Takes the braces after a bare `target`. Returns whether `teams` may follow, beside which no
/// marker can stand.
bool Lookahead::takeBracedTeams(Claim &Claimed) {
  const llvm::SaveAndRestore Inside(Claimed, Claim{false, true});
  while (Next.is(tok::l_brace))
    take(Head);
  if (Next.isNot(tok::annot_pragma_openmp))
    return false;
  OpenMPLine Start = {{Next, Token()}};
  PP.Lex(Start.Line.back());
  PP.EnterToken(Start.Line.back(), /*IsReinject=*/true);
  return Start.startsWith("teams") || Start.startsWith("metadirective");
}

void Lookahead::readConstructs(Claim &Claimed) {
  Tokens Braces;
  while (true) {
    if (Next.is(tok::l_brace) && Head.empty() && !Lines.empty() && Lines.back().isBareTarget()) {
      if (!takeBracedTeams(Claimed))
        return;
      Braces = std::exchange(Head, {});
    } else if (Next.is(tok::annot_pragma_openmp) && Head.empty()) {
      Tokens &Line = Lines.emplace_back(OpenMPLine{{}, std::exchange(Braces, {})}).Line;
      while (!Next.isOneOf(tok::annot_pragma_openmp_end, tok::eof))
        take(Line);
      const OpenMPLine &Last = Lines.back();
      // What follows is another statement, and a directive there is not nested in this one.
      if (Last.isStandalone())
        return Line.push_back(Next);
      Claimed.TakesLines = Last.isLoop() || Last.isTargetOrTeams() || Last.startsWith("parallel");
      take(Line);
      if (!Claimed.TakesLines)
        return;
    } else if (Next.is(tok::annot_pragma_loop_hint)) {
      take(Head);
    } else if (Next.isNot(tok::kw_for)) {
      return;
    } else if (takeLoopHeader(Head)) {
      Found = Subject::Loop;
      return;
    }
  }
}

/// Where the depth of `collapse` is no literal, this takes every directly nested loop. The rewriter
/// knows the true depth.
void Lookahead::takeCollapsedHeaders() {
  const size_t Clause = hasOpenMPLoop() ? Lines.back().findClause("collapse") : 0;
  if (!Clause)
    return;
  const Tokens &Line = Lines.back().Line;
  unsigned Depth = 0;
  const bool IsLiteral = Line[Clause].is(tok::numeric_constant) &&
                         Line[Clause + 1].is(tok::r_paren) &&
                         !StringRef(PP.getSpelling(Line[Clause])).getAsInteger(10, Depth);
  for (unsigned Level = 1; !IsLiteral || Level < Depth; ++Level) {
    // Other statements may stand between the loops of a nest.
    int Open = 0;
    while (Next.is(tok::l_brace) ||
           (IsLiteral && Open > 0 && !Next.isOneOf(tok::kw_for, tok::eof))) {
      Open += Next.is(tok::l_brace) - Next.is(tok::r_brace);
      take(Rest);
    }
    if (Next.isNot(tok::kw_for))
      return;
    llvm::append_range(Head, std::exchange(Rest, {}));
    takeLoopHeader(Head);
  }
}

/// The parser is behind the lexer, or is only storing a member function's body, so Sema cannot say
/// whether a statement is due. The tokens must.
Lookahead::Subject Lookahead::readStatementOrDeclaration() {
  if (Next.isOneOf(tok::eof, tok::r_brace, tok::kw_else, tok::kw_case, tok::kw_default))
    return Subject::Nothing;
  bool Declares = startsDeclaration(Next);
  if (!Declares && !Next.isOneOf(tok::identifier, tok::coloncolon, tok::l_square,
                                 tok::kw___attribute, tok::kw_decltype, tok::kw_typename))
    return Subject::Statement;

  bool HasParameters = false, InInitializers = false;
  int TemplateDepth = 0;
  while (!Next.isOneOf(tok::semi, tok::eof, tok::r_brace) && !Next.isAnnotation()) {
    const tok::TokenKind Previous = Head.empty() ? tok::unknown : Head.back().getKind();
    if (Next.is(tok::less) && (Previous == tok::kw_template || TemplateDepth))
      ++TemplateDepth;
    else if (TemplateDepth)
      TemplateDepth -= Next.is(tok::greater) + 2 * Next.is(tok::greatergreater);
    else if (isAssignmentOrShift(Next) && Previous != tok::kw_operator)
      break;
    if (Next.is(tok::colon) && !HasParameters)
      break;
    if (Next.is(tok::l_brace) && HasParameters &&
        !(InInitializers && Previous == tok::identifier)) {
      if (!Declares && Head.front().is(tok::l_square) && Head[1].isNot(tok::l_square))
        break;
      take(Head);
      return Subject::Function;
    }
    Declares |= Previous == tok::identifier && Next.is(tok::identifier);
    HasParameters |= Next.is(tok::l_paren);
    InInitializers |= Next.is(tok::colon);
    takeBalanced(Head);
  }
  return Declares ? Subject::Declaration : Subject::Statement;
}

} // namespace approx
