// Which functions run on a function's behalf, and copies of them.
#ifndef APPROX_LLVM_PASSES_SUPPORT_CALLTREE_H
#define APPROX_LLVM_PASSES_SUPPORT_CALLTREE_H

#include "approx/OpenMPAbi.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace approx {

using FunctionSet = llvm::SetVector<llvm::Function *>;

/// The OpenMP runtime, the vendors' math libraries and our own runtime, whose bodies stay as they
/// are.
bool isLibraryFunction(const llvm::Function &F);

/// The operands of a call that name user code which it runs: its callee, or an outlined region.
llvm::SmallVector<llvm::Use *, 2> codeRunBy(llvm::CallBase &Call);

/// Whether the linker may put another body in the place of the one that such an operand names.
bool isReplaceable(const llvm::Use &Code);

/// `Root`, and all the user code with a body that it runs.
FunctionSet functionsRunBy(llvm::Function &Root);

/// All that `Root` refers to, directly or through other functions and variables, and `Root` first.
/// It does not look into library functions, nor into a variable that can change.
llvm::SetVector<llvm::GlobalValue *> globalsReachedBy(llvm::Function &Root);

/// Those of `Targets`, and all functions that run one of them.
FunctionSet functionsRunning(FunctionSet Targets);

bool isRecursive(llvm::Function &F);
bool isKernel(const llvm::Function &F);
/// A kernel, or a region that OpenMP starts a thread or a task in.
bool isThreadEntry(const llvm::Function &F);

/// An internal copy, unless `F` is a kernel.
llvm::Function *copyFunction(llvm::Function &F, const llvm::Twine &Suffix, bool IsKernel = false);
/// `Map` gets the copy of each value.
llvm::Function *copyFunction(llvm::Function &F, const llvm::Twine &Suffix, bool IsKernel,
                             llvm::ValueToValueMapTy &Map);

/// Makes `F` target the same processor as the module's own code, into which it could else not be
/// inlined.
void copyProcessor(const llvm::Module &M, llvm::Function &F);

llvm::SmallVector<llvm::CallInst *> callsOf(const llvm::Module &M, llvm::StringRef Name);
/// The calls of the functions whose names start with `Prefix`.
llvm::SmallVector<llvm::CallInst *> callsIn(llvm::Function &F, llvm::StringRef Prefix);

} // namespace approx

#endif
