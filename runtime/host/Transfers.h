// One data construct, with all that the runtime does round it.
#ifndef APPROX_RUNTIME_HOST_TRANSFERS_H
#define APPROX_RUNTIME_HOST_TRANSFERS_H

#include "Offload.h"

namespace approx::host {

void transfer(offload::Transfer Call);
/// The same for one of the runtime's own, of which only the narrow arrays hear.
void transferUnseen(const offload::Transfer &Call);

} // namespace approx::host

#endif
