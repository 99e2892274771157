#include "Search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace approx::tune {
namespace {

/// The shares of the budget at which the stages end.
constexpr double FormatsEnd = 0.6, RegionsEnd = 0.65, CombiningEnds = 0.8;
constexpr size_t MostEstimates = 300;

} // namespace

Search::Search(Problem Given)
    : P(std::move(Given)), Exact(P.Regions.size()), Tried{{Exact, {1, 0}}}, Best(Exact),
      Base(Exact), Narrowest(Exact), Random(P.Seed) {}

Point Search::alone(size_t Region, const Choice &C) const {
  Point Made = Base;
  Made[Region] = C;
  return Made;
}

bool Search::measureNext(const std::vector<Point> &Wanted, double Until) {
  constexpr size_t MostForeseen = 8;
  std::vector<Point> Batch;
  for (const Point &At : Wanted)
    if (Batch.size() < P.Jobs + MostForeseen && !Tried.count(At) &&
        !std::count(Batch.begin(), Batch.end(), At))
      Batch.push_back(At);
  if (Batch.empty() || P.Spent() >= Until)
    return false;
  if (P.Foresee)
    P.Foresee(Batch);
  Batch.resize(std::min(Batch.size(), P.Jobs));
  const std::vector<Outcome> Found = P.Measure(Batch);
  for (size_t I = 0; I < Batch.size(); ++I) {
    Tried[Batch[I]] = Found[I];
    if (isWithin(Found[I]) && Found[I].Cost < Tried.at(Best).Cost)
      Best = Batch[I];
  }
  return true;
}

void Search::measureAll(const std::vector<Point> &Wanted, double Until) {
  while (measureNext(Wanted, Until)) {
  }
}

std::map<Choice, Outcome> Search::outcomesOf(size_t Region) const {
  std::map<Choice, Outcome> Found;
  for (const auto &[At, Own] : Tried)
    if (At == alone(Region, At[Region]))
      Found[At[Region]] = Own;
  return Found;
}

/// What was measured, and the rungs between by interpolation.
std::vector<Search::Estimate> Search::estimatesOf(size_t Region) const {
  std::vector<Estimate> All;
  const std::map<Choice, Outcome> Known = outcomesOf(Region);
  const Outcome Start = Tried.at(Base);
  for (const auto &[Upper, High] : Known) {
    if (!std::isfinite(High.Error))
      continue;
    All.push_back({{Upper}, High.Cost, High.Error});
    Choice Lower = Upper;
    do
      --Lower.Rung;
    while (Lower.Rung >= 0 && !Known.count(Lower));
    // Below its lowest trial, a ladder is taken to fade into the exact program.
    const Outcome Low = Lower.Rung >= 0
                            ? Known.at(Lower)
                            : Outcome{Start.Cost, std::max(Start.Error, High.Error / 100)};
    for (Choice C = Upper; --C.Rung > Lower.Rung && std::isfinite(Low.Error);) {
      const double Way = double(C.Rung - Lower.Rung) / (Upper.Rung - Lower.Rung);
      All.push_back({{C},
                     Low.Cost * std::pow(High.Cost / Low.Cost, Way),
                     Low.Error > 0 ? Low.Error * std::pow(High.Error / Low.Error, Way)
                                   : High.Error * Way * Way});
    }
  }
  return All;
}

void Search::combine(double Until) {
  // Region by region, only the combinations that no other beats in both cost and error are kept.
  const Outcome Start = Tried.at(Base);
  std::vector<Estimate> Front = {{{}, Start.Cost, Start.Error}};
  for (size_t Region = 0; Region < P.Regions.size(); ++Region) {
    std::vector<Estimate> Joined;
    for (const Estimate &Own : estimatesOf(Region))
      for (Estimate Sum : Front) {
        Sum.At.push_back(Own.At.front());
        Joined.push_back({std::move(Sum.At), Sum.Cost + Own.Cost - Start.Cost,
                          Sum.Error + std::max(Own.Error - Start.Error, 0.0)});
      }
    std::sort(Joined.begin(), Joined.end(), [](const Estimate &A, const Estimate &B) {
      return std::pair(A.Error, A.Cost) < std::pair(B.Error, B.Cost);
    });
    Front.clear();
    const double Finest = std::max(Start.Cost - Tried.at(Best).Cost, 0.0) / MostEstimates;
    for (Estimate &Next : Joined)
      if (Next.Error <= 4 * P.Bound && (Front.empty() || Next.Cost < Front.back().Cost - Finest))
        Front.push_back(std::move(Next));
  }

  if (Front.empty())
    return;
  // Errors may cancel or compound, so the model only orders the front. Trials find its limit.
  size_t Low = 0, High = Front.size();
  for (double Allowed = P.Bound; High - Low > 1;) {
    size_t Pick = Low + 1;
    while (Pick + 1 < High && Front[Pick + 1].Error <= Allowed)
      ++Pick;
    std::vector<Point> Wanted;
    for (size_t I = Pick; I > Low; --I)
      Wanted.push_back(Front[I].At);
    if (!Tried.count(Front[Pick].At) && !measureNext(Wanted, Until))
      return;
    const Outcome &Found = Tried.at(Front[Pick].At);
    (isWithin(Found) ? Low : High) = Pick;
    Allowed =
        Front[Pick].Error * std::clamp(Found.Error > 0 ? P.Bound / Found.Error : 4, 0.25, 4.0);
  }
}

/// In tiers, the likeliest gains first.
std::array<std::vector<Point>, 4> Search::neighboursOf(const Point &Centre) {
  std::array<std::vector<Point>, 4> Tiers;
  const auto Add = [&](int Tier, Point At, size_t Region, const Choice &C) {
    At[Region] = C;
    if (P.Regions[Region].holds(C))
      Tiers[Tier].push_back(std::move(At));
  };
  const auto Moved = [](Choice C, int Rungs, int Variants = 0) {
    C.Rung += Rungs;
    C.Variant += Variants;
    return C;
  };
  for (size_t Region = 0; Region < P.Regions.size(); ++Region) {
    const RegionSpace &Space = P.Regions[Region];
    const Choice &Own = Centre[Region];
    for (const int Rungs : {1, 2, 3, 4, 6, 9})
      Add(Rungs == 1 ? 0 : Rungs <= 3 ? 1 : 3, Centre, Region, Moved(Own, Rungs));
    for (const int Variants : {-3, -2, -1, 1, 2, 3})
      for (const int Rungs : {-4, -2, -1, 0, 2, 6})
        Add(Rungs == 0 && std::abs(Variants) == 1       ? 1
            : std::abs(Rungs) + std::abs(Variants) <= 3 ? 2
                                                        : 3,
            Centre, Region, Moved(Own, Rungs, Variants));
    // A format may pay only beside another region's, as precision does beside storage.
    for (const auto &[Field, Count] : {std::pair(&Choice::Arithmetic, Space.Arithmetics.size()),
                                       {&Choice::Storage, Space.Storages.size()}})
      for (int Index = 0; Index < int(Count); ++Index) {
        Choice C = Own;
        C.*Field = Index;
        if (!C.Arithmetic)
          C.Wide.clear();
        Add(Index <= 1 ? 1 : 3, Centre, Region, C);
      }
    for (int Value = 0; Space.IsChoice && Value < int(Space.Techniques.size()); ++Value)
      Add(0, Centre, Region, {Value});
    // Another technique may do as well alone, and better here.
    const std::vector<Estimate> Alone = estimatesOf(Region);
    const auto Now = std::find_if(Alone.begin(), Alone.end(),
                                  [&](const Estimate &E) { return E.At.front() == Own; });
    for (const double Growth : {0.5, 1.0, 2.0}) {
      auto Rival = Now;
      for (auto Other = Alone.begin(); Now != Alone.end() && Other != Alone.end(); ++Other)
        if (Other->At.front().Technique != Own.Technique && Other->Error <= Growth * Now->Error &&
            Other->Cost < Rival->Cost)
          Rival = Other;
      if (Rival != Now)
        Add(1, Centre, Region, Rival->At.front());
    }
    // One region's error is traded for another's.
    for (size_t Other = 0; Other < P.Regions.size(); ++Other)
      for (const int Given : {1, 2, 4}) {
        Point Eased = Centre;
        Eased[Other] =
            Centre[Other].Rung >= Given
                ? Moved(Centre[Other], -Given)
                : Choice{
                      0, 0, 0, Centre[Other].Arithmetic, Centre[Other].Storage, Centre[Other].Wide};
        for (const int Taken : {1, 2, 4})
          if (Other != Region)
            Add(Given + Taken <= 3 ? 2 : 3, Eased, Region, Moved(Own, Taken));
      }
  }
  // The ladders were climbed with float arrays.
  for (size_t Region = 0; Region < Centre.size() && Narrowest != Base; ++Region)
    (Region ? Tiers[0].back() : Tiers[0].emplace_back(Centre))[Region].Storage =
        P.Regions[Region].isAsWritten(Centre[Region]) ? 0 : Narrowest[Region].Storage;
  for (std::vector<Point> &Tier : Tiers)
    std::shuffle(Tier.begin(), Tier.end(), Random);
  return Tiers;
}

/// A trial that is a little too coarse, or has error to spare, may be one step from a new best.
std::vector<Point> Search::stepsTowardsBound(double Slack) const {
  std::multimap<double, Point> ByPromise;
  for (const auto &[At, Found] : Tried) {
    const double Excess = Found.Error == 0 ? 0 : Found.Error / P.Bound,
                 Promise = Found.Cost * std::pow(std::max(Excess, 0.25), 0.2);
    if (!(Promise < Slack * Tried.at(Best).Cost))
      continue;
    const int Far = int(std::clamp(std::ceil(std::fabs(4 * std::log2(Excess))), 1.0, 8.0));
    for (size_t Region = 0; Region < At.size(); ++Region)
      for (const int Rungs : {1, Far}) {
        Point Next = At;
        Next[Region].Rung += isWithin(Found) ? Rungs : -Rungs;
        if (P.Regions[Region].holds(Next[Region]))
          ByPromise.emplace(Promise, std::move(Next));
      }
  }
  std::vector<Point> Steps;
  for (const auto &[Promise, At] : ByPromise)
    Steps.push_back(At);
  return Steps;
}

void Search::polish() {
  std::vector<Point> Wanted;
  do {
    const auto Tiers = neighboursOf(Best);
    Wanted.clear();
    for (const std::vector<Point> &Part :
         {Tiers[0], Tiers[1], stepsTowardsBound(0.97), Tiers[2], Tiers[3], stepsTowardsBound(1.05)})
      Wanted.insert(Wanted.end(), Part.begin(), Part.end());
  } while (measureNext(Wanted, 1));
}

void Search::run() {
  std::vector<size_t> Order(P.Regions.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::sort(Order.begin(), Order.end(), [&](size_t A, size_t B) {
    return std::pair(P.Regions[A].IsChoice, P.Regions[A].Share) >
           std::pair(P.Regions[B].IsChoice, P.Regions[B].Share);
  });
  // The source's own settings come first, so that the tuner never does worse than they do.
  Point Written = Exact;
  for (size_t Region = 0; Region < Written.size(); ++Region)
    Written[Region].Technique =
        P.Regions[Region].Techniques.size() > 1 && P.Regions[Region].isAsWritten({1});
  measureAll({Written}, 1);

  const bool HasFormats = searchFormats(FormatsEnd);
  searchIdle(RegionsEnd);

  // What one region leaves of its share of the budget goes to the rest.
  double Left = 0;
  for (const RegionSpace &Region : P.Regions)
    Left += Region.Array.empty() ? Region.Share : 0;
  const double End =
      std::max(P.Regions.size() > 1 ? RegionsEnd : CombiningEnds, (P.Spent() + 1) / 2);
  for (const size_t Region : Order) {
    const bool IsArray = !P.Regions[Region].Array.empty();
    const double Share = P.Regions[Region].Share,
                 Until = IsArray || P.Regions[Region].IsChoice
                             ? End
                             : P.Spent() + (End - P.Spent()) * Share / Left;
    searchRegion(Region, HasFormats ? Base[Region] : chooseFormats(Region, Until), Until);
    Left -= IsArray ? 0 : Share;
  }
  if (P.Regions.size() > 1)
    combine(End + CombiningEnds - RegionsEnd);
  polish();
}

} // namespace approx::tune
