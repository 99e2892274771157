#include "parse/ConfiguredLine.h"

#include "parse/Directive.h"

#include "clang/Lex/LiteralSupport.h"
#include "llvm/Support/Path.h"

#include <charconv>
#include <filesystem>

using namespace clang;

namespace approx {
namespace {

/// Each clause's tokens, from its name to its closing parenthesis.
SmallVector<ArrayRef<Token>> splitClauses(ArrayRef<Token> Line) {
  SmallVector<ArrayRef<Token>> Split;
  int Depth = 0;
  for (const Token &T : Line.drop_back()) {
    if (Depth == 0 && T.getIdentifierInfo())
      Split.push_back(T);
    else if (Depth > 0 || T.is(tok::l_paren))
      Split.back() = {Split.back().begin(), &T + 1};
    Depth += T.is(tok::l_paren) - T.is(tok::r_paren);
  }
  return Split;
}

/// A configuration's numbers are decimal, whatever C would make of their text.
std::string spellNumber(double Value) {
  char Digits[32];
  return {Digits, std::to_chars(Digits, std::end(Digits), Value + 0.0).ptr};
}

/// The grammar's words may have dots in them.
void writeMembers(StringRef Word, TokenWriter &Out) {
  for (const auto &[Index, Part] : llvm::enumerate(llvm::to_vector(llvm::split(Word, '.')))) {
    if (Index)
      Out.word(".");
    if (!Part.empty())
      Out.word(Part);
  }
}

} // namespace

const Override *findOverride(const Configuration &All, const ParsedLine &Directive,
                             SourceLocation At, Preprocessor &PP) {
  if (All.empty() || Directive.Parsed.has(Shield))
    return nullptr;
  const Operand Label = Directive.Parsed.Label;
  const auto Found =
      All.find(Label ? StringLiteralParser(
                           ArrayRef(Directive.Line).slice(Label.Begin, Label.End - Label.Begin), PP)
                           .GetString()
                           .str()
                     : llvm::sys::path::filename(placeOf(At, PP.getSourceManager())).str());
  return Found == All.end() ? nullptr : &Found->second;
}

Tokens configuredLine(const ParsedLine &Directive, const Override &Wanted, SourceLocation At,
                      Preprocessor &PP) {
  const Clauses &Chosen = Wanted.Parsed;
  TokenWriter Kept(PP, At), Out(PP, At);
  SmallVector<ArrayRef<Token>> StoredArrays;
  for (const ArrayRef<Token> Clause : splitClauses(Directive.Line)) {
    const StringRef Name = Clause.front().getIdentifierInfo()->getName();
    if (Name == "storage" && Clause.size() > 4)
      StoredArrays.push_back(Clause.drop_front(4).drop_back());
    else if (llvm::is_contained({"label", "if", "in", "out", "inout"}, Name) ||
             (Name == "choice" && Clause.size() > 4 && Clause[3].is(tok::colon)) ||
             ((Name == "keep" || Name == "wide") && Chosen.has(Precision)) ||
             (Chosen.has(Perfo) &&
              (Name == "rescale" ||
               (Name == "fill" && Directive.Parsed.has(Auto) && !Chosen.HasFill))))
      Kept.copy(Clause);
  }

  const Spellings Words = tokenize(Wanted.Text);
  SmallVector<size_t> ClauseStarts;
  for (size_t I = 0, Depth = 0; I < Words.size(); ++I) {
    if (Depth == 0 && llvm::isAlpha(Words[I][0]))
      ClauseStarts.push_back(Out.written().size());
    Depth += (Words[I] == "(") - (Words[I] == ")");
    const auto *Number =
        llvm::find_if(Chosen.Operands, [&](Operand O) { return O && O.Begin == I; });
    if (Number != Chosen.Operands.end()) {
      Out.word(spellNumber(Chosen.Values[Number - Chosen.Operands.begin()]));
      I = Number->End - 1;
    } else if (Chosen.ModelFile && I == Chosen.ModelFile.Begin) {
      Out.string(std::filesystem::absolute(Wanted.Model.Path).string());
    } else if (Words[I][0] == '"' || Words[I][0] == '\'') {
      Out.string(StringRef(Words[I]).trim(Words[I][0]));
    } else if (Words[I] == "-" && I + 1 < Words.size() && Words[I + 1] == ">") {
      Out.word("->");
      ++I;
    } else {
      writeMembers(Words[I], Out);
    }
    if (I >= 2 && Words[I - 2] == "storage" && Wanted.Arrays.empty())
      for (const auto &[Index, List] : llvm::enumerate(StoredArrays))
        Out.word(Index ? "," : ":").copy(List);
  }
  ClauseStarts.push_back(Out.written().size());
  Tokens Line = Out.copy(Kept.written()).copy(Directive.Line.back()).written();
  for (const size_t Start : ClauseStarts)
    Line[Start].setFlag(Token::LeadingSpace);
  return Line;
}

} // namespace approx
