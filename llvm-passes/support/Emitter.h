// Writes calls of the runtime, and the storage that they need.
#ifndef APPROX_LLVM_PASSES_SUPPORT_EMITTER_H
#define APPROX_LLVM_PASSES_SUPPORT_EMITTER_H

#include "approx/Contract.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace approx {

enum class Vendor { Host, Nvidia, Amd };

/// The same for both vendors.
constexpr unsigned GlobalAddressSpace = 1, SharedAddressSpace = 3;

Vendor vendorOf(const llvm::Module &M);
/// True for OpenMP's CPU offload device too.
bool isDeviceModule(const llvm::Module &M);

/// The prefix of the functions in the runtime's bitcode.
constexpr llvm::StringLiteral RuntimePrefix = "__approx_rt_";
/// On a call of one of them: its loops are too long to unroll.
constexpr llvm::StringLiteral LargeAttribute = "approx-large";

/// Every pointer that it returns is a generic one.
class Emitter : public llvm::IRBuilder<> {
public:
  explicit Emitter(llvm::Instruction *Before) : IRBuilder(Before) {}
  explicit Emitter(llvm::BasicBlock *AtEnd) : IRBuilder(AtEnd->getTerminator()) {}

  llvm::Module &module() const { return *GetInsertBlock()->getModule(); }

  /// Calls any function by name. The types are those of the arguments.
  llvm::CallInst *call(const llvm::Twine &Name, llvm::Type *Result,
                       llvm::ArrayRef<llvm::Value *> Arguments);
  /// Calls a function of the runtime's bitcode.
  llvm::CallInst *run(llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Arguments,
                      bool IsLarge = false);
  /// The same, for one that returns an integer.
  llvm::CallInst *ask(llvm::StringRef Name, llvm::ArrayRef<llvm::Value *> Arguments,
                      bool IsLarge = false);

  /// A variable of the function.
  llvm::Value *local(llvm::Type *Of);
  llvm::Value *localBytes(uint64_t Size);
  /// Words that pass through a loop before they are set. ptxas miscompiles such code where they
  /// start out undefined, so those that may become registers start as zeros.
  llvm::Value *carriedWords(uint64_t Count);
  template <class T> llvm::Value *local(uint64_t Count = 1) {
    return localBytes(sizeof(T) * Count);
  }
  llvm::Value *at(llvm::Value *Base, uint64_t Offset) {
    return CreateConstInBoundsGEP1_64(getInt8Ty(), Base, Offset);
  }

  /// Replaces the block's jump with: to `Target` if `Test` is not zero, else on as before.
  void leaveIf(llvm::Value *Test, llvm::BasicBlock *Target);
};

llvm::Constant *generic(llvm::Constant *Pointer);
llvm::Constant *privateConstant(llvm::Module &M, llvm::Constant *Content);
llvm::Constant *constantBytes(llvm::Module &M, llvm::StringRef Bytes);

/// A row of structs, or one struct of the contract from its members.
llvm::Constant *anonymousStruct(llvm::Module &M, llvm::ArrayRef<llvm::Constant *> Members);
template <class Struct>
llvm::Constant *structOf(llvm::Module &M, llvm::ArrayRef<llvm::Constant *> Members) {
  llvm::Constant *Made = anonymousStruct(M, Members);
  if (M.getDataLayout().getTypeAllocSize(Made->getType()) != sizeof(Struct))
    llvm::report_fatal_error("approx: the passes and the runtime disagree on a struct");
  return Made;
}
llvm::Constant *word(llvm::Module &M, uint64_t Value);
llvm::Constant *nullPointer(llvm::Module &M);

/// The region's `ControlBlock`, defined on first use.
llvm::GlobalVariable *controlBlockOf(llvm::Module &M, uint64_t Identity);
bool isControlBlock(const llvm::GlobalValue &Global);

} // namespace approx

#endif
