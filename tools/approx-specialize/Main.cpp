// approx-specialize: makes one kernel from a file's saved IR. A running program starts it, so that
// it need not load a compiler itself.
//
// Standard input is one line of JSON and then the saved IR. Standard output gets a
// `SpecializedHeader` and what follows it.
#include "Backend.h"
#include "Request.h"
#include "approx/BuildId.h"
#include "kernels/HostModule.h"
#include "kernels/SavedModule.h"
#include "regions/RuntimeKernels.h"
#include "storage/NarrowKernels.h"
#include "support/KernelFunctions.h"

#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace approx;
using namespace approx::specializer;

namespace {

ExitOnError OrExit;

bool belongsToLibrary(const GlobalValue &Global) {
  const auto *F = dyn_cast<Function>(&Global);
  return F ? isLibraryFunction(*F) : any_of(openmp::VariablePrefixes, [&](StringRef Prefix) {
    return Global.getName().starts_with(Prefix);
  });
}

/// Drops the file's other kernels, and all that only they need.
void keepOnly(Function &Kernel, bool KeepsLibraries) {
  Module &M = *Kernel.getParent();
  // The program's own image has run these.
  for (const StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (GlobalVariable *List = M.getNamedGlobal(Name))
      List->eraseFromParent();
  removeFromUsedLists(M, [](Constant *Kept) {
    const auto *Global = dyn_cast<GlobalValue>(Kept->stripPointerCasts());
    // Code generation may yet call a conversion, such as to bfloat16.
    return !Global || !(belongsToLibrary(*Global) || Global->getName().starts_with("__trunc"));
  });
  for (GlobalObject &Global : M.global_objects())
    Global.setComdat(nullptr);
  internalizeModule(M, [&](const GlobalValue &Global) {
    return &Global == &Kernel || (isa<GlobalVariable>(Global) && belongsToLibrary(Global)) ||
           any_of(openmp::EnvironmentSuffixes, [&](StringRef Suffix) {
             return Global.getName() == (Kernel.getName() + Suffix).str();
           });
  });
  // The runtime and OpenMP's optimizer may yet add calls of the libraries.
  SmallVector<Constant *> Library;
  for (Function &F : M)
    if (KeepsLibraries && isLibraryFunction(F) && !F.isDeclaration())
      Library.push_back(&F);
  Constant *Table = anonymousStruct(M, Library);
  auto *Holder =
      new GlobalVariable(M, Table->getType(), true, GlobalValue::ExternalLinkage, Table, "holder");
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
  Holder->eraseFromParent();
  for (Constant *F : Library)
    F->removeDeadConstantUsers();
  // OpenMP's optimizer takes each entry for a kernel.
  if (NamedMDNode *Annotations = M.getNamedMetadata("nvvm.annotations")) {
    const SmallVector<MDNode *> Left(make_filter_range(
        Annotations->operands(), [](MDNode *Entry) { return Entry->getOperand(0).get(); }));
    Annotations->clearOperands();
    for (MDNode *Entry : Left)
      Annotations->addOperand(Entry);
  }
}

std::vector<FloatFormat> formatsOf(ArrayRef<PointerUse> Roots, const Request &Asked) {
  std::vector<std::vector<int64_t>> Paths;
  std::vector<FloatFormat> Formats;
  for (const PointerUse &Use : Roots) {
    Paths.push_back(Use.Holder < 0 ? std::vector<int64_t>() : Paths[Use.Holder]);
    Paths.back().push_back(Use.Place);
    const auto Found = Asked.Formats.find(Paths.back());
    Formats.push_back(Found == Asked.Formats.end() ? FloatFormat::AsWritten : Found->second);
  }
  return Formats;
}

/// Leaves the kernel under the name by which the runtime loads it.
SummarizedKernel narrow(Function &Wide, std::unique_ptr<Function> Reserved, const Request &Asked) {
  const KernelPointers Pointers(Wide);
  if (Asked.Formats.empty())
    return Pointers.summary();
  const SummarizedKernel Made =
      Pointers.copyNarrow(std::move(Reserved), formatsOf(Pointers.flow().Roots, Asked));
  keepOnly(*Made.Kernel, /*KeepsLibraries=*/false);
  if (Made.Members)
    Made.Members->setLinkage(GlobalValue::ExternalLinkage);
  return Made;
}

uint64_t codeDigestOf(StringRef Image) {
  std::string Code;
  const auto Object = OrExit(object::ObjectFile::createObjectFile({Image, "the kernel"}));
  for (const object::SectionRef &Section : Object->sections())
    if (const StringRef Name = OrExit(Section.getName());
        Section.isText() || Name.starts_with(".rodata") || Name.starts_with(".nv.constant") ||
        Name == ".nv.global.init")
      Code += OrExit(Section.getContents());
  return xxh3_64bits(Code);
}

void addTablesLocator(Module &M, GlobalVariable *Members) {
  Type *Pointer = nullPointer(M)->getType();
  Function *Locator = createBareKernel(M, specialized::Locator, {Pointer, Pointer});
  Emitter Emit(&Locator->getEntryBlock());
  Value *Answer = Locator->getArg(openmp::HiddenKernelParameters);
  Emit.CreateStore(generic(M.getNamedGlobal(specialized::Addresses)), Answer);
  Emit.CreateStore(Members ? generic(Members) : nullPointer(M), Emit.at(Answer, sizeof(void *)));
}

} // namespace

int main(int Argc, char **Argv) {
  const InitLLVM Init(Argc, Argv);
  if (Argc > 1)
    OrExit(createStringError(
        "approx-specialize takes no arguments. Programs start it by themselves."));
  const std::unique_ptr<MemoryBuffer> Input = OrExit(errorOrToExpected(MemoryBuffer::getSTDIN()));
  const auto [Json, Bytes] = Input->getBuffer().split('\n');
  const Request Asked = OrExit(Request::parse(Json));
  LLVMContext Context;
  const std::unique_ptr<Module> M = OrExit(loadSavedModule(Bytes, Context));
  const BuildOptions Options(*M);
  if (Options.text("build") != BuildId)
    OrExit(createStringError(Twine(Argv[0]) +
                             " is not of the ApproxOffload that compiled the program"));
  Function *Original =
      Asked.Kernel == specialized::IdleHelper ? addIdleHelper(*M) : M->getFunction(Asked.Kernel);
  if (!Original || Original->isDeclaration())
    OrExit(createStringError("the saved IR has no kernel " + Asked.Kernel));
  const Backend Target = OrExit(Backend::forKernel(*Original, Options));

  const std::string Wide =
      std::string(specialized::Kernel) + (Asked.Formats.empty() ? "" : "_wide");
  const auto Lower = [&](Module &, const BuildOptions &) {
    isolateKernels(*M, Original);
    RegionSet Persistent;
    Function *Made = specialize(*Original, Asked.Code, Wide, Persistent);
    if (!isDeviceModule(*M)) {
      Made->setLinkage(GlobalValue::ExternalLinkage);
      announceParallelRegions(*M);
    }
    OrExit(Target.linkDeviceLibrary(*M));
    keepOnly(*Made, /*KeepsLibraries=*/true);
    return true;
  };
  SummarizedKernel Made = {};
  std::unique_ptr<Function> Reserved = reserveCopyOf(*Original, specialized::Kernel);
  Options.saveIn(*M);
  Target.optimize(*M, {Lower, [&](Module &) {
                         if (isDeviceModule(*M))
                           Made = narrow(*M->getFunction(Wide), std::move(Reserved), Asked);
                       }});
  bindSharedVariables(*M);
  if (isDeviceModule(*M))
    addTablesLocator(*M, Made.Members);
  const std::string Image = OrExit(Target.emitImage(*M));

  const SpecializedHeader Header = {
      SpecializedHeader::Magic,
      Image.size(),
      codeDigestOf(Image),
      {0, nullptr, uint32_t(Made.Pointers.size()), Made.HasUnknownAccesses}};
  outs().write(reinterpret_cast<const char *>(&Header), sizeof Header);
  outs().write(reinterpret_cast<const char *>(Made.Pointers.data()),
               Made.Pointers.size() * sizeof(PointerUse));
  outs() << Image;
}
