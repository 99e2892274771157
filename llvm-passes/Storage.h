// `storage`. include/approx/Storage.h explains the tagged pointers.
//
// Any kernel may be handed a narrow array from another file, so every kernel gets a narrow version.
// They are copied from the optimized kernels, which costs a file without directives little time.
#ifndef APPROX_LLVM_PASSES_STORAGE_H
#define APPROX_LLVM_PASSES_STORAGE_H

#include "PointerFlow.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

#include <map>

namespace approx {

/// What a file's directives say of `storage`.
struct FileStorage {
  FileStorage() = default;
  /// Call it while the hooks are there.
  explicit FileStorage(const llvm::Module &Host);

  /// All that a configuration may choose.
  FormatSet Formats = 0;
  /// By the last identifier of each listed array.
  std::map<std::string, FloatFormat> Names;

  bool has(int Version) const {
    return Version == MixedVersion || (Version == NamedVersion ? Formats : Formats >> Version & 1);
  }
  /// A header's kernel has different versions in different files.
  std::string kernelName(llvm::StringRef Kernel, int Version) const;
  std::string usesName(llvm::StringRef Kernel) const;
};

/// The kernel that converts arrays, which each file with `storage` has.
std::string converterName(const llvm::Module &M);

/// NarrowKernels.cpp: adds the converter, and leaves word of the file for `NarrowKernelsPass`.
void prepareDeviceStorage(llvm::Module &Device, const FileStorage &OfFile);

struct NarrowKernelsPass : llvm::PassInfoMixin<NarrowKernelsPass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
};

/// StoredAccesses.cpp: makes a copy of a kernel decode its pointers. In the mixed version they may
/// be wide or in one of `Formats`.
void decodeAccesses(const PointerFlow &Flow, llvm::ValueToValueMapTy &Copies, FormatSet Formats,
                    int Version, llvm::Constant *Uses);

/// DevicePointers.cpp: marks each `use_device_ptr` whose pointer the runtime will see again before
/// anything reads through it.
void markTrackedDevicePointers(llvm::Module &Host);

} // namespace approx

#endif
