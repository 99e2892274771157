#include "Trial.h"

#include "Printed.h"
#include "Process.h"
#include "runtime/host/Energy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace approx {
namespace {

using FileClock = std::chrono::system_clock;

std::vector<std::string> environmentOf(const Experiment &Wanted, const std::string &Folder,
                                       bool IsReference) {
  std::map<std::string, std::string> Own = Wanted.Environment;
  Own["APPROX"] = Wanted.Approximates ? "on" : "off";
  Own["APPROX_OUTPUT"] = Folder;
  Own["APPROX_OBSERVE"] = Wanted.Asked.text(IsReference);
  Own["APPROX_REPORT"] = Wanted.Reports ? Folder + "/report.json" : "";
  Own["APPROX_ENERGY"] = Wanted.Meters ? "on" : "";
  if (Wanted.Configuration)
    Own["APPROX_CONFIG"] = Wanted.Configuration->empty() ? "" : Folder + "/settings.toml";
  for (char **Entry = environ; *Entry; ++Entry) {
    const auto [Name, Value] = StringRef(*Entry).split('=');
    Own.emplace(Name, Value);
  }
  std::vector<std::string> Entries;
  for (const auto &[Name, Value] : Own)
    Entries.push_back(Name + "=" + Value);
  return Entries;
}

std::string lastLineOf(const std::string &Path) {
  constexpr std::streamoff Longest = 300;
  std::ifstream File(Path, std::ios::binary | std::ios::ate);
  File.seekg(std::max<std::streamoff>(File.tellg() - Longest, 0));
  const std::string Tail(std::istreambuf_iterator<char>(File), {});
  const StringRef Trimmed = StringRef(Tail).rtrim();
  return Trimmed.substr(Trimmed.rfind('\n') + 1).str();
}

/// Returns the time that it took.
Expected<double> execute(const Setup &How, const Command &Program, const Experiment &Wanted,
                         const std::string &Folder, double TimeLimit, bool IsReference) {
  Command Words = How.Launcher;
  append_range(Words, Program);
  const bool Expects = !How.ExpectedPatterns.empty(),
             ReadsOutput = !How.OutputPatterns.empty() || !How.TimePattern.empty() || Expects;
  Expected<ProcessEnd> Ended =
      runProcess(Words, environmentOf(Wanted, Folder, IsReference),
                 ReadsOutput ? Folder + "/stdout" : "/dev/null",
                 Wanted.IsQuiet || Expects ? Folder + "/stderr" : "", TimeLimit);
  if (!Ended)
    return Ended.takeError();
  if (Ended->TimedOut)
    return createStringError(std::errc::timed_out, "the program was stopped after %.3g s",
                             TimeLimit);
  if (is_contained(How.GoodStatuses, Ended->Status))
    return Ended->Seconds;
  const std::string Said = lastLineOf(Folder + "/stderr");
  return createStringError(
      (Ended->Signal ? std::string("the program crashed: ") + strsignal(Ended->Signal)
                     : "the program ended with status " + itostr(Ended->Status) +
                           ", which --ok-exit does not list") +
      (Ended->Signal == SIGABRT ? " (if that is its own check of the result, --ok-exit 0,134 "
                                  "leaves the verdict to --max-error)"
                                : "") +
      (Said.empty() ? "" : "; it said: " + Said));
}

FileClock::time_point lastChange(const std::string &Path) {
  sys::fs::file_status Found;
  return sys::fs::status(Path, Found) ? FileClock::time_point() : Found.getLastModificationTime();
}

Error chooseTime(const Setup &How, const std::string &Folder, Trial &Done) {
  Done.Seconds = Done.ProcessSeconds;
  Done.Timed = "the whole process";
  if (!How.TimePattern.empty()) {
    Expected<PrintedTime> Printed = readPrintedTime(How, Folder);
    if (!Printed)
      return Printed.takeError();
    Done.Seconds = Printed->Value;
    Done.IsInSeconds = Printed->IsInSeconds;
    Done.Timed = "what the program prints";
    Done.Joules.reset();
  } else if (How.Timed == Timing::ByProgram && Done.Results.Seconds) {
    Done.Seconds = *Done.Results.Seconds;
    Done.Timed = "the program's timer";
    Done.Joules = Done.Results.Joules;
  } else if (How.Timed == Timing::Kernels || How.Timed == Timing::Device ||
             (How.Timed == Timing::ByProgram && !Done.NamesOutputs && Done.Seen)) {
    if (!Done.Seen || Done.Seen->Parts.empty())
      return createStringError(
          "the program's kernels could not be timed. It must launch some, be built by this "
          "release of approx-clang, and not end by _exit");
    Done.Seconds = Done.Seen->seconds(How.Timed != Timing::Kernels);
    Done.Timed =
        std::string(How.Timed == Timing::Kernels ? "the kernels" : "kernels and transfers") +
        (Done.Seen->HasDeviceClock ? " by the device's clock" : " by the host's clock");
  }
  return Error::success();
}

} // namespace

Expected<Trial> Trial::run(const Setup &How, const Command &Program, const Experiment &Wanted,
                           const std::string &Folder, double TimeLimit, bool IsReference) {
  if (const std::error_code Fault = sys::fs::create_directories(Folder))
    return createFileError(Folder, Fault);
  if (llvm::Error Fault = writeWhole(Folder + "/settings.toml", Wanted.Configuration.value_or("")))
    return Fault;
  // A file that an earlier run wrote must not pass for this one's, and file times are coarse.
  std::vector<FileClock::time_point> Changed;
  for (const std::string &Path : How.OutputFiles)
    std::this_thread::sleep_until(
        std::min(Changed.emplace_back(lastChange(Path)), FileClock::now()) +
        std::chrono::milliseconds(20));
  const bool MetersHere = Wanted.Meters && How.Launcher.empty();
  const host::EnergyReading Before = MetersHere ? host::readEnergy() : host::EnergyReading();

  Trial Done;
  if (llvm::Error Fault =
          execute(How, Program, Wanted, Folder, TimeLimit, IsReference).moveInto(Done.Wall))
    return Fault;
  for (const auto &[Device, Used] : Before.empty() ? Before : host::energySince(Before))
    Done.Joules = Done.Joules.value_or(0) + Used;
  for (const auto &[Path, Earlier] : zip(How.OutputFiles, Changed))
    if (!sys::fs::exists(Path) || lastChange(Path) == Earlier)
      return createStringError("the program did not write '" + Path + "'");
  if (llvm::Error Fault = recordPrinted(How, Folder))
    return Fault;
  if (llvm::Error Fault = Outputs::read(Folder).moveInto(Done.Results))
    return Fault;
  if (llvm::Error Fault = Observed::read(Folder).moveInto(Done.Seen))
    return Fault;
  Done.NamesOutputs = !Done.Results.Named.empty() || Done.Results.Mapped.empty();
  for (const auto &[Key, Copies] : Done.Results.Mapped)
    Done.IsSampled |=
        !Done.NamesOutputs && !std::get<0>(Key) &&
        any_of(Copies, [](const Outputs::Copy &Own) { return Own.Flags & ArrayHeader::Sampled; });
  Done.ProcessSeconds =
      std::max(Done.Wall - Done.Results.Specializing - (Done.Seen ? Done.Seen->Paused : 0), 1e-6);
  if (llvm::Error Fault = chooseTime(How, Folder, Done))
    return Fault;
  if (llvm::Error Fault = Wanted.Reports
                              ? readReports(Folder, Done.HasPartialReport).moveInto(Done.Regions)
                              : llvm::Error::success())
    return Fault;
  return Done;
}

TemporaryFolder::~TemporaryFolder() { sys::fs::remove_directories(Path); }

} // namespace approx
