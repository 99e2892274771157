// What a run leaves for the tools, in the folder that APPROX_OUTPUT names.
#ifndef APPROX_RUNTIME_HOST_OUTPUTS_H
#define APPROX_RUNTIME_HOST_OUTPUTS_H

#include "approx/Records.h"

namespace approx::host {

void recordSeconds(RecordType Type, double Seconds);

} // namespace approx::host

#endif
