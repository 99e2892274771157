#include "SavedRun.h"

#include "ChangeMap.h"
#include "DeviceStorage.h"
#include "Messages.h"
#include "Runtime.h"
#include "Timeline.h"

namespace approx::host {

SavedRun::~SavedRun() {
  if (Packed.Address && (Packed.Device == offload::Host || !Runtime::get().hasFinished()))
    offload::release(Packed);
}

/// Between the outputs and `Packed`.
void SavedRun::move(bool Restores) {
  const Timeline::Span Copying(Timeline::kernelAccount("the copies of 'every'"));
  if (!Packed.Address && !(Packed = offload::allocate(Live.Device, packedSize())).Address)
    stop("out of memory for " + std::to_string(packedSize()) + " bytes of saved values");
  const auto [To, From] = Restores ? std::pair(Live, Packed) : std::pair(Packed, Live);
  const uint64_t Size = Outputs.Type.Size, Count = Outputs.Where.Count,
                 Stride = Outputs.Where.Stride;
  if (Outputs.extent() == packedSize())
    return copyCurrent(To, From, packedSize());
  const uint64_t ToStride = Restores ? Stride : Size, FromStride = Restores ? Size : Stride;
  const auto Word = [](offload::Place At) { return reinterpret_cast<uint64_t>(At.Address); };
  DeviceStorage::around({{Live, Outputs.extent(), true, Restores}}, [&, To = To, From = From] {
    if (Live.Device == offload::Host || !Copier)
      for (uint64_t I = 0; I < Count; ++I)
        offload::copy(To + ptrdiff_t(I * ToStride), From + ptrdiff_t(I * FromStride), Size);
    else if (!offload::launchOwn(Copier, Live.Device, int64_t(Count),
                                 {Word(To), Word(From), ToStride, FromStride, Count, Size, 0}))
      stop("cannot copy the outputs of 'every' on their device");
  });
}

std::vector<char> SavedRun::fetch() {
  move(false);
  std::vector<char> Now(packedSize());
  offload::copy(offload::onHost(Now.data()), Packed, Now.size());
  return Now;
}

void SavedRun::save() {
  const Scalar &Type = Outputs.Type;
  if (!Type.Increment)
    return move(false);
  const std::vector<char> Now = fetch();
  for (size_t At = 0; At < Now.size(); At += Type.Size)
    device::store(
        Type, &Values[At],
        device::difference(Type, device::load(Type, &Now[At]), device::load(Type, &Values[At])));
}

void SavedRun::restore() {
  if (const Scalar &Type = Outputs.Type; Type.Increment) {
    std::vector<char> Now = fetch();
    for (size_t At = 0; At < Now.size(); At += Type.Size)
      device::store(
          Type, &Now[At],
          device::sum(Type, device::load(Type, &Now[At]), device::load(Type, &Values[At])));
    offload::copy(Packed, offload::onHost(Now.data()), Now.size());
  }
  move(true);
  if (ChangeMap *Changes = Live.Device == offload::Host ? nullptr : ChangeMap::of(Live.Device)) {
    const std::lock_guard Held(Changes->Lock);
    Changes->Arrays.noteWriteOnDevice({Live.Address, int64_t(Outputs.extent())});
  }
}

} // namespace approx::host
