#include "parse/Definition.h"

using namespace clang;

namespace approx {
namespace {

int depthChangeAt(const Token &T) {
  return T.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
         T.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
}

} // namespace

Definition::Definition(Preprocessor &PP, const IdentifierInfo *Variable) {
  size_t Name = 0;
  bool IsLocal = true;
  for (int Depth = 0;;) {
    PP.Lex(All.emplace_back());
    const Token &T = All.back();
    if (T.is(tok::eof) || Depth + depthChangeAt(T) < 0 || (!Depth && T.isAnnotation()))
      return;
    if (!Depth && T.is(tok::semi))
      break;
    if (!Depth && !Name) {
      IsLocal &= !T.isOneOf(tok::kw_static, tok::kw_constexpr, tok::kw_extern, tok::kw_thread_local,
                            tok::kw__Thread_local, tok::kw_typedef, tok::kw_return);
      IsDeduced |= T.isOneOf(tok::kw_auto, tok::kw___auto_type);
      if (All.size() > 1 && T.is(tok::identifier) && T.getIdentifierInfo() == Variable &&
          (All.end()[-2].getIdentifierInfo() ||
           All.end()[-2].isOneOf(tok::comma, tok::greater, tok::r_paren)))
        Name = All.size() - 1;
    }
    Depth += depthChangeAt(T);
  }
  if (Name && IsLocal)
    findInitializer(Name);
}

/// A comma may also part a template's arguments, which only Sema could tell for sure.
bool Definition::startsDeclarator(size_t At) const {
  while (All[At].isOneOf(tok::star, tok::amp))
    ++At;
  if (All[At].isNot(tok::identifier))
    return false;
  return All[At + 1].is(tok::comma) ? startsDeclarator(At + 2)
                                    : All[At + 1].isOneOf(tok::equal, tok::semi, tok::l_square,
                                                          tok::l_brace, tok::l_paren);
}

void Definition::findInitializer(size_t Name) {
  size_t First = Name + 1 + All[Name + 1].is(tok::equal), End = First;
  if (First == Name + 1 && !All[First].isOneOf(tok::l_paren, tok::l_brace))
    return;
  for (int Depth = 0; End + 1 < All.size(); Depth += depthChangeAt(All[End++]))
    if (!Depth && All[End].is(tok::comma) && startsDeclarator(End + 1))
      break;
  const bool IsBracketed = First == Name + 1 || All[First].is(tok::l_brace);
  Initializer = ArrayRef(All).slice(First + IsBracketed, End - First - 2 * IsBracketed);
}

} // namespace approx
