#include "Transfers.h"

#include "Attachments.h"
#include "ChangeMap.h"
#include "DeviceStorage.h"
#include "Mappings.h"
#include "Observer.h"

namespace approx::host {

void transferUnseen(const offload::Transfer &Call) {
  if (DeviceStorage *Storage = DeviceStorage::of(Call.Device))
    Storage->transfer(Call);
  else
    offload::transfer(Call);
}

void transfer(offload::Transfer Call) {
  std::vector<int64_t> Settled;
  if (Call.Kind == offload::Transfer::Begin)
    Settled = settleAttachments(Call.Device, Call.Listed);
  if (!Settled.empty())
    Call.Listed.Types = Settled.data();
  Mappings *Tracked = Mappings::ifEnabled();
  ChangeMap *Changes = ChangeMap::of(Call.Device);
  const int Device = Tracked ? offload::resolveDevice(Call.Device) : offload::Host;
  offload::Transfer Own = Call;
  // The mappings are noted when the work is done. The construct is in a task of its own anyway.
  Own.NoWait &= !Tracked && !Changes;
  const std::vector<bool> AreNew =
      Changes ? Changes->Arrays.whichAreNew(Call) : std::vector<bool>();
  const auto Act = [&] { transferUnseen(Own); };
  if (Observer *Watching = Device == offload::Host ? nullptr : Observer::ifEnabled())
    Watching->aroundTransfer(Device, Call, Act);
  else
    Act();
  if (Device != offload::Host)
    Tracked->noteTransfer(Device, Call);
  if (Changes) {
    const std::lock_guard Held(Changes->Lock);
    Changes->Arrays.noteTransfer(Call, AreNew);
  }
}

} // namespace approx::host
