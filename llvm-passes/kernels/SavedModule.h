// Keeps a module's IR in its own object code, with the hooks still in it, for the specializer.
//
// A specialized kernel lies in an image of its own, but must use the program's variables. So they
// are only declared in the saved IR, and a table beside it has their addresses.
#ifndef APPROX_LLVM_PASSES_KERNELS_SAVEDMODULE_H
#define APPROX_LLVM_PASSES_KERNELS_SAVEDMODULE_H

#include "support/BuildOptions.h"
#include "support/CallTree.h"

#include "llvm/Support/Error.h"

namespace approx {

constexpr llvm::StringLiteral SavedModuleName = "__approx_saved_module";

/// Defines a `SavedModule` with all that the kernels refer to. `AlsoShared` are what lowering may
/// add references to. Its summaries are still null.
llvm::GlobalVariable *saveModule(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Kernels,
                                 llvm::ArrayRef<llvm::GlobalValue *> AlsoShared,
                                 const BuildOptions &Options);

llvm::Expected<std::unique_ptr<llvm::Module>> loadSavedModule(llvm::StringRef Bytes,
                                                              llvm::LLVMContext &Context);

/// Makes a loaded module reach the shared variables through `specialized::Addresses`. Call it after
/// optimizing, which gains from knowing them apart.
void bindSharedVariables(llvm::Module &Loaded);

} // namespace approx

#endif
