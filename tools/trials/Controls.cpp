#include "Controls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace approx {
namespace {

std::string rounded(double Value) {
  return formatv("{0}", format(Value < 1e4 ? "%.3g" : "%.1g", Value));
}

std::vector<std::string> quoted(ArrayRef<std::string> Names) {
  std::vector<std::string> Made;
  for (const std::string &Name : Names)
    Made.push_back("'" + Name + "'");
  return Made;
}

} // namespace

std::string listOf(ArrayRef<std::string> Items, size_t Most) {
  if (Items.size() > Most)
    return join(Items.take_front(Most - 1), ", ") + " and " + utostr(Items.size() - Most + 1) +
           " more";
  return Items.size() < 2 ? join(Items, "")
                          : join(Items.drop_back(), ", ") + " and " + Items.back();
}

std::optional<double> GrowthCurve::lengthAt(double Bound) const {
  // An error that swings is judged by its peaks.
  SmallVector<std::pair<double, double>> Peaks;
  for (const auto &[Launch, Error] : Errors)
    Peaks.emplace_back(Launch, std::max(Error, Peaks.empty() ? 0 : Peaks.back().second));
  const auto Power = [&](size_t To) {
    return std::log(Peaks[To].second / Peaks[To - 1].second) /
           std::log(Peaks[To].first / Peaks[To - 1].first);
  };
  const size_t Last = Peaks.size() - 1;
  constexpr double SlowestGrowth = 0.3;
  if (Peaks.size() < 3 || !(Power(Last) >= SlowestGrowth))
    return std::nullopt;
  const double Room = std::max(Bound / Peaks[Last].second, 1.0);
  // A power that rises is exponential growth, as of an instability.
  if (Power(Last) > 1.5 * std::max(Power(Last - 1), 1.0))
    return 1 + std::log(Room) * (1 - Peaks[Last - 1].first / Peaks[Last].first) /
                   std::log(Peaks[Last].second / Peaks[Last - 1].second);
  return std::pow(Room, 1 / Power(Last));
}

Controls::Controls(const Setup &How, Measurement Reference, Runner Run)
    : NeedsWhole(Reference.IsSampled &&
                 (How.Accepted.Judged == Max ||
                  any_of(make_first_range(Reference.Errors),
                         [&](StringRef Name) { return How.Accepted.of(Name).IsAbsolute; }))),
      How(How), Exact(std::move(Reference)), Run(std::move(Run)) {}

/// The kernel that is launched most, of those that both runs launch equally often.
const Activity *Controls::clockFor(const Measurement *Approximate) const {
  const Activity *Best = nullptr;
  for (const Activity &Part : Exact.Seen ? ArrayRef(Exact.Seen->Parts) : ArrayRef<Activity>())
    if (Part.Launches &&
        (!Approximate || !Approximate->Seen ||
         Approximate->Seen->launchesOf(Part.Name) == Part.Launches) &&
        (!Best || std::pair(Part.Launches, Part.Name) > std::pair(Best->Launches, Best->Name)))
      Best = &Part;
  return Best;
}

void Controls::testSensitivity() {
  const Activity *Clock = isBounded() ? clockFor(nullptr) : nullptr;
  const Bound &Limit = How.Accepted.main();
  Probe Asked = {true, NeedsWhole};
  Asked.Clock = Clock ? Clock->Name : "";
  // By the third launch, both of two buffers that take turns have been written.
  if (Clock && Clock->Launches >= 8 && Clock->Launches <= UINT32_MAX)
    Asked.Checkpoints = {3, Clock->Launches};
  // About float's rounding, or less where the bound is tight.
  Asked.Perturbation = std::clamp(1e-4 * Limit.Limit, 1e-15, 1e-7);
  const Measurement Done =
      Clock && Limit.Limit > 1e-12 ? Run("perturb", {false, "", Asked}) : Measurement();
  Movement = NeedsWhole ? std::nullopt : Done.Movement;
  if (hardlyMoves())
    Warnings.push_back(
        "the run changes its state by only " + How.Accepted.show(*Movement) +
        ", which the bound cannot tell from no change. Use a longer run, or a tighter bound");
  // With no effect at all, it reached only what the kernels overwrite.
  if (!Done.Seen || !Done.Seen->Perturbed || Done.Error == 0)
    Unchecked.emplace_back("whether the program is chaotic");
  else if (How.Accepted.holds(Done.Error))
    Checked.push_back("a change of " + rounded(Asked.Perturbation) +
                      " in the data moves the result by " + How.Accepted.show(Done.Error));
  else
    Warnings.push_back("the program is chaotic or ill-conditioned: changing its data by " +
                       rounded(Asked.Perturbation) + ", with no approximation, gives an error of " +
                       How.Accepted.show(Done.Error) +
                       ". A field is then the wrong thing to compare. Bound a total or an average "
                       "that it prints, with --output-regex");
}

/// Launches that repeat one another differ by no more than the order of their sums.
bool Controls::hardlyMoves() const { return Movement > 1e-11 && How.Accepted.holds(*Movement); }

Measurement Controls::leaveOut(const std::string &Label) {
  Probe Asked = {true, NeedsWhole, false, Label};
  const Measurement Done = Run("leave out " + Label, {true, "", Asked});
  if (!Done.IsSampled || !How.Accepted.holds(Done.Error))
    return Done;
  // All that happens may lie outside the sample, as round a point source.
  Asked.RecordsWhole = true;
  const Measurement Whole = Run("leave out " + Label, {true, "", Asked});
  NeedsWhole = !How.Accepted.holds(Whole.Error);
  return Whole;
}

bool Controls::canJudge(const RegionReport &Region) {
  if (!isBounded() || !Exact.Seen)
    return true;
  const json::Array *Techniques = Region.Offers.getArray("techniques");
  const bool IsMapping = Techniques && *Techniques == json::Array{"storage"};
  const Measurement Done = IsMapping && WithoutKernels ? *WithoutKernels : leaveOut(Region.Label);
  if (IsMapping)
    WithoutKernels = Done;
  if (Done.Failure.empty() && (!Done.Seen || !Done.Seen->HasLeftOut))
    return true;
  Effects[Region.Label] = Done.Failure.empty() ? Done.Error : HUGE_VAL;
  if (!How.Accepted.holds(Effects[Region.Label]))
    return true;
  const bool IsLocal = How.Accepted.Judged != Max && any_of(Done.Errors, [&](const auto &Output) {
                         return Output.second[Max] > 10 * How.Accepted.of(Output.first).Limit;
                       });
  Warnings.push_back("this input cannot judge region '" + Region.Label +
                     "': with its work left out altogether the error is " +
                     How.Accepted.show(Done.Error) +
                     ", which is within the bound. Use a longer run, or " +
                     (IsLocal ? "--metric max, which sees a change in few places"
                              : "an output that depends on it"));
  return false;
}

Probe Controls::thoroughProbe(const Measurement &Approximate) const {
  constexpr int Halvings = 5;
  Probe Asked = {Exact.Seen && !Exact.Seen->Parts.empty() && How.RunsControls, Exact.IsSampled};
  const Activity *Clock = How.RunsControls ? clockFor(&Approximate) : nullptr;
  if (!Clock || Clock->Launches < 4 || Clock->Launches > UINT32_MAX)
    return Asked;
  Asked.Clock = Clock->Name;
  for (int Halving = Halvings; Halving >= 0; --Halving)
    if (const int64_t Launch = Clock->Launches >> Halving)
      Asked.Checkpoints.push_back(Launch);
  return Asked;
}

void Controls::reviewLaunches(const Measurement &Thorough) {
  if (!Exact.Seen || !Thorough.Seen || Exact.Seen->Parts.empty())
    return;
  std::map<std::string, std::string> Differences;
  for (const Activity &Part : concat<const Activity>(Exact.Seen->Parts, Thorough.Seen->Parts))
    if (const int64_t Off = Exact.Seen->launchesOf(Part.Name),
        On = Thorough.Seen->launchesOf(Part.Name);
        Off != On)
      Differences[Part.Name] = formatv("{0} ran {1} times, not {2}", Part.Title, On, Off);
  if (Differences.empty())
    Checked.emplace_back("each kernel is launched as often as in the exact run");
  else
    Warnings.push_back("the launch counts differ from the exact run's: " +
                       listOf(to_vector(make_second_range(Differences)), 3));
}

void Controls::reviewGrowth(const Measurement &Thorough, const Probe &Asked) {
  const Bound &Limit = How.Accepted.main();
  const auto Urgency = [&](const GrowthCurve &Curve) {
    return std::pair(-Curve.lengthAt(Limit.Limit).value_or(HUGE_VAL),
                     Curve.Errors.rbegin()->second);
  };
  const bool AreAligned =
      Thorough.Seen && Exact.Seen &&
      Thorough.Seen->launchesOf(Asked.Clock) == Exact.Seen->launchesOf(Asked.Clock);
  for (const auto &[Output, Errors] : Thorough.Growth)
    if (const GrowthCurve Curve = {Output, "", Errors};
        AreAligned && Errors.size() >= 3 && (!Growth || Urgency(Curve) > Urgency(*Growth)))
      Growth = Curve;
  if (!Growth)
    return Unchecked.push_back("whether the error grows in a longer run");
  Growth->Clock = find_if(Exact.Seen->Parts, [&](const Activity &Part) {
                    return Part.Name == Asked.Clock;
                  })->Title;
  const std::optional<double> Length = Growth->lengthAt(Limit.Limit);
  if (!Length)
    return Checked.push_back("the error is no longer growing at the end of the run");
  Warnings.push_back(
      "the error of '" + Growth->Output + "' is still growing at the end of the run" +
      (Limit.Text.empty() ? ""
       : *Length <= 1
           ? ", and has reached the bound"
           : ". At this rate it passes the bound in a run " + rounded(*Length) +
                 " times as long (" + rounded(*Length * double(Growth->Errors.rbegin()->first)) +
                 " launches of " + Growth->Clock + ")"));
}

void Controls::reviewEffects(const Measurement &Thorough, ArrayRef<std::string> Labels) {
  std::vector<std::string> Tested, Untested, Faint;
  for (const std::string &Label : Labels) {
    const auto Found = Effects.find(Label);
    if (Found == Effects.end())
      Untested.push_back(Label);
    else if (!How.Accepted.holds(Found->second))
      (Found->second < std::min(10 * Thorough.Error, 10 * How.Accepted.main().Limit) ? Faint
                                                                                     : Tested)
          .push_back(Label);
  }
  if (Movement > 1e-11 && !hardlyMoves() && Thorough.Error > *Movement / 10 &&
      *Movement < 10 * How.Accepted.main().Limit)
    Warnings.push_back(
        "the error is more than a tenth of all that the run changes its state by, which is " +
        How.Accepted.show(*Movement));
  if (!Faint.empty())
    Warnings.push_back("on this input the error is more than a tenth of all that " +
                       listOf(quoted(Faint)) + " does to the result. Use a longer run");
  if (!Tested.empty())
    Checked.push_back("leaving out the work of " + listOf(quoted(Tested)) + " breaks the bound");
  if (!Untested.empty())
    Unchecked.push_back("whether this input can judge " + listOf(quoted(Untested)));
}

void Controls::review(const Measurement &Thorough, const Probe &Asked,
                      ArrayRef<std::string> Labels) {
  append_range(Warnings, Thorough.Warnings);
  if (!Thorough.Errors.empty())
    Checked.insert(Checked.begin(),
                   "all of " + listOf(quoted(to_vector(make_first_range(Thorough.Errors)))));
  for (const std::string &Pattern : How.ExpectedPatterns)
    Checked.push_back("the program prints '" + Pattern + "'");
  if (!How.IgnoredOutputs.empty())
    Unchecked.push_back(listOf(quoted(How.IgnoredOutputs)));
  if (!Thorough.NamesOutputs)
    Unchecked.emplace_back("what the host computes from those arrays");
  if (Thorough.Seen && Thorough.Seen->OnlyRepeats)
    Warnings.emplace_back(
        "the launches that 'idle' skips only repeat one another, which is no gain");
  reviewLaunches(Thorough);
  reviewGrowth(Thorough, Asked);
  reviewEffects(Thorough, Labels);
}

void Controls::printGrowth(raw_ostream &Out) const {
  constexpr int MarksPerDecade = 4;
  if (!Growth)
    return;
  double Least = HUGE_VAL;
  for (const double Error : make_second_range(Growth->Errors))
    Least = Error > 0 ? std::min(Least, Error) : Least;
  Out << "error of '" << Growth->Output << "' after so many launches of " << Growth->Clock << '\n';
  for (const auto &[Launch, Error] : Growth->Errors)
    Out << formatv("  {0,10} {1,11}  ", Launch, How.Accepted.show(Error))
        << std::string(Error > 0
                           ? size_t(std::min(1 + MarksPerDecade * std::log10(Error / Least), 50.0))
                           : 0,
                       '#')
        << '\n';
}

std::string Controls::summary() const {
  return (Checked.empty() ? "" : "Checked: " + join(Checked, "; ") + ".\n") +
         (Unchecked.empty() ? "" : "Not checked: " + join(Unchecked, "; ") + ".\n");
}

} // namespace approx
