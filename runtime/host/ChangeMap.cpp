#include "ChangeMap.h"

#include "Messages.h"
#include "ProcessWide.h"
#include "Request.h"
#include "StampSkew.h"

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
uint32_t bitsBelow(double Threshold) {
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
  if (!Helper && !offload::isIntercepted())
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

void ChangeMap::run(idle::Job Job, int64_t Threads, const void *Address,
                    std::array<uint64_t, 3> Numbers) {
  if (!offload::launchOwn(Helper, Device, Threads * offload::ItemsPerThread,
                          {reinterpret_cast<uintptr_t>(onDevice()),
                           reinterpret_cast<uintptr_t>(Address), uint64_t(Job), Numbers[0],
                           Numbers[1], Numbers[2], 0}))
    stop("cannot run the kernel that 'idle' needs on device " + std::to_string(Device));
}

void ChangeMap::runOn(idle::Job Job, const Row *Own, uint64_t Begin, uint64_t End) {
  run(Job, int64_t(End - Begin) / idle::GranuleSize,
      Header.at<idle::Array>(ArraysOffset) + (Own - Rows.data()), {tick(), Begin, End});
}

void ChangeMap::clear(char *Address, size_t Size) {
  run(idle::Job::Clear, int64_t(Size / 64), Address, {Size / 8});
}

void ChangeMap::scanMarked(uint32_t Mark) {
  // About what a large GPU holds at once.
  constexpr int64_t Threads = 1 << 17;
  run(idle::Job::ScanMarked, Threads, nullptr, {tick(), Mark});
}

/// A launch may convert a stored array, and so move it.
bool ChangeMap::isSmall(const MappedArrays::Array &Own) const {
  if (Own.OnHost.size() > idle::LargestParameter)
    return false;
  DeviceStorage *Storage = DeviceStorage::of(Device);
  return !Storage || !Storage->holdsArrayAt(Own.OnHost.Begin);
}

std::vector<ChangeMap::Row> ChangeMap::currentRows() {
  const std::map<const void *, Range> Stored(StoredCopies.begin(), StoredCopies.end());
  std::vector<Row> Now;
  Now.reserve(Arrays.all().size());
  for (auto &[Key, Own] : Arrays.all()) {
    const Range Copy = Stored.count(Key) ? Stored.at(Key) : Range(Own.OnDevice, Own.OnHost.size());
    if (Now.size() < MostArrays && Copy.size())
      Now.push_back({{reinterpret_cast<uintptr_t>(Copy.Begin),
                      reinterpret_cast<uintptr_t>(Copy.End), 0, isSmall(Own)},
                     Own.Serial,
                     &Own});
  }
  std::sort(Now.begin(), Now.end(),
            [](const Row &A, const Row &B) { return A.Own.Begin < B.Own.Begin; });
  return Now;
}

/// What the device has learnt.
void ChangeMap::receive() {
  if (!Tables)
    return;
  std::string Bytes(ArraysOffset + Rows.size() * sizeof(idle::Array), 0);
  offload::copy(offload::onHost(Bytes.data()), Header.Where, Bytes.size());
  std::memcpy(&Sent, Bytes.data(), sizeof Sent);
  for (size_t I = 0; I < Rows.size(); ++I)
    std::memcpy(&Rows[I].Own, &Bytes[ArraysOffset + I * sizeof(idle::Array)], sizeof(idle::Array));
}

void ChangeMap::send() {
  Sent.Arrays = Header.at<idle::Array>(ArraysOffset);
  Sent.ArrayCount = Rows.size();
  std::string Bytes(reinterpret_cast<const char *>(&Sent), sizeof Sent);
  for (const Row &Own : Rows)
    Bytes.append(reinterpret_cast<const char *>(&Own.Own), sizeof Own.Own);
  offload::copy(Header.Where, offload::onHost(Bytes.data()), Bytes.size());
}

/// The arrays' whole span, or else room for a skew to part them.
uint64_t ChangeMap::granulesToCover() const {
  constexpr uint64_t Fewest = 1 << 20, MostGaps = 3;
  uint64_t Total = 0, Count = Fewest;
  for (const Row &Listed : Rows)
    Total += uint64_t(Listed.Noted->OnHost.size());
  const uint64_t Span = Rows.empty() ? 0 : Rows.back().Own.End - Rows.front().Own.Begin;
  while (Count * idle::GranuleSize < std::min(Span, (1 + MostGaps) * Total))
    Count *= 2;
  return Count;
}

void ChangeMap::updateRows() {
  DeviceStorage *Storage = DeviceStorage::of(Device);
  DeviceStorage::Copies Copies = Storage ? Storage->currentCopies() : DeviceStorage::Copies();
  if (Sent.Arrays && Revision == Arrays.revision() && StoredCopies == Copies)
    return;
  Revision = Arrays.revision();
  StoredCopies = std::move(Copies);
  std::vector<Row> Now = currentRows();
  const auto IsSame = [](const Row &A, const Row &B) {
    return A.Serial == B.Serial && A.Own.Begin == B.Own.Begin && A.Own.IsSmall == B.Own.IsSmall;
  };
  if (Sent.Arrays && std::equal(Now.begin(), Now.end(), Rows.begin(), Rows.end(), IsSame))
    return;
  receive();
  std::map<uint64_t, const Row *> Gone;
  for (const Row &Old : Rows)
    Gone[Old.Serial] = &Old;
  for (Row &Own : Now)
    if (const auto Old = Gone.find(Own.Serial); Old != Gone.end() && IsSame(*Old->second, Own))
      Own.Own = Gone.extract(Old).mapped()->Own;
    else
      Own.Noted->Written = Own.Noted->OnHost;
  for (const auto &[Serial, Old] : Gone)
    if (Old->Own.Contents) {
      runOn(idle::Job::Forget, Old, Old->Own.Begin, Old->Own.End);
      ForgottenAt = Clock;
    }
  Rows = std::move(Now);
  if (granulesToCover() > uint64_t(Sent.Changed.GranuleMask) + 1) {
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
  const uint64_t Granules = granulesToCover(), Pages = Granules / idle::GranulesInPage + 2;
  const size_t Size = (3 * Granules + 2 * Pages) * sizeof(uint32_t);
  if (!Tables.allocate(Device, Size))
    return false;
  ++Generation;
  auto *Words = Tables.at<uint32_t>(0);
  std::vector<idle::Array> Placed(Rows.size());
  std::transform(Rows.begin(), Rows.end(), Placed.begin(), [](const Row &R) { return R.Own; });
  const uint32_t Mask = Granules - 1, Skew = bestSkew(Placed, Mask);
  Sent.Changed = {Words + 3 * Granules, Words, Mask, Skew};
  Sent.Marked = {Sent.Changed.OfPage + Pages, Words + Granules, Mask, Skew};
  Sent.Hashes = Words + 2 * Granules;
  clear(Tables.Where.Address, Size);
  // Nothing sleeps yet.
  for (auto &[Key, Own] : Arrays.all())
    Own.Written.End = Own.Written.Begin;
  return true;
}

bool ChangeMap::scanWritten(double Threshold) {
  updateRows();
  const uint32_t Dropped = bitsBelow(Threshold);
  if (const bool IsFirst = !Tables; IsFirst || Dropped < Sent.DroppedBits) {
    receive();
    if (IsFirst && !allocateTables())
      return false;
    Sent.DroppedBits = Generation == 1 && IsFirst ? Dropped : std::min(Dropped, Sent.DroppedBits);
    Sent.AllChangedAt = IsFirst ? 0 : tick();
    send();
  }

  // An array in no footprint can wait until it is in one.
  bool HasContents = false;
  for (const Row &Listed : Rows) {
    MappedArrays::Array &Own = *Listed.Noted;
    if (Own.IsLent)
      Own.Written = Own.OnHost;
    if (!Own.Written.size() || Listed.Own.IsSmall)
      continue;
    if (!Listed.Own.Contents && !std::exchange(HasContents, true))
      receive();
    if (!Listed.Own.Contents)
      continue;
    const idle::Array &Copy = Listed.Own;
    // A narrow copy has smaller cells.
    const int64_t Scale = Own.OnHost.size() / int64_t(Copy.End - Copy.Begin);
    const auto AddressOf = [&](const char *Byte) {
      return std::min(Copy.Begin + (Byte - Own.OnHost.Begin) / Scale, Copy.End - 1);
    };
    runOn(idle::Job::Scan, &Listed, AddressOf(Own.Written.Begin),
          AddressOf(Own.Written.End - 1) + 1);
    Own.Written.End = Own.Written.Begin;
  }
  return true;
}

bool ChangeMap::takeSmallWrites() {
  bool HasAny = false;
  for (const Row &Listed : Rows)
    if (Range &Written = Listed.Noted->Written; Listed.Own.IsSmall)
      HasAny |= std::exchange(Written.End, Written.Begin) != Written.Begin;
  return HasAny;
}

} // namespace approx::host
