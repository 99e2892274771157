#include "Trial.h"

#include "Numbers.h"
#include "runtime/host/Energy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Program.h"

#include <fstream>
#include <re2/re2.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace approx {
namespace {

using Clock = std::chrono::system_clock;

std::string contentOf(const Twine &Path) {
  const auto File = MemoryBuffer::getFile(Path);
  std::string Text = File ? (*File)->getBuffer().str() : "";
  erase(Text, '\r');
  return Text;
}

/// Of each match: its groups, or all of it if the pattern has none.
void readMatches(const std::string &Pattern, const std::string &Text, NumberSink Found) {
  RE2::Options Bytes;
  Bytes.set_encoding(RE2::Options::EncodingLatin1);
  const RE2 Compiled("(?m)" + Pattern, Bytes);
  std::vector<re2::StringPiece> Groups(1 + Compiled.NumberOfCapturingGroups());
  for (size_t At = 0; At <= Text.size() && Compiled.Match(Text, At, Text.size(), RE2::UNANCHORED,
                                                          Groups.data(), int(Groups.size()));) {
    for (const re2::StringPiece &Group : drop_begin(Groups, Groups.size() > 1))
      readNumbers({Group.data(), Group.size()}, Found);
    At = Groups[0].data() - Text.data() + std::max<size_t>(Groups[0].size(), 1);
  }
}

/// Turns printed numbers into the records that `approx_output` would have left.
Error recordNumbers(const Twine &Path, StringRef Name, function_ref<void(NumberSink)> Read) {
  std::error_code Fault;
  raw_fd_ostream File(Path.str(), Fault);
  RecordHeader Header = {RecordType::Real, sizeof(double), Name.size(), 0};
  const auto Put = [&](const auto &Value) {
    File.write(reinterpret_cast<const char *>(&Value), sizeof Value);
  };
  if (Fault)
    return createFileError(Path, Fault);
  File << RecordsMagic;
  Put(Header);
  File << Name;
  Read([&](double Value) {
    Put(Value);
    ++Header.Count;
  });
  File.seek(RecordsMagic.size());
  Put(Header);
  File.close();
  Fault = File.error();
  File.clear_error();
  if (Fault)
    return createFileError(Path, Fault);
  return Header.Count ? Error::success()
                      : createStringError("the output '" + Name + "' has no number");
}

std::vector<std::string> environmentOf(const Run &Wanted) {
  std::map<std::string, std::string> Own = Wanted.Environment;
  Own["APPROX"] = Wanted.Approximates ? "on" : "off";
  Own["APPROX_OUTPUT"] = Wanted.Folder;
  Own["APPROX_REPORT"] = Wanted.Reports ? Wanted.Folder + "/report.json" : "";
  Own["APPROX_ENERGY"] = Wanted.Meters ? "on" : "";
  for (char **Entry = environ; *Entry; ++Entry) {
    const auto [Name, Value] = StringRef(*Entry).split('=');
    Own.emplace(Name, Value);
  }
  std::vector<std::string> Entries;
  for (const auto &[Name, Value] : Own)
    Entries.push_back(Name + "=" + Value);
  return Entries;
}

/// Returns the time that it took.
Expected<double> execute(const Setup &How, const Run &Wanted) {
  // `timeout` stops all the processes of a run, and `setpriv` has it do so if this tool is killed.
  Command Words = {"setpriv", "--pdeathsig",    "TERM",
                   "timeout", "--kill-after=2", std::to_string(Wanted.TimeLimit)};
  const size_t First = Words.size();
  append_range(Words, concat<const std::string>(How.Launcher, Wanted.Program));
  for (const std::string &Name : {Words.front(), Words[First]})
    if (const ErrorOr<std::string> Path = sys::findProgramByName(Name);
        !Path || !sys::fs::can_execute(*Path))
      return createStringError("cannot run '" + Name + "': no such program");

  const std::vector<std::string> Environment = environmentOf(Wanted);
  const std::string Printed = Wanted.Folder + "/stdout", Complaints = Wanted.Folder + "/stderr";
  const bool ReadsOutput = !How.OutputPatterns.empty() || !How.TimePattern.empty();
  std::string Why;
  const auto Start = std::chrono::steady_clock::now();
  const int Status = sys::ExecuteAndWait(
      *sys::findProgramByName(Words.front()), SmallVector<StringRef>(ArrayRef(Words)),
      SmallVector<StringRef>(ArrayRef(Environment)),
      {StringRef(), ReadsOutput ? StringRef(Printed) : StringRef(),
       Wanted.IsQuiet ? std::optional<StringRef>(Complaints) : std::nullopt},
      0, 0, &Why);
  const double Taken =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();

  if (Wanted.TimeLimit > 0 && Taken >= Wanted.TimeLimit)
    return createStringError(std::errc::timed_out, "the program was stopped after %.3g s",
                             Wanted.TimeLimit);
  if (is_contained(How.GoodStatuses, Status))
    return Taken;
  const std::string Said = contentOf(Complaints);
  const StringRef Trimmed = StringRef(Said).rtrim(),
                  LastLine = Trimmed.substr(Trimmed.rfind('\n') + 1).take_back(300);
  return createStringError((Status >= 0 ? "the program ended with status " + itostr(Status) +
                                              ", which --ok-exit does not list"
                                        : "the program crashed: " + Why) +
                           (LastLine.empty() ? "" : "; it said: " + LastLine.str()));
}

Clock::time_point lastChange(const std::string &Path) {
  sys::fs::file_status Found;
  return sys::fs::status(Path, Found) ? Clock::time_point() : Found.getLastModificationTime();
}

} // namespace

Expected<Trial> Trial::run(const Setup &How, const Run &Wanted) {
  if (const std::error_code Fault = sys::fs::create_directories(Wanted.Folder))
    return createFileError(Wanted.Folder, Fault);
  // A file that an earlier run wrote must not pass for this one's, and file times are coarse.
  std::vector<Clock::time_point> Changed;
  for (const std::string &Path : How.OutputFiles)
    std::this_thread::sleep_until(std::min(Changed.emplace_back(lastChange(Path)), Clock::now()) +
                                  std::chrono::milliseconds(20));
  const bool MetersHere = Wanted.Meters && How.Launcher.empty();
  const host::EnergyReading Before = MetersHere ? host::readEnergy() : host::EnergyReading();

  Trial Done;
  if (Error Fault = execute(How, Wanted).moveInto(Done.Seconds))
    return Fault;
  Done.Timed = "the whole process";
  for (const auto &[Device, Used] : Before.empty() ? Before : host::energySince(Before))
    Done.Joules = Done.Joules.value_or(0) + Used;

  const std::string Printed = contentOf(Wanted.Folder + "/stdout");
  for (const auto &[Index, Pattern] : enumerate(How.OutputPatterns))
    if (Error Fault = recordNumbers(
            Wanted.Folder + "/printed" + Twine(Index) + ".records", Pattern,
            [&, &Pattern = Pattern](NumberSink Found) { readMatches(Pattern, Printed, Found); }))
      return Fault;
  for (const auto &[Index, Path] : enumerate(How.OutputFiles)) {
    std::ifstream File(Path, std::ios::binary);
    if (!File || lastChange(Path) == Changed[Index])
      return createStringError("the program did not write '" + Path + "'");
    if (Error Fault = recordNumbers(Wanted.Folder + "/file" + Twine(Index) + ".records", Path,
                                    [&](NumberSink Found) { readTable(File, Found); }))
      return Fault;
  }
  if (Error Fault = Outputs::read(Wanted.Folder).moveInto(Done.Results))
    return Fault;

  if (!How.TimePattern.empty()) {
    Done = {0, "what the program prints", std::nullopt, std::move(Done.Results), {}};
    readMatches(How.TimePattern, Printed,
                [&](double Value) { Done.Seconds = std::max(Done.Seconds, Value); });
    if (!(Done.Seconds > 0 && std::isfinite(Done.Seconds)))
      return createStringError("--time-regex finds no positive number in the program's output");
  } else if (Done.Results.Seconds) {
    Done = {*Done.Results.Seconds,
            "the program's timer",
            Done.Results.Joules,
            std::move(Done.Results),
            {}};
  }
  if (Error Fault =
          Wanted.Reports ? readReports(Wanted.Folder).moveInto(Done.Regions) : Error::success())
    return Fault;
  return Done;
}

TemporaryFolder::~TemporaryFolder() { sys::fs::remove_directories(Path); }

Spread::Spread(std::vector<double> Values) {
  sort(Values);
  Least = Values.front();
  Most = Values.back();
  Median = (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

Spread gainOf(const std::vector<double> &Off, const std::vector<double> &On) {
  std::vector<double> Ratios;
  for (const auto &[Slow, Fast] : zip(Off, On))
    Ratios.push_back(Slow / Fast);
  Spread Gain(Ratios);
  Gain.Median = Spread(Off).Median / Spread(On).Median;
  return Gain;
}

} // namespace approx
