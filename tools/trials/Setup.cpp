#include "Setup.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <re2/re2.h>
#include <sys/param.h>

using namespace llvm;

namespace approx {
namespace {

const cl::cat Shared(optionCategory());

cl::opt<unsigned> Runs("runs", cl::init(5), cl::value_desc("n"),
                       cl::desc("Timed runs of each kind (default 5)"), Shared);
cl::list<std::string> MaxErrors("max-error", cl::value_desc("bound"),
                                cl::desc("The error that no output may exceed, such as 0.1%, 1e-3 "
                                         "or abs:1e-6; NAME=BOUND is for one output"),
                                Shared);
cl::opt<Metric>
    Judged("metric", cl::init(L1), cl::desc("The error that --max-error bounds"),
           cl::values(clEnumValN(L1, "l1", "sum |a - e| / sum |e| (the default)"),
                      clEnumValN(L2, "l2", "the same with Euclidean norms"),
                      clEnumValN(Mape, "mape", "the mean of |a - e| / |e|"),
                      clEnumValN(Max, "max", "max |a - e| / max |e|"),
                      clEnumValN(Mismatch, "mismatch", "the share of values that differ")),
           Shared);
cl::list<std::string>
    OutputPatterns("output-regex", cl::value_desc("pattern"),
                   cl::desc("An output: the numbers that this finds in standard output"), Shared);
cl::list<std::string>
    OutputFiles("output-file", cl::value_desc("path"),
                cl::desc("An output: the numbers in a text file that the program writes"), Shared);
cl::opt<std::string>
    TimePattern("time-regex", cl::value_desc("pattern"),
                cl::desc("The time: the largest number that this finds in standard output"),
                Shared);
cl::list<std::string> IgnoredOutputs("ignore-output", cl::value_desc("name"),
                                     cl::desc("An output that does not count"), Shared);
cl::list<std::string>
    ExpectedPatterns("expect", cl::value_desc("pattern"),
                     cl::desc("What each run must print, such as its own check's verdict"), Shared);
cl::opt<Timing> Timed("time", cl::init(Timing::ByProgram), cl::desc("What is timed"),
                      cl::values(clEnumValN(Timing::Kernels, "kernels", "the kernels alone"),
                                 clEnumValN(Timing::Device, "device", "kernels and transfers"),
                                 clEnumValN(Timing::Process, "process", "the whole process")),
                      Shared);
cl::opt<bool>
    SkipsControls("no-controls",
                  cl::desc("Leave out the runs that test whether the error can be trusted"),
                  Shared);
cl::list<int> GoodStatuses("ok-exit", cl::CommaSeparated, cl::value_desc("0,1"),
                           cl::desc("The exit statuses of a good run (default 0)"), Shared);
cl::opt<std::string> TimeLimit("timeout", cl::value_desc("time"),
                               cl::desc("Stop a run after this long, such as 90s or 5m"), Shared);
cl::opt<std::string> Launcher("launcher", cl::value_desc("command"),
                              cl::desc("What starts each run, such as 'srun -n 4'"), Shared);
cl::list<std::string> Program(cl::Positional, cl::OneOrMore, cl::desc("-- command..."), Shared);

Error checkPattern(StringRef Option, const std::string &Pattern) {
  const RE2 Compiled(Pattern, RE2::Quiet);
  return Compiled.ok() ? Error::success()
                       : createStringError(Option + " '" + Pattern + "': " + Compiled.error());
}

/// Also to a file that does not exist yet.
std::string followLinks(StringRef Given) {
  std::filesystem::path Path = Given.str();
  std::error_code Fault;
  for (int Depth = 0; Depth < MAXSYMLINKS && is_symlink(Path, Fault); ++Depth)
    Path = Path.parent_path() / read_symlink(Path, Fault);
  return Path;
}

} // namespace

cl::OptionCategory &optionCategory() {
  static cl::OptionCategory Category("Options");
  return Category;
}

Expected<double> parseDuration(StringRef Option, StringRef Text) {
  const double Unit =
      StringSwitch<double>(Text.take_back()).Case("s", 1).Case("m", 60).Case("h", 3600).Default(0);
  double Count = 0;
  if (Text.drop_back(Unit > 0).getAsDouble(Count) || !(Count > 0) || !std::isfinite(Count))
    return createStringError(Option + " takes a time such as 90s, 5m or 1h, not '" + Text + "'");
  return Count * std::max(Unit, 1.0);
}

Expected<Setup> parseCommandLine(int Argc, char **Argv, const char *Overview) {
  cl::HideUnrelatedOptions(optionCategory());
  cl::SetVersionPrinter([](raw_ostream &Out) { Out << "ApproxOffload " APPROX_VERSION "\n"; });
  // LLVM's parser would take a program's argument `@file` for a response file of its own.
  char **Dashes = std::find_if(Argv, Argv + Argc, [](StringRef Word) { return Word == "--"; });
  char **Verbatim = std::min(Dashes + 2, Argv + Argc);
  if (!cl::ParseCommandLineOptions(int(Verbatim - Argv), Argv, Overview, &errs()))
    std::exit(Failed);

  Setup S = {Program,
             splitCommand(Launcher),
             OutputPatterns,
             OutputFiles,
             IgnoredOutputs,
             ExpectedPatterns,
             TimePattern,
             Timed,
             GoodStatuses,
             {},
             !SkipsControls,
             0,
             Runs};
  S.Program.insert(S.Program.end(), Verbatim, Argv + Argc);
  if (S.GoodStatuses.empty())
    S.GoodStatuses = {0};
  if (Runs == 0)
    return createStringError("--runs must be at least 1");
  if (Timed != Timing::ByProgram && !TimePattern.empty())
    return createStringError("give either --time or --time-regex");
  S.Accepted.Judged = Judged;
  for (const std::string &Text : MaxErrors)
    if (Error Fault = S.Accepted.add(Text))
      return Fault;
  if (Error Fault = TimeLimit.getNumOccurrences()
                        ? parseDuration("--timeout", TimeLimit).moveInto(S.TimeLimit)
                        : Error::success())
    return Fault;
  for (const std::string &Pattern : S.OutputPatterns)
    if (Error Fault = checkPattern("--output-regex", Pattern))
      return Fault;
  for (const std::string &Pattern : S.ExpectedPatterns)
    if (Error Fault = checkPattern("--expect", Pattern))
      return Fault;
  if (Error Fault = checkPattern("--time-regex", S.TimePattern))
    return Fault;
  return S;
}

bool isSpecialFile(StringRef Path) {
  std::error_code Missing;
  return std::filesystem::is_other(Path.str(), Missing) || Path.starts_with("/dev/std") ||
         Path.starts_with("/dev/fd/") || Path.starts_with("/proc/");
}

Error checkWritable(const std::string &Path) {
  const std::string Folder = sys::path::parent_path(followLinks(Path)).str();
  const std::error_code Fault = sys::fs::is_directory(Path)
                                    ? make_error_code(std::errc::is_a_directory)
                                    : sys::fs::access(isSpecialFile(Path) ? Path
                                                      : Folder.empty()    ? "."
                                                                          : Folder,
                                                      sys::fs::AccessMode::Write);
  return Fault ? createStringError("cannot write '" + Path + "': " + Fault.message())
               : Error::success();
}

Error writeWhole(StringRef Path, StringRef Content) {
  if (isSpecialFile(Path))
    return std::ofstream(Path.str(), std::ios::app) << std::string_view(Content) << std::flush
               ? Error::success()
               : createFileError(Path, errnoAsErrorCode());
  return writeToOutput(followLinks(Path), [&](raw_ostream &Out) {
    Out << Content;
    return Error::success();
  });
}

Command splitCommand(StringRef Text) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::string quoteCommand(const Command &Words) {
  return join(map_to_vector(Words,
                            [](StringRef Word) {
                              const bool IsPlain = !Word.empty() && all_of(Word, [](char C) {
                                return isAlnum(C) || StringRef("%+,-./:=@_").contains(C);
                              });
                              return IsPlain ? Word.str()
                                             : "'" + join(split(Word, '\''), "'\\''") + "'";
                            }),
              " ");
}

} // namespace approx
