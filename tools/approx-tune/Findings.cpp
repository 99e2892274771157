#include "Findings.h"

#include "Space.h"
#include "clauses/Config.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace approx::tune {

Settings Findings::spelledWinner() const {
  std::map<std::string, std::set<std::string>> Written;
  for (const RegionReport &Region : Regions) {
    std::vector<StringRef> Own = splitClauses(Region.Clauses);
    erase_if(Own, [](StringRef Clause) {
      return is_contained({"label", "if", "in", "out", "inout", "rescale", "keep"},
                          nameOfClause(Clause));
    });
    Written[Region.Label].insert(join(Own, " "));
  }
  Settings Spelled = Winner;
  for (auto &[Label, Chosen] : Spelled)
    if (Override Same; Chosen == AsWritten && Written[Label].size() == 1 &&
                       !parseOverride("", *Written[Label].begin(), Same) &&
                       !Same.Parsed.has(Storage | Auto | Shield | MemoModel) && Same.Wide.empty())
      Chosen = Same.Text;
  return Spelled;
}

std::vector<std::string> Findings::directivesFor(const RegionReport &Region) const {
  const std::string Start = "#pragma approx";
  const StringRef Chosen = Winner.at(Region.Label);
  if (Region.Offers.get("values")) {
    std::vector<StringRef> Kept = splitClauses(Region.Clauses);
    erase_if(Kept, [](StringRef Clause) {
      const auto Own = parseClauses(tokenize(Clause));
      return std::holds_alternative<Clauses>(Own) && std::get<Clauses>(Own).Selected;
    });
    return {Start + " " + join(Kept, " ") + (Chosen == "off" ? "" : " " + Chosen.str())};
  }
  if (Chosen == "off" || Chosen == AsWritten)
    return Chosen == "off" ? std::vector<std::string>() : std::vector{Start + " " + Region.Clauses};
  std::string Text, Storage;
  for (const StringRef Clause : splitClauses(Chosen))
    if (nameOfClause(Clause) != "storage")
      Text += " " + Clause.str();
    else
      Storage +=
          " " + (Clause.contains(':') ? Clause.str()
                                      : (Clause.drop_back() + ": " +
                                         Region.Offers.getString("arrays").value_or("") + ")")
                                            .str());
  // Above `target`, the arithmetic would else reach its clauses, and `memo` the launch.
  const bool IsAboveKernel = Region.offers("kernel_statement");
  if (IsAboveKernel && (Chosen.contains("precision(") || Chosen.contains("math(")))
    Text += " only(kernels)";
  const bool StoresApart = IsAboveKernel && !Storage.empty() && !Text.empty() &&
                           (Chosen.contains("memo(") || Chosen.contains("perfo("));
  Text += StoresApart ? "" : Storage;
  for (const StringRef Clause : splitClauses(Region.Clauses)) {
    const StringRef Name = nameOfClause(Clause);
    if (is_contained({"label", "if", "in", "out", "inout"}, Name) ||
        (is_contained({"keep", "wide"}, Name) && Chosen.contains("precision")) ||
        (Name == "rescale" && Chosen.contains("perfo")))
      Text += " " + Clause.str();
  }
  return StoresApart ? std::vector{Start + Storage, Start + Text} : std::vector{Start + Text};
}

std::string Findings::verdict(const Setup &How) const {
  const Bounds &Accepted = How.Accepted;
  if (!Gain)
    return "Nothing beats the exact program within " + Accepted.describe() +
           ", so every region is off.";
  const std::string Text =
      formatv("{0} {1:f2}x ({2:f2} to {3:f2}) at {4} {5} error, measured afresh", GainName,
              Gain->Median, Gain->Least, Gain->Most, Accepted.show(Error),
              Accepted.main().IsAbsolute ? "absolute" : MetricNames[Accepted.Judged]);
  if (Validations.empty())
    return Text + "; not checked on a second input";
  return Text + "; " + Accepted.show(*max_element(make_second_range(Validations))) +
         (Validations.size() == 1 ? " on the second input" : " at most on the other inputs");
}

std::vector<std::string> Findings::wideStatements() const {
  std::vector<std::string> Sentences;
  for (const RegionReport &Region : Regions)
    for (const StringRef Clause : splitClauses(Winner.at(Region.Label))) {
      const json::Array *Variables =
          nameOfClause(Clause) == "wide" ? Region.Offers.getArray("variables") : nullptr;
      const auto Names = to_vector(split(Clause.split('(').second.rtrim(')'), ", "));
      std::vector<std::string> Places;
      for (const json::Value &Variable : Variables ? *Variables : json::Array())
        if (const json::Array &Pair = *Variable.getAsArray();
            is_contained(Names, *Pair[0].getAsString()))
          Places.push_back(
              ("'" + *Pair[0].getAsString() + "' (" + *Pair[1].getAsString() + ")").str());
      if (!Places.empty())
        Sentences.push_back("In '" + Region.Label + "', float loses the digits of " +
                            listOf(Places, 12) + ", which stay in double.");
    }
  return Sentences;
}

std::string Findings::summary(const Setup &How) const {
  Controls Told = *Tested;
  std::string Text;
  if (Gain) {
    Text = formatv("Gained: a {0} of {1:f2}x in {2}, at an error of {3} where the bound is {4}.",
                   GainName, Gain->Median, Timed.empty() ? "what is timed" : "the time of " + Timed,
                   How.Accepted.show(Error), How.Accepted.describe());
    if (Levels)
      Text += formatv(
          " The kernels are {0:f2}x as fast, the device {1:f2}x and the whole process {2:f2}x.",
          (*Levels)[0], (*Levels)[1], (*Levels)[2]);
    if (GainOfShapes)
      Text += formatv(" Other numbers of teams and threads alone give the exact program {0:f2}x, "
                      "which leaves {1:f2}x to the rest.",
                      *GainOfShapes, Gain->Median / *GainOfShapes);
    for (const auto &[Other, Own] : Validations)
      Told.Checked.push_back("the error on '" + Other + "' is " + How.Accepted.show(Own));
    Told.Unchecked.emplace_back(Validations.empty() ? "any other input, which --validate would run"
                                                    : "inputs beyond those");
  } else {
    Text = formatv("Gained: nothing, in {0} trials.", Attempts.size());
    const auto Failed =
        to_vector(make_filter_range(Attempts, [](const Attempt &A) { return !A.Failure.empty(); }));
    if (!Failed.empty())
      Text += formatv(" {0} of them failed, the first because {1}.", Failed.size(),
                      Failed.front().Failure);
    if (Refused)
      Text += formatv(" {0} met the bound only on a sample of this input, or only on this input.",
                      Refused);
  }
  return Text + "\n" + Told.summary();
}

void Findings::print(const Setup &How, raw_ostream &Out) const {
  Out << verdict(How) << '\n';
  if (!Gain)
    return;
  Out << "To build these settings in:\n";
  std::set<std::string> Shown;
  for (const RegionReport &Region : Regions)
    if (const std::vector<std::string> Lines = directivesFor(Region);
        (!Lines.empty() || !Region.offers("implicit")) &&
        Shown.insert(Region.Location + Region.Label).second)
      Out << "  " << Region.Location << "\n    "
          << (Lines.empty() ? "no directive" : join(Lines, "\n    ")) << '\n';
  for (const std::string &Sentence : wideStatements())
    Out << Sentence << '\n';
  Tested->printGrowth(Out);
  Out << formatv("The tuning took {0:f0} s, {1:f0} s of them for the controls.\n", Seconds,
                 ControlSeconds);
}

} // namespace approx::tune
