#include "Transfers.h"

#include "DeviceStorage.h"
#include "Mappings.h"
#include "Observer.h"

namespace approx::host {

void transfer(const offload::Transfer &Call) {
  Mappings *Tracked = Mappings::ifEnabled();
  const int Device = Tracked ? offload::resolveDevice(Call.Device) : offload::Host;
  offload::Transfer Own = Call;
  // The mappings are noted when the work is done. The construct is in a task of its own anyway.
  Own.NoWait &= !Tracked;
  const auto Act = [&] {
    if (DeviceStorage *Storage = DeviceStorage::of(Call.Device))
      Storage->transfer(Own);
    else
      offload::transfer(Own);
  };
  if (Observer *Watching = Device == offload::Host ? nullptr : Observer::ifEnabled())
    Watching->aroundTransfer(Device, Call, Act);
  else
    Act();
  if (Device != offload::Host)
    Tracked->noteTransfer(Device, Call);
}

} // namespace approx::host
