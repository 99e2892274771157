// `precision` and `math(fast)`. Regions first only mark their instructions with a `Mode`; the marks
// then spread into copies of the callees; last, each marked operation is rewritten. No type in
// memory changes, so structs, unions and pointers need no care.
#ifndef APPROX_LLVM_PASSES_PRECISION_H
#define APPROX_LLVM_PASSES_PRECISION_H

#include "approx/Contract.h"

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

  static Mode of(const llvm::Instruction &I);
  void applyTo(llvm::Instruction &I) const;

  FloatFormat format() const { return Format.value_or(FloatFormat::AsWritten); }
  bool changesArithmetic() const { return format() != FloatFormat::AsWritten || Fast; }
  /// Names the copies made for it. Empty if it changes nothing.
  std::string suffix() const;
};

/// Replaces the kept and number hooks with marks, and marks OpenMP's reductions.
void markExceptions(llvm::Module &M);

void markFunction(llvm::Function &F, Mode Outer);

/// Makes each marked call run a marked copy of its callee.
void spreadModes(llvm::Module &M);

/// Narrowing.cpp: rewrites the marked operations, and removes the marks.
void narrowOperations(llvm::Module &M);

/// MathCalls.cpp: the call in `float`, or null if it is no math routine. Operands pass through
/// `Round`, and a result is still a `float`.
llvm::Value *emitFloatMath(llvm::CallBase &Call, bool Fast, llvm::IRBuilder<> &Build,
                           llvm::function_ref<llvm::Value *(llvm::Value *)> Round);
bool isMathRoutine(const llvm::Function &F);
/// A `float` division or square root by the hardware's approximate instruction, or null.
llvm::Value *emitFastOperation(llvm::Instruction &I, llvm::ArrayRef<llvm::Value *> Operands,
                               llvm::IRBuilder<> &Build);

/// A variable that a narrow loop carries is still wide in its phi, and is converted twice in each
/// iteration. This runs among the optimizations, once variables are in registers, and narrows it.
struct NarrowPhisPass : llvm::PassInfoMixin<NarrowPhisPass> {
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &);
};

/// Named metadata of a module that has narrowed code.
constexpr llvm::StringLiteral NarrowedMark = "approx.narrowed";

} // namespace approx

#endif
