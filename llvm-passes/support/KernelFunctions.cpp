#include "support/KernelFunctions.h"

#include "support/Emitter.h"
#include "support/Versions.h"

#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

/// The optimizer writes to a kernel's environment, so no two can share one.
void copyEnvironment(Function &Original, Function &Copy) {
  Module &M = *Original.getParent();
  ValueToValueMapTy Map;
  for (const StringRef Suffix : openmp::EnvironmentSuffixes) {
    GlobalVariable *Old = M.getNamedGlobal((Original.getName() + Suffix).str());
    if (!Old)
      continue;
    auto *New = new GlobalVariable(M, Old->getValueType(), Old->isConstant(), Old->getLinkage(),
                                   MapValue(Old->getInitializer(), Map), Copy.getName() + Suffix,
                                   nullptr, Old->getThreadLocalMode(), Old->getAddressSpace());
    New->copyAttributesFrom(Old);
    Map[Old] = New;
  }
  for (Instruction &I : instructions(Copy))
    for (Use &Operand : I.operands())
      if (isa<Constant>(Operand))
        Operand.set(MapValue(Operand, Map));
}

void copyAnnotations(Function &Original, Function &Copy) {
  NamedMDNode *All = Original.getParent()->getNamedMetadata("nvvm.annotations");
  for (unsigned I = 0, End = All ? All->getNumOperands() : 0; I < End; ++I) {
    SmallVector<Metadata *> Parts(All->getOperand(I)->operands());
    if (mdconst::dyn_extract_or_null<Function>(Parts.front()) != &Original)
      continue;
    Parts.front() = ValueAsMetadata::get(&Copy);
    All->addOperand(MDNode::get(Copy.getContext(), Parts));
  }
}

std::string idName(StringRef Kernel) { return ("." + Kernel + openmp::KernelIdSuffix).str(); }

} // namespace

void copyKernelProperties(Function &Original, Function &Copy) {
  copyEnvironment(Original, Copy);
  copyAnnotations(Original, Copy);
}

void setThreadLimit(Function &Kernel, uint32_t Threads) {
  Module &M = *Kernel.getParent();
  GlobalVariable *Environment =
      M.getNamedGlobal((Kernel.getName() + openmp::EnvironmentSuffixes[1]).str());
  if (vendorOf(M) == Vendor::Host || !Environment)
    return;
  Constant *Limit = ConstantInt::get(Type::getInt32Ty(M.getContext()), Threads);
  Environment->setInitializer(ConstantFoldInsertValueInstruction(
      Environment->getInitializer(), Limit, openmp::MostThreadsInEnvironment));
  for (const auto &[Name, Before] : openmp::ThreadLimitAttributes)
    if (Kernel.hasFnAttribute(Name))
      Kernel.addFnAttr(Name, Before + std::to_string(Threads));
  NamedMDNode *All = M.getNamedMetadata("nvvm.annotations");
  for (unsigned I = 0, End = All ? All->getNumOperands() : 0; I < End; ++I)
    if (MDNode *Own = All->getOperand(I);
        mdconst::dyn_extract_or_null<Function>(Own->getOperand(0)) == &Kernel &&
        Own->getOperand(1).equalsStr("maxntidx"))
      Own->replaceOperandWith(2, ConstantAsMetadata::get(Limit));
}

void retire(Function &F) {
  F.deleteBody();
  F.setComdat(nullptr);
  if (F.isUsedByMetadata())
    ValueAsMetadata::handleDeletion(&F);
  F.removeFromParent();
}

std::unique_ptr<Function> reserveCopyOf(const Function &Kernel, const Twine &Name) {
  return std::unique_ptr<Function>(Function::Create(Kernel.getFunctionType(), Kernel.getLinkage(),
                                                    Kernel.getAddressSpace(), Name));
}

Function *createBareKernel(Module &M, const Twine &Name, ArrayRef<Type *> Parameters) {
  LLVMContext &Context = M.getContext();
  Function *Kernel =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), Parameters, false),
                       GlobalValue::WeakODRLinkage, Name, M);
  Kernel->setVisibility(GlobalValue::ProtectedVisibility);
  Kernel->setDoesNotThrow();
  copyProcessor(M, *Kernel);
  if (const Vendor Target = vendorOf(M); Target != Vendor::Host)
    Kernel->setCallingConv(Target == Vendor::Amd ? CallingConv::AMDGPU_KERNEL
                                                 : CallingConv::PTX_Kernel);
  ReturnInst::Create(Context, BasicBlock::Create(Context, "", Kernel));
  return Kernel;
}

Constant *kernelId(Module &Host, StringRef Kernel) {
  if (GlobalVariable *Known = Host.getNamedGlobal(idName(Kernel)))
    return Known;
  Type *Byte = Type::getInt8Ty(Host.getContext());
  auto *Id = new GlobalVariable(Host, Byte, false, GlobalValue::WeakAnyLinkage,
                                Constant::getNullValue(Byte), idName(Kernel));
  Id->setVisibility(GlobalValue::HiddenVisibility);
  addOffloadEntry(*Id, Kernel, 0);
  return Id;
}

StringRef kernelNameOf(const Value &Id) {
  StringRef Name = Id.getName();
  return Name.consume_front(".") && Name.consume_back(openmp::KernelIdSuffix) ? Name : "";
}

bool isHostVersion(const Function &F) {
  return isKernel(F) && F.getParent()->getNamedGlobal(idName(F.getName()));
}

void registerVariable(GlobalVariable &OnHost) {
  addOffloadEntry(OnHost, OnHost.getName(),
                  OnHost.getDataLayout().getTypeAllocSize(OnHost.getValueType()));
}

} // namespace approx
