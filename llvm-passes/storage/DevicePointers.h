// `use_device_ptr` hands the host an array's wide address. If that only reaches kernel launches,
// OpenMP's memory routines and directives' lists, the runtime sees it again in time, and the array
// can stay narrow.
#ifndef APPROX_LLVM_PASSES_STORAGE_DEVICEPOINTERS_H
#define APPROX_LLVM_PASSES_STORAGE_DEVICEPOINTERS_H

#include "llvm/IR/Module.h"

namespace approx {

/// Marks each such clause, in its map type. The hooks must still be there.
void markTrackedDevicePointers(llvm::Module &Host);

} // namespace approx

#endif
