// The schedule of a loop whose threads have state. runtime/device/Schedule.h has the arithmetic.
#ifndef APPROX_LLVM_PASSES_KERNELS_SCHEDULE_H
#define APPROX_LLVM_PASSES_KERNELS_SCHEDULE_H

#include "llvm/IR/Function.h"

namespace approx {

/// Those of `KernelEntry`'s flags that are about the schedule, read from its host version.
uint64_t launchShapeOf(llvm::Function &HostKernel);

/// On a GPU, gives each team one chunk and, if `Walks`, each warp one run of it. Call it while the
/// hooks are there.
void reschedule(llvm::Function &Kernel, bool Walks);

} // namespace approx

#endif
