// One tuning from end to end: profile, search, confirm and validate.
#ifndef APPROX_TOOLS_APPROX_TUNE_TUNER_H
#define APPROX_TOOLS_APPROX_TUNE_TUNER_H

#include "Findings.h"
#include "Runner.h"
#include "Search.h"

namespace approx::tune {

struct Goal {
  bool SavesEnergy;
  /// In seconds, with the confirmation.
  double Budget;
  /// Of the search, or 0.
  unsigned MostTrials;
  unsigned Jobs, Seed;
  /// Techniques that are not to be tried, by their clauses' names.
  std::vector<std::string> Without;
};

class Tuner {
public:
  /// `Second` may be null. `OrExit` ends the program where the study or an exact run fails.
  Tuner(const Setup &How, const Goal &Wanted, Runner &First, Runner *Second,
        const llvm::ExitOnError &OrExit)
      : How(How), Wanted(Wanted), First(First), Second(Second), OrExit(OrExit) {}

  Findings run();

private:
  const Setup &How;
  const Goal &Wanted;
  Runner &First, *Second;
  const llvm::ExitOnError &OrExit;

  Findings Found = {};
  std::vector<RegionSpace> Spaces;
  double ExactCost = 0, ExactWall = 0, BestGain = 1;

  double costOf(const Record &Done) const {
    return Wanted.SavesEnergy ? Done.Joules.value_or(HUGE_VAL) : Done.Seconds;
  }
  double elapsed() const { return First.elapsed() + (Second ? Second->elapsed() : 0); }
  Settings settingsOf(const Point &At) const;
  Findings::Attempt attemptOf(const Settings &Tried, const Record &Done) const;

  void profile();
  std::vector<Outcome> measure(const std::vector<Point> &Points);
  std::vector<Point> finalists(const Search &Done);
  bool validate(const Settings &Candidate, std::optional<double> &Error);
  bool confirm(const Settings &Candidate);
  void measureParts(const Point &Winner);
};

} // namespace approx::tune

#endif
