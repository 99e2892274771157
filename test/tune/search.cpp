// The search against a sweep of its whole space, and against random picks. The errors are those of
// real directives. The cost is a count of the work done, so that it repeats.
// RUN: approx-clang++ -O2 -std=c++17 -w -I %S/../Inputs -I %root %s %build/tools/libapprox-search.a -o %t
// RUN: %t
#include "Check.h"

#include "tools/approx-tune/Search.h"

#include <algorithm>
#include <approx.h>

using namespace approx::tune;

namespace {

constexpr int Cells = 384, Steps = 12, Seeds = 10, MostTrials = 100;
using Field = std::array<double, Cells>;

/// A rod that is heated along its length, and whose conductivity follows its temperature.
class Rod {
public:
  explicit Rod(unsigned Seed) {
    std::mt19937 Random(Seed);
    std::uniform_real_distribution<double> Spread(1, 3);
    const double Waves = 3 * Spread(Random), Phase = Spread(Random);
    Coupling = 0.01 * Spread(Random);
    for (int I = 0; I < Cells; ++I)
      Shape[I] = 2 + sin(Phase + Waves * I / Cells) + 0.02 * sin(Waves * I / 31);
    approx_set_enabled(0);
    Exact = simulate(ExactWork);
    approx_set_enabled(1);
  }

  Outcome measure(const std::vector<RegionSpace> &Spaces, const Point &At) const {
    for (size_t Region = 0; Region < Spaces.size(); ++Region)
      approx_set(Spaces[Region].Label.c_str(), Spaces[Region].clausesOf(At[Region]).c_str());
    double Work = 0, Error = 0, Size = 0;
    const Field Found = simulate(Work);
    for (int I = 0; I < Cells; ++I) {
      Error += fabs(Found[I] - Exact[I]);
      Size += Exact[I];
    }
    return {Work / ExactWork, Error / Size};
  }

private:
  Field Shape, Exact;
  double Coupling, ExactWork = 0;

  Field simulate(double &Work) const {
    constexpr double SourceCost = 120, LossCost = 6;
    double Source[Cells] = {}, Loss[Cells];
    Field Heat = {};
    long Evaluated = 0;
#pragma approx perfo(large : 2) fill(linear) out(Source[I]) label("source")
    for (int I = 0; I < Cells; ++I) {
      Source[I] = Shape[I] * Shape[I];
      ++Evaluated;
    }
    Work = SourceCost * double(Evaluated) + Cells * Steps;
    for (int Step = 0; Step < Steps; ++Step) {
      // A new length at the first step makes the region run, whatever the last simulation left.
      const int Length = Step ? Cells : Cells - 1;
      Loss[Cells - 1] = 0;
      const auto Update = [&]() __attribute__((noinline)) {
        for (int I = 0; I < Length; ++I)
          Loss[I] = Coupling * Heat[I] / (1 + Heat[I]);
        Work += LossCost * Cells;
      };
#pragma approx every(2) out(Loss[0 : Length]) label("loss")
      Update();
      for (int I = 0; I < Cells; ++I)
        Heat[I] += Source[I] / Steps - Loss[I];
    }
    return Heat;
  }
};

} // namespace

int main() {
  const std::vector<RegionSpace> Spaces = {
      RegionSpace({"source", {"perfo"}, {"none", "zero", "nearest", "linear"}, {}, {}}),
      RegionSpace({"loss", {"every"}, {}, {}, {}})};
  std::vector<Point> All;
  for (const Choice &Source : Spaces[0].allChoices())
    for (const Choice &Loss : Spaces[1].allChoices())
      All.push_back({Source, Loss});
  HOLDS(All.size() >= 20 * MostTrials);

  double OfSearch = 0, OfRandom = 0;
  for (unsigned Seed = 1; Seed <= Seeds; ++Seed) {
    const Rod Subject(Seed);
    const double Bound = Seed % 2 ? 3e-3 : 1e-2;
    const auto BestOf = [&](size_t Count) {
      double Best = 1;
      for (size_t I = 0; I < Count; ++I)
        if (const Outcome Found = Subject.measure(Spaces, All[I]); Found.Error <= Bound)
          Best = std::min(Best, Found.Cost);
      return Best;
    };
    int Trials = 0;
    Search Tuning({Spaces, Bound, 1, Seed,
                   [&](const std::vector<Point> &Points) {
                     ++Trials;
                     return std::vector{Subject.measure(Spaces, Points.front())};
                   },
                   [&] { return double(Trials) / MostTrials; }});
    Tuning.run();
    std::shuffle(All.begin(), All.end(), std::mt19937(Seed));
    const double Best = BestOf(All.size()), Found = Tuning.tried().at(Tuning.best()).Cost,
                 ByChance = BestOf(MostTrials);
    printf("seed %u: best of %zu %.2fx, search %.2fx in %d trials, random %.2fx\n", Seed,
           All.size(), 1 / Best, 1 / Found, Trials, 1 / ByChance);
    HOLDS(Trials <= MostTrials && Best / Found >= 0.95 && Found <= ByChance);
    OfSearch += Best / Found / Seeds;
    OfRandom += Best / ByChance / Seeds;
  }
  printf("share of the best speedup: search %.3f, random %.3f\n", OfSearch, OfRandom);
  HOLDS(OfSearch > OfRandom);
}
