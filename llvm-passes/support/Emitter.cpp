#include "support/Emitter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace approx {

Vendor vendorOf(const Module &M) {
  const Triple Target(M.getTargetTriple());
  return Target.isNVPTX() ? Vendor::Nvidia : Target.isAMDGPU() ? Vendor::Amd : Vendor::Host;
}

bool isDeviceModule(const Module &M) { return M.getModuleFlag("openmp-device"); }

CallInst *Emitter::call(const Twine &Name, Type *Result, ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types;
  for (const Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallInst *Call = CreateCall(
      module().getOrInsertFunction(Name.str(), FunctionType::get(Result, Types, false)), Arguments);
  Call->setDoesNotThrow();
  return Call;
}

CallInst *Emitter::run(StringRef Name, ArrayRef<Value *> Arguments, bool IsLarge) {
  CallInst *Call = call(RuntimePrefix + Name, getVoidTy(), Arguments);
  if (IsLarge)
    Call->addFnAttr(Attribute::get(getContext(), LargeAttribute));
  return Call;
}

CallInst *Emitter::ask(StringRef Name, ArrayRef<Value *> Arguments, bool IsLarge) {
  CallInst *Call = call(RuntimePrefix + Name, getInt64Ty(), Arguments);
  if (IsLarge)
    Call->addFnAttr(Attribute::get(getContext(), LargeAttribute));
  return Call;
}

Value *Emitter::local(Type *Of) {
  BasicBlock &Entry = GetInsertBlock()->getParent()->getEntryBlock();
  IRBuilder<> AtEntry(&Entry, Entry.begin());
  AllocaInst *Variable = AtEntry.CreateAlloca(Of);
  Variable->setAlignment(std::max(Variable->getAlign(), Align(8)));
  return AtEntry.CreateAddrSpaceCast(Variable, getPtrTy());
}

Value *Emitter::localBytes(uint64_t Size) {
  return local(ArrayType::get(getInt64Ty(), std::max<uint64_t>(divideCeil(Size, 8), 1)));
}

Value *Emitter::carriedWords(uint64_t Count) {
  Value *Words = local<uint64_t>(Count);
  if (int64_t(Count) <= MostUnrolledWords)
    IRBuilder<>(cast<Instruction>(Words)->getNextNode())
        .CreateMemSet(Words, getInt8(0), 8 * Count, Align(8));
  return Words;
}

void Emitter::leaveIf(Value *Test, BasicBlock *Target) {
  Instruction *Jump = GetInsertBlock()->getTerminator();
  CreateCondBr(CreateIsNotNull(Test), Target, Jump->getSuccessor(0));
  Jump->eraseFromParent();
  ClearInsertionPoint();
}

Constant *generic(Constant *Pointer) {
  return ConstantExpr::getPointerBitCastOrAddrSpaceCast(Pointer,
                                                        PointerType::get(Pointer->getContext(), 0));
}

Constant *privateConstant(Module &M, Constant *Content) {
  auto *Variable = new GlobalVariable(M, Content->getType(), true, GlobalValue::PrivateLinkage,
                                      Content, "__approx_constant");
  Variable->setAlignment(Align(8));
  Variable->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return generic(Variable);
}

Constant *constantBytes(Module &M, StringRef Bytes) {
  return privateConstant(M, ConstantDataArray::getString(M.getContext(), Bytes, /*AddNull=*/false));
}

Constant *anonymousStruct(Module &M, ArrayRef<Constant *> Members) {
  return ConstantStruct::getAnon(M.getContext(), Members);
}

Constant *word(Module &M, uint64_t Value) {
  return ConstantInt::get(Type::getInt64Ty(M.getContext()), Value);
}

Constant *nullPointer(Module &M) {
  return ConstantPointerNull::get(PointerType::get(M.getContext(), 0));
}

static constexpr StringLiteral ControlBlockPrefix = "__approx_region_";

bool isControlBlock(const GlobalValue &Global) {
  return Global.getName().starts_with(ControlBlockPrefix);
}

GlobalVariable *controlBlockOf(Module &M, uint64_t Identity) {
  const std::string Name = (ControlBlockPrefix + utohexstr(Identity)).str();
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  Type *Bytes = ArrayType::get(Type::getInt64Ty(M.getContext()), sizeof(ControlBlock) / 8);
  auto *Variable = new GlobalVariable(M, Bytes, false, GlobalValue::WeakAnyLinkage,
                                      Constant::getNullValue(Bytes), Name);
  Variable->setAlignment(Align(8));
  // Each shared library has its own, and the host must be able to look up the device's.
  Variable->setVisibility(isDeviceModule(M) ? GlobalValue::ProtectedVisibility
                                            : GlobalValue::HiddenVisibility);
  return Variable;
}

} // namespace approx
