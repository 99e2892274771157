#include "ChangeMap.h"

#include "DeviceStorage.h"
#include "Messages.h"
#include "ProcessWide.h"
#include "Request.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace approx::host {
namespace {

/// Any more count as unmapped memory.
constexpr size_t MostArrays = 1024;
constexpr size_t SampleWordsInArray = idle::SamplesInArray * idle::SampleWords,
                 ArraysOffset = sizeof(idle::Changes),
                 SamplesOffset = ArraysOffset + MostArrays * sizeof(idle::Array);

struct AllChangeMaps {
  std::atomic<bool> Enabled = false;
  std::mutex Lock;
  std::map<int, ChangeMap> Devices;

  static AllChangeMaps &get() { return processWide<Shared::Changes, AllChangeMaps>(); }
};

/// Values that round alike without them differ by less than the threshold.
uint64_t bitsBelow(double Threshold) {
  constexpr int Fraction = DBL_MANT_DIG - 1;
  return Threshold > 0 ? std::clamp(Fraction + std::ilogb(Threshold), 0, Fraction) : 0;
}

} // namespace

bool DeviceBuffer::allocate(int Device, size_t Size) {
  reset();
  Where = offload::allocate(Device, Size);
  return Where.Address;
}

void DeviceBuffer::reset() {
  if (Where.Address)
    offload::release(std::exchange(Where, {}));
}

void ChangeMap::enable() { AllChangeMaps::get().Enabled = true; }

ChangeMap *ChangeMap::of(int64_t Clause) {
  AllChangeMaps &All = AllChangeMaps::get();
  const int Device = All.Enabled ? offload::resolveDevice(Clause) : offload::Host;
  if (Device == offload::Host)
    return nullptr;
  const std::lock_guard Held(All.Lock);
  return &All.Devices.try_emplace(Device, Device).first->second;
}

std::string ChangeMap::prepare(FileEntry &File) {
  if (!offload::isIntercepted())
    return "the program's transfers do not pass through this runtime";
  if (!Helper && !(Helper = File.IdleHelper)) {
    if (!Specialized)
      Specialized.emplace(File, KernelRequest{specialized::IdleHelper}.textFor({}));
    const KernelVersion *Made = Specialized->on(Device);
    if (!Made)
      stop("cannot make the kernel that 'idle' needs: " + Specialized->failure() +
           ". A configuration needs ApproxOffload and the tools that built the program on this "
           "machine, unless it is compiled in with -fapprox-config=FILE");
    Helper = Made->Id;
  }
  return Header || Header.allocate(Device, SamplesOffset + 8 * MostArrays * SampleWordsInArray)
             ? ""
             : "the device has no room for its tables";
}

void ChangeMap::run(idle::Job Job, int64_t Threads, void *Address,
                    std::array<uint64_t, 4> Numbers) {
  if (!offload::launchOwn(Helper, Device, Threads * offload::ItemsPerThread,
                          {reinterpret_cast<uintptr_t>(onDevice()),
                           reinterpret_cast<uintptr_t>(Address), uint64_t(Job), Numbers[0],
                           Numbers[1], Numbers[2], Numbers[3]}))
    stop("cannot run the kernel that 'idle' needs on device " + std::to_string(Device));
}

void ChangeMap::clear(char *Address, size_t Size) {
  run(idle::Job::Clear, int64_t(Size / 64), Address, {Size / 8});
}

void ChangeMap::scanPages(idle::Job Job, uint32_t First, uint32_t End) {
  run(Job, int64_t(End - First) * idle::GranulesInPage, nullptr, {tick(), First, End - First});
}

void ChangeMap::scanMarked(char *Loop, uint32_t Mark) {
  // A warp for each page, up to about what a large GPU holds at once.
  constexpr int64_t MostWarps = 4096;
  run(idle::Job::ScanMarked, 32 * std::min<int64_t>(PageCount, MostWarps), Loop,
      {tick(), PageCount, Mark});
}

std::vector<ChangeMap::Row> ChangeMap::currentRows() {
  DeviceStorage *Storage = DeviceStorage::of(Device);
  std::vector<Row> Now;
  for (const auto &[Key, Own] : Arrays.all()) {
    const std::optional<Range> Stored = Storage ? Storage->currentCopy(Key) : std::nullopt;
    const Range Copy = Stored.value_or(Range(Own.OnDevice, Own.OnHost.size()));
    if (Now.size() < MostArrays && Copy.size())
      Now.push_back(
          {{reinterpret_cast<uintptr_t>(Copy.Begin), reinterpret_cast<uintptr_t>(Copy.End), 0, 0},
           Own.Serial,
           Key});
  }
  std::sort(Now.begin(), Now.end(),
            [](const Row &A, const Row &B) { return A.Own.Begin < B.Own.Begin; });
  return Now;
}

void ChangeMap::readContents() {
  std::vector<idle::Array> Found(Tables ? Rows.size() : 0);
  offload::copy(offload::onHost(Found.data()), Header.Where + ArraysOffset,
                Found.size() * sizeof(idle::Array));
  for (size_t I = 0; I < Found.size(); ++I)
    Rows[I].Own.Contents = Found[I].Contents;
}

/// An array that stays keeps its pages, which footprints name. A new one takes the first gap.
void ChangeMap::placePages(std::vector<Row> &Now) {
  std::map<std::pair<uint64_t, uint64_t>, idle::Array> Earlier;
  for (const Row &Old : Rows)
    Earlier[{Old.Serial, Old.Own.Begin}] = Old.Own;
  std::map<uint32_t, uint32_t> Taken;
  std::vector<Row *> New;
  for (Row &Own : Now)
    if (const auto Same = Earlier.extract({Own.Serial, Own.Own.Begin})) {
      Own.Own = Same.mapped();
      Taken[Own.Own.FirstPage] = Own.Own.endPage();
    } else {
      New.push_back(&Own);
    }
  for (const auto &[Key, Gone] : Earlier)
    if (Gone.Contents)
      scanPages(idle::Job::Forget, Gone.FirstPage, Gone.endPage());
  for (Row *Own : New) {
    for (const auto &[First, End] : Taken)
      if (First < Own->Own.endPage())
        Own->Own.FirstPage = End;
    Taken[Own->Own.FirstPage] = Own->Own.endPage();
    MappedArrays::Array &Noted = Arrays.all().at(Own->Key);
    Noted.Written = Noted.OnHost;
  }
  PageCount = Taken.empty() ? 0 : Taken.rbegin()->second;
}

void ChangeMap::send() {
  Sent.Arrays = Header.at<idle::Array>(ArraysOffset);
  Sent.ArrayCount = Rows.size();
  std::string Bytes(reinterpret_cast<const char *>(&Sent), sizeof Sent);
  for (const Row &Own : Rows)
    Bytes.append(reinterpret_cast<const char *>(&Own.Own), sizeof Own.Own);
  offload::copy(Header.Where, offload::onHost(Bytes.data()), Bytes.size());
}

void ChangeMap::updateRows() {
  std::vector<Row> Now = currentRows();
  if (Sent.Arrays &&
      std::equal(Now.begin(), Now.end(), Rows.begin(), Rows.end(), [](const Row &A, const Row &B) {
        return A.Serial == B.Serial && A.Own.Begin == B.Own.Begin;
      }))
    return;
  readContents();
  placePages(Now);
  Rows = std::move(Now);
  if (PageCount > PageRoom) {
    Tables.reset();
    for (Row &Own : Rows)
      Own.Own.Contents = 0;
  }
  send();
}

std::vector<std::vector<uint64_t>> ChangeMap::sample(int64_t LeastSize) {
  updateRows();
  std::vector<uint64_t> Words(Rows.size() * SampleWordsInArray);
  run(idle::Job::Sample, int64_t(Words.size()), Header.at<char>(SamplesOffset), {});
  offload::copy(offload::onHost(Words.data()), Header.Where + SamplesOffset, 8 * Words.size());
  std::vector<std::vector<uint64_t>> Samples;
  for (size_t I = 0; I < Rows.size(); ++I)
    if (int64_t(Rows[I].Own.End - Rows[I].Own.Begin) >= LeastSize)
      Samples.emplace_back(&Words[I * SampleWordsInArray],
                           &Words[I * SampleWordsInArray] + SampleWordsInArray);
  return Samples;
}

bool ChangeMap::allocateTables() {
  // Arrays that come and go in each step then fit.
  const uint32_t Room = (PageCount + PageCount / 4 + 64) / 2 * 2;
  const size_t GranulesOffset = idle::MarkCount + Room * sizeof(uint32_t),
               Size = GranulesOffset + size_t(Room) * idle::GranulesInPage * sizeof(idle::Granule);
  if (!Tables.allocate(Device, Size))
    return false;
  PageRoom = Room;
  ++Generation;
  Sent.Marks = Tables.at<uint8_t>(0);
  Sent.PageChangedAt = Tables.at<uint32_t>(idle::MarkCount);
  Sent.Granules = Tables.at<idle::Granule>(GranulesOffset);
  clear(Tables.Where.Address, Size);
  return true;
}

bool ChangeMap::scanWritten(double Threshold) {
  updateRows();
  const uint64_t Dropped = bitsBelow(Threshold);
  if (const bool IsFirst = !Tables; IsFirst || Dropped < Sent.DroppedBits) {
    readContents();
    if (IsFirst && !allocateTables())
      return false;
    Sent.DroppedBits = Generation == 1 && IsFirst ? Dropped : std::min(Dropped, Sent.DroppedBits);
    send();
    scanPages(idle::Job::Scan, 0, PageCount);
    for (auto &[Key, Own] : Arrays.all())
      Own.Written.End = Own.Written.Begin;
    return true;
  }

  // An array in no footprint can wait until it is in one.
  bool HasContents = false;
  for (const Row &Listed : Rows) {
    MappedArrays::Array &Own = Arrays.all().at(Listed.Key);
    if (Own.IsLent)
      Own.Written = Own.OnHost;
    if (Own.Written.size() && !Listed.Own.Contents && !std::exchange(HasContents, true))
      readContents();
    if (!Own.Written.size() || !Listed.Own.Contents)
      continue;
    const idle::Array &Copy = Listed.Own;
    // A narrow copy has smaller cells.
    const int64_t Scale = Own.OnHost.size() / int64_t(Copy.End - Copy.Begin);
    const auto PageOf = [&](const char *Byte) {
      return Copy.pageOf(std::min(Copy.Begin + (Byte - Own.OnHost.Begin) / Scale, Copy.End - 1));
    };
    scanPages(idle::Job::Scan, PageOf(Own.Written.Begin), PageOf(Own.Written.End - 1) + 1);
    Own.Written.End = Own.Written.Begin;
  }
  return true;
}

} // namespace approx::host
