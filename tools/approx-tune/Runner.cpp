#include "Runner.h"

#include "runtime/host/Energy.h"
#include "tools/trials/StandardInput.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

#include <future>

using namespace llvm;

namespace approx::tune {

std::string fingerprintOf(const Setup &How, const Command &Program, bool Meters) {
  std::string All =
      formatv("{0} {1} {2:$[,]} {3}", MetricNames[How.Accepted.Judged], Meters,
              make_range(How.GoodStatuses.begin(), How.GoodStatuses.end()), How.TimePattern);
  for (const Command &Words : {Program, How.Launcher, How.OutputPatterns, How.OutputFiles})
    All += '\n' + quoteCommand(Words);
  // These add nothing unless they are used, so that a study of format 1 is still found.
  const Bounds &Accepted = How.Accepted;
  Command Further = How.ExpectedPatterns;
  for (const std::string &Name : How.IgnoredOutputs)
    Further.push_back("ignore " + Name);
  if (!Accepted.ByName.empty() || Accepted.General.IsAbsolute)
    Further.push_back("bounds " + Accepted.describe());
  if (How.Timed != Timing::ByProgram)
    Further.push_back("time " + itostr(int(How.Timed)));
  All += quoteCommand(Further) + RunInput::digest();
  // The program may stand behind `mpirun`, `env` or `sh -c`.
  for (const std::string &Argument : Program) {
    Command Names = splitCommand(Argument);
    Names.push_back(Argument);
    for (const std::string &Name : Names)
      if (const auto Path = Name.empty() ? make_error_code(std::errc::invalid_argument)
                                         : sys::findProgramByName(Name);
          Path && sys::fs::can_execute(*Path))
        if (const auto File = MemoryBuffer::getFile(*Path, false, false))
          All += '\n' + utohexstr(xxh3_64bits((*File)->getBuffer()));
  }
  return utohexstr(xxh3_64bits(All), /*LowerCase=*/true);
}

Job::Job(std::string Purpose, std::string Configuration, int Repeat, Probe Asked)
    : Key{std::move(Purpose), Configuration, Repeat},
      Wanted{!Configuration.empty(), Configuration, std::move(Asked)} {}

Job::Job(std::string Purpose, Experiment Wanted)
    : Key{std::move(Purpose), Wanted.Configuration.value_or("")}, Wanted(std::move(Wanted)) {}

Job Job::counting(std::string Configuration) {
  Job Count("count", std::move(Configuration));
  Count.Wanted.Reports = Count.ExpectsFailure = true;
  return Count;
}

Runner::Runner(const Setup &How, Command Program, bool Meters, Study &Kept, std::string Folder,
               std::string Name)
    : Program(Program), Folder(Folder), How(How), Meters(Meters), Kept(Kept), Name(std::move(Name)),
      Judge(How, std::move(Program), std::move(Folder)) {}

RunKey Runner::storedKey(const RunKey &Key, const Probe &Asked) const {
  const bool IsPlain = Asked.Clock.empty() && !Asked.RecordsWhole;
  return {Name + Key.Purpose + (IsPlain ? "" : " " + Asked.text(false)), Key.Configuration,
          Key.Repeat};
}

Expected<Measurement> Runner::makeReference(const Probe &Asked) {
  const RunKey Key = storedKey({"reference", ""}, Asked.ofReference());
  Expected<std::optional<Measurement>> Known = Kept.find(Key);
  Expected<Measurement> Done = Known ? Judge.makeReference(Asked, Meters) : Known.takeError();
  if (!Done)
    return Done;
  if (Error Fault = Asked.Checkpoints.empty() ? checkOutputs(How, *Done) : Error::success())
    return Fault;
  if (*Known)
    return **Known;
  if (Error Fault = Kept.add(Key, *Done))
    return Fault;
  Elapsed += Done->Wall;
  return Done;
}

Expected<Measurement> Runner::reference(const Probe &Asked) {
  Expected<std::optional<Measurement>> Known =
      Kept.find(storedKey({"reference", ""}, Asked.ofReference()));
  if (!Known)
    return Known.takeError();
  Expected<Measurement> Found = *Known ? **Known : makeReference(Asked);
  if (!Found)
    return Found;
  Elapsed += *Known ? Found->Wall : 0;
  Judge.NamesOutputs = Found->NamesOutputs;
  // A setting that is this much slower than exact is of no use. A queue's wait cannot be foreseen.
  if (!How.TimeLimit && How.Launcher.empty())
    Judge.TimeLimit = 4 * Found->Wall + 5;
  return Found;
}

/// A full disk or a busy GPU must not decide every later tuning.
bool Runner::canReuse(const RunKey &Stored, const Job &Wanted, const Measurement &Known) const {
  const bool LacksSavedFiles =
      Wanted.Wanted.Asked.Exports && Known.Seen &&
      any_of(Known.Seen->Parts, [&](const Activity &Part) {
        return !Part.Saved.empty() && !sys::fs::exists(Folder + "/" + Part.Saved + ".ir");
      });
  return !LacksSavedFiles && !Wanted.LeavesSamples &&
         (Known.Failure.empty() || Known.IsLasting || Wanted.ExpectsFailure ||
          Failed.count({Stored.Purpose, Stored.Configuration, Stored.Repeat}));
}

Measurement Runner::run(Job Own, std::optional<size_t> Gpu) {
  Own.Wanted.Meters = Meters;
  if (const host::VisibleGpus *Gpus = Gpu && How.Launcher.empty() ? &host::visibleGpus() : nullptr;
      Gpus && *Gpu < Gpus->Ids.size())
    Own.Wanted.Environment[Gpus->Variable] = Gpus->Ids[*Gpu];
  const auto KeepSavedFiles = [&](Trial &, const std::string &In) {
    for (const std::string &Path : filesIn(In, Own.LeavesSamples ? ".samples" : ".ir"))
      (void)sys::fs::rename(Path, Folder + "/" + sys::path::filename(Path));
  };
  const Measurement First = Judge.judge(Own.Wanted, KeepSavedFiles);
  if (First.Failure.empty() || First.IsLasting || Own.ExpectsFailure ||
      (Judge.TimeLimit > 0 && First.Wall >= Judge.TimeLimit))
    return First;
  Measurement Again = Judge.judge(Own.Wanted, KeepSavedFiles);
  Again.Wall += First.Wall;
  return Again;
}

Expected<std::vector<Measurement>> Runner::measure(const std::vector<Job> &Jobs) {
  std::vector<Measurement> Done(Jobs.size());
  std::vector<size_t> Missing;
  for (const auto &[I, Own] : enumerate(Jobs)) {
    const RunKey Stored = storedKey(Own.Key, Own.Wanted.Asked);
    Expected<std::optional<Measurement>> Known = Kept.find(Stored);
    if (!Known)
      return Known.takeError();
    if (*Known && canReuse(Stored, Own, **Known)) {
      Done[I] = **Known;
      continue;
    }
    Missing.push_back(I);
    // Recording whole arrays takes a while.
    const SaveAndRestore Unhurried(Judge.TimeLimit, How.TimeLimit);
    if (Error Fault = Judge.hasReference(Own.Wanted.Asked)
                          ? Error::success()
                          : makeReference(Own.Wanted.Asked).takeError())
      return Fault;
  }
  std::vector<std::future<std::string>> Running;
  for (const size_t I : Missing)
    Running.push_back(std::async(std::launch::async, [&, I] {
      Done[I] = run(Jobs[I], Jobs.size() > 1 ? std::optional(I) : std::nullopt);
      return toString(Kept.add(storedKey(Jobs[I].Key, Jobs[I].Wanted.Asked), Done[I]));
    }));
  for (std::future<std::string> &Own : Running)
    if (const std::string Fault = Own.get(); !Fault.empty())
      return createStringError(Fault);
  for (const size_t I : Missing)
    if (const RunKey Stored = storedKey(Jobs[I].Key, Jobs[I].Wanted.Asked);
        !Done[I].Failure.empty())
      Failed.emplace(Stored.Purpose, Stored.Configuration, Stored.Repeat);
  Elapsed += max_element(Done, [](const Measurement &A, const Measurement &B) {
               return A.Wall < B.Wall;
             })->Wall;
  return Done;
}

Expected<Measurement> Runner::require(const Job &Wanted) {
  Expected<std::vector<Measurement>> Found = measure({Wanted});
  if (Found && !Found->front().Failure.empty())
    return createStringError("with APPROX=" + Twine(Wanted.Wanted.Approximates ? "on" : "off") +
                             ", " + Found->front().Failure);
  return Found ? Expected<Measurement>(Found->front()) : Found.takeError();
}

} // namespace approx::tune
