#include "Emitter.h"
#include "Hooks.h"
#include "Kernels.h"
#include "Storage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral FormatsFlag = "approx.storage";
constexpr unsigned SharedAddressSpace = 3;

/// NVIDIA's back end remembers annotations by a function's address, which a deleted function may have
/// had before. So a kernel that is made among the optimizations cannot rely on them.
void markAsKernel(Function &Kernel) {
  if (const Vendor Target = vendorOf(*Kernel.getParent()); Target != Vendor::Host)
    Kernel.setCallingConv(Target == Vendor::Amd ? CallingConv::AMDGPU_KERNEL : CallingConv::PTX_Kernel);
}

/// A kernel that runs none of OpenMP's start-up code. Its first parameter is still OpenMP's.
Function *createBareKernel(Module &M, const Twine &Name, ArrayRef<Type *> Parameters) {
  LLVMContext &Context = M.getContext();
  Function *Kernel = Function::Create(FunctionType::get(Type::getVoidTy(Context), Parameters, false),
                                      GlobalValue::WeakODRLinkage, Name, M);
  Kernel->setVisibility(GlobalValue::ProtectedVisibility);
  Kernel->setDoesNotThrow();
  copyProcessor(M, *Kernel);
  markAsKernel(*Kernel);
  ReturnInst::Create(Context, BasicBlock::Create(Context, "", Kernel));
  return Kernel;
}

/// The functions that a kernel refers to, and the team-shared variables that they do.
struct Closure {
  explicit Closure(Function &Kernel) {
    Code.insert(&Kernel);
    for (size_t Next = 0; Next < Code.size(); ++Next)
      for (Instruction &I : instructions(Code[Next]))
        for (Value *Operand : I.operands())
          add(Operand);
  }

  FunctionSet Code;
  SetVector<GlobalVariable *> Shared;

  bool holdsAllUsers(const Value *V) const {
    return all_of(V->users(), [&](const User *U) {
      const auto *I = dyn_cast<Instruction>(U);
      return I ? Code.count(const_cast<Function *>(I->getFunction())) : isa<ConstantExpr>(U) && holdsAllUsers(U);
    });
  }

private:
  void add(Value *V) {
    auto *F = dyn_cast<Function>(V->stripPointerCastsAndAliases());
    auto *Variable = dyn_cast<GlobalVariable>(V);
    if (F && !F->isDeclaration() && !F->isInterposable() && !isLibraryFunction(*F))
      Code.insert(F);
    else if (Variable && Variable->hasLocalLinkage() && Variable->getAddressSpace() == SharedAddressSpace)
      Shared.insert(Variable);
    else if (auto *Expression = dyn_cast<ConstantExpr>(V))
      for_each(Expression->operand_values(), [&](Value *Operand) { add(Operand); });
  }
};

/// A tagged pointer is no address, so nothing may load through it ahead of time.
void forgetDereferenceable(Function &F) {
  AttributeMask Claims;
  Claims.addAttribute(Attribute::Dereferenceable).addAttribute(Attribute::DereferenceableOrNull);
  F.removeRetAttrs(Claims);
  // A member is looked up in a table.
  F.removeFnAttr(Attribute::Memory);
  for (Argument &Parameter : F.args())
    Parameter.removeAttrs(Claims);
  for (Instruction &I : instructions(F)) {
    I.setMetadata(LLVMContext::MD_dereferenceable, nullptr);
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      Call->removeRetAttrs(Claims);
      for (unsigned Position = 0; Position < Call->arg_size(); ++Position)
        Call->removeParamAttrs(Position, Claims);
    }
  }
}

void copyClosure(const Closure &Original, ArrayRef<GlobalVariable *> Private, StringRef Name,
                 ValueToValueMapTy &Copies) {
  Function &Kernel = *Original.Code.front();
  Module &M = *Kernel.getParent();
  // NVIDIA's linker makes every kernel set aside room for a shared variable that two of them use.
  for (GlobalVariable *Old : Private) {
    auto *New = new GlobalVariable(M, Old->getValueType(), false, Old->getLinkage(), Old->getInitializer(),
                                   Old->getName() + "_narrow", nullptr, Old->getThreadLocalMode(), SharedAddressSpace);
    New->copyAttributesFrom(Old);
    Copies[Old] = New;
  }
  SmallVector<Function *> Made;
  DenseMap<Function *, Function *> Callees;
  for (Function *F : Original.Code) {
    ValueToValueMapTy Own;
    Function *Copy = Made.emplace_back(CloneFunction(F, Own));
    Copy->setName(F == &Kernel ? Name.str() : (F->getName() + "_narrow").str());
    Copy->setComdat(nullptr);
    if (F != &Kernel)
      Copy->setLinkage(GlobalValue::InternalLinkage);
    Copies[F] = Copy;
    for (Instruction &I : instructions(F))
      Copies[&I] = Own[&I];
  }
  for (GlobalAlias &Alias : M.aliases())
    if (Value *Copy = Copies.lookup(Alias.getAliaseeObject()))
      Copies[&Alias] = Copy;
  for (Function *Copy : Made) {
    for (Instruction &I : instructions(Copy))
      for (Use &Operand : I.operands())
        if (isa<Constant>(Operand))
          Operand.set(MapValue(Operand, Copies));
    forgetDereferenceable(*Copy);
  }
  copyKernelProperties(Kernel, *Made.front());
  markAsKernel(*Made.front());
}

GlobalVariable *defineUses(Module &M, const Twine &Name, const PointerFlow &Flow, FormatSet Formats) {
  KernelUses Uses = {-1, Flow.Strays, Formats, {}, {}};
  if (Flow.Roots.size() <= KernelUses::MostPointers)
    Uses.Count = copy(Flow.Roots, Uses.Pointers) - Uses.Pointers;
  Constant *Content = ConstantDataArray::getRaw({reinterpret_cast<const char *>(&Uses), sizeof Uses},
                                                sizeof Uses / 8, Type::getInt64Ty(M.getContext()));
  auto *Variable = new GlobalVariable(M, Content->getType(), false, GlobalValue::WeakAnyLinkage, Content, Name);
  Variable->setAlignment(Align(8));
  Variable->setVisibility(GlobalValue::ProtectedVisibility);
  return Variable;
}

void makeNarrowVersions(Function &Kernel, FormatSet OfFile) {
  Module &M = *Kernel.getParent();
  const Closure Original(Kernel);
  const PointerFlow Flow(Original.Code);
  const FormatSet Mixed = OfFile ? OfFile : EveryNarrowFormat;
  Constant *Uses = defineUses(M, usesName(Kernel.getName(), OfFile), Flow, Mixed);
  const bool CanRun = Flow.Roots.size() <= KernelUses::MostPointers &&
                      any_of(Flow.Roots, [](const PointerUse &Use) { return Use.canBeNarrow(); });
  const SmallVector<GlobalVariable *> Private(make_filter_range(
      Original.Shared, [&](GlobalVariable *Variable) { return Original.holdsAllUsers(Variable); }));

  const auto Make = [&](FloatFormat Format) {
    const std::string Name = narrowKernelName(Kernel.getName(), OfFile, Format);
    // The host has registered it, so it must exist.
    if (!CanRun)
      return void(createBareKernel(M, Name, {}));
    ValueToValueMapTy Copies;
    copyClosure(Original, Private, Name, Copies);
    const bool Uniform = Format != FloatFormat::AsWritten;
    decodeAccesses(Flow, Copies, Uniform ? bitOf(Format) : Mixed, Uniform, Uses);
  };
  Make(FloatFormat::AsWritten);
  for (const FloatFormat Format : NarrowFormats)
    if (OfFile & bitOf(Format))
      Make(Format);
}

} // namespace

FormatSet storageFormatsIn(const Module &Host) {
  FormatSet Found = 0;
  for (const CallInst *Site : hooksIn(Host, Hook::Site))
    Found |= Directive(Site).Compiled.StorageFormats;
  return Found;
}

std::string narrowKernelName(StringRef Kernel, FormatSet OfFile, FloatFormat Format) {
  return (Kernel + "_stored" + Twine(OfFile) + FormatNames[int(Format)]).str();
}

std::string usesName(StringRef Kernel, FormatSet OfFile) {
  return ("__approx_uses" + Twine(OfFile) + Kernel).str();
}

std::string converterName(const Module &M) {
  return "__approx_convert_" + utohexstr(xxh3_64bits(M.getSourceFileName()));
}

void prepareDeviceStorage(Module &Device, FormatSet OfFile) {
  LLVMContext &Context = Device.getContext();
  Type *Pointer = PointerType::get(Context, 0), *Word = Type::getInt64Ty(Context);
  Device.getOrInsertNamedMetadata(FormatsFlag)
      ->addOperand(MDNode::get(Context, ValueAsMetadata::get(ConstantInt::get(Word, OfFile))));
  if (!OfFile)
    return;
  Function *Converter = createBareKernel(Device, converterName(Device),
                                         {Pointer, Pointer, Pointer, Word, Word, Word, Word, Word});
  Emitter(&Converter->getEntryBlock())
      .run("convert", SmallVector<Value *>(make_pointer_range(drop_begin(Converter->args()))));
}

PreservedAnalyses NarrowKernelsPass::run(Module &M, ModuleAnalysisManager &) {
  NamedMDNode *Formats = M.getNamedMetadata(FormatsFlag);
  if (!Formats)
    return PreservedAnalyses::all();
  const FormatSet OfFile = mdconst::extract<ConstantInt>(Formats->getOperand(0)->getOperand(0))->getZExtValue();
  M.eraseNamedMetadata(Formats);
  SmallVector<Function *> Kernels;
  for (Function &F : M)
    if (isKernel(F) && !F.hasLocalLinkage())
      Kernels.push_back(&F);
  for (Function *Kernel : Kernels)
    makeNarrowVersions(*Kernel, OfFile);
  return PreservedAnalyses::none();
}

} // namespace approx
