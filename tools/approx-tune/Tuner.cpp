#include "Tuner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace approx::tune {
namespace {

/// A smaller gain may be noise, and is not worth any error.
constexpr double LeastGain = 1.03;
constexpr double LeastShare = 0.01;
constexpr size_t Finalists = 3, RunsOfFinalists = 3;

std::vector<std::string> listIn(const json::Object &Offers, StringRef Name) {
  std::vector<std::string> Listed;
  json::Path::Root Unused;
  if (const json::Value *List = Offers.get(Name))
    fromJSON(*List, Listed, Unused);
  return Listed;
}

/// A configuration's line must suit every region with its label.
Offer commonOffer(ArrayRef<RegionReport> Regions, StringRef Label) {
  std::optional<Offer> Common;
  for (const RegionReport &Region : Regions) {
    if (Region.Label != Label)
      continue;
    const json::Object &Offers = Region.Offers;
    const Offer Own = {Region.Label,
                       listIn(Offers, "techniques"),
                       listIn(Offers, "fills"),
                       listIn(Offers, "precision"),
                       listIn(Offers, "storage"),
                       int(Offers.getInteger("history").value_or(0)),
                       int(Offers.getInteger("table").value_or(0))};
    Common = Common.value_or(Own);
    for (const auto List :
         {&Offer::Techniques, &Offer::Fills, &Offer::Precisions, &Offer::Storages})
      erase_if(*Common.*List,
               [&](const std::string &Name) { return !is_contained(Own.*List, Name); });
    Common->History = std::min(Common->History, Own.History);
    Common->Table = std::min(Common->Table, Own.Table);
    Common->HasClauses |= !Offers.getBoolean("auto").value_or(false);
  }
  return *Common;
}

} // namespace

Settings Tuner::settingsOf(const Point &At) const {
  Settings Chosen;
  for (const RegionReport &Region : Found.Regions)
    Chosen[Region.Label] = "off";
  for (const auto &[Space, Own] : zip(Spaces, At))
    Chosen[Space.Label] = Space.clausesOf(Own);
  return Chosen;
}

Findings::Attempt Tuner::attemptOf(const Settings &Tried, const Record &Done) const {
  return {Tried, Done.Failure.empty() ? ExactCost / costOf(Done) : 0, Done.Error, Done.Failure};
}

void Tuner::profile() {
  const Record Reference = OrExit(First.reference());
  const Record Profiled = OrExit(First.require({Runner::Profile, ""})),
               Again = OrExit(First.require({"exact", ""}));
  if (Profiled.Regions.empty())
    OrExit(createStringError("the program has no '#pragma approx' region to tune"));
  if (Wanted.SavesEnergy && (!Again.Joules || Again.Seconds < ShortestMetered))
    OrExit(createStringError(
        Again.Joules
            ? "the run is too short to measure its energy; the counters need a second or more"
            : "no GPU's energy counter can be read for what is timed"));
  if (const double Noise = std::max(Profiled.Error, Again.Error); Noise > How.Bound)
    OrExit(createStringError("two exact runs differ by " + percent(Noise) +
                             ", which is more than " + How.BoundText));
  ExactCost = Spread({costOf(Reference), costOf(Profiled), costOf(Again)}).Median;
  ExactWall = Again.Wall;
  Found.Regions = OrExit(json::parse<std::vector<RegionReport>>(Profiled.Regions));

  // Nothing is counted while approximation is off. Counting may take far longer than a trial does.
  const Record Counted =
      OrExit(First.measure({{Runner::Count, configurationOf(settingsOf({}))}})).front();
  const auto Visited = Counted.Regions.empty()
                           ? Found.Regions
                           : OrExit(json::parse<std::vector<RegionReport>>(Counted.Regions));
  for (const auto &[Label, Clauses] : settingsOf({})) {
    double Seconds = 0;
    bool IsReached = Counted.Regions.empty(), IsOutsideKernels = false;
    for (const RegionReport &Region : Found.Regions)
      Seconds += Region.Label == Label ? Region.Seconds : 0;
    for (const RegionReport &Region : Visited) {
      IsReached |= Region.Label == Label && Region.Visits;
      IsOutsideKernels |= Region.Label == Label && Region.Visits && !Region.Launches;
    }
    const double Share = Found.Parts[Label].Share = std::min(Seconds / Profiled.Seconds, 1.0);
    const bool Matters = IsReached && (IsOutsideKernels || Share >= LeastShare);
    errs() << "region '" << Label << "': "
           << (!IsReached         ? "never reached"
               : IsOutsideKernels ? "on the host"
                                  : percent(Share) + " of the time")
           << (Matters ? "\n" : ", so it stays off\n");
    Offer Common = commonOffer(Found.Regions, Label);
    erase_if(Common.Techniques,
             [&](StringRef Name) { return is_contained(Wanted.Without, Name.split('(').first); });
    Common.Share = IsOutsideKernels ? std::max(Share, 0.5) : Share;
    if (Matters)
      Spaces.emplace_back(Common);
  }
}

std::vector<Outcome> Tuner::measure(const std::vector<Point> &Points) {
  std::vector<RunKey> Keys;
  for (const Point &At : Points)
    Keys.push_back({"search", configurationOf(settingsOf(At))});
  std::vector<Outcome> Outcomes;
  const std::vector<Record> Records = OrExit(First.measure(Keys));
  for (const auto &[At, Done] : zip(Points, Records)) {
    const Findings::Attempt &Own = Found.Attempts.emplace_back(attemptOf(settingsOf(At), Done));
    const bool Works = Own.Failure.empty(), IsWithin = Works && Own.Error <= How.Bound;
    Outcomes.push_back(Works ? Outcome{1 / Own.Gain, Own.Error} : Outcome{HUGE_VAL, HUGE_VAL});
    BestGain = std::max(BestGain, IsWithin ? Own.Gain : 0);
    errs() << formatv("[{0,4:f0} s] trial {1,-3} best {2:f2}x  ", elapsed(), Found.Attempts.size(),
                      BestGain)
           << (Works ? formatv("{0:f2}x at {1}{2}", Own.Gain, percent(Own.Error),
                               IsWithin ? "" : " (over)")
                           .str()
                     : "failed")
           << "  " << summaryOf(Own.Tried) << (Works ? "\n" : ": " + Own.Failure + '\n');
  }
  return Outcomes;
}

bool Tuner::validate(const Settings &Candidate, std::optional<double> &Error) {
  if (!Second)
    return true;
  const Record Done = OrExit(Second->measure({{"validate", configurationOf(Candidate)}})).front();
  Error = Done.Error;
  if (Done.Failure.empty() && Done.Error <= How.Bound)
    return true;
  errs() << "on the second input, "
         << (Done.Failure.empty() ? "the error is " + percent(Done.Error) : Done.Failure) << ": "
         << summaryOf(Candidate) << '\n';
  return false;
}

/// The fastest few that hold on the second input, in the order of fresh runs. One run each has made
/// the search's favourites look better than they are.
std::vector<Point> Tuner::finalists(const Search &Done) {
  std::vector<std::pair<Point, Outcome>> Ranked;
  copy_if(Done.tried(), std::back_inserter(Ranked), [&](const auto &Entry) {
    return Entry.second.Error <= How.Bound && Entry.second.Cost * LeastGain <= 1;
  });
  sort(Ranked, [](const auto &A, const auto &B) { return A.second.Cost < B.second.Cost; });

  std::multimap<double, Point> Fresh;
  double Ceiling = HUGE_VAL;
  int Refused = 0;
  for (const auto &[At, Searched] : Ranked) {
    if (Fresh.size() == Finalists ||
        (!Fresh.empty() && elapsed() + 2 * How.Runs * ExactWall > Wanted.Budget))
      break;
    // Those near the bound fail together, so each refusal asks for a wider margin.
    if (Searched.Error > Ceiling)
      continue;
    const Settings Candidate = settingsOf(At);
    if (std::optional<double> Unused; !validate(Candidate, Unused)) {
      Ceiling = Searched.Error * std::pow(0.95, Refused++);
      continue;
    }
    std::vector<double> Costs;
    for (int Repeat = 0; Repeat < int(RunsOfFinalists); ++Repeat) {
      const Record Again =
          OrExit(First.measure({{"finalist", configurationOf(Candidate), Repeat}})).front();
      Costs.push_back(Again.Failure.empty() ? costOf(Again) : HUGE_VAL);
    }
    Fresh.emplace(Spread(Costs).Median, At);
  }
  const auto InOrder = make_second_range(Fresh);
  return {InOrder.begin(), InOrder.end()};
}

bool Tuner::confirm(const Settings &Candidate) {
  errs() << "confirming " << summaryOf(Candidate) << '\n';
  const std::string Configuration = configurationOf(Candidate);
  std::vector<double> Off, On;
  double Worst = 0;
  for (int Repeat = 0; Repeat < int(How.Runs); ++Repeat) {
    Off.push_back(costOf(OrExit(First.require({"confirm " + Configuration, "", Repeat}))));
    const Record Done = OrExit(First.measure({{"confirm", Configuration, Repeat}})).front();
    if (!Done.Failure.empty() || !(Done.Error <= How.Bound))
      return false;
    On.push_back(costOf(Done));
    Worst = std::max(Worst, Done.Error);
  }
  const Spread Gain = gainOf(Off, On);
  // Noise can move a median, but seldom all of one side's runs past the other's median.
  if (Gain.Median < LeastGain || Spread(On).Median >= Spread(Off).Least)
    return false;
  Found.Winner = Candidate;
  Found.Gain = Gain;
  Found.Error = Worst;
  return validate(Candidate, Found.ValidatedError);
}

void Tuner::measureParts(const Point &Winner) {
  for (const auto &[Index, Space] : enumerate(Spaces)) {
    Point Alone(Spaces.size());
    if (std::exchange(Alone[Index], Winner[Index]) == Winner[Index])
      continue;
    const Settings Tried = settingsOf(Alone);
    Found.Parts[Space.Label].Alone =
        attemptOf(Tried, OrExit(First.measure({{"search", configurationOf(Tried)}})).front());
  }
}

Findings Tuner::run() {
  Found.GainName = Wanted.SavesEnergy ? "energy saving" : "speedup";
  profile();
  // A second input that cannot run must not wait until the budget is spent.
  const double SecondWall = Second ? OrExit(Second->reference()).Wall : 0;
  const double ForConfirming =
      (2 * How.Runs + Finalists * RunsOfFinalists + Spaces.size()) * ExactWall +
      Finalists * SecondWall;
  const double Start = elapsed(),
               ForSearch = std::max(Wanted.Budget - Start - ForConfirming, Wanted.Budget / 2);
  Search Searching(
      {Spaces, How.Bound, Wanted.Jobs, Wanted.Seed,
       [&](const std::vector<Point> &Points) { return measure(Points); },
       [&] {
         return std::max((elapsed() - Start) / ForSearch,
                         Wanted.MostTrials ? double(Found.Attempts.size()) / Wanted.MostTrials : 0);
       }});
  Searching.run();

  Found.Winner = settingsOf({});
  for (const Point &Candidate : finalists(Searching))
    if (confirm(settingsOf(Candidate))) {
      measureParts(Candidate);
      break;
    }
  return std::move(Found);
}

} // namespace approx::tune
