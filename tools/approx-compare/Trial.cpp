#include "Trial.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <cstring>

using namespace llvm;

namespace approx {
namespace {

template <class T> double read(const char *Bytes) {
  T Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return double(Value);
}

} // namespace

double Values::operator[](size_t Index) const {
  const char *At = Bytes + Index * Header.ValueSize;
  const bool IsSigned = Header.Type == RecordType::Signed;
  if (Header.Type >= RecordType::Real)
    return Header.ValueSize == 4 ? read<float>(At) : read<double>(At);
  switch (Header.ValueSize) {
  case 1:
    return IsSigned ? read<int8_t>(At) : read<uint8_t>(At);
  case 2:
    return IsSigned ? read<int16_t>(At) : read<uint16_t>(At);
  case 4:
    return IsSigned ? read<int32_t>(At) : read<uint32_t>(At);
  default:
    return IsSigned ? read<int64_t>(At) : read<uint64_t>(At);
  }
}

Error Trial::readRecords(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  StringRef Rest = Files.emplace_back(std::move(*File))->getBuffer();
  if (!Rest.consume_front(RecordsMagic))
    return createStringError("the program's outputs are in a format of another release");
  double Timed = 0;
  while (!Rest.empty()) {
    RecordHeader Header = {};
    std::memcpy(&Header, Rest.data(), std::min(sizeof Header, Rest.size()));
    const uint64_t Size = sizeof Header + Header.NameSize + Header.Count * Header.ValueSize;
    if (Size > Rest.size())
      return createStringError("the program's outputs are cut short");
    const StringRef Name = Rest.substr(sizeof Header, Header.NameSize);
    const Values Part = {Header, Name.end()};
    if (Header.Type == RecordType::Seconds)
      Timed += Part[0];
    else
      Outputs[Name.str()].push_back(Part);
    Rest = Rest.drop_front(Size);
  }
  // Of several processes, the slowest counts.
  if (Timed > 0)
    Seconds = std::exchange(UsedTimer, true) ? std::max(Seconds, Timed) : Timed;
  return Error::success();
}

Error Trial::readReport(StringRef Path) {
  const auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createStringError("the program wrote no report; was it built with approx-clang?");
  Expected<json::Value> Report = json::parse((*File)->getBuffer());
  if (!Report)
    return Report.takeError();
  if (json::Object *Top = Report->getAsObject(); Top && Top->getArray("regions"))
    Regions = std::move(*Top->getArray("regions"));
  return Error::success();
}

Expected<Trial> Trial::run(ArrayRef<std::string> Command, Mode How) {
  const ErrorOr<std::string> Program = sys::findProgramByName(Command.front());
  if (!Program || !sys::fs::can_execute(*Program))
    return createStringError("cannot run '" + Command.front() + "': no such program");
  SmallString<128> Folder;
  if (const std::error_code Fault = sys::fs::createUniqueDirectory("approx-compare", Folder))
    return createStringError("cannot make a temporary folder: " + Fault.message());
  const auto Remove = make_scope_exit([&] { sys::fs::remove_directories(Folder); });

  const std::string Report = (Folder + "/report.json").str();
  const char *Setting = How == Mode::Off ? "off" : "on";
  setenv("APPROX", Setting, true);
  setenv("APPROX_OUTPUT", Folder.c_str(), true);
  setenv("APPROX_REPORT", How == Mode::OnWithReport ? Report.c_str() : "", true);

  std::string Why;
  const auto Start = std::chrono::steady_clock::now();
  const int Status = sys::ExecuteAndWait(*Program, SmallVector<StringRef>(Command), std::nullopt,
                                         {StringRef(), StringRef(), std::nullopt}, 0, 0, &Why);
  Trial Result;
  Result.Seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
  if (Status)
    return createStringError(
        "with APPROX=" + Twine(Setting) + " the program " +
        (Status > 0 ? "ended with status " + itostr(Status) : "failed: " + Why));

  std::vector<std::string> Paths;
  std::error_code Fault;
  for (sys::fs::directory_iterator Entry(Folder, Fault), End; !Fault && Entry != End;
       Entry.increment(Fault))
    if (Entry->path() != Report)
      Paths.push_back(Entry->path());
  sort(Paths);
  for (const std::string &Path : Paths)
    if (Error Failed = Result.readRecords(Path))
      return Failed;
  if (Error Failed = How == Mode::OnWithReport ? Result.readReport(Report) : Error::success())
    return Failed;
  return Result;
}

} // namespace approx
