#include "Emitter.h"
#include "Hooks.h"
#include "KernelClosure.h"
#include "Kernels.h"
#include "Storage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <set>

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral FileNotes = "approx.storage";
/// A larger mixed version spills its registers, and takes minutes to compile.
constexpr size_t MostMixedAccesses = 256;
/// A larger one is slower than the wide kernel. Where there is room for one version only, float is
/// the better bet.
constexpr size_t MostMixedAccessesAlone = 48;

/// NVIDIA's back end remembers annotations by a function's address, which a deleted function may
/// have had before. So a kernel that is made among the optimizations cannot rely on them.
void markAsKernel(Function &Kernel) {
  if (const Vendor Target = vendorOf(*Kernel.getParent()); Target != Vendor::Host)
    Kernel.setCallingConv(Target == Vendor::Amd ? CallingConv::AMDGPU_KERNEL
                                                : CallingConv::PTX_Kernel);
}

/// A kernel that runs none of OpenMP's start-up code. Its first parameter is still OpenMP's.
Function *createBareKernel(Module &M, const Twine &Name, ArrayRef<Type *> Parameters) {
  LLVMContext &Context = M.getContext();
  Function *Kernel =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), Parameters, false),
                       GlobalValue::WeakODRLinkage, Name, M);
  Kernel->setVisibility(GlobalValue::ProtectedVisibility);
  Kernel->setDoesNotThrow();
  copyProcessor(M, *Kernel);
  markAsKernel(*Kernel);
  ReturnInst::Create(Context, BasicBlock::Create(Context, "", Kernel));
  return Kernel;
}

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

/// Every kernel has a mixed version, which most programs never run, and its accesses are long.
void compileCheaply(Function &F) {
  if (vendorOf(*F.getParent()) == Vendor::Host) {
    F.removeFnAttrs(AttributeMask()
                        .addAttribute(Attribute::AlwaysInline)
                        .addAttribute(Attribute::OptimizeForSize)
                        .addAttribute(Attribute::MinSize));
    F.addFnAttr(Attribute::NoInline);
    F.addFnAttr(Attribute::OptimizeNone);
    return;
  }
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  // The outermost loop is OpenMP's, and a thread seldom goes round it twice.
  for (Loop *L : Loops)
    if (hasUnrollTransformation(L) == TM_Unspecified)
      L->setLoopAlreadyUnrolled();
}

GlobalVariable *defineUses(Module &M, const Twine &Name, const KernelUses &Uses) {
  Constant *Content =
      ConstantDataArray::getRaw({reinterpret_cast<const char *>(&Uses), sizeof Uses},
                                sizeof Uses / 8, Type::getInt64Ty(M.getContext()));
  auto *Variable =
      new GlobalVariable(M, Content->getType(), false, GlobalValue::WeakAnyLinkage, Content, Name);
  Variable->setAlignment(Align(8));
  Variable->setVisibility(GlobalValue::ProtectedVisibility);
  return Variable;
}

/// The instructions that some version may have to change.
SmallVector<Instruction *> narrowAccesses(const PointerFlow &Flow) {
  SmallVector<Instruction *> Found;
  for (const auto &[Pointer, Access] : Flow.Accesses)
    if (any_of(Access.Roots, [&](int Root) { return Flow.canBeNarrow(Root); }))
      Found.push_back(cast<Instruction>(Pointer->getUser()));
  return Found;
}

/// Those that expect something narrow, and that no earlier version is the same as.
uint64_t versionsWorthBuilding(ArrayRef<PointerUse> Roots, size_t Accesses,
                               const FileStorage &OfFile) {
  if (Roots.size() > KernelUses::MostPointers ||
      none_of(Roots, std::mem_fn(&PointerUse::canBeNarrow)))
    return 0;
  const bool IsAlone = !OfFile.Formats;
  uint64_t Built =
      Accesses <= (IsAlone ? MostMixedAccessesAlone : MostMixedAccesses) ? 1 << MixedVersion : 0;
  const FormatSet StandIn = IsAlone && !Built ? bitOf(FloatFormat::Float) : 0;
  std::set<SmallVector<FloatFormat>> Expectations = {SmallVector<FloatFormat>(Roots.size())};
  for (int Version = MixedVersion + 1; Version < NarrowVersions; ++Version)
    if ((OfFile.has(Version) || StandIn >> Version & 1) &&
        Expectations
            .emplace(map_range(Roots, [&](const PointerUse &Use) { return Use.formatIn(Version); }))
            .second)
      Built |= 1 << Version;
  return Built;
}

void makeNarrowVersions(Function &Kernel, const FileStorage &OfFile) {
  Module &M = *Kernel.getParent();
  KernelClosure Original(Kernel);
  PointerFlow Flow(Original.Code);
  for (const auto &[Use, Name] : zip(Flow.Roots, Flow.Names))
    for (const StringRef Spelling : {Name.rtrim("0123456789"), Name})
      if (const auto Listed = OfFile.Names.find(Spelling.str()); Listed != OfFile.Names.end())
        Use.Named = uint8_t(Listed->second);

  const SmallVector<Instruction *> Accesses = narrowAccesses(Flow);
  FunctionSet Changed;
  for (Instruction *I : Accesses)
    Changed.insert(I->getFunction());
  for (Instruction *Load : make_first_range(Flow.MemberLoads))
    Changed.insert(Load->getFunction());
  Original.keepPathsTo(Changed);

  KernelUses Summary = {-1,
                        Flow.Strays,
                        OfFile.Formats ? OfFile.Formats : EveryNarrowFormat,
                        versionsWorthBuilding(Flow.Roots, Accesses.size(), OfFile),
                        {},
                        {}};
  if (Flow.Roots.size() <= KernelUses::MostPointers)
    Summary.Count = copy(Flow.Roots, Summary.Pointers) - Summary.Pointers;
  Constant *Uses = defineUses(M, OfFile.usesName(Kernel.getName()), Summary);
  for (int Version = 0; Version < NarrowVersions; ++Version) {
    if (!(Summary.Built >> Version & 1))
      continue;
    ValueToValueMapTy Copies;
    const FunctionSet Made = Original.copy(OfFile.kernelName(Kernel.getName(), Version), Copies);
    markAsKernel(*Made.front());
    for (Function *F : Made)
      forgetDereferenceable(*F);
    decodeAccesses(Flow, Copies, Summary.Formats, Version, Uses);
    if (Version == MixedVersion)
      for (Function *F : Made)
        compileCheaply(*F);
  }
  // What the host has registered must exist.
  for (int Version = 0; Version < NarrowVersions; ++Version)
    if (const std::string Name = OfFile.kernelName(Kernel.getName(), Version);
        OfFile.has(Version) && !M.getFunction(Name))
      createBareKernel(M, Name, {});
}

std::string identityOf(const FileStorage &OfFile) {
  std::string All = utostr(OfFile.Formats);
  for (const auto &[Name, Format] : OfFile.Names)
    All += Name + ' ' + utostr(int(Format));
  return OfFile.Formats ? utohexstr(uint32_t(xxh3_64bits(All))) : "";
}

} // namespace

FileStorage::FileStorage(const Module &Host) {
  for (const CallInst *Site : hooksIn(Host, Hook::Site)) {
    const Directive Source(Site);
    Formats |= Source.Compiled.StorageFormats;
    const StringRef Arrays = Source.Description.drop_back().rsplit('\0').second;
    for (const StringRef Array :
         Arrays.empty() ? SmallVector<StringRef>() : SmallVector<StringRef>(split(Arrays, ", ")))
      Names[Array.substr(Array.find_last_of(".>:") + 1).str()] =
          std::max(Source.Compiled.StoredAs, FloatFormat::Float);
  }
}

std::string FileStorage::kernelName(StringRef Kernel, int Version) const {
  if (!Formats)
    return (Kernel + "_stored").str();
  return (Kernel + "_stored" + identityOf(*this) + "_" +
          (Version == MixedVersion   ? "mixed"
           : Version == NamedVersion ? "named"
                                     : FormatNames[Version]))
      .str();
}

std::string FileStorage::usesName(StringRef Kernel) const {
  return ("__approx_uses" + identityOf(*this) + Kernel).str();
}

std::string converterName(const Module &M) {
  return "__approx_convert_" + utohexstr(xxh3_64bits(M.getSourceFileName()));
}

void prepareDeviceStorage(Module &Device, const FileStorage &OfFile) {
  LLVMContext &Context = Device.getContext();
  Type *Pointer = PointerType::get(Context, 0), *Word = Type::getInt64Ty(Context);
  const auto Note = [&](StringRef Name, uint64_t Number) {
    Device.getOrInsertNamedMetadata(FileNotes)->addOperand(
        MDNode::get(Context, {MDString::get(Context, Name),
                              ValueAsMetadata::get(ConstantInt::get(Word, Number))}));
  };
  Note("", OfFile.Formats);
  for (const auto &[Name, Format] : OfFile.Names)
    Note(Name, int(Format));
  if (!OfFile.Formats)
    return;
  Function *Converter = createBareKernel(Device, converterName(Device),
                                         {Pointer, Pointer, Pointer, Word, Word, Word, Word, Word});
  Emitter(&Converter->getEntryBlock())
      .run("convert", SmallVector<Value *>(make_pointer_range(drop_begin(Converter->args()))));
}

PreservedAnalyses NarrowKernelsPass::run(Module &M, ModuleAnalysisManager &) {
  NamedMDNode *Notes = M.getNamedMetadata(FileNotes);
  if (!Notes)
    return PreservedAnalyses::all();
  FileStorage OfFile;
  for (const MDNode *Note : Notes->operands()) {
    const StringRef Name = cast<MDString>(Note->getOperand(0))->getString();
    const uint64_t Number = mdconst::extract<ConstantInt>(Note->getOperand(1))->getZExtValue();
    if (Name.empty())
      OfFile.Formats = Number;
    else
      OfFile.Names[Name.str()] = FloatFormat(Number);
  }
  M.eraseNamedMetadata(Notes);
  SmallVector<Function *> Kernels;
  for (Function &F : M)
    if (isKernel(F) && !F.hasLocalLinkage())
      Kernels.push_back(&F);
  for (Function *Kernel : Kernels)
    makeNarrowVersions(*Kernel, OfFile);
  return PreservedAnalyses::none();
}

} // namespace approx
