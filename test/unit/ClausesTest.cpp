#include "clauses/Clauses.h"

#include <gtest/gtest.h>
#include <random>

using namespace approx;

namespace {

std::string textOf(const Spellings &Tokens, Operand O) {
  std::string Text;
  for (size_t I = O.Begin; I < O.End; ++I)
    Text += Tokens[I];
  return Text;
}

TEST(ClausesTest, ColonsInsideExpressionsSplitNothing) {
  const Spellings Tokens =
      tokenize("memo(in: ns::size : a ? b : f(c, d)) out(y[i[0]][k ? 1 : 2 : n : 3], s.v)");
  const Clauses Parsed = std::get<Clauses>(parseClauses(Tokens));
  EXPECT_EQ(textOf(Tokens, Parsed.Operands[field::TableSize]), "ns::size");
  EXPECT_EQ(textOf(Tokens, Parsed.Operands[field::Threshold]), "a?b:f(c,d)");
  ASSERT_EQ(Parsed.Items.size(), 2U);
  EXPECT_EQ(textOf(Tokens, Parsed.Items[0].Base), "y[i[0]]");
  EXPECT_EQ(textOf(Tokens, Parsed.Items[0].Start), "k?1:2");
  EXPECT_EQ(textOf(Tokens, Parsed.Items[0].Length), "n");
  EXPECT_EQ(textOf(Tokens, Parsed.Items[0].Stride), "3");
  EXPECT_EQ(textOf(Tokens, Parsed.Items[1].Base), "s.v");
}

TEST(ClausesTest, DamagedDirectivesGiveAnErrorInsideTheLine) {
  const Spellings Whole = tokenize(
      R"x(perfo(large:4) fill(linear) out(y[i:n:2], z) memo(out:2:p:0.1) label("a") if(x > 0), keep(v) precision(half))x");
  std::mt19937 Random(11);
  int Errors = 0;
  for (int Trial = 0; Trial < 20000; ++Trial) {
    Spellings Tokens = Whole;
    for (unsigned Edits = 1 + Random() % 3; Edits; --Edits)
      Tokens[Random() % Tokens.size()] = Whole[Random() % Whole.size()];
    Tokens.resize(Tokens.size() - Random() % 2 * (Random() % Tokens.size()));
    const auto Result = parseClauses(Tokens);
    if (const auto *Error = std::get_if<SyntaxError>(&Result)) {
      ASSERT_LE(Error->Token, Tokens.size());
      ASSERT_FALSE(Error->Message.empty());
      ++Errors;
    }
  }
  EXPECT_GT(Errors, 15000);
}

} // namespace
