#include "Tuner.h"

#include "Candidates.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace approx::tune {

double Tuner::elapsed() const {
  double Sum = First.elapsed() + FittingSeconds + (Compiler ? Compiler->waited() : 0);
  for (const Runner &Other : Others)
    Sum += Other.elapsed();
  return Sum;
}

Settings Tuner::settingsOf(const Point &At) const { return settingsAt(At, Spaces, Found.Regions); }

Findings::Attempt Tuner::attemptOf(const Settings &Tried, const Measurement &Done) const {
  return {Tried, Done.Failure.empty() ? ExactCost / costOf(Done) : 0, Done.Error, Done.Failure};
}

/// One kernel serves all the rungs of a ladder. The finalists get their numbers built in.
Job Tuner::trialOf(const Point &At, int Repeat) const {
  Job Made("search", configurationOf(settingsOf(At)), Repeat, {false, Found.Tested->NeedsWhole});
  Made.Wanted.Environment["APPROX_NUMBERS"] = "variable";
  return Made;
}

/// Whether what the region skips changes no digit, beside the same formats alone.
bool Tuner::addsNoError(const Point &At, size_t Region, const Measurement &Done) const {
  Point Twin = At;
  Twin[Region].dropTechnique();
  const auto Known = Trials.find(Twin);
  return Twin != At && !Spaces[Region].IsChoice && !Spaces[Region].isAsWritten(At[Region]) &&
         Done.Error == (Known == Trials.end() ? 0 : Known->second.Error);
}

/// Whether its first launch alone meets the bound. A benchmark may repeat a launch only to time it.
bool Tuner::onlyRepeats(const std::string &Label) {
  const auto [Known, IsNew] = Repeats.try_emplace(Label);
  if (!IsNew)
    return Known->second;
  Settings Once = settingsOf({});
  Once[Label] = "every(1073741824)";
  Job Control("repeats", configurationOf(Once), 0, {false, Found.Tested->NeedsWhole});
  Control.ExpectsFailure = true;
  const Measurement Done = measureOne(Control);
  Found.ControlSeconds += Done.Wall;
  return Known->second = isWithin(Done);
}

Outcome Tuner::judge(const Point &At, Measurement Done) {
  // One that noise could have put on the wrong side of the best is timed again. Noise only ever
  // adds time.
  if (const double Ratio = ExactCost / costOf(Done) / BestGain;
      isWithin(Done) && Noise > 0.02 && Ratio < 1 && Ratio * (1 + 2 * Noise) > 1)
    if (const Measurement Again = measureOne(trialOf(At, 1));
        !isWithin(Again) || costOf(Again) < costOf(Done))
      Done = Again;
  for (const auto &[Index, Space] : enumerate(Spaces))
    if (How.RunsControls && isWithin(Done) &&
        StringRef(Space.clausesOf(At[Index])).starts_with("every") &&
        (addsNoError(At, Index, Done) || onlyRepeats(Space.Label)))
      Done.Failure =
          "its launches only repeat one another, or none can be skipped, so it is no gain";
  if (How.RunsControls && isWithin(Done) && Done.Seen && Done.Seen->OnlyRepeats)
    Done.Failure = "its launches only repeat one another, so skipping them is no gain";

  const Findings::Attempt &Own = Found.Attempts.emplace_back(attemptOf(settingsOf(At), Done));
  const bool Works = Own.Failure.empty();
  BestGain = std::max(BestGain, isWithin(Done) ? Own.Gain : 0);
  errs() << formatv("[{0,4:f0} s] trial {1,-3} best {2:f2}x  ", elapsed(), Trials.size() + 1,
                    BestGain)
         << (Works ? formatv("{0:f2}x at {1}{2}", Own.Gain, How.Accepted.show(Own.Error),
                             isWithin(Done) ? "" : " (over)")
                         .str()
                   : "failed")
         << "  " << summaryOf(Own.Tried) << (Works ? "\n" : ": " + Own.Failure + '\n');
  Trials[At] = std::move(Done);
  return Works ? Outcome{1 / Own.Gain, Own.Error} : Outcome{HUGE_VAL, HUGE_VAL};
}

std::vector<Outcome> Tuner::measure(const std::vector<Point> &Points) {
  std::vector<std::string> Codes;
  std::vector<size_t> New;
  std::vector<Job> Jobs;
  for (const auto &[Index, At] : enumerate(Points)) {
    Codes.push_back(Compiler->prepare(settingsOf(At), /*Varying=*/true));
    if (!Outcomes.emplace(Codes.back(), Outcome()).second)
      continue;
    New.push_back(Index);
    Jobs.push_back(trialOf(At));
  }
  const std::vector<Measurement> Done =
      Jobs.empty() ? std::vector<Measurement>() : OrExit(First.measure(Jobs));
  for (const auto &[Index, Own] : zip(New, Done))
    Outcomes[Codes[Index]] = judge(Points[Index], Own);
  std::vector<Outcome> InOrder;
  for (const std::string &Code : Codes)
    InOrder.push_back(Outcomes[Code]);
  return InOrder;
}

Findings Tuner::run() {
  Found.GainName = Wanted.SavesEnergy ? "energy saving" : "speedup";
  profile();
  Found.Winner = settingsOf({});
  if (Spaces.empty() && OpenLaunches.empty())
    return std::move(Found);
  Outcomes[Compiler->prepare(settingsOf({}), /*Varying=*/true)] = {1, 0};
  shapeExactProgram();

  const double ForConfirming =
      double(2 * How.Runs + 3 * Finalists + 4 + (OpenLaunches.empty() ? 0 : LaunchTrials)) *
          ExactWall +
      2 * OthersWall;
  const double Start = elapsed(),
               ForSearch = std::max(Wanted.Budget - Start - ForConfirming, Wanted.Budget / 3);
  Search({Spaces, How.Accepted.main().Limit, Wanted.Jobs, Wanted.Seed,
          [&](const std::vector<Point> &Points) { return measure(Points); },
          [&] {
            return std::max((elapsed() - Start) / ForSearch,
                            Wanted.MostTrials ? double(Trials.size()) / Wanted.MostTrials : 0);
          },
          [&](const std::vector<Point> &Points) {
            std::vector<Settings> Likely;
            for (const Point &At : Points)
              Likely.push_back(settingsOf(At));
            Compiler->foresee(Likely, /*Varying=*/true);
          }})
      .run();
  chooseWinner();
  Found.Seconds = elapsed();
  return std::move(Found);
}

} // namespace approx::tune
