#include "Outputs.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

#include <cstring>
#include <sys/mman.h>

using namespace llvm;

namespace approx {
namespace {

template <class T> double valueAt(const char *Bytes) {
  T Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return double(Value);
}

ArrayHeader arrayHeaderOf(StringRef Name) {
  ArrayHeader Header = {};
  std::memcpy(&Header, Name.data(), std::min(sizeof Header, Name.size()));
  return Header;
}

} // namespace

double Values::at(uint64_t Element, uint64_t Index) const {
  const char *At = Bytes + Element * Stride + Index * Size;
  const bool IsSigned = Type == RecordType::Signed;
  if (Type >= RecordType::Real)
    return Size == 4 ? valueAt<float>(At) : valueAt<double>(At);
  switch (Size) {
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

Expected<StringRef> Outputs::map(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  return Files.emplace_back(std::move(*File))->getBuffer();
}

Error Outputs::addArray(const RecordHeader &Header, StringRef Name) {
  const ArrayHeader Array = arrayHeaderOf(Name);
  Expected<json::Value> Description = json::parse(Name.drop_front(sizeof Array));
  if (!Description)
    return Description.takeError();
  const json::Object &Own = *Description->getAsObject();
  for (const json::Value &Listed : *Own.getArray("fields")) {
    const json::Object &Field = *Listed.getAsObject();
    const auto Number = [&](StringRef Key) { return uint64_t(*Field.getInteger(Key)); };
    Mapped[{Array.Launch, (*Own.getString("name") + *Field.getString("name")).str(),
            Array.Flags & ArrayHeader::OnDevice}]
        .push_back(
            {{RecordType(Number("type")), uint32_t(Number("size")), Name.end() + Number("offset"),
              Header.Count, Header.ValueSize, Number("count")},
             Array.Flags});
  }
  return Error::success();
}

void Outputs::releaseMemory() const {
  // LLVM's own way is posix_madvise, which glibc ignores.
  for (const std::unique_ptr<MemoryBuffer> &File : Files)
    if (File->getBufferKind() == MemoryBuffer::MemoryBuffer_MMap)
      madvise(const_cast<char *>(File->getBufferStart()), File->getBufferSize(), MADV_DONTNEED);
}

Error Outputs::readFile(StringRef Path) {
  StringRef Rest;
  if (Error Fault = map(Path).moveInto(Rest))
    return Fault;
  std::map<uint64_t, std::pair<RecordHeader, StringRef>> Arrays;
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
    const Values Part = {Header.Type,  Header.ValueSize, Name.end(),
                         Header.Count, Header.ValueSize, 1};
    if (Header.Type == RecordType::Mapped)
      Arrays[arrayHeaderOf(Name).Sequence] = {Header, Name};
    else if (Header.Type == RecordType::Seconds)
      Timed += Part.at(0);
    else if (Header.Type == RecordType::Joules)
      Metered[Name.str()] += Part.at(0);
    else if (Header.Type >= RecordType::Compiling)
      Preparing += Part.at(0);
    else
      Named[Name.str()].push_back(Part);
    Compiled |= Header.Type == RecordType::Compiling;
    Rest = Rest.drop_front(Size);
  }
  for (const auto &[Header, Name] : make_second_range(Arrays))
    if (Error Fault = addArray(Header, Name))
      return Fault;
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
  for (const std::string &Path : filesIn(Folder, ".passed")) {
    Expected<StringRef> Text = Found.map(Path);
    if (!Text)
      return Text.takeError();
    Found.PassedOver[Text->split('\0').first.str()] = Text->split('\0').second;
  }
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
