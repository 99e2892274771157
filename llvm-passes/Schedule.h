// The schedule of a loop whose threads have state. runtime/device/Schedule.h has the arithmetic.
#ifndef APPROX_LLVM_PASSES_SCHEDULE_H
#define APPROX_LLVM_PASSES_SCHEDULE_H

#include "llvm/IR/Function.h"

namespace approx {

/// From a kernel's host version: whether its state lives in a loop that spans the teams, and that
/// the user left to the compiler to hand out.
bool ownsSchedule(llvm::Function &HostKernel);

/// On a GPU, gives each team one chunk and, if `Walks`, each warp one run of it. Call it while the
/// hooks are there.
void reschedule(llvm::Function &Kernel, bool Walks);

} // namespace approx

#endif
