#include "Printed.h"

#include "Numbers.h"

#include "llvm/ADT/StringExtras.h"

#include <fstream>
#include <re2/re2.h>

using namespace llvm;

namespace approx {
namespace {

/// Calls `Found` with each match's groups, or all of it if the pattern has none, and with what
/// follows the group.
void forEachMatch(const std::string &Pattern, const std::string &Path,
                  function_ref<void(StringRef Group, StringRef Following)> Found) {
  // A match may be as long as the overlap of two windows.
  constexpr size_t Window = 8 << 20, Overlap = 1 << 20;
  RE2::Options Bytes;
  Bytes.set_encoding(RE2::Options::EncodingLatin1);
  const RE2 Compiled("(?m)" + Pattern, Bytes);
  std::vector<re2::StringPiece> Groups(1 + Compiled.NumberOfCapturingGroups());
  std::ifstream File(Path, std::ios::binary);
  std::string Text;
  for (size_t At = 0; File;) {
    const size_t Kept = Text.size();
    Text.resize(Kept + Window);
    Text.resize(Kept + File.read(&Text[Kept], Window).gcount());
    erase(Text, '\r');
    const size_t End = File ? Text.size() - std::min(Overlap, Text.size()) : Text.size() + 1;
    while (
        At <= Text.size() &&
        Compiled.Match(Text, At, Text.size(), RE2::UNANCHORED, Groups.data(), int(Groups.size())) &&
        size_t(Groups[0].data() - Text.data()) < End) {
      for (const re2::StringPiece &Group : drop_begin(Groups, Groups.size() > 1))
        if (Group.data())
          Found({Group.data(), Group.size()},
                StringRef(Text).substr(Group.data() + Group.size() - Text.data()));
      At = Groups[0].data() - Text.data() + std::max<size_t>(Groups[0].size(), 1);
    }
    // One more character stays, for `^`.
    const size_t Done = std::min(std::max(At, End), Text.size());
    Text.erase(0, Done - (Done > 0));
    At = Done > 0;
  }
}

Error recordNumbers(const std::string &Stem, StringRef Name,
                    function_ref<void(const TextSink &)> Read) {
  std::ofstream File(Stem + ".records", std::ios::binary),
      Passed(Stem + ".passed", std::ios::binary);
  RecordHeader Header = {RecordType::Real, sizeof(double), Name.size(), 0};
  const auto Put = [&](const auto &Value) {
    File.write(reinterpret_cast<const char *>(&Value), sizeof Value);
  };
  File << RecordsMagic;
  Put(Header);
  File << std::string_view(Name);
  Passed << std::string_view(Name) << '\0';
  Read({[&](double Value) {
          Put(Value);
          ++Header.Count;
        },
        [&](StringRef Text) { Passed << std::string_view(Text) << '\n'; }});
  File.seekp(RecordsMagic.size());
  Put(Header);
  if (!File.flush() || !Passed.flush())
    return createFileError(Stem, errnoAsErrorCode());
  return Header.Count ? Error::success()
                      : createStringError("the output '" + Name + "' has no number");
}

/// Of the word that the text starts with, or 0.
double secondsInUnit(StringRef Text) {
  const StringRef Word =
      Text.ltrim(" \t([").take_while([](char C) { return isAlpha(C) || C & 0x80; });
  const std::pair<std::vector<StringRef>, double> Units[] = {
      {{"ns", "nsec", "nanoseconds"}, 1e-9},  {{"us", "µs", "μs", "usec", "microseconds"}, 1e-6},
      {{"ms", "msec", "milliseconds"}, 1e-3}, {{"s", "sec", "secs", "second", "seconds"}, 1},
      {{"min", "minute", "minutes"}, 60},     {{"h", "hour", "hours"}, 3600}};
  for (const auto &[Names, Seconds] : Units)
    if (is_contained(Names, Word.lower()))
      return Seconds;
  return 0;
}

} // namespace

Error recordPrinted(const Setup &How, const std::string &Folder) {
  for (const std::string &Pattern : How.ExpectedPatterns) {
    bool IsPrinted = false;
    for (const char *Stream : {"/stdout", "/stderr"})
      forEachMatch("(" + Pattern + ")", Folder + Stream,
                   [&](StringRef, StringRef) { IsPrinted = true; });
    if (!IsPrinted)
      return createStringError(std::errc::result_out_of_range,
                               "the program did not print '%s', as --expect asks", Pattern.c_str());
  }
  for (const auto &[Index, Pattern] : enumerate(How.OutputPatterns))
    if (Error Fault = recordNumbers(Folder + "/printed" + utostr(Index), Pattern,
                                    [&, &Pattern = Pattern](const TextSink &Found) {
                                      forEachMatch(Pattern, Folder + "/stdout",
                                                   [&](StringRef Group, StringRef) {
                                                     readNumbers(Group, Found);
                                                   });
                                    }))
      return Fault;
  for (const auto &[Index, Path] : enumerate(How.OutputFiles)) {
    std::ifstream File(Path, std::ios::binary);
    if (Error Fault = recordNumbers(Folder + "/file" + utostr(Index), Path,
                                    [&](const TextSink &Found) { readTable(File, Found); }))
      return Fault;
  }
  return Error::success();
}

Expected<PrintedTime> readPrintedTime(const Setup &How, const std::string &Folder) {
  PrintedTime Longest = {0, false};
  forEachMatch(How.TimePattern, Folder + "/stdout", [&](StringRef Group, StringRef Following) {
    // A program may print 950ms in one run and 1.2s in another.
    const StringRef Number = Group.take_front(Group.find_last_of("0123456789") + 1);
    const double Unit =
        secondsInUnit((Group.drop_front(Number.size()) + Following.take_front(20)).str());
    readNumbers(Number, {[&](double Value) {
                           if (Value * (Unit ? Unit : 1) > Longest.Value)
                             Longest = {Value * (Unit ? Unit : 1), Unit > 0};
                         },
                         [](StringRef) {}});
  });
  if (!(Longest.Value > 0 && std::isfinite(Longest.Value)))
    return createStringError("--time-regex finds no positive number in the program's output");
  return Longest;
}

} // namespace approx
