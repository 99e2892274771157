// From the search's favourites to a winner. One run each, on a sample of one input, has made them
// look better than they are.
#include "Tuner.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace approx::tune {

/// The fastest few, and those that noise could have put behind them, in the order of fresh runs.
std::vector<Point> Tuner::finalists(const std::set<Point> &Excluded, double Ceiling) {
  std::multimap<double, const Point *> Ranked;
  for (const auto &[At, Done] : Trials)
    if (isWithin(Done) && Done.Error <= Ceiling && costOf(Done) * LeastGain <= ExactCost &&
        !Excluded.count(At))
      Ranked.emplace(costOf(Done), &At);
  std::vector<Point> Close;
  std::vector<Settings> Likely;
  for (const auto &[Cost, At] : Ranked)
    if (Close.size() < Finalists ||
        (Close.size() < 2 * Finalists && Cost < Ranked.begin()->first * (1 + 2 * Noise))) {
      Close.push_back(*At);
      Likely.push_back(settingsOf(*At));
    }
  Compiler->foresee(Likely, /*Varying=*/false);
  for (const Settings &Chosen : Likely)
    Compiler->prepare(Chosen, /*Varying=*/false);
  Compiler->rest();

  std::multimap<double, Point> Fresh;
  for (const Point &At : Close) {
    if (!Fresh.empty() && elapsed() + 2 * How.Runs * ExactWall > Wanted.Budget && Fresh.size() >= 2)
      break;
    std::vector<double> Costs;
    for (int Repeat = 0; Repeat < (Noise > 0.01 ? 3 : 1); ++Repeat) {
      const Measurement Again = measureOne({"finalist", configurationOf(settingsOf(At)), Repeat});
      Costs.push_back(isWithin(Again) ? costOf(Again) : HUGE_VAL);
    }
    // Of two that are about as fast, the more accurate is the better.
    const double Limit = How.Accepted.main().Limit,
                 Used = Limit > 0 ? Trials.at(At).Error / Limit : 0;
    Fresh.emplace(Spread(Costs).Median * (1 + (LeastGain - 1) * std::cbrt(Used)), At);
  }
  const auto InOrder = make_second_range(Fresh);
  return {InOrder.begin(), InOrder.end()};
}

/// Noise may have made a `memo` or `idle` that skips no visit look like a part of the gain.
Point Tuner::withoutVainTechniques(Point At) {
  const auto MayBeVain = [&](size_t Region) {
    const std::string Clauses = Spaces[Region].clausesOf(At[Region]);
    return StringRef(Clauses).starts_with("memo") || StringRef(Clauses).starts_with("idle");
  };
  if (none_of(seq<size_t>(0, At.size()), MayBeVain))
    return At;
  const Measurement Counted = measureOne(Job::counting(configurationOf(settingsOf(At))));
  for (const auto &[Index, Space] : enumerate(Spaces))
    if (const auto [Visits, Skipped] = visitsOf(Counted.Regions, Space.Label);
        MayBeVain(Index) && Visits && !Skipped && !Counted.HasPartialReport)
      At[Index].dropTechnique();
  return At;
}

double Tuner::check(const Settings &Candidate, Measurement &Thorough, const Probe &Asked) {
  const std::string Configuration = configurationOf(Candidate);
  const auto Refuse = [&](const Measurement &Done, const std::string &Where) {
    errs() << Where << ", "
           << (Done.Failure.empty() ? "the error is " + How.Accepted.show(Done.Error)
                                    : Done.Failure)
           << ": " << summaryOf(Candidate) << '\n';
    ++Found.Refused;
    return Done.Failure.empty() ? Done.Error : HUGE_VAL;
  };
  const double Before = elapsed();
  if (Asked.Watches || Asked.RecordsWhole)
    Thorough = measureOne({"thorough", Configuration, 0, Asked});
  Found.ControlSeconds += Asked.RecordsWhole ? 0 : elapsed() - Before;
  if (!isWithin(Thorough))
    return Refuse(Thorough, "on the whole arrays");
  Found.Validations.clear();
  for (const auto &[Index, Other] : enumerate(Others)) {
    const Measurement Done =
        OrExit(Other.measure({{"validate", Configuration, 0, {false, /*RecordsWhole=*/true}}}))
            .front();
    if (!isWithin(Done))
      return Refuse(Done,
                    Index ? "on '" + quoteCommand(Other.Program) + "'" : "on the second input");
    Found.Validations.emplace_back(quoteCommand(Other.Program), Done.Error);
  }
  return Thorough.Error;
}

/// Pairs of runs are added until noise is ruled out either way, or plainly will not be.
bool Tuner::confirm(const Settings &Candidate) {
  constexpr double LeastSureGain = 1.01;
  errs() << "confirming " << summaryOf(Candidate) << '\n';
  const std::string Configuration = configurationOf(Candidate);
  std::vector<Measurement> Off, On;
  const auto Each = [](const std::vector<Measurement> &Runs, const auto &Figure) {
    std::vector<double> Values;
    transform(Runs, std::back_inserter(Values), Figure);
    return Values;
  };
  const auto Cost = [&](const Measurement &Done) { return costOf(Done); };
  for (int Repeat = 0;; ++Repeat) {
    Off.push_back(OrExit(First.require({"confirm " + Configuration, "", Repeat})));
    if (!isWithin(On.emplace_back(measureOne({"confirm", Configuration, Repeat}))))
      return false;
    const GainInterval Sure(Each(Off, Cost), Each(On, Cost));
    if (On.size() >= How.Runs && Sure.Least >= LeastSureGain)
      break;
    if (Sure.Most < LeastGain || On.size() >= std::max(3 * How.Runs, 12U) ||
        (On.size() >= std::max(How.Runs, 3U) &&
         gainOf(Each(Off, Cost), Each(On, Cost)).Median < LeastGain))
      return false;
  }
  if (const Spread Gain = gainOf(Each(Off, Cost), Each(On, Cost)); Gain.Median >= LeastGain)
    Found.Gain = Gain;
  for (const Measurement &Done : On)
    Found.Error = std::max(Found.Error, Done.IsSampled ? 0 : Done.Error);
  // The runs in a study of format 1 were not watched.
  if (Found.Gain && all_of(concat<const Measurement>(Off, On), [](const Measurement &Done) {
        return Done.Seen && Done.Seen->seconds(false) > 0;
      })) {
    const auto GainIn = [&](const auto &Figure) {
      return gainOf(Each(Off, Figure), Each(On, Figure)).Median;
    };
    Found.Levels = {GainIn([](const Measurement &Done) { return Done.Seen->seconds(false); }),
                    GainIn([](const Measurement &Done) { return Done.Seen->seconds(true); }),
                    GainIn([](const Measurement &Done) { return Done.ProcessSeconds; })};
  }
  return Found.Gain.has_value();
}

/// Only for a few regions, since each costs a run.
void Tuner::measureParts() {
  constexpr size_t MostParts = 8;
  const Settings &All = Found.Winner;
  for (const auto &[Label, Clauses] : All) {
    Settings Tried = settingsOf({});
    if (Clauses == "off" || Found.Regions.front().offers("implicit") ||
        size_t(count_if(All, [](const auto &Entry) { return Entry.second != "off"; })) > MostParts)
      continue;
    Tried[Label] = Clauses;
    Found.Parts[Label].Alone = attemptOf(Tried, measureOne({"search", configurationOf(Tried)}));
  }
}

void Tuner::chooseWinner() {
  chooseApproximation();
  if (!Found.GainOfShapes || (Found.Gain && Found.Gain->Median >= LeastGain * *Found.GainOfShapes))
    return;
  // An error is not worth what the launches alone would give.
  const Findings Earlier = Found;
  Found.Gain.reset();
  Measurement Thorough = measureOne({"finalist", configurationOf(ShapedExact)});
  Found.Error = check(ShapedExact, Thorough, {false, Thorough.IsSampled});
  if (How.Accepted.holds(Found.Error) && confirm(ShapedExact)) {
    Found.Winner = ShapedExact;
    Found.GainOfShapes = Found.Gain->Median;
    Found.Tested->Growth.reset();
    return;
  }
  std::tie(Found.Gain, Found.Error, Found.Validations) =
      std::tie(Earlier.Gain, Earlier.Error, Earlier.Validations);
}

void Tuner::chooseApproximation() {
  constexpr int MostUnconfirmed = 3;
  std::set<Point> Excluded;
  double Ceiling = HUGE_VAL;
  for (int Unconfirmed = 0; Unconfirmed < MostUnconfirmed;) {
    const std::vector<Point> Round = finalists(Excluded, Ceiling);
    if (Round.empty())
      return;
    for (const Point &Candidate : Round) {
      const Measurement &Searched = Trials.at(Candidate);
      if (Searched.Error > Ceiling || Unconfirmed == MostUnconfirmed)
        continue;
      Excluded.insert(Candidate);
      const Point Lean = withoutVainTechniques(Candidate);
      if (Lean == Point(Lean.size())) {
        ++Unconfirmed;
        continue;
      }
      const Probe Asked = Found.Tested->thoroughProbe(Searched);
      const Settings Chosen = shaped(settingsOf(Lean));
      Measurement Thorough = Searched;
      if (Found.Error = check(Chosen, Thorough, Asked); !How.Accepted.holds(Found.Error)) {
        // Those near the bound fail together, so each refusal asks for a wider margin.
        Ceiling =
            Searched.Error * std::min(std::pow(0.95, Found.Refused - 1),
                                      std::max(4 * How.Accepted.main().Limit / Found.Error, 0.5));
        continue;
      }
      if (!confirm(Chosen)) {
        ++Unconfirmed;
        continue;
      }
      Found.Winner = Chosen;
      std::vector<std::string> Labels;
      for (const auto &[Label, Clauses] : settingsOf(Lean))
        if (Clauses != "off" && !StringRef(Clauses).starts_with("choice"))
          Labels.push_back(Label);
      Found.Tested->review(Thorough, Asked, Labels);
      for (const auto &[Index, Space] : enumerate(Spaces))
        if (addsNoError(Lean, Index, Searched))
          Found.Tested->Warnings.push_back(
              "what region '" + Space.Label +
              "' skips adds no error at all, so this input repeats itself there. Data that varies "
              "will gain less, or err more");
      if (Found.Levels && (*Found.Levels)[1] * LeastGain < 1)
        Found.Tested->Warnings.emplace_back(
            "kernels and transfers together are slower with these settings");
      return measureParts();
    }
  }
}

} // namespace approx::tune
