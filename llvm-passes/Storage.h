// `storage`. include/approx/Storage.h explains the tagged pointers.
//
// Any kernel may be handed a narrow array from another file, so every kernel gets a narrow version.
// They are copied from the optimized kernels, which costs a file without directives little time.
#ifndef APPROX_LLVM_PASSES_STORAGE_H
#define APPROX_LLVM_PASSES_STORAGE_H

#include "PointerFlow.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace approx {

/// The formats that the file's directives may choose. Call it while the hooks are there.
FormatSet storageFormatsIn(const llvm::Module &Host);

/// The names of what belongs to a kernel. `AsWritten` names the mixed version. A header's kernel
/// has different versions in different files.
std::string narrowKernelName(llvm::StringRef Kernel, FormatSet OfFile, FloatFormat Format);
std::string usesName(llvm::StringRef Kernel, FormatSet OfFile);
/// The kernel that converts arrays, which each file with `storage` has.
std::string converterName(const llvm::Module &M);

/// NarrowKernels.cpp: adds the converter, and leaves word of the formats for `NarrowKernelsPass`.
void prepareDeviceStorage(llvm::Module &Device, FormatSet OfFile);

struct NarrowKernelsPass : llvm::PassInfoMixin<NarrowKernelsPass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
};

/// StoredAccesses.cpp: makes a copy of a kernel decode its pointers. They may be wide or in one of
/// `Formats`; with `Uniform`, an indexed one is in the only one of them.
void decodeAccesses(const PointerFlow &Flow, llvm::ValueToValueMapTy &Copies, FormatSet Formats,
                    bool Uniform, llvm::Constant *Uses);

/// DevicePointers.cpp: marks each `use_device_ptr` whose pointer the runtime will see again before
/// anything reads through it.
void markTrackedDevicePointers(llvm::Module &Host);

} // namespace approx

#endif
