// `use_device_ptr` hands the host an array's wide address. If that only reaches kernel launches and
// OpenMP's memory routines, the runtime sees it again in time, and the array can stay narrow.
#ifndef APPROX_LLVM_PASSES_STORAGE_DEVICEPOINTERS_H
#define APPROX_LLVM_PASSES_STORAGE_DEVICEPOINTERS_H

#include "llvm/IR/Module.h"

namespace approx {

/// Marks each such clause, in its map type.
void markTrackedDevicePointers(llvm::Module &Host);

} // namespace approx

#endif
