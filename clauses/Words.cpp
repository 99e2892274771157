#include "Clauses.h"

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace approx {
namespace {

bool isWordCharacter(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) || C == '_' || C == '.' || C == '$' ||
         C & 0x80;
}

size_t tokenLength(std::string_view Text) {
  const char First = Text[0];
  size_t Length = 1;
  if (First == '"' || First == '\'') {
    while (Length < Text.size() && Text[Length] != First)
      Length += Text[Length] == '\\' ? 2 : 1;
    return std::min(Length + 1, Text.size());
  }
  if (!isWordCharacter(First))
    return Text.substr(0, 2) == "::" ? 2 : 1;
  const bool IsNumber = std::isdigit(static_cast<unsigned char>(First));
  while (Length < Text.size() &&
         (isWordCharacter(Text[Length]) || (IsNumber && Text[Length] == '\'')))
    ++Length;
  return Length;
}

size_t editDistance(std::string_view From, std::string_view To) {
  std::vector<size_t> Row(To.size() + 1);
  std::iota(Row.begin(), Row.end(), 0);
  for (const char C : From) {
    size_t Diagonal = Row[0]++;
    for (size_t J = 1; J <= To.size(); ++J) {
      const size_t Replaced = Diagonal + (C != To[J - 1]);
      Diagonal = Row[J];
      Row[J] = std::min({Replaced, Row[J] + 1, Row[J - 1] + 1});
    }
  }
  return Row.back();
}

} // namespace

Spellings tokenize(std::string_view Text) {
  Spellings Tokens;
  while (!Text.empty()) {
    const size_t Length = tokenLength(Text);
    if (!std::isspace(static_cast<unsigned char>(Text[0])))
      Tokens.emplace_back(Text.substr(0, Length));
    Text.remove_prefix(Length);
  }
  return Tokens;
}

std::string textOf(Operand Own, const Spellings &Tokens) {
  return std::accumulate(Tokens.begin() + Own.Begin, Tokens.begin() + Own.End, std::string());
}

std::string toLiteral(std::string_view Text) {
  std::ostringstream Literal;
  Literal << std::quoted(Text);
  return Literal.str();
}

std::string fromLiteral(std::string_view Literal) {
  std::string Text;
  std::istringstream(std::string(Literal)) >> std::quoted(Text);
  return Text;
}

std::string nearestSpelling(std::string_view Word,
                            const std::vector<std::string_view> &Candidates) {
  constexpr size_t LongestWord = 256;
  if (Word.size() > LongestWord)
    return "";
  std::string_view Best;
  size_t Least = std::max<size_t>(Word.size() / 2, 1) + 1;
  for (const std::string_view Candidate : Candidates) {
    // "perforate" is far from "perfo" by edits, but plainly means it.
    const bool Extends = Candidate.size() > 3 && Word.substr(0, Candidate.size()) == Candidate;
    const size_t Distance = Extends ? 1 : editDistance(Word, Candidate);
    if (Distance < Least) {
      Least = Distance;
      Best = Candidate;
    }
  }
  return std::string(Best);
}

} // namespace approx
