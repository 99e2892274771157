#include "StoredArray.h"

#include "Messages.h"
#include "Timeline.h"
#include "device/Conversion.h"

#include <algorithm>
#include <sys/mman.h>
#include <vector>

namespace approx::host {
namespace {

/// A program may free an array that it has mapped, and go on with the device's copy.
bool isStillAllocated(Range OnHost) {
  char *Page = OnHost.Begin - reinterpret_cast<uintptr_t>(OnHost.Begin) % getpagesize();
  return !msync(Page, OnHost.End - Page, MS_ASYNC);
}

} // namespace

FloatFormat StorageRequest::format() const {
  const FloatFormat Wanted = Owner->storedAs(Listed);
  return isNarrow(Wanted) && sizeOf(Wanted) < int(Element.CellSize) ? Wanted
                                                                    : FloatFormat::AsWritten;
}

StoredArray::StoredArray(const StorageRequest &Asked, Range OnHost,
                         std::unique_ptr<ReservedMemory> Wide, offload::Place Shadow,
                         FloatFormat Held, Staging &Stage)
    : Asked(Asked), OnHost(OnHost), OnDevice(Wide->place().Address, OnHost.size()),
      HostBase(OnHost.Begin), Stage(Stage), Reserved(std::move(Wide)), Shadow(Shadow), Held(Held),
      WideCurrent(false), NarrowCurrent(true) {}

StoredArray::~StoredArray() {
  if (Reserved)
    offload::disassociate(OnHost.Begin, Shadow.Device);
  offload::release(Shadow);
}

/// A kernel may read the whole word round a cell.
size_t StoredArray::shadowSize(int64_t Cells, FloatFormat Format) {
  return Cells * sizeOf(Format) + sizeof(double);
}

offload::Place StoredArray::wide(Range Part) {
  if (Reserved && !Reserved->back())
    stop("the device has no room to widen '" + Asked.name() + "' of '" + Asked.Owner->label() +
         "'");
  return {Shadow.Device, Part.Begin};
}

std::pair<int64_t, int64_t> StoredArray::cellsOf(Range Part) const {
  const int64_t Cell = Asked.Element.CellSize;
  return {std::max<int64_t>(Part.Begin - OnDevice.Begin, 0) / Cell,
          std::min((Part.End - OnDevice.Begin + Cell - 1) / Cell, OnDevice.size() / Cell)};
}

void StoredArray::convert(Range Part, bool Widens) {
  const Timeline::Span Converting(Timeline::kernelAccount("conversions of narrow arrays"));
  wide(Part);
  const auto [First, End] = cellsOf(Part);
  const auto Word = [](auto Value) { return device::bitCast<uint64_t>(Value); };
  if (!offload::launchOwn(Asked.Converter, Shadow.Device, End - First,
                          {Word(OnDevice.Begin), Word(Shadow.Address), Word(First), Word(End),
                           Word(Asked.Element), uint64_t(Held), Widens}))
    stop("cannot convert an array of '" + Asked.Owner->label() + "' on its device");
}

bool StoredArray::allocateShadow() {
  if (const FloatFormat Wanted = format(); Held != Wanted) {
    useWide(true, "");
    offload::release(Shadow);
    Shadow = offload::allocate(Shadow.Device, shadowSize(cellsOf(OnDevice).second, Wanted));
    Held = Shadow.Address ? Wanted : FloatFormat::AsWritten;
  }
  return Shadow.Address;
}

void StoredArray::useNarrow(bool Writes) {
  if (!std::exchange(NarrowCurrent, true))
    convert(OnDevice, false);
  WideCurrent &= !Writes;
  IsUnwritten &= !Writes;
}

void StoredArray::useWide(bool Writes, const std::string &Cause) {
  if (!Cause.empty() && format() != FloatFormat::AsWritten)
    Asked.countWidening(Cause);
  beforeRead(OnDevice);
  NarrowCurrent &= !Writes;
}

uint64_t StoredArray::tagged(const char *WideAddress) const {
  const uint64_t Scaled =
      reinterpret_cast<uintptr_t>(Shadow.Address) * (Asked.Element.CellSize / sizeOf(Held));
  return (Scaled + (WideAddress - OnDevice.Begin)) | uint64_t(Held) << TagShift;
}

void StoredArray::beforeRead(Range Part) {
  if (!WideCurrent && IsUnwritten && isStillAllocated(OnHost))
    return widenFromHost();
  if (!WideCurrent)
    convert(Part, true);
  WideCurrent |= Part.holds(OnDevice);
}

/// Code that cannot use the shadow gets all the digits that it would have had without `storage`.
void StoredArray::widenFromHost() {
  constexpr int64_t PieceSize = 64 << 20;
  const Timeline::Span Converting(Timeline::kernelAccount("conversions of narrow arrays"));
  std::vector<char> Piece;
  for (int64_t Done = 0; Done < OnDevice.size(); Done += PieceSize) {
    const Range Own(OnDevice.Begin + Done, std::min(PieceSize, OnDevice.size() - Done));
    Piece.assign(OnHost.Begin + Done, OnHost.Begin + Done + Own.size());
    stage(Own, Piece.data(), NarrowCopy::FetchChanged);
    offload::copy(wide(Own), offload::onHost(Piece.data()), Piece.size());
  }
  WideCurrent = true;
  IsUnwritten = false;
}

void StoredArray::beforeWrite(Range Part) {
  const int64_t Cell = Asked.Element.CellSize;
  wide(Part);
  if ((Part.Begin - OnDevice.Begin) % Cell || Part.size() % Cell)
    beforeRead(Part);
}

void StoredArray::afterWrite(Range Part) {
  IsUnwritten = false;
  if (Part.holds(OnDevice)) {
    WideCurrent = true;
    NarrowCurrent = false;
  } else if (NarrowCurrent) {
    convert(Part, false);
  }
}

bool StoredArray::travelsNarrow(Range Part) const {
  const int64_t Cell = Asked.Element.CellSize;
  return !WideCurrent && hasOnlyReals() && (Part.Begin - OnDevice.Begin) % Cell == 0 &&
         Part.size() % Cell == 0;
}

void StoredArray::stage(Range Part, char *Host, NarrowCopy::Direction Way) const {
  const auto [First, End] = cellsOf(Part);
  Stage.copy(
      {Host, Shadow + First * sizeOf(Held), End - First, int(Asked.Element.CellSize), Held, Way});
}

void StoredArray::copyIn(Range Part, const char *From) {
  if (travelsNarrow(Part) && format() == Held) {
    const bool IsOwnCopy = From == OnHost.Begin + (Part.Begin - OnDevice.Begin);
    IsUnwritten = IsOwnCopy && (IsUnwritten || Part.holds(OnDevice));
    return stage(Part, const_cast<char *>(From), NarrowCopy::Send);
  }
  beforeWrite(Part);
  offload::copy(wide(Part), offload::onHost(From), Part.size());
  afterWrite(Part);
}

void StoredArray::copyOut(Range Part, char *To) {
  if (travelsNarrow(Part))
    return stage(Part, To,
                 IsUnwritten && To == OnHost.Begin + (Part.Begin - OnDevice.Begin)
                     ? NarrowCopy::FetchChanged
                     : NarrowCopy::Fetch);
  beforeRead(Part);
  offload::copy(offload::onHost(To), wide(Part), Part.size());
}

void StoredArray::copyRealsToHost(Range HostPart) const {
  if (travelsNarrow(toDevice(HostPart)))
    return stage(toDevice(HostPart), HostPart.Begin, NarrowCopy::Fetch);
  const auto [First, End] = cellsOf(toDevice(HostPart));
  const int64_t Size = sizeOf(Held);
  std::vector<char> Fetched((End - First) * Size);
  offload::copy(offload::onHost(Fetched.data()), Shadow + First * Size, Fetched.size());
  device::convert(
      {OnHost.Begin, Fetched.data() - First * Size, First, End, Asked.Element, Held, true});
}

} // namespace approx::host
