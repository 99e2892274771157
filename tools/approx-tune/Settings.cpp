#include "Settings.h"

#include "Models.h"
#include "Space.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <re2/re2.h>
#include <sstream>

#define TOML_EXCEPTIONS 0
#include "clauses/Toml.h"

using namespace llvm;

namespace approx::tune {

std::vector<StringRef> splitClauses(StringRef Text) {
  static const RE2 Token(R"re(\s*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|.))re", RE2::Latin1);
  std::vector<StringRef> Clauses;
  int Depth = 0;
  for (re2::StringPiece Rest(Text.data(), Text.size()); !Rest.empty();) {
    const char *Start = Rest.data();
    if (!RE2::Consume(&Rest, Token))
      break;
    const StringRef Own = StringRef(Start, Rest.data() - Start).ltrim();
    if (Depth == 0 && Own != "(" && Own != ",")
      Clauses.push_back(Own);
    else if (Depth > 0 || Own == "(")
      Clauses.back() = StringRef(Clauses.back().data(), Rest.data() - Clauses.back().data());
    Depth += (Own == "(") - (Own == ")");
  }
  return Clauses;
}

StringRef nameOfClause(StringRef Clause) {
  return Clause.take_while([](char C) { return isAlnum(C); });
}

std::string configurationOf(const Settings &Chosen) {
  toml::table Table{{"version", 1}};
  for (const auto &[Label, Clauses] : Chosen)
    if (Clauses != AsWritten)
      Table.insert_or_assign(Label, Clauses);
  std::ostringstream Text;
  Text << toml::toml_formatter(Table, toml::format_flags::allow_unicode_strings) << '\n';
  return Text.str();
}

std::string summaryOf(const Settings &Chosen) {
  std::map<std::string, std::vector<std::string>> ByClauses;
  for (const auto &[Label, Clauses] : Chosen)
    ByClauses[Clauses].push_back(Label);
  std::vector<std::string> Parts;
  for (const auto &[Label, Clauses] : Chosen)
    if (Clauses != "off" && ByClauses[Clauses].front() == Label)
      Parts.push_back(
          join(ByClauses[Clauses], ", ") + ": " +
          withModelPath(Clauses, [](StringRef Path) { return sys::path::filename(Path).str(); }));
  return Parts.empty() ? "all off" : join(Parts, "; ");
}

} // namespace approx::tune
