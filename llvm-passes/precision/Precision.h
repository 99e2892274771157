// `precision` and `math(fast)`. Regions first only mark their instructions with a `Mode`; the marks
// then spread into copies of the callees; last, each marked operation is rewritten. That changes no
// type in memory, so structs, unions and pointers need no care.
#ifndef APPROX_LLVM_PASSES_PRECISION_PRECISION_H
#define APPROX_LLVM_PASSES_PRECISION_PRECISION_H

#include "approx/Contract.h"
#include "support/CallTree.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

namespace approx {

struct Mode {
  /// Unset where no `precision` has spoken yet, so that an outer one still may.
  std::optional<FloatFormat> Format;
  bool Fast = false;
  /// No outer region changes it.
  bool Sealed = false;
  /// On a store: it sets one of the region's own locals, and rounds.
  bool Local = false;
  /// The last operation of a kept variable's update, or a store to that variable.
  bool Kept = false;
  /// Only a configuration leads here.
  bool Optional = false;
  /// On a call: it is for the kernels that the call launches, and changes no host code.
  bool OnlyKernels = false;

  static Mode of(const llvm::Instruction &I);
  void applyTo(llvm::Instruction &I) const;

  FloatFormat format() const { return Format.value_or(FloatFormat::AsWritten); }
  /// How many doubles make a number, or 0 where the format is not a wide one.
  int words() const { return sizeOf(format()) / int(sizeof(double)); }
  bool changesArithmetic() const { return format() != FloatFormat::AsWritten || Fast; }
  uint32_t key() const {
    return arithmeticKey(Precision | (Fast ? FastMath : Precision), format());
  }
  static Mode ofKey(uint32_t Key) {
    return {Key >> 1 ? std::optional(FloatFormat(Key >> 1)) : std::nullopt, (Key & 1) != 0};
  }
  /// Names the copies made for it. Empty if it changes nothing.
  std::string suffix() const;
};

/// Replaces the kept and number hooks with marks, and marks OpenMP's reductions.
void markExceptions(llvm::Module &M);

/// `wide`: no region changes the statements that set these variables.
void keepWide(const FunctionSet &Functions, llvm::ArrayRef<llvm::StringRef> Names);

/// All uses of a local's address, through casts and offsets.
void forEachUse(llvm::Value *Address, llvm::function_ref<void(llvm::Instruction &)> Visit);
/// A local of at least this size, which a GPU's Clang has given to the team since its address is
/// taken.
bool isTeamAllocation(const llvm::Instruction &I, uint64_t LeastSize = 0);
bool endsOrStartsLife(const llvm::Instruction &I);

/// Tells -Rpass-missed=approx of the callee, in the host's compilation only.
void remarkMissed(llvm::CallBase &Call, llvm::StringRef What);

/// On a function's copy in another format: the original's name.
constexpr llvm::StringLiteral OriginalAttribute = "approx-original";

/// `IsOwn` tells the locals whose stores round.
void markBlocks(llvm::ArrayRef<llvm::BasicBlock *> Blocks, Mode Outer,
                llvm::function_ref<bool(llvm::AllocaInst *)> IsOwn);
void markFunction(llvm::Function &F, Mode Outer);

/// Makes each marked call in these functions run a marked copy of its callee. A kernel's host
/// version is not copied: the runtime picks one, as it does the kernel.
void spreadModes(FunctionSet Functions);

/// StrictOperations.cpp: turns the marked operations of -frounding-math and its kin into ordinary
/// ones.
void relaxOperations(llvm::Module &M);

/// Cancellations.cpp: in narrow code, puts such as expm1(x) in the place of exp(x) - 1.
void mendCancellations(llvm::Module &M);

/// Narrowing.cpp: rewrites the marked operations, and removes all marks but the wide formats'.
void narrowOperations(llvm::Module &M);

/// MultiwordOperations.cpp: the same for the rest.
void extendOperations(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);
/// MultiwordLocals.cpp.
void inlineWideCalls(llvm::Function &F);
/// Turns the wide code's own locals into values where it can. Returns those that stay in memory,
/// and that only loads, stores and copies touch.
llvm::SmallVector<llvm::AllocaInst *> exposeWideLocals(llvm::Function &F,
                                                       llvm::FunctionAnalysisManager &Analyses);

/// MathCalls.cpp: the call in `float`, or null if it is no math routine. Operands pass through
/// `Round`, and a result is still a `float`.
llvm::Value *emitFloatMath(llvm::CallBase &Call, bool Fast, llvm::IRBuilder<> &Build,
                           llvm::function_ref<llvm::Value *(llvm::Value *)> Round);
bool isMathRoutine(const llvm::Function &F);
/// Another routine of one argument, from the library that this math call is for.
llvm::FunctionCallee siblingRoutine(llvm::CallBase &Call, llvm::StringRef Name);
/// Such as "exp", for any library's or LLVM's own version in any type. Else empty.
llvm::StringRef mathNameOf(const llvm::CallBase &Call);
/// The same as `emitFloatMath`, for C's complex routines. The result has the call's own type.
llvm::Value *emitComplexMath(llvm::CallBase &Call, llvm::IRBuilder<> &Build,
                             llvm::function_ref<llvm::Value *(llvm::Value *)> Round);
/// `nextafter` in the type of `From`, which may have no routine.
llvm::Value *emitNextAfter(llvm::Value *From, llvm::Value *Toward, llvm::IRBuilder<> &Build);
/// A `float` division or square root by the hardware's approximate instruction, or null.
llvm::Value *emitFastOperation(llvm::Instruction &I, llvm::ArrayRef<llvm::Value *> Operands,
                               llvm::IRBuilder<> &Build);

/// A variable that a narrow loop carries is still wide in its phi, and is converted twice in each
/// iteration. This runs among the optimizations, once variables are in registers, and narrows it.
struct NarrowPhisPass : llvm::PassInfoMixin<NarrowPhisPass> {
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &);
};

/// NarrowArrays.cpp. The first runs before loops are unrolled, and the second once OpenMP's
/// optimizer has given the teams' arrays their shared memory.
struct NarrowLocalArraysPass : llvm::PassInfoMixin<NarrowLocalArraysPass> {
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &);
};
struct NarrowTeamArraysPass : llvm::PassInfoMixin<NarrowTeamArraysPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
};

/// With a format's name, starts the name of a team's array that code in that format owns. OpenMP's
/// optimizer passes the name on to the array's shared memory.
constexpr llvm::StringLiteral TeamArrayPrefix = "__approx_team_";

llvm::Type *typeOf(FloatFormat Narrow, llvm::LLVMContext &Context);

/// Named metadata of a module that has narrowed code.
constexpr llvm::StringLiteral NarrowedMark = "approx.narrowed";

} // namespace approx

#endif
