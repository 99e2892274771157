// An NVIDIA GPU's own clock for its kernels and copies, by the CUDA toolkit's profiling library.
// The host's clock would add the launch and the wake-up, which can be far longer than a kernel.
#ifndef APPROX_RUNTIME_HOST_CUPTI_H
#define APPROX_RUNTIME_HOST_CUPTI_H

#include <cstdint>

namespace approx::host::cupti {

/// `TagOfThread` is called as a thread asks the driver for work. `Charge` gets that tag later, from
/// any thread, with what the work took. Returns false where there is no such GPU or library.
bool start(void *(*TagOfThread)(), void (*Charge)(void *Tag, bool IsKernel, int64_t Nanoseconds));
void finish();

/// Of the first GPU's memory, in bytes per second, or 0.
double peakBandwidth();

} // namespace approx::host::cupti

#endif
