// What the passes need to know of the compilation. They get no options, so the Clang plugin leaves
// these in the IR, where they also stay for the specializer.
#ifndef APPROX_LLVM_PASSES_SUPPORT_BUILDOPTIONS_H
#define APPROX_LLVM_PASSES_SUPPORT_BUILDOPTIONS_H

#include "llvm/IR/Module.h"

namespace approx {

class BuildOptions {
public:
  /// Empty for a module that the plugin did not see.
  explicit BuildOptions(llvm::Module &M);

  llvm::SmallVector<llvm::StringRef> all(llvm::StringRef Name) const;
  /// Empty, or 0, where it is not there.
  llvm::StringRef text(llvm::StringRef Name) const;
  unsigned number(llvm::StringRef Name) const;

  /// Writes all but the temporary paths into `M`, where the constructor finds them again.
  void saveIn(llvm::Module &M) const;

private:
  llvm::StringRef Lines;
};

} // namespace approx

#endif
