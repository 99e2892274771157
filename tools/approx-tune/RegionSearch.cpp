// One region alone: its formats first, then each ladder's highest rung within the bound. The ladder
// that promises most goes next, and one that cannot beat the best is left.
#include "Search.h"

#include <algorithm>
#include <cmath>

namespace approx::tune {

Choice Search::chooseFormats(size_t Region, double Until) {
  const RegionSpace &Space = P.Regions[Region];
  Choice Kept;
  // The ladders need room too.
  const double Allowed = P.Bound / (Space.Techniques.size() > 2 ? 4 : 1);
  for (const auto &[Field, Options] :
       {std::pair(&Choice::Arithmetic, &Space.Arithmetics), {&Choice::Storage, &Space.Storages}}) {
    const Choice Before = Kept;
    for (int Index = 1; Index < int(Options->size()); ++Index) {
      Choice Next = Before;
      Next.*Field = Index;
      measureAll({alone(Region, Next)}, Until);
      const auto Found = Tried.find(alone(Region, Next));
      if (Found == Tried.end())
        break;
      const Outcome &Own = Found->second;
      const bool Gains = Own.Cost < 0.98 * Tried.at(alone(Region, Kept)).Cost;
      if (Gains && Own.Error <= Allowed)
        Kept = Next;
      // The options grow coarser, and the 16-bit formats err some thousand times more than float.
      // Those left out here get their turn among the winner's neighbours.
      const bool NextIsFloat = Index + 1 < int(Options->size()) &&
                               (*Options)[Index + 1].find("(float)") != std::string::npos;
      if (NextIsFloat && Gains && Own.Error > Allowed)
        continue;
      if (!Gains || !(Own.Error * 1000 <= Allowed))
        break;
      Index += NextIsFloat;
    }
  }
  return Kept;
}

std::optional<Search::Lead> Search::leadOn(size_t Region, Choice Foot) const {
  const Ladder &Own = P.Regions[Region].Techniques[Foot.Technique];
  struct Reached {
    int Rung;
    Outcome Found;
  };
  // The highest rung within the bound, and the lowest above it that is not.
  std::optional<Reached> Low, High;
  double Fastest = 1;
  for (const auto &[C, Found] : outcomesOf(Region)) {
    Fastest = std::min(Fastest, isWithin(Found) ? Found.Cost : 1);
    Foot.Rung = C.Rung;
    if (C == Foot && isWithin(Found) && (!Low || C.Rung > Low->Rung))
      Low = {C.Rung, Found};
  }
  for (Foot.Rung = Own.rungs() - 1; Foot.Rung > (Low ? Low->Rung : -1); --Foot.Rung)
    if (const auto Found = Tried.find(alone(Region, Foot)); Found != Tried.end())
      High = {Foot.Rung, Found->second};
  const auto At = [&](double Rung, double Hope) -> std::optional<Lead> {
    const int Least = Low ? Low->Rung + 1 : 0, Most = High ? High->Rung - 1 : Own.rungs() - 1;
    if (Least > Most || !(Hope < 0.99 * Fastest))
      return std::nullopt;
    Foot.Rung = std::clamp(int(std::lround(Rung)), Least, Most);
    return Lead{Foot, Hope};
  };

  if (!Low && !High)
    return At(Own.FirstRung, 0);
  // Errors grow about as the square of what is skipped.
  const auto RoomOf = [&](const Reached &S) {
    return S.Found.Error > 0 ? std::sqrt(P.Bound / S.Found.Error) : HUGE_VAL;
  };
  if (!High)
    return At(Low->Rung + std::min(8 * std::log2(RoomOf(*Low)) + 1, 0.4 * Own.rungs()),
              Low->Found.Cost / std::clamp(RoomOf(*Low), 1.1, 4.0));
  if (!Low) {
    const double Start = Tried.at(Base).Cost,
                 Saved = std::isfinite(High->Found.Cost) ? Start - High->Found.Cost : 0;
    return At(0.5 * (High->Rung - 1), Start - Saved * std::min(1.0, 3 * RoomOf(*High)));
  }
  const bool HasSlope = Low->Found.Error > 0 && std::isfinite(High->Found.Error);
  const double Way = HasSlope ? std::log(P.Bound / Low->Found.Error) /
                                    std::log(High->Found.Error / Low->Found.Error)
                              : 0.5;
  const double Reach = std::isfinite(High->Found.Cost) ? High->Found.Cost : Low->Found.Cost / 2;
  return At(Low->Rung + std::clamp(Way, 0.2, 0.8) * (High->Rung - Low->Rung),
            Low->Found.Cost * std::pow(Reach / Low->Found.Cost, std::min(Way + 0.3, 1.0)));
}

void Search::searchRegion(size_t Region, const Choice &Formats, double Until) {
  const RegionSpace &Space = P.Regions[Region];
  std::vector<Point> Wanted;
  do {
    std::vector<Lead> Leads;
    for (int Technique = 1; Technique < int(Space.Techniques.size()); ++Technique) {
      if (Technique == Space.IdleLadder)
        continue;
      Choice Foot = {Technique,
                     Space.Techniques[Technique].FirstVariant,
                     0,
                     Formats.Arithmetic,
                     Formats.Storage,
                     Formats.Wide};
      if (const auto Found = leadOn(Region, Space.isAsWritten(Foot) ? Choice{Technique} : Foot))
        Leads.push_back(*Found);
    }
    std::sort(Leads.begin(), Leads.end(),
              [](const Lead &A, const Lead &B) { return A.Hope < B.Hope; });
    Wanted.clear();
    for (const Lead &Next : Leads)
      Wanted.push_back(alone(Region, Next.Next));
  } while (measureNext(Wanted, Until));
}

} // namespace approx::tune
