// The whole of the passes' work, in order. It runs before any optimization, on Clang's own output.
#include "Launches.h"
#include "Linking.h"
#include "Schedule.h"
#include "Storage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral LoweredMark = "approx.lowered";

bool hasRegions(const Module &M) { return findHook(M, Hook::Site); }

void prepare(Module &M) {
  if (hasRegions(M))
    connectSites(M);
  markExceptions(M);
}

StringSet<> lowerRegions(Module &M) {
  SetVector<Function *> WithRegions;
  for (Function &F : M)
    if (!hooksIn(F, Hook::Site).empty())
      WithRegions.insert(&F);
  StringSet<> Roaming;
  for (Function *F : WithRegions)
    lowerFunction(*F, Roaming);
  return Roaming;
}

/// Leaves the marks of `precision` to be acted on.
Manifest lowerHost(Module &M) {
  if (!hasRegions(M))
    return HostLaunches(M).rewrite({});
  prepare(M);
  // First, since whether a launch shrinks depends on where the state ends up.
  inlineStatefulRegions(M);
  HostLaunches Launches(M);
  const StringSet<> Roaming = lowerRegions(M);
  // Before the launches are rewritten: one inside a narrow region needs a narrow kernel.
  spreadModes(M);
  return Launches.rewrite(Roaming);
}

/// The device is compiled between the host's two halves, so it works out what the host will
/// register by lowering the host's IR itself.
Manifest readManifest(StringRef HostPath, LLVMContext &ForErrors) {
  LLVMContext Context;
  SMDiagnostic Fault;
  const std::unique_ptr<Module> Host = getLazyIRFileModule(HostPath, Fault, Context);
  if (!Host)
    ForErrors.emitError("approx: cannot read the host's IR '" + HostPath +
                        "': " + Fault.getMessage());
  if (!Host || !hasRegions(*Host))
    return {};
  cantFail(Host->materializeAll());
  return lowerHost(*Host);
}

SmallVector<std::string> takeInputs(Module &M) {
  NamedMDNode *Recorded = M.getNamedMetadata("llvm.commandline");
  StringRef Text =
      Recorded ? cast<MDString>(Recorded->getOperand(0)->getOperand(0))->getString() : "";
  if (!Text.consume_front(InputsMark))
    return {};
  const auto [Own, CommandLine] = Text.split("\n\n");
  if (CommandLine.empty())
    M.eraseNamedMetadata(Recorded);
  else
    Recorded->setOperand(0,
                         MDNode::get(M.getContext(), MDString::get(M.getContext(), CommandLine)));
  const auto Lines = split(Own, '\n');
  return {Lines.begin(), Lines.end()};
}

/// Returns false if there was nothing to do.
bool lowerDevice(Module &M, StringRef HostPath) {
  const Manifest Wanted = HostPath.empty() ? Manifest() : readManifest(HostPath, M.getContext());
  prepareDeviceStorage(M, Wanted.Stored);
  if (!hasRegions(M) && Wanted.Slots.empty())
    return false;
  prepare(M);
  const std::vector<Function *> Kernels = makeKernelVersions(M, Wanted);
  inlineStatefulRegions(M);
  for (const auto &[Kernel, Kind] : zip(Kernels, Wanted.Versions))
    if (Kernel)
      reschedule(*Kernel, Kind.Walks);
  lowerRegions(M);
  // After the regions inside, whose own precision wins.
  for (const auto &[Kernel, Kind] : zip(Kernels, Wanted.Versions))
    if (Kernel && Kind.Surrounding.changesArithmetic())
      markFunction(*Kernel, Kind.Surrounding);
  spreadModes(M);
  return true;
}

/// Where OpenMP's optimizer gives up, every kernel of the file stays generic, the exact ones too.
void giveOpenMpOptMoreRounds() {
  constexpr StringLiteral Name = "openmp-opt-max-iterations";
  if (cl::Option *Rounds = cl::getRegisteredOptions().lookup(Name); !Rounds->getNumOccurrences())
    Rounds->addOccurrence(0, Name, "8192");
}

struct ApproxPass : PassInfoMixin<ApproxPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (M.getNamedMetadata(LoweredMark))
      return PreservedAnalyses::all();
    M.getOrInsertNamedMetadata(LoweredMark);

    const SmallVector<std::string> Inputs = takeInputs(M);
    bool Changed = hasRegions(M);
    if (isDeviceModule(M))
      Changed = lowerDevice(M, Inputs.empty() ? "" : Inputs.front());
    else
      lowerHost(M);
    if (!Changed)
      return PreservedAnalyses::none();

    relaxOperations(M);
    narrowOperations(M);
    FunctionAnalysisManager &OfFunctions =
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    widenOperations(M, OfFunctions);
    // Clang took only the math routines that the source calls, and so none of their float twins.
    if (M.getNamedMetadata(NarrowedMark))
      for (const std::string &Library : drop_begin(Inputs, !Inputs.empty()))
        linkNeeded(M, Library);
    // After narrowing, which must not reach the runtime's own arithmetic.
    const FunctionSet WithRuntime = inlineRuntime(M);
    if (verifyModule(M, &errs()))
      report_fatal_error("approx: the passes made a broken module");
    tidyRuntime(WithRuntime, OfFunctions);
    giveOpenMpOptMoreRounds();
    return PreservedAnalyses::none();
  }
};

} // namespace
} // namespace approx

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {
      LLVM_PLUGIN_API_VERSION, "ApproxOffload", "1", [](PassBuilder &Builder) {
        Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
          Passes.addPass(approx::ApproxPass());
        });
        Builder.registerOptimizerEarlyEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
          Passes.addPass(approx::NarrowTeamArraysPass());
          Passes.addPass(approx::NarrowKernelsPass());
        });
        Builder.registerVectorizerStartEPCallback(
            [](FunctionPassManager &Passes, OptimizationLevel) {
              Passes.addPass(approx::DropUnrollHintsPass());
            });
        Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
          Passes.addPass(approx::NarrowPhisPass());
          Passes.addPass(approx::NarrowLocalArraysPass());
        });
      }};
}
