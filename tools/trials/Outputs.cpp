#include "Outputs.h"

#include "llvm/Support/FileSystem.h"

#include <cstring>

using namespace llvm;

namespace approx {
namespace {

template <class T> double valueAt(const char *Bytes) {
  T Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return double(Value);
}

} // namespace

double Values::operator[](size_t Index) const {
  const char *At = Bytes + Index * Header.ValueSize;
  const bool IsSigned = Header.Type == RecordType::Signed;
  if (Header.Type >= RecordType::Real)
    return Header.ValueSize == 4 ? valueAt<float>(At) : valueAt<double>(At);
  switch (Header.ValueSize) {
  case 1:
    return IsSigned ? valueAt<int8_t>(At) : valueAt<uint8_t>(At);
  case 2:
    return IsSigned ? valueAt<int16_t>(At) : valueAt<uint16_t>(At);
  case 4:
    return IsSigned ? valueAt<int32_t>(At) : valueAt<uint32_t>(At);
  default:
    return IsSigned ? valueAt<int64_t>(At) : valueAt<uint64_t>(At);
  }
}

Error Outputs::readFile(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  StringRef Rest = Files.emplace_back(std::move(*File))->getBuffer();
  if (!Rest.consume_front(RecordsMagic) && !Rest.consume_front(FirstRecordsMagic))
    return createStringError("the program's outputs are in a format of another release");
  double Timed = 0, Preparing = 0;
  std::map<std::string, double> Metered;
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
    else if (Header.Type == RecordType::Joules)
      Metered[Name.str()] += Part[0];
    else if (Header.Type >= RecordType::Compiling)
      Preparing += Part[0];
    else
      Named[Name.str()].push_back(Part);
    Compiled |= Header.Type == RecordType::Compiling;
    Rest = Rest.drop_front(Size);
  }
  Specializing = std::max(Specializing, Preparing);
  if (Timed > 0)
    Seconds = std::max(Seconds.value_or(0), Timed);
  // Processes that share a device have each metered all of it.
  for (const auto &[Device, Used] : Metered)
    JoulesOfDevices[Device] = std::max(JoulesOfDevices[Device], Used);
  return Error::success();
}

Expected<Outputs> Outputs::read(StringRef Folder) {
  Outputs Found;
  for (const std::string &Path : filesIn(Folder, ".records"))
    if (Error Fault = Found.readFile(Path))
      return Fault;
  for (const auto &[Device, Used] : Found.JoulesOfDevices)
    Found.Joules = Found.Joules.value_or(0) + Used;
  return Found;
}

std::vector<std::string> filesIn(StringRef Folder, StringRef Ending) {
  std::vector<std::string> Paths;
  std::error_code Fault;
  for (sys::fs::directory_iterator Entry(Folder, Fault), End; !Fault && Entry != End;
       Entry.increment(Fault))
    if (StringRef(Entry->path()).ends_with(Ending))
      Paths.push_back(Entry->path());
  sort(Paths, [](StringRef A, StringRef B) { return A.compare_numeric(B) < 0; });
  return Paths;
}

} // namespace approx
