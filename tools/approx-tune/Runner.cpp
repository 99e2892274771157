#include "Runner.h"

#include "runtime/host/Energy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"

#include <future>

using namespace llvm;

namespace approx::tune {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point Start) {
  return std::chrono::duration<double>(Clock::now() - Start).count();
}

} // namespace

std::string fingerprintOf(const Setup &How, const Command &Program, bool Meters) {
  std::string All =
      formatv("{0} {1} {2:$[,]} {3}", MetricNames[How.Judged], Meters,
              make_range(How.GoodStatuses.begin(), How.GoodStatuses.end()), How.TimePattern);
  for (const Command &Words : {Program, How.Launcher, How.OutputPatterns, How.OutputFiles})
    All += '\n' + quoteCommand(Words);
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

Runner::Runner(const Setup &How, Command Program, bool Meters, Study &Kept, std::string Folder,
               std::string Name)
    : How(How), Program(std::move(Program)), Meters(Meters), Kept(Kept), Folder(std::move(Folder)),
      Name(std::move(Name)), TimeLimit(How.TimeLimit) {}

Expected<Trial> Runner::start(const RunKey &Key, const std::string &In,
                              std::optional<size_t> Gpu) const {
  const bool Approximates = !Key.Configuration.empty();
  Run Wanted = {Program,
                In,
                Approximates,
                {{"APPROX_CONFIG", Approximates ? In + "/settings.toml" : ""}},
                Key.Purpose == Profile || Key.Purpose == Count,
                Meters,
                true,
                TimeLimit};
  if (const host::VisibleGpus *Gpus = Gpu && How.Launcher.empty() ? &host::visibleGpus() : nullptr;
      Gpus && *Gpu < Gpus->Ids.size())
    Wanted.Environment[Gpus->Variable] = Gpus->Ids[*Gpu];
  if (const std::error_code Fault = sys::fs::create_directories(In))
    return createFileError(In, Fault);
  if (Error Fault = writeWhole(In + "/settings.toml", Key.Configuration))
    return Fault;
  return Trial::run(How, Wanted);
}

/// The folder gets its name only when it is complete.
Expected<Record> Runner::loadReference() {
  const std::string Complete = Folder + "/exact";
  const RunKey Key = {Name + "reference", ""};
  Expected<std::optional<Record>> Known = Kept.find(Key);
  if (!Known)
    return Known.takeError();
  if (!*Known || !sys::fs::exists(Complete)) {
    SmallString<128> Partial;
    sys::fs::createUniquePath(Folder + "/run-%%%%%%%%", Partial, false);
    const Clock::time_point Start = Clock::now();
    Expected<Trial> Done = start(Key, Partial.str().str(), std::nullopt);
    if (!Done)
      return createStringError("with APPROX=off, " + toString(Done.takeError()));
    sys::fs::remove_directories(Complete);
    if (const std::error_code Fault = sys::fs::rename(Partial, Complete))
      return createFileError(Complete, Fault);
    if (!*Known)
      *Known = {Done->Seconds, secondsSince(Start), Done->Joules, 0, "", ""};
    if (Error Fault = Kept.add(Key, **Known))
      return Fault;
  }
  if (Error Fault = Outputs::read(Complete).moveInto(Exact))
    return Fault;
  if (Exact->Named.empty())
    return createStringError(NoOutputs);
  return **Known;
}

Expected<Record> Runner::reference() {
  Expected<std::optional<Record>> Known = Kept.find({Name + "reference", ""});
  if (!Known)
    return Known.takeError();
  Expected<Record> Found = *Known ? **Known : loadReference();
  if (!Found)
    return Found;
  Elapsed += Found->Wall;
  // A setting that is this much slower than exact is of no use. A queue's wait cannot be foreseen.
  if (!How.TimeLimit && How.Launcher.empty())
    TimeLimit = 4 * Found->Wall + 5;
  return Found;
}

Record Runner::run(const RunKey &Key, std::optional<size_t> Gpu) const {
  // A run of a tuner that was killed may still be writing to its own folder.
  SmallString<128> Path;
  sys::fs::createUniquePath(Folder + "/run-%%%%%%%%", Path, false);
  const TemporaryFolder Own(Path.str().str());
  const Clock::time_point Start = Clock::now();
  Expected<Trial> Done = start(Key, Own.Path, Gpu);
  ErrorsByOutput Errors;
  if (Error Fault = Done ? keepWorst(Errors, *Exact, Done->Results) : Done.takeError())
    return {0, secondsSince(Start), std::nullopt, HUGE_VAL, toString(std::move(Fault)), ""};

  Record Found = {Done->Seconds,
                  0,
                  Done->Joules,
                  0,
                  "",
                  Done->Regions.empty() ? "" : formatv("{0}", json::Value(Done->Regions)).str()};
  for (const auto &[Output, Own] : Errors) {
    Found.Error = std::max(Found.Error, Own[How.Judged]);
    if (isLost(Own))
      Found.Failure = "the output '" + Output + "' holds NaN or infinity";
  }
  Found.Wall = secondsSince(Start);
  return Found;
}

Expected<std::vector<Record>> Runner::measure(const std::vector<RunKey> &Keys) {
  std::vector<Record> Records(Keys.size());
  std::vector<std::future<std::string>> Running;
  for (size_t I = 0; I < Keys.size(); ++I) {
    const RunKey Stored = {Name + Keys[I].Purpose, Keys[I].Configuration, Keys[I].Repeat};
    Expected<std::optional<Record>> Known = Kept.find(Stored);
    if (!Known)
      return Known.takeError();
    if (*Known) {
      Records[I] = **Known;
      continue;
    }
    if (Error Fault = Exact ? Error::success() : loadReference().takeError())
      return Fault;
    Running.push_back(std::async(std::launch::async, [&, I, Stored] {
      Records[I] = run(Keys[I], Keys.size() > 1 ? std::optional(I) : std::nullopt);
      // What makes an exact run fail may be mended without any change that the study can see.
      return Stored.Configuration.empty() && !Records[I].Failure.empty()
                 ? ""
                 : toString(Kept.add(Stored, Records[I]));
    }));
  }
  for (std::future<std::string> &Job : Running)
    if (const std::string Fault = Job.get(); !Fault.empty())
      return createStringError(Fault);
  Elapsed +=
      max_element(Records, [](const Record &A, const Record &B) { return A.Wall < B.Wall; })->Wall;
  return Records;
}

Expected<Record> Runner::require(const RunKey &Key) {
  Expected<std::vector<Record>> Found = measure({Key});
  if (Found && !Found->front().Failure.empty())
    return createStringError("with APPROX=" + Twine(Key.Configuration.empty() ? "off" : "on") +
                             ", " + Found->front().Failure);
  return Found ? Expected<Record>(Found->front()) : Found.takeError();
}

} // namespace approx::tune
