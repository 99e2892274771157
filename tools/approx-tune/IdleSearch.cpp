// `idle` pays on all kernels together: after one without it, all that it may have written must be
// scanned. So they climb its ladder as one.
#include "Search.h"

#include <algorithm>

namespace approx::tune {

void Search::searchIdle(double Until) {
  const auto Offering = std::find_if(P.Regions.begin(), P.Regions.end(),
                                     [](const RegionSpace &Space) { return Space.IdleLadder; });
  if (Offering == P.Regions.end())
    return;
  const Ladder &Steps = Offering->Techniques[Offering->IdleLadder];
  const auto With = [&](Point At, int Variant, int Rung) {
    for (size_t Region = 0; Region < At.size(); ++Region)
      if (const int Technique = P.Regions[Region].IdleLadder)
        std::tie(At[Region].Technique, At[Region].Variant, At[Region].Rung) =
            std::tie(Technique, Variant, Rung);
    return At;
  };
  Point Kept = Base;
  const auto Try = [&](const Point &Next) {
    constexpr double LeastGain = 1.05;
    measureAll({Next}, Until);
    const auto Found = Tried.find(Next);
    if (Found == Tried.end())
      return true;
    if (isWithin(Found->second) && LeastGain * Found->second.Cost < Tried.at(Kept).Cost)
      Kept = Next;
    return isWithin(Found->second);
  };

  // A threshold also lets a field sleep that has settled but for its last digits.
  int Rung = Steps.FirstRung;
  while (!Try(With(Base, 0, Rung)) && Rung > Steps.FirstRung / 2)
    Rung /= 2;
  for (int Variant = int(Steps.Clauses.size()) - 1; Variant > 0; --Variant)
    if (Try(With(Base, Variant, Rung)))
      break;
  // Narrow formats can keep a field from coming to rest.
  if (Base != Exact)
    Try(With(Exact, 0, Rung));
  for (size_t Region = 0; Region < Kept.size(); ++Region)
    if (Kept[Region].Storage != Base[Region].Storage)
      Narrowest[Region] = Kept[Region];
  Base = Kept;
}

} // namespace approx::tune
