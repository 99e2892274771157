// The runs before the search: how long the exact program takes, where, and what this input can
// judge.
#include "Candidates.h"
#include "Models.h"
#include "Tuner.h"
#include "clauses/Config.h"
#include "tools/trials/Profile.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace approx::tune {
namespace {

/// With fewer, recording what each block touches cannot pay.
constexpr int64_t FewestIdleLaunches = 16;
/// Of the time. Fitting takes a part of the budget.
constexpr double LeastModelShare = 0.1;

/// Anything coarser could meet the bound by freezing the state.
void keepOnlyFloat(Offer &Own) {
  erase_if(Own.Techniques, [](StringRef Name) {
    return !is_contained({"precision", "math(fast)", "storage"}, Name);
  });
  for (std::vector<std::string> *Formats : {&Own.Precisions, &Own.Storages})
    erase_if(*Formats, [](StringRef Name) { return Name != "float"; });
}

bool isEmpty(const Offer &Offered) {
  const RegionSpace Space(Offered);
  return Space.Techniques.size() + Space.Arithmetics.size() + Space.Storages.size() == 3 &&
         !is_contained(Offered.Techniques, "memo(model)");
}

} // namespace

void Tuner::timeExactRuns(const Measurement &Reference, const Measurement &Profiled) {
  // The first two were watched, which slows a program that keeps its own time.
  const bool AreAllWatched =
      !Reference.NamesOutputs || !Reference.Seen || Reference.Seen->Parts.empty();
  const Measurement Again = OrExit(First.require({"exact", ""})),
                    Other = AreAllWatched ? Profiled : OrExit(First.require({"exact", "", 1}));
  if (Wanted.SavesEnergy && (!Again.Joules || Again.Seconds < ShortestMetered))
    OrExit(createStringError(
        Again.Joules
            ? "the run is too short to measure its energy; the counters need a second or more"
            : "no GPU's energy counter can be read for what is timed"));
  for (const Measurement *Own : {&Profiled, &Again})
    for (const auto &[Name, Errors] : Own->Errors)
      if (const double Error = How.Accepted.scaled(Name, Errors); !How.Accepted.holds(Error))
        OrExit(createStringError("two exact runs differ by " + How.Accepted.show(Error) +
                                 ", which is more than " + How.Accepted.main().Text + ", in '" +
                                 Name + "'. If that is no result, give --ignore-output " +
                                 quoteCommand({Name})));
  const Spread Costs({costOf(Again), costOf(Other), costOf(AreAllWatched ? Reference : Again)});
  ExactCost = Costs.Median;
  Noise = Costs.Most / Costs.Least - 1;
  ExactWall = Again.Wall;
  Found.Timed = Again.Timed;
}

std::vector<Offer> Tuner::offersWorthTrying(const std::string &Label, const Measurement &Profiled,
                                            const Measurement &Counted,
                                            std::vector<Offer> &ShortKernels) {
  constexpr double LeastShare = 0.01;
  const RegionReport *Any = nullptr;
  double Seconds = 0, AllSeconds = 0;
  int64_t Launches = 0;
  for (const RegionReport &Region : Found.Regions) {
    Any = Region.Label == Label ? &Region : Any;
    Seconds += Region.Label == Label ? Region.Seconds : 0;
    AllSeconds += Region.Seconds;
  }
  // Under -fapprox-auto, kernels count no visits while they are off.
  bool IsReached = Counted.HasPartialReport, IsOutsideKernels = Counted.HasPartialReport;
  for (const RegionReport &Region : Counted.Regions)
    if (Region.Label == Label) {
      IsReached |= Region.Visits || (Region.offers("implicit") && Region.Launches);
      IsOutsideKernels |= Region.Visits && !Region.Launches;
      Launches += Region.Launches;
    }
  // Narrow arrays may shrink the transfers, so a kernel is weighed among the kernels.
  const bool IsOfDevice = Profiled.Seen && (How.Timed == Timing::Kernels ||
                                            How.Timed == Timing::Device || !Profiled.NamesOutputs);
  const double Share = Found.Parts[Label].Share =
      !Seconds ? 0
      : IsOfDevice
          ? Profiled.Seen->secondsOf(Label) / Profiled.Seen->seconds(false)
          : std::min(Seconds / (Profiled.IsInSeconds ? std::min(Profiled.Seconds, Profiled.Wall)
                                                     : AllSeconds),
                     1.0);
  const bool Matters = IsReached && (IsOutsideKernels || Share >= LeastShare);
  if (!Any->offers("implicit"))
    errs() << "region '" << Label << "': "
           << (!IsReached         ? "never reached"
               : IsOutsideKernels ? "on the host"
                                  : percent(Share) + " of the time")
           << (Matters ? "\n" : ", so it stays off\n");
  if (!IsReached)
    return {};

  std::vector<Offer> Offers = offersOf(Counted, Label, Wanted.Without);
  Offer &Own = Offers.front();
  // Without `idle`, even a short kernel would have all that it may write scanned for the others.
  if (!Matters && is_contained(Own.Techniques, "idle") && !Own.HasClauses &&
      Launches >= FewestIdleLaunches) {
    Offer &Short = ShortKernels.emplace_back();
    Short.Label = Label;
    Short.Techniques = {"idle"};
    Short.Share = Share;
  }
  if (!Matters)
    return {};
  Own.Share = IsOutsideKernels ? std::max(Share, 0.5) : Share;
  // Only a GPU's launches have a shape, and only its clock tells one kernel's time from the noise.
  if (is_contained(Own.Techniques, "launch") && Profiled.Seen && Profiled.Seen->HasDeviceClock &&
      2 * LaunchTrials * ExactWall < Wanted.Budget / 3)
    OpenLaunches[Label] = {Any->offers("open_teams"), Any->offers("open_threads")};
  // A choice has no work of its own to leave out, and may be exact.
  const Bound &Limit = How.Accepted.main();
  if (is_contained(Own.Techniques, "choice") && !Found.Tested->hardlyMoves())
    return Offers;
  const bool IsExactOnly = Limit.Limit == 0 && How.Accepted.ByName.empty();
  if (IsExactOnly || all_of(Offers, isEmpty))
    return {};
  if (!Found.Tested->canJudge(*Any)) {
    errs() << "warning: " << Found.Tested->Warnings.back() << "\n";
    return {};
  }
  if (Found.Tested->hardlyMoves())
    for_each(Offers, keepOnlyFloat);
  if (Launches == 1)
    erase(Own.Techniques, "every");
  if (Launches < FewestIdleLaunches)
    erase(Own.Techniques, "idle");
  if (Own.Share < LeastModelShare || !Any->Offers.getString("code"))
    erase(Own.Techniques, "memo(model)");
  if (!Limit.IsAbsolute && Limit.Limit > 0)
    Own.Accuracy = Limit.Limit;
  return Offers;
}

void Tuner::addModels(std::vector<Offer> &Offers) {
  auto Fittable = make_filter_range(
      Offers, [](const Offer &Own) { return is_contained(Own.Techniques, "memo(model)"); });
  Settings Recorded = settingsOf({});
  double Shares = 0;
  for (Offer &Own : Fittable)
    if ((Own.Models = modelsIn(First.Folder, Own.Label)).empty()) {
      Recorded[Own.Label] = R"(memo(model:""))";
      Shares += Own.Share;
    }
  if (Shares == 0)
    return;
  for (const std::string &Path : filesIn(First.Folder, ".samples"))
    (void)sys::fs::remove(Path);
  Job Record("samples", configurationOf(Recorded));
  Record.LeavesSamples = true;
  if (const Measurement Done = measureOne(Record); !Done.Failure.empty()) {
    errs() << "warning: no model is fitted, since while samples were taken " << Done.Failure
           << '\n';
    return;
  }
  const auto Start = std::chrono::steady_clock::now();
  for (Offer &Own : Fittable) {
    if (!Own.Models.empty())
      continue;
    const RegionReport &Region =
        *find_if(Found.Regions, [&](const RegionReport &Any) { return Any.Label == Own.Label; });
    OrExit(fitModels(First.Folder,
                     {Own.Label, std::stoull(Region.Offers.getString("code")->str()), Own.Accuracy,
                      std::min(Wanted.Budget / 8, 120.0) * Own.Share / Shares}));
    Own.Models = modelsIn(First.Folder, Own.Label);
  }
  FittingSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
}

/// Empty if it is not. A region's models all know the same inputs, so the first speaks for them.
std::string Tuner::whyModelIsTiedToInput(const Offer &Own) {
  if (Others.empty())
    return hasFixedInput(Own.Models.front())
               ? "it holds for only one value of an input that never varied in this run, and "
                 "--validate would show whether other runs share that value"
               : "";
  Settings Alone = settingsOf({});
  Alone[Own.Label] = "memo(model:" + toLiteral(Own.Models.front()) + ")";
  const Job Count = Job::counting(configurationOf(Alone));
  for (Runner &Other : Others) {
    const Measurement Counted = OrExit(Other.measure({Count})).front();
    if (const auto [Visits, Estimated] = visitsOf(Counted.Regions, Own.Label);
        Estimated < Visits / 2)
      return "most visits in '" + quoteCommand(Other.Program) +
             "' are unlike its samples, and run exact";
  }
  return "";
}

/// Such a model would win here and gain nothing in the user's next run. Where a directive asks for
/// it, the user may know better.
void Tuner::dropTiedModels(Offer &Own) {
  const std::string Why = Own.Models.empty() ? "" : whyModelIsTiedToInput(Own);
  if (Why.empty())
    return;
  const bool IsImplicit = any_of(Found.Regions, [&](const RegionReport &Region) {
    return Region.Label == Own.Label && Region.offers("implicit");
  });
  if (!IsImplicit) {
    errs() << "warning: the model of region '" << Own.Label << "' may not carry over: " << Why
           << '\n';
    return;
  }
  errs() << "the model of region '" << Own.Label << "' is not tried: " << Why << '\n';
  Own.Models.clear();
}

void Tuner::profile() {
  const Measurement Reference = OrExit(First.reference());
  Job Profile("profile", "", 0, {true});
  Profile.Wanted.Reports = true;
  const Measurement Profiled = OrExit(First.require(Profile));
  Found.Regions = Profiled.Regions;
  if (Found.Regions.empty())
    OrExit(createStringError(
        "the program has no '#pragma approx' region to tune; -fapprox-auto makes each kernel one"));
  if ((Found.Profile = Profiled.Seen))
    printProfile(*Found.Profile, errs());
  timeExactRuns(Reference, Profiled);

  // Nothing is counted while approximation is off. Counting may take far longer than a trial does.
  Job Count("count", configurationOf(settingsOf({})), 0, {true, false, /*Exports=*/true});
  Count.Wanted.Reports = true;
  Measurement Counted = measureOne(Count);
  if (!Counted.Failure.empty() && !StringRef(Counted.Failure).contains("was stopped"))
    OrExit(createStringError("with every region off, " + Counted.Failure));
  if (Counted.Regions.empty()) {
    Counted.Regions = Found.Regions;
    Counted.HasPartialReport = true;
  }
  Compiler.emplace(Counted, First.Folder);

  Controls &Tested = Found.Tested.emplace(How, Reference,
                                          [&](const std::string &Purpose, const Experiment &Asked) {
                                            Job Control(Purpose, Asked);
                                            Control.ExpectsFailure = true;
                                            return measureOne(Control);
                                          });
  Compiler->foreseeControls();
  const double Before = elapsed();
  Tested.testSensitivity();
  for (const std::string &Warning : Tested.Warnings)
    errs() << "warning: " << Warning << "\n";
  std::vector<Offer> Offers, ShortKernels;
  for (const std::string &Label : to_vector(make_first_range(settingsOf({}))))
    append_range(Offers, offersWorthTrying(Label, Profiled, Counted, ShortKernels));
  if (any_of(Offers, [](const Offer &Own) { return is_contained(Own.Techniques, "idle"); }))
    append_range(Offers, ShortKernels);
  Found.ControlSeconds = elapsed() - Before;
  if (Offers.empty() && OpenLaunches.empty())
    return;
  // Another input that cannot run must not wait until the budget is spent.
  for (Runner &Other : Others)
    OthersWall += OrExit(Other.reference({true, /*RecordsWhole=*/true})).Wall;
  addModels(Offers);
  for (Offer &Own : Offers) {
    dropTiedModels(Own);
    erase(Own.Techniques, "memo(model)");
    if (!isEmpty(Own))
      Spaces.emplace_back(Own);
  }
}

} // namespace approx::tune
