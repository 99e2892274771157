// Finds the cheapest settings within an error bound. It first tries the formats, in groups. On
// those it searches each region alone, then combines the regions by a model that adds their savings
// and their errors, and last tries the winner's neighbours, since error is not monotonic. The same
// outcomes lead to the same trials.
#ifndef APPROX_TOOLS_APPROX_TUNE_SEARCH_H
#define APPROX_TOOLS_APPROX_TUNE_SEARCH_H

#include "Space.h"

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <random>

namespace approx::tune {

struct Outcome {
  /// As a share of the exact run's. Both are infinite for a trial that failed.
  double Cost, Error;
};

struct Problem {
  std::vector<RegionSpace> Regions;
  double Bound;
  /// How many points `Measure` takes at once.
  size_t Jobs;
  unsigned Seed;
  std::function<std::vector<Outcome>(const std::vector<Point> &)> Measure;
  /// The share of the budget that is gone.
  std::function<double()> Spent;
  /// Hears of the points that may be measured next.
  std::function<void(const std::vector<Point> &)> Foresee = {};
};

class Search {
public:
  explicit Search(Problem Given);

  void run();
  const std::map<Point, Outcome> &tried() const { return Tried; }
  const Point &best() const { return Best; }

private:
  /// A rung worth trying, and the cost that its ladder may reach.
  struct Lead {
    Choice Next;
    double Hope;
  };
  struct Estimate {
    Point At;
    double Cost, Error;
  };

  const Problem P;
  const Point Exact;
  std::map<Point, Outcome> Tried;
  Point Best;
  /// The formats on which each region is searched, and those with as many 16-bit arrays as the
  /// bound allows.
  Point Base, Narrowest;
  std::mt19937 Random;

  bool isWithin(const Outcome &O) const { return O.Error <= P.Bound; }
  Point alone(size_t Region, const Choice &C) const;
  /// Takes as many as there are jobs, from the first that have not been tried. False if there is
  /// none.
  bool measureNext(const std::vector<Point> &Wanted, double Until);
  void measureAll(const std::vector<Point> &Wanted, double Until);
  /// Of the trials that change this region alone.
  std::map<Choice, Outcome> outcomesOf(size_t Region) const;

  // FormatSearch.cpp
  /// One region's next format.
  struct Step {
    size_t Region;
    int Choice::*Field;
    int Index;
  };
  struct Growth {
    Point &At;
    double Allowed, Until;
  };
  static Point withSteps(Point At, const std::vector<Step> &Steps);
  bool tryToAdopt(const Growth &G, const Point &Next, const std::vector<Point> &Likely = {});
  void adoptMost(const Growth &G, const std::vector<Step> &Steps, std::vector<Step> &Refused);
  void mend(const Growth &G, size_t Region);
  bool searchFormats(double Until);

  /// IdleSearch.cpp: puts `idle` into `Base` if that pays.
  void searchIdle(double Until);

  // RegionSearch.cpp
  Choice chooseFormats(size_t Region, double Until);
  std::optional<Lead> leadOn(size_t Region, Choice Foot) const;
  void searchRegion(size_t Region, const Choice &Formats, double Until);

  std::vector<Estimate> estimatesOf(size_t Region) const;
  void combine(double Until);
  std::array<std::vector<Point>, 4> neighboursOf(const Point &Centre);
  std::vector<Point> stepsTowardsBound(double Slack) const;
  void polish();
};

} // namespace approx::tune

#endif
