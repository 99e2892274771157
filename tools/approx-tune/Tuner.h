// One tuning from end to end: profile, search, confirm and validate.
#ifndef APPROX_TOOLS_APPROX_TUNE_TUNER_H
#define APPROX_TOOLS_APPROX_TUNE_TUNER_H

#include "Findings.h"
#include "LaunchSearch.h"
#include "Precompiler.h"
#include "Runner.h"
#include "Search.h"

#include <list>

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
  /// `Others` run the inputs that validate. `OrExit` ends the program where the study or an exact
  /// run fails.
  Tuner(const Setup &How, const Goal &Wanted, Runner &First, std::list<Runner> &Others,
        const llvm::ExitOnError &OrExit)
      : How(How), Wanted(Wanted), First(First), Others(Others), OrExit(OrExit) {}

  Findings run();

private:
  /// A smaller gain is not worth any error.
  static constexpr double LeastGain = 1.03;
  static constexpr size_t Finalists = 3;

  const Setup &How;
  const Goal &Wanted;
  Runner &First;
  std::list<Runner> &Others;
  const llvm::ExitOnError &OrExit;

  Findings Found = {};
  std::vector<RegionSpace> Spaces;
  /// The kernels whose launches are worth a search, and the exact program's best.
  std::map<std::string, OpenNumbers> OpenLaunches;
  Settings ShapedExact;
  double FittingSeconds = 0;
  std::optional<Precompiler> Compiler;
  double ExactCost = 0, ExactWall = 0, OthersWall = 0, BestGain = 1;
  /// How far the exact runs' costs lie apart, as a share of the least.
  double Noise = 0;
  /// By their machine code.
  std::map<std::string, Outcome> Outcomes;
  /// Those that were run, and not just found to be the same as another.
  std::map<Point, Measurement> Trials;
  std::map<std::string, bool> Repeats;

  double costOf(const Measurement &Done) const {
    return Wanted.SavesEnergy ? Done.Joules.value_or(HUGE_VAL) : Done.Seconds;
  }
  bool isWithin(const Measurement &Done) const {
    return Done.Failure.empty() && How.Accepted.holds(Done.Error);
  }
  double elapsed() const;
  Settings settingsOf(const Point &At) const;
  Measurement measureOne(const Job &Own) { return OrExit(First.measure({Own})).front(); }
  Findings::Attempt attemptOf(const Settings &Tried, const Measurement &Done) const;

  // Profiling.cpp
  void profile();
  void timeExactRuns(const Measurement &Reference, const Measurement &Profiled);
  std::vector<Offer> offersWorthTrying(const std::string &Label, const Measurement &Profiled,
                                       const Measurement &Counted,
                                       std::vector<Offer> &ShortKernels);
  void addModels(std::vector<Offer> &Offers);
  std::string whyModelIsTiedToInput(const Offer &Own);
  void dropTiedModels(Offer &Own);

  // Shapes.cpp
  Settings shaped(const Settings &Chosen);
  void shapeExactProgram();

  Job trialOf(const Point &At, int Repeat = 0) const;
  bool addsNoError(const Point &At, size_t Region, const Measurement &Done) const;
  bool onlyRepeats(const std::string &Label);
  Outcome judge(const Point &At, Measurement Done);
  std::vector<Outcome> measure(const std::vector<Point> &Points);

  // Confirmation.cpp
  void chooseWinner();
  void chooseApproximation();
  std::vector<Point> finalists(const std::set<Point> &Excluded, double Ceiling);
  Point withoutVainTechniques(Point At);
  /// The worst error on the whole of all inputs. It stops at the first that breaks the bound.
  /// `Thorough` starts as a run of the search.
  double check(const Settings &Candidate, Measurement &Thorough, const Probe &Asked);
  bool confirm(const Settings &Candidate);
  void measureParts();
};

} // namespace approx::tune

#endif
