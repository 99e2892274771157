#include "Space.h"

#include "clauses/Clauses.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace approx::tune {
namespace {

using Texts = std::vector<std::string>;

bool has(const Texts &List, const std::string &Wanted) {
  return std::count(List.begin(), List.end(), Wanted);
}

std::string print(double Value) {
  char Text[32];
  std::snprintf(Text, sizeof Text, "%.6g", Value);
  return Text;
}

/// To two digits, as a person would write it.
double rounded(double Value) {
  const double Unit = std::pow(10, std::floor(std::log10(Value)) - 1);
  return std::round(Value / Unit) * Unit;
}

Ladder ladderOf(const Texts &Starts, const Texts &Ends, const std::string &FirstStart,
                int FirstVariant = 0) {
  Ladder Made = {
      {}, FirstVariant, int(std::find(Starts.begin(), Starts.end(), FirstStart) - Starts.begin())};
  for (const std::string &End : Ends) {
    Texts &Rungs = Made.Clauses.emplace_back();
    for (const std::string &Start : Starts)
      Rungs.push_back(Start + End);
  }
  return Made;
}

/// Each rung keeps some 8% less than the last, so that the best one is within 5% of any setting.
void addPerforation(const Texts &Fills, std::vector<Ladder> &Into) {
  const auto Filled = [](const std::string &Fill) { return " fill(" + Fill + ")"; };
  Texts Strides;
  for (const int Step : {32, 16, 10, 8, 6, 5, 4, 3})
    Strides.push_back("perfo(small:" + print(Step) + ")");
  for (int Step = 2; Step <= 256; Step += 1 + Step / 14)
    Strides.push_back("perfo(large:" + print(Step) + ")");
  // Whole warps skipping together keep a memory-bound kernel's accesses coalesced.
  const auto WithGrains = [&](const std::string &Fill) {
    return Texts{Filled(Fill), Filled(Fill) + " grain(32)"};
  };
  Texts Rebuilding = WithGrains(Fills.back());
  if (Fills.back() == "linear")
    Rebuilding.insert(Rebuilding.begin() + 1, Filled("nearest"));
  Into.push_back(ladderOf(Strides, Rebuilding, "perfo(large:2)"));
  if (Fills.size() > 1 && Fills.front() == "none")
    Into.push_back(ladderOf(Strides, WithGrains("none"), "perfo(large:2)"));

  // One thread would rebuild the one long gap of `init` or `fini`, so they get no such fill.
  Texts Clearing;
  for (const char *Fill : {"none", "zero"})
    if (has(Fills, Fill))
      Clearing.push_back(Filled(Fill));
  for (const std::string Kind : {"fini", "init", "rand"}) {
    Texts Rates;
    for (double Kept = 0.5 * std::pow(0.93, -9); Kept > 0.002; Kept *= 0.93)
      Rates.push_back("perfo(" + Kind + ":" + print(1 - rounded(Kept)) + ")");
    Into.push_back(ladderOf(Rates, Kind == "rand" ? Texts{Filled(Fills.back())} : Clearing,
                            "perfo(" + Kind + ":0.5)"));
  }
}

/// The values that a ladder's rungs take, and the one to start from.
struct Rungs {
  Texts Values;
  std::string First;
};

Rungs thresholdRungs() {
  Rungs Made = {{"0"}, "0.01"};
  for (int Decade = -6; Decade <= 0; ++Decade)
    for (const double Digits : {1.0, 1.5, 2.2, 3.3, 4.7, 6.8})
      Made.Values.push_back(print(Digits * std::pow(10, Decade)));
  return Made;
}

Rungs periodRungs() {
  Rungs Made = {{}, "2"};
  for (int Period = 2; Period <= 64; Period += 1 + Period / 8)
    Made.Values.push_back(print(Period));
  return Made;
}

Rungs accuracyRungs(double Accuracy) {
  const auto Times = [&](double Factor) {
    return print(rounded(std::clamp(Factor * Accuracy, 1e-12, 1.0)));
  };
  Rungs Made = {{}, Times(0.5)};
  for (const double Factor : {0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 20.0})
    if (!has(Made.Values, Times(Factor)))
      Made.Values.push_back(Times(Factor));
  return Made;
}

std::string replaced(std::string Pattern, const char *Name, const std::string &Value) {
  const size_t At = Pattern.find(Name);
  return At == std::string::npos ? Pattern : Pattern.replace(At, 2, Value);
}

/// The ladders that Techniques.def lists, of those among the `Wanted` techniques.
void addListedLadders(const Offer &Offered, uint32_t Wanted, std::vector<Ladder> &Into) {
  const Rungs Thresholds = thresholdRungs(), Periods = periodRungs(),
              Accuracies = accuracyRungs(Offered.Accuracy),
              LongPeriods = {{"4", "8", "16", "32", "64", "128", "256", "1024"}, "128"};
  const auto Add = [&](Technique Own, const char *Pattern, std::initializer_list<double> Variants,
                       double FirstVariant, const Rungs &Steps) {
    if (!(Own & Wanted) || !has(Offered.Techniques, techniqueNames(Own).front()))
      return;
    Ladder Made = {{},
                   0,
                   int(std::find(Steps.Values.begin(), Steps.Values.end(), Steps.First) -
                       Steps.Values.begin())};
    for (const double Variant : Variants) {
      if (Own == MemoIn && Variant > Offered.Table)
        break;
      Made.FirstVariant = Variant == FirstVariant ? int(Made.Clauses.size()) : Made.FirstVariant;
      Texts &Row = Made.Clauses.emplace_back();
      for (const std::string &Value : Steps.Values)
        Row.push_back(
            replaced(replaced(replaced(Pattern, "$h", print(std::min(Offered.History, 2))), "$v",
                              print(Variant)),
                     "$r", Value));
    }
    Into.push_back(Made);
  };
#define APPROX_LIST(...) {__VA_ARGS__}
#define APPROX_LADDER(Own, Pattern, Variants, First, Steps)                                        \
  Add(Own, Pattern, APPROX_LIST Variants, First, Steps);
#include "approx/Techniques.def"
}

} // namespace

RegionSpace::RegionSpace(const Offer &Offered)
    : Label(Offered.Label), Array(Offered.Array), Share(Offered.Share), Techniques{{{{""}}}},
      IsChoice(has(Offered.Techniques, "choice")), Arithmetics{""}, Storages{""},
      Variables(Offered.Variables) {
  if (Offered.HasClauses && Offered.Values.empty())
    Techniques.push_back({{{AsWritten}}});
  for (const std::string &Value : IsChoice ? Offered.Values : Texts())
    Techniques.push_back({{{"choice(" + Value + ")"}}});
  // Where these pay, they pay most. So they are tried first.
  Texts Models;
  for (const std::string &Path : Offered.Models)
    Models.push_back("memo(model:" + toLiteral(Path) + ")");
  if (!Models.empty())
    Techniques.push_back({{Models}});
  addListedLadders(Offered, MemoTable, Techniques);
  if (has(Offered.Techniques, "perfo") && !Offered.Fills.empty())
    addPerforation(Offered.Fills, Techniques);
  addListedLadders(Offered, ~MemoTable, Techniques);
  // It is the last of those.
  IdleLadder = has(Offered.Techniques, "idle") ? int(Techniques.size()) - 1 : 0;

  const bool MayBeFast = has(Offered.Techniques, "math(fast)");
  for (const FloatFormat Narrow : AllFormats) {
    if (!isNarrow(Narrow))
      continue;
    const std::string Format = FormatNames[int(Narrow)];
    const bool MayNarrow = has(Offered.Techniques, "precision") && has(Offered.Precisions, Format);
    if (MayNarrow && MayBeFast && (Format == "float" || Offered.HasClauses))
      Arithmetics.push_back("precision(" + Format + ") math(fast)");
    if (MayNarrow)
      Arithmetics.push_back("precision(" + Format + ")");
    if (has(Offered.Techniques, "storage") && has(Offered.Storages, Format))
      Storages.push_back("storage(" + Format + ")");
  }
  // Beside a written precision, it alone runs the exact code.
  if (MayBeFast && (!Offered.HasClauses || Offered.Precisions.empty()))
    Arithmetics.emplace_back("math(fast)");
  for (std::string &Clauses : Arithmetics)
    Clauses += Offered.LaunchesKernels && !Clauses.empty() ? " only(kernels)" : "";
}

bool RegionSpace::holds(const Choice &C) const {
  const Ladder &Own = Techniques[C.Technique];
  return C.Variant >= 0 && C.Variant < int(Own.Clauses.size()) && C.Rung >= 0 &&
         C.Rung < Own.rungs() && !(isAsWritten(C) && (C.Arithmetic || C.Storage)) &&
         (C.Wide.empty() || Arithmetics[C.Arithmetic].rfind("precision", 0) == 0);
}

std::string RegionSpace::clausesOf(const Choice &C) const {
  std::string Text, Wide;
  for (const int Index : C.Wide)
    Wide += (Wide.empty() ? "wide(" : ", ") + Variables[Index];
  for (const std::string &Part :
       {Techniques[C.Technique].Clauses[C.Variant][C.Rung], Arithmetics[C.Arithmetic],
        Wide.empty() ? "" : Wide + ")", Storages[C.Storage]})
    Text += (Text.empty() || Part.empty() ? "" : " ") + Part;
  return Text.empty() ? "off" : Text;
}

std::vector<Choice> RegionSpace::allChoices() const {
  std::vector<Choice> All;
  for (Choice C; C.Technique < int(Techniques.size()); ++C.Technique)
    for (C.Variant = 0; C.Variant < int(Techniques[C.Technique].Clauses.size()); ++C.Variant)
      for (C.Rung = 0; C.Rung < Techniques[C.Technique].rungs(); ++C.Rung)
        for (C.Arithmetic = 0; C.Arithmetic < int(Arithmetics.size()); ++C.Arithmetic)
          for (C.Storage = 0; C.Storage < int(Storages.size()); ++C.Storage)
            if (holds(C))
              All.push_back(C);
  return All;
}

} // namespace approx::tune
