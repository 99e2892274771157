// For libFuzzer: whatever the clause parser returns points at tokens that exist.
#include "clauses/Clauses.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Text, size_t Size) {
  const approx::Spellings Tokens = approx::tokenize({Text, Size});
  const auto Result = approx::parseClauses(Tokens);
  const auto Require = [](bool Holds) { Holds ? void() : std::abort(); };
  if (const auto *Error = std::get_if<approx::SyntaxError>(&Result)) {
    Require(Error->Token <= Tokens.size() && !Error->Message.empty());
    return 0;
  }
  const auto &Parsed = std::get<approx::Clauses>(Result);
  const auto Check = [&](approx::Operand O) { Require(O.Begin <= O.End && O.End < Tokens.size()); };
  Require(Parsed.Techniques);
  for (const approx::Operand Number : Parsed.Operands)
    Check(Number);
  for (const approx::ListItem &Item : Parsed.Items)
    for (const approx::Operand Part : {Item.Base, Item.Start, Item.Length, Item.Stride})
      Check(Part);
  return 0;
}
