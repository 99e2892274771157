#include "Backend.h"

#include "support/CallTree.h"
#include "support/Emitter.h"
#include "support/Linking.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <list>

using namespace llvm;

namespace approx::specializer {
namespace {

/// Where the build had it, or else on the PATH.
Expected<std::string> findTool(StringRef Name, Vendor Target, const BuildOptions &Options) {
  std::string Folder = (Options.text("llvm") + "/bin").str();
  // CUDA's library is nvvm/libdevice/libdevice.10.bc.
  if (StringRef Cuda = Options.text("library"); Target == Vendor::Nvidia)
    Folder = (sys::path::parent_path(sys::path::parent_path(sys::path::parent_path(Cuda))) + "/bin")
                 .str();
  if (const ErrorOr<std::string> AsBuilt = sys::findProgramByName(Name, {Folder}))
    return *AsBuilt;
  if (const ErrorOr<std::string> OnPath = sys::findProgramByName(Name))
    return *OnPath;
  return createStringError("'" + Name + "' is neither in '" + Folder + "' nor on the PATH");
}

/// The parts of OpenMP that LLVM's own prefix lacks.
std::string addedLibraries() { return ownFolder() + "/openmp/lib"; }

OptimizationLevel levelOf(const BuildOptions &Options) {
  const OptimizationLevel ForSpeed[] = {OptimizationLevel::O0, OptimizationLevel::O1,
                                        OptimizationLevel::O2, OptimizationLevel::O3};
  const unsigned Size = Options.number("size");
  return Size == 1 ? OptimizationLevel::Os
         : Size    ? OptimizationLevel::Oz
                   : ForSpeed[Options.number("level")];
}

} // namespace

Expected<Backend> Backend::forKernel(const Function &Kernel, const BuildOptions &Options) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  const Module &M = *Kernel.getParent();
  Backend Made(Options);
  std::string Fault;
  const Target *Found = TargetRegistry::lookupTarget(M.getTargetTriple(), Fault);
  if (!Found)
    return createStringError(Fault);
  TargetOptions Generating;
  Generating.AllowFPOpFusion = Options.number("fuse") ? FPOpFusion::Fast : FPOpFusion::Standard;
  Generating.UseInitArray = true;
  Made.Machine.reset(Found->createTargetMachine(
      M.getTargetTriple(), Kernel.getFnAttribute("target-cpu").getValueAsString(),
      Kernel.getFnAttribute("target-features").getValueAsString(), Generating, Reloc::PIC_,
      std::nullopt, *CodeGenOpt::getLevel(Options.number("level"))));
  Made.Commands = Made.commandsFor(vendorOf(M));
  for (Command &Step : Made.Commands)
    if (Error Missing = findTool(Step.front(), vendorOf(M), Options).moveInto(Step.front()))
      return Missing;
  return Made;
}

std::string Backend::deviceLibraryFor(const Module &M) const {
  const std::string File =
      "/" + openmp::deviceLibrary(vendorOf(M) == Vendor::Amd, Machine->getTargetCPU().str());
  return (sys::fs::exists(libraries() + File) ? libraries() : addedLibraries()) + File;
}

Error Backend::linkDeviceLibrary(Module &M) const {
  if (vendorOf(M) != Vendor::Amd)
    return Error::success();
  const std::string Path = deviceLibraryFor(M);
  SMDiagnostic Fault;
  std::unique_ptr<Module> Library = parseIRFile(Path, Fault, M.getContext());
  if (!Library || Linker::linkModules(M, std::move(Library)))
    return createStringError("cannot link '" + Path + "': " + Fault.getMessage());
  return Error::success();
}

void Backend::optimize(Module &M, const PipelineSteps &Steps) const {
  PipelineTuningOptions Tuning;
  Tuning.LoopUnrolling = Tuning.LoopInterleaving = Options.number("unroll");
  Tuning.LoopVectorization = Options.number("vectorize-loops");
  Tuning.SLPVectorization = Options.number("vectorize-slp");
  PassBuilder Builder(Machine.get(), Tuning);
  registerPipeline(Builder, Steps);
  LoopAnalysisManager OfLoops;
  FunctionAnalysisManager OfFunctions;
  CGSCCAnalysisManager OfComponents;
  ModuleAnalysisManager OfModule;
  Builder.registerModuleAnalyses(OfModule);
  Builder.registerCGSCCAnalyses(OfComponents);
  Builder.registerFunctionAnalyses(OfFunctions);
  Builder.registerLoopAnalyses(OfLoops);
  Builder.crossRegisterProxies(OfLoops, OfFunctions, OfComponents, OfModule);
  // LLVM 19 cannot generate unoptimized code for AMD from OpenMP's library.
  const bool MustOptimize = vendorOf(M) == Vendor::Amd && Options.number("level") < 2;
  Builder.buildPerModuleDefaultPipeline(MustOptimize ? OptimizationLevel::O3 : levelOf(Options))
      .run(M, OfModule);
}

std::vector<Backend::Command> Backend::commandsFor(Vendor Target) const {
  const std::string Processor = Machine->getTargetCPU().str();
  switch (Target) {
  case Vendor::Nvidia:
    // In two steps, as the build does. In one, ptxas would allot other registers.
    return {
        {"ptxas", "-c", "-m64", "-O" + utostr(Options.number("level")), "--gpu-name", Processor},
        {"nvlink", "-m64", "-arch", Processor}};
  case Vendor::Amd:
    return {{"ld.lld", "--no-undefined", "-shared"}};
  default:
    return {{"clang++", "-shared", "-Wl,-Bsymbolic,--no-undefined,--as-needed", "-L" + libraries(),
             "-L" + addedLibraries(), "-Wl,-rpath," + libraries(), "-lomp", "-lomptarget",
             "-latomic"}};
  }
}

Expected<std::string> Backend::emitImage(const Module &Optimized) const {
  // What NVIDIA's back end remembers of deleted kernels does not apply to another module.
  const std::unique_ptr<Module> Copy = CloneModule(Optimized);
  Module &M = *Copy;
  // OpenMP's optimizer adds calls that the build leaves to the link.
  if (vendorOf(M) != Vendor::Host && any_of(M, [](const Function &F) {
        return F.isDeclaration() && !F.use_empty() &&
               F.getName().starts_with(openmp::ThreadsPrefix);
      }))
    linkNeeded(M, deviceLibraryFor(M));
  const bool EmitsText = vendorOf(M) == Vendor::Nvidia;
  int Descriptor = -1;
  SmallString<128> Input;
  if (const std::error_code Failed =
          sys::fs::createTemporaryFile("approx-kernel", EmitsText ? "ptx" : "o", Descriptor, Input))
    return createStringError("cannot write a temporary file: " + Failed.message());
  std::string Latest(Input);
  std::list<FileRemover> Temporaries;
  Temporaries.emplace_back(Latest);
  {
    raw_fd_ostream Stream(Descriptor, /*shouldClose=*/true);
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(Triple(M.getTargetTriple())));
    Machine->addPassesToEmitFile(Passes, Stream, nullptr,
                                 EmitsText ? CodeGenFileType::AssemblyFile
                                           : CodeGenFileType::ObjectFile);
    Passes.run(M);
  }
  for (const Command &Step : Commands) {
    // nvlink goes by the extension.
    const std::string Output = Latest + ".cubin";
    Temporaries.emplace_back(Output);
    SmallVector<StringRef> Words = {Step.front(), Latest, "-o", Output};
    append_range(Words, drop_begin(Step));
    // Standard output is for the result.
    if (sys::ExecuteAndWait(Step.front(), Words, std::nullopt,
                            {StringRef(), StringRef(), std::nullopt}))
      return createStringError("'" + Step.front() + "' failed");
    Latest = Output;
  }
  const auto Image = MemoryBuffer::getFile(Latest);
  if (!Image)
    return createFileError(Latest, Image.getError());
  return (*Image)->getBuffer().str();
}

} // namespace approx::specializer
