// LLVM 22 attaches a pointer only if the construct itself maps the pointer or its target. The
// runtime maps some arrays ahead of their construct, and must know what is attached. So it decides
// first.
#ifndef APPROX_RUNTIME_HOST_ATTACHMENTS_H
#define APPROX_RUNTIME_HOST_ATTACHMENTS_H

#include "Offload.h"

#include <vector>

namespace approx::host {

/// The types of a construct that is about to begin, with `Always` on each `AttachOnly` entry that
/// OpenMP would act on. Empty if they can stay as they are.
std::vector<int64_t> settleAttachments(int64_t DeviceClause, const offload::Maps &Listed);

} // namespace approx::host

#endif
