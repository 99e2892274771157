#include "Findings.h"

#include "Space.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <re2/re2.h>
#include <sstream>

#define TOML_ENABLE_PARSER 0
#include "clauses/Toml.h"

using namespace llvm;

namespace approx::tune {
namespace {

/// Each is a name, and what stands in its parentheses if it has any.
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

} // namespace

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
  std::vector<std::string> Parts;
  for (const auto &[Label, Clauses] : Chosen)
    if (Clauses != "off")
      Parts.push_back(Label + ": " + Clauses);
  return Parts.empty() ? "all off" : join(Parts, "; ");
}

std::string percent(double Fraction) { return formatv("{0}", format("%.3g%%", 100 * Fraction)); }

std::string Findings::directiveFor(const RegionReport &Region) const {
  const StringRef Chosen = Winner.at(Region.Label);
  if (Chosen == "off" || Chosen == AsWritten)
    return Chosen == "off" ? "" : "#pragma approx " + Region.Clauses;
  std::string Text = "#pragma approx";
  for (const StringRef Clause : splitClauses(Chosen))
    Text +=
        (" " +
         (Clause.starts_with("storage")
              ? (Clause.drop_back() + ": " + Region.Offers.getString("arrays").value_or("") + ")")
                    .str()
              : Clause.str()));
  for (const StringRef Clause : splitClauses(Region.Clauses)) {
    const StringRef Name = Clause.take_while([](char C) { return isAlnum(C); });
    if (is_contained({"label", "if", "in", "out", "inout"}, Name) ||
        (Name == "keep" && Chosen.contains("precision")) ||
        (Name == "rescale" && Chosen.contains("perfo")))
      Text += " " + Clause.str();
  }
  return Text;
}

std::string Findings::verdict(const Setup &How) const {
  if (!Gain)
    return "Nothing beats the exact program within " + How.BoundText + ", so every region is off.";
  std::string Text =
      formatv("{0} {1:f2}x ({2:f2} to {3:f2}) at {4} {5} error, measured afresh", GainName,
              Gain->Median, Gain->Least, Gain->Most, percent(Error), MetricNames[How.Judged]);
  return Text + (ValidatedError ? "; " + percent(*ValidatedError) + " on the second input"
                                : "; not checked on a second input");
}

void Findings::print(const Setup &How, raw_ostream &Out) const {
  Out << verdict(How) << '\n';
  if (!Gain)
    return;
  Out << "To build these settings in, which may be faster still:\n";
  for (const RegionReport &Region : Regions) {
    const std::string Directive = directiveFor(Region);
    Out << "  " << Region.Location << "\n    " << (Directive.empty() ? "no directive" : Directive)
        << '\n';
  }
}

} // namespace approx::tune
