// Formats pay together: narrow arithmetic on wide arrays converts at each access, and so does the
// reverse. So all are tried at once, and a group that fails is halved, as in Precimonious
// (Rubio-González et al., SC'13).
#include "Search.h"

#include <algorithm>
#include <deque>
#include <numeric>

namespace approx::tune {
namespace {

/// A smaller loss may be noise, and may turn into a gain beside the next group.
constexpr double Slack = 1.02;
/// A region's share of the time, or an array's of the bytes, from which it is worth trials of its
/// own.
constexpr double LargeShare = 0.05;

int indexOf(const std::vector<std::string> &Options, const std::string &Start) {
  const auto Found = std::find_if(Options.begin(), Options.end(),
                                  [&](const std::string &Own) { return Own.rfind(Start, 0) == 0; });
  return Found == Options.end() ? 0 : int(Found - Options.begin());
}

} // namespace

Point Search::withSteps(Point At, const std::vector<Step> &Steps) {
  for (const auto &[Region, Field, Index] : Steps)
    At[Region].*Field = Index;
  return At;
}

bool Search::tryToAdopt(const Growth &G, const Point &Next, const std::vector<Point> &Likely) {
  std::vector<Point> Wanted = {Next};
  Wanted.insert(Wanted.end(), Likely.begin(), Likely.end());
  if (!Tried.count(Next) && !measureNext(Wanted, G.Until))
    return false;
  const Outcome &Found = Tried.at(Next);
  const bool IsGood = Found.Error <= G.Allowed && Found.Cost <= Slack * Tried.at(G.At).Cost;
  if (IsGood)
    G.At = Next;
  return IsGood;
}

void Search::adoptMost(const Growth &G, const std::vector<Step> &Steps,
                       std::vector<Step> &Refused) {
  if (Steps.empty())
    return;
  // The arithmetic comes first, and parts from the arrays before either is halved.
  const auto Arrays = std::find_if(Steps.begin(), Steps.end(),
                                   [&](const Step &S) { return S.Field != Steps.front().Field; });
  const auto Middle = Arrays == Steps.end() ? Steps.begin() + ptrdiff_t(Steps.size() / 2) : Arrays;
  const std::vector<Step> Halves[] = {{Steps.begin(), Middle}, {Middle, Steps.end()}};
  if (tryToAdopt(G, withSteps(G.At, Steps),
                 {withSteps(G.At, Halves[0]), withSteps(G.At, Halves[1])}))
    return;
  if (Steps.size() == 1)
    return Refused.push_back(Steps.front());
  for (const std::vector<Step> &Half : Halves)
    adoptMost(G, Half, Refused);
}

/// For a region that float breaks: does without the quick math, or finds the few variables that
/// must stay wide.
void Search::mend(const Growth &G, size_t Region) {
  const RegionSpace &Space = P.Regions[Region];
  const auto With = [&](int Arithmetic, const std::vector<int> &Wide = {}) {
    Point Next = G.At;
    Next[Region].Arithmetic = Arithmetic;
    Next[Region].Wide = Wide;
    return Next;
  };
  const auto IsAccurate = [&](const Point &At) {
    return Tried.count(At) && Tried.at(At).Error <= G.Allowed;
  };
  const int First = indexOf(Space.Arithmetics, "precision(float)"), Plain = First + 1;
  if (IsAccurate(With(First)))
    return;
  std::vector<int> Wide(Space.Variables.size());
  std::iota(Wide.begin(), Wide.end(), 0);
  const bool HasPlain = Plain < int(Space.Arithmetics.size()) &&
                        Space.Arithmetics[Plain].rfind("precision(float)", 0) == 0;
  if ((HasPlain && tryToAdopt(G, With(Plain), {With(First, Wide)})) || Space.Share < LargeShare ||
      Wide.empty())
    return;

  measureAll({With(First, Wide)}, G.Until);
  if (!IsAccurate(With(First, Wide)))
    return;
  const auto Without = [&](const std::vector<int> &Dropped) {
    std::vector<int> Rest;
    std::set_difference(Wide.begin(), Wide.end(), Dropped.begin(), Dropped.end(),
                        std::back_inserter(Rest));
    return Rest;
  };
  // Large groups first, so that a budget that ends early has most of the gain.
  for (std::deque<std::vector<int>> Groups = {Wide}; !Groups.empty() && P.Spent() < G.Until;
       Groups.pop_front()) {
    const std::vector<int> Group = Groups.front();
    std::vector<Point> Wanted;
    for (const std::vector<int> &Later : Groups)
      Wanted.push_back(With(First, Without(Later)));
    if (!Tried.count(Wanted.front()))
      measureNext(Wanted, G.Until);
    if (IsAccurate(Wanted.front())) {
      Wide = Without(Group);
    } else if (const auto Middle = Group.begin() + ptrdiff_t(Group.size() / 2); Group.size() > 1) {
      Groups.emplace_back(Group.begin(), Middle);
      Groups.emplace_back(Middle, Group.end());
    }
  }
  tryToAdopt(G, With(First, Wide));
}

/// Returns false if there is no more than one format to choose, which `chooseFormats` does better.
bool Search::searchFormats(double Until) {
  std::vector<size_t> Order(P.Regions.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::sort(Order.begin(), Order.end(), [&](size_t A, size_t B) {
    return std::pair(-P.Regions[A].Share, A) < std::pair(-P.Regions[B].Share, B);
  });
  std::vector<Step> Floats, Halves, Refused;
  bool HasVariables = false;
  for (const size_t Region : Order) {
    const RegionSpace &Space = P.Regions[Region];
    const int Float = indexOf(Space.Arithmetics, "precision(float)");
    if (const int Index = Float ? Float : indexOf(Space.Arithmetics, "math(fast)"))
      Floats.push_back({Region, &Choice::Arithmetic, Index});
    HasVariables |= Float && !Space.Variables.empty();
  }
  for (const size_t Region : Order) {
    const RegionSpace &Space = P.Regions[Region];
    if (const int Index = indexOf(Space.Storages, "storage(float)"))
      Floats.push_back({Region, &Choice::Storage, Index});
    if (const int Index = indexOf(Space.Storages, "storage(half)");
        Index && Space.Share >= LargeShare)
      Halves.push_back({Region, &Choice::Storage, Index});
  }
  if (Floats.size() < 2 && Halves.size() < 2 && !HasVariables)
    return false;

  // The ladders need room too.
  const Growth OfBase = {Base, P.Bound / 4, Until};
  if (P.Foresee)
    P.Foresee({withSteps(Base, Floats), withSteps(withSteps(Base, Floats), Halves)});
  adoptMost(OfBase, Floats, Refused);
  for (const Step &Lost : Refused)
    if (Lost.Field == &Choice::Arithmetic &&
        indexOf(P.Regions[Lost.Region].Arithmetics, "precision(float)"))
      mend(OfBase, Lost.Region);
  // An array that float does not suit is not tried in half, whose rounding is up to 0.05%.
  const auto IsRefused = [&](const Step &Half) {
    return P.Bound < 2e-4 || std::any_of(
                                 Refused.begin(), Refused.end(),
                                 [&](const Step &Lost) {
                                   return Lost.Region == Half.Region && Lost.Field == Half.Field;
                                 });
  };
  Halves.erase(std::remove_if(Halves.begin(), Halves.end(), IsRefused), Halves.end());
  Narrowest = Base;
  adoptMost({Narrowest, P.Bound, Until}, Halves, Refused);
  return true;
}

} // namespace approx::tune
