#include "Referee.h"

#include "Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace approx {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point Start) {
  return std::chrono::duration<double>(Clock::now() - Start).count();
}

/// Calls `Found` for each line of passed-over text in which two runs differ, until it returns
/// false.
void forEachDifference(
    const Outputs &Exact, const Outputs &Other,
    function_ref<bool(const std::string &Output, size_t Line, StringRef, StringRef)> Found) {
  for (auto [Name, Own] : Exact.PassedOver) {
    StringRef Theirs = Other.PassedOver.count(Name) ? Other.PassedOver.at(Name) : "";
    for (size_t Line = 0; !Own.empty() || !Theirs.empty(); ++Line) {
      const auto [One, Rest] = Own.split('\n');
      const auto [Another, TheirRest] = Theirs.split('\n');
      if (One != Another && !Found(Name, Line, One, Another))
        return;
      // A comment that only one run has must not put all that follows out of step.
      Own = isComment(Another) && !isComment(One) ? Own : Rest;
      Theirs = isComment(One) && !isComment(Another) ? Theirs : TheirRest;
    }
  }
}

} // namespace

std::string Referee::folderOf(const Probe &Asked) const {
  return Folder + "/exact-" + utohexstr(xxh3_64bits(Asked.ofReference().text(true)));
}

/// A run of a tool that was killed may still be writing to its own.
std::string Referee::newFolder() const {
  SmallString<128> Path;
  sys::fs::createUniquePath(Folder + "/run-%%%%%%%%", Path, false);
  return Path.str().str();
}

bool Referee::hasReference(const Probe &Asked) {
  const std::string Path = folderOf(Asked);
  if (References.count(Path) || !sys::fs::exists(Path))
    return References.count(Path);
  std::optional<Outputs> Kept = expectedToOptional(Outputs::read(Path));
  return Kept && References.emplace(Path, std::move(*Kept)).second;
}

/// The folder gets its name only when it is complete.
Expected<Measurement> Referee::makeReference(const Probe &Asked, bool Meters, bool IsQuiet) {
  const Clock::time_point Start = Clock::now();
  const TemporaryFolder Partial(newFolder());
  Expected<Trial> Done =
      Trial::run(How, Program, {false, "", Asked.ofReference(), false, Meters, IsQuiet},
                 Partial.Path, TimeLimit, true);
  if (!Done)
    return createStringError("with APPROX=off, " + toString(Done.takeError()));
  const std::string Path = folderOf(Asked);
  sys::fs::remove_directories(Path);
  if (const std::error_code Fault = sys::fs::rename(Partial.Path, Path))
    return createFileError(Path, Fault);
  NamesOutputs = Done->NamesOutputs;
  for (const std::string &Name : make_first_range(Done->Results.Named))
    Done->Errors[Name] = {};
  for (const auto &[Key, Copies] : Done->Results.Mapped)
    if (!NamesOutputs && !std::get<0>(Key) &&
        any_of(Copies, [](const Outputs::Copy &Own) { return Own.Flags & ArrayHeader::Changed; }))
      Done->Errors[std::get<1>(Key)] = {};
  References[Path] = std::move(Done->Results);
  Done->Wall = secondsSince(Start);
  return std::move(*Done);
}

bool Referee::isVolatile(const Outputs &Exact, const std::string &Output, size_t Line) {
  const std::lock_guard Held(Lock);
  if (!Volatile) {
    Volatile.emplace();
    const TemporaryFolder Own(newFolder());
    if (const auto Again =
            expectedToOptional(Trial::run(How, Program, {false, ""}, Own.Path, TimeLimit, false)))
      forEachDifference(Exact, Again->Results,
                        [&](const std::string &Name, size_t Index, StringRef, StringRef) {
                          return Volatile->emplace(Name, Index), true;
                        });
  }
  return Volatile->count({Output, Line});
}

void Referee::compareText(const Outputs &Exact, Trial &Done) {
  std::set<std::string> Warned;
  forEachDifference(
      Exact, Done.Results,
      [&](const std::string &Name, size_t Line, StringRef Own, StringRef Theirs) {
        const Bound &Limit = How.Accepted.of(Name);
        const std::optional<double> Difference = differenceOf(Own, Theirs);
        if (is_contained(How.IgnoredOutputs, Name) ||
            (Difference && !Limit.IsAbsolute && !Limit.Text.empty() && *Difference <= Limit.Limit))
          return true;
        const std::string What =
            ("the output '" + Name + "' has text that is not read as numbers, and it differs: '" +
             Own.take_front(80) + "' became '" + Theirs.take_front(80) + "'")
                .str();
        if (isComment(Own) || isComment(Theirs) || Limit.Text.empty() ||
            isVolatile(Exact, Name, Line)) {
          if (Warned.insert(Name).second)
            Done.Warnings.push_back(What + "; no bound covers that");
          return true;
        }
        Done.Failure = What;
        Done.IsLasting = true;
        return false;
      });
}

void Referee::compare(const Outputs &Exact, Trial &Done) {
  if (Error Fault = compareOutputs(Exact, Done.Results, How.IgnoredOutputs).moveInto(Done.Errors)) {
    Done.Failure = toString(std::move(Fault));
    Done.Error = HUGE_VAL;
    return;
  }
  Done.Error = How.Accepted.worst(Done.Errors);
  compareText(Exact, Done);
  for (const auto &[Name, Found] : Done.Errors) {
    const Bound &Limit = How.Accepted.of(Name);
    if (Found[NotFinite] > 0)
      Done.Warnings.push_back(
          percent(Found[NotFinite]) + " of '" + Name +
          "' is NaN or infinite in the exact run, and tells nothing of the error");
    if (isLost(Found)) {
      Done.Failure = "the output '" + Name + "' holds NaN or infinity where the exact one does not";
      Done.IsLasting = true;
    } else if (!Limit.IsAbsolute && is_contained({L1, L2, Max}, How.Accepted.Judged) &&
               Found[OfTheRest] > std::max(Limit.Text.empty() ? 0 : Limit.Limit, 10 * Found[L1]) &&
               (Limit.Text.empty() || Found[How.Accepted.Judged] <= Limit.Limit)) {
      Done.Warnings.push_back(
          "a few large values of '" + Name + "' hide the error of the rest, which is " +
          percent(Found[OfTheRest]) + "; --metric mape weighs all values alike");
    }
  }
  if (const ErrorsByOutput Moved = movementOf(Done.Results, How.IgnoredOutputs); !Moved.empty())
    Done.Movement = How.Accepted.worst(Moved);
  for (const auto &[Launch, Errors] : compareCheckpoints(Exact, Done.Results, How.IgnoredOutputs))
    for (const auto &[Name, Found] : Errors)
      if (Done.NamesOutputs || Done.Errors.count(Name))
        Done.Growth[Name][Launch] = How.Accepted.scaled(Name, Found);
}

Measurement Referee::judge(Experiment Wanted,
                           function_ref<void(Trial &, const std::string &)> Inspect) {
  const Clock::time_point Start = Clock::now();
  Wanted.Asked.Watches |=
      !NamesOutputs || How.Timed == Timing::Kernels || How.Timed == Timing::Device;
  for (bool IsFirst = true;; IsFirst = false) {
    const TemporaryFolder Own(newFolder());
    Expected<Trial> Done = Trial::run(How, Program, Wanted, Own.Path, TimeLimit, false);
    // A time that the program prints holds that of compiling its kernels. So may a time-out.
    const bool HasCompiled =
        Done ? Done->Results.Compiled && !How.TimePattern.empty() && !Wanted.Reports
             : TimeLimit > 0 && secondsSince(Start) >= TimeLimit && !How.TimeLimit &&
                   expectedToOptional(Outputs::read(Own.Path)).value_or(Outputs()).Compiled;
    if (IsFirst && HasCompiled) {
      consumeError(Done.takeError());
      continue;
    }
    Measurement Found;
    if (Done) {
      if (Inspect)
        Inspect(*Done, Own.Path);
      compare(References.at(folderOf(Wanted.Asked)), *Done);
      Found = std::move(*Done);
    } else {
      Found.Error = HUGE_VAL;
      handleAllErrors(Done.takeError(), [&](const ErrorInfoBase &Why) {
        Found.Failure = Why.message();
        Found.IsLasting = Why.convertToErrorCode() == std::errc::result_out_of_range;
      });
    }
    Found.Wall = secondsSince(Start);
    return Found;
  }
}

Error checkOutputs(const Setup &How, const Measurement &Exact) {
  const auto Names = make_first_range(Exact.Errors);
  const auto IsCovered = [](StringRef Output, ArrayRef<std::string> By) {
    return any_of(By, [&](StringRef Name) { return covers(Name, Output); });
  };
  const std::vector<std::string> Bounded(make_first_range(How.Accepted.ByName).begin(),
                                         make_first_range(How.Accepted.ByName).end());
  for (const std::string &Name : Exact.Errors.empty() ? std::vector<std::string>() : Bounded)
    if (none_of(Names, [&](StringRef Output) { return covers(Name, Output); }))
      return createStringError("--max-error names '" + Name + "', but the outputs are " +
                               join(Names, ", "));
  if (Exact.Errors.empty())
    return createStringError(NoOutputs);
  if (all_of(Names, [&](StringRef Output) { return IsCovered(Output, How.IgnoredOutputs); }))
    return createStringError("--ignore-output leaves no output to compare");
  return Error::success();
}

} // namespace approx
