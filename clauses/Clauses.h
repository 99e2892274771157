// The grammar of `#pragma approx`, shared by the compiler and by configurations.
#ifndef APPROX_CLAUSES_CLAUSES_H
#define APPROX_CLAUSES_CLAUSES_H

#include "approx/Contract.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace approx {

/// Tokens [Begin, End): an expression, which the grammar does not look into.
struct Operand {
  size_t Begin = 0;
  size_t End = 0;

  explicit operator bool() const { return Begin != End; }
};

enum class ListKind { In, Out, InOut, Rescale, Keep, Wide, Storage };

/// An lvalue `Base`, or a section `Base[Start:Length:Stride]`.
struct ListItem {
  ListKind List;
  Operand Base, Start, Length, Stride;
  /// For `storage`.
  FloatFormat Format;

  /// Its variable may be declared inside the region, so it is not looked up.
  bool isName() const { return List == ListKind::Keep || List == ListKind::Wide; }
};

struct Clauses {
  Clauses();

  uint32_t Techniques = 0;
  /// The value of each field that has no operand.
  std::array<double, field::Count> Values;
  std::array<Operand, field::Count> Operands;
  /// The string literals of `label`.
  Operand Label;
  std::vector<ListItem> Items;
  /// The string literal of `memo(model)`.
  Operand ModelFile;
  /// Of `choice(Variable : Listed...)`, and of `choice(Selected)`.
  Operand Variable, Selected;
  std::vector<Operand> Listed;
  bool HasFill = false;
  /// A bit for each number of a `memo` that has none.
  uint32_t FromEnvironment = 0;

  bool has(uint32_t Mask) const { return Techniques & Mask; }
  bool has(ListKind List) const;
  template <class Enum> Enum choice(field::Id Field) const { return Enum(int(Values[Field])); }
};

struct SyntaxError {
  /// May be one past the last token.
  size_t Token;
  std::string Message;
  /// What should stand in the token's place, where that is plain.
  std::string Replacement;
};

using Spellings = std::vector<std::string>;

/// Splits text where the grammar needs it split.
Spellings tokenize(std::string_view Text);

/// An operand's tokens, without spaces.
std::string textOf(Operand Own, const Spellings &Tokens);

/// A string literal from its text, and back. Only `\\` and `\"` are escapes.
std::string toLiteral(std::string_view Text);
std::string fromLiteral(std::string_view Literal);

std::variant<Clauses, SyntaxError> parseClauses(const Spellings &Tokens);

/// Whether the field must be a constant in a program.
constexpr bool isSize(field::Id Field) {
  return Field == field::History || Field == field::TableSize || Field == field::Tables ||
         Field == field::Teams || Field == field::Threads;
}

/// For instance "the grain must be a whole number of at least 1".
std::string describeRange(field::Id Field);

/// Says why the field cannot have this value, if it cannot.
std::optional<std::string> checkRange(field::Id Field, double Value);

/// Such as "perfo" and "memo(out)".
std::vector<std::string> techniqueNames(uint32_t Techniques);

/// The candidate that `Word` is most likely a misspelling of, or nothing.
std::string nearestSpelling(std::string_view Word, const std::vector<std::string_view> &Candidates);

} // namespace approx

#endif
