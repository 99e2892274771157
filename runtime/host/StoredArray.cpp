#include "StoredArray.h"

#include "Messages.h"
#include "device/Conversion.h"

#include <algorithm>
#include <vector>

namespace approx::host {

FloatFormat StoredArray::format() const {
  const FloatFormat Wanted = Asked.Owner->storedAs();
  return isNarrow(Wanted) && sizeOf(Wanted) < int(Asked.Element.CellSize) ? Wanted
                                                                          : FloatFormat::AsWritten;
}

std::pair<int64_t, int64_t> StoredArray::cellsOf(Range Part) const {
  const int64_t Cell = Asked.Element.CellSize;
  return {std::max<int64_t>(Part.Begin - OnDevice.Begin, 0) / Cell,
          std::min((Part.End - OnDevice.Begin + Cell - 1) / Cell, OnDevice.size() / Cell)};
}

void StoredArray::convert(Range Part, bool Widens) const {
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
    // A kernel may read the whole word round a cell.
    Shadow = offload::allocate(Shadow.Device,
                               cellsOf(OnDevice).second * sizeOf(Wanted) + sizeof(double));
    Held = Shadow.Address ? Wanted : FloatFormat::AsWritten;
  }
  return Shadow.Address;
}

void StoredArray::useNarrow(bool Writes) {
  if (!std::exchange(NarrowCurrent, true))
    convert(OnDevice, false);
  WideCurrent &= !Writes;
}

void StoredArray::useWide(bool Writes, const std::string &Cause) {
  if (!Cause.empty() && format() != FloatFormat::AsWritten)
    Asked.Owner->countWidening(Cause);
  beforeRead(OnDevice);
  NarrowCurrent &= !Writes;
}

uint64_t StoredArray::tagged(const char *WideAddress) const {
  const uint64_t Scaled =
      reinterpret_cast<uintptr_t>(Shadow.Address) * (Asked.Element.CellSize / sizeOf(Held));
  return (Scaled + (WideAddress - OnDevice.Begin)) | uint64_t(Held) << TagShift;
}

void StoredArray::beforeRead(Range Part) {
  if (!WideCurrent)
    convert(Part, true);
  WideCurrent |= Part.holds(OnDevice);
}

void StoredArray::beforeWrite(Range Part) {
  const int64_t Cell = Asked.Element.CellSize;
  if ((Part.Begin - OnDevice.Begin) % Cell || Part.size() % Cell)
    beforeRead(Part);
}

void StoredArray::afterWrite(Range Part) {
  if (Part.holds(OnDevice)) {
    WideCurrent = true;
    NarrowCurrent = false;
  } else if (NarrowCurrent) {
    convert(Part, false);
  }
}

void StoredArray::copyToHost(Range HostPart) const {
  const auto [First, End] = cellsOf(toDevice(HostPart));
  const int64_t Size = sizeOf(Held);
  std::vector<char> Fetched((End - First) * Size);
  offload::copy(offload::onHost(Fetched.data()), Shadow + First * Size, Fetched.size());
  device::convert(
      {OnHost.Begin, Fetched.data() - First * Size, First, End, Asked.Element, Held, true});
}

} // namespace approx::host
