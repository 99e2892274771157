// The whole of the passes' work, in order.
#include "Pipeline.h"

#include "precision/Precision.h"
#include "regions/Footprints.h"
#include "support/Linking.h"
#include "support/LoopMarks.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral LoweredMark = "approx.lowered";

/// Where OpenMP's optimizer gives up, every kernel of the file stays generic, the exact ones too.
void giveOpenMpOptMoreRounds() {
  constexpr StringLiteral Name = "openmp-opt-max-iterations";
  if (cl::Option *Rounds = cl::getRegisteredOptions().lookup(Name); !Rounds->getNumOccurrences())
    Rounds->addOccurrence(0, Name, "8192");
}

/// Runs before any optimization.
struct LowerPass : PassInfoMixin<LowerPass> {
  explicit LowerPass(PipelineSteps Steps) : Steps(std::move(Steps)) {}
  static bool isRequired() { return true; }

  PipelineSteps Steps;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (M.getNamedMetadata(LoweredMark))
      return PreservedAnalyses::all();
    const BuildOptions Options(M);
    const bool HasRegions = Steps.Lower(M, Options);
    M.getOrInsertNamedMetadata(LoweredMark);
    if (!HasRegions)
      return PreservedAnalyses::none();

    relaxOperations(M);
    mendCancellations(M);
    narrowOperations(M);
    FunctionAnalysisManager &OfFunctions =
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    OfFunctions.clear();
    extendOperations(M, OfFunctions);
    // Clang took only the math routines that the source calls, and so none of their float versions.
    if (M.getNamedMetadata(NarrowedMark))
      for (const StringRef Library : Options.all("library"))
        linkNeeded(M, Library);
    // After narrowing, which must not reach the runtime's own arithmetic.
    const FunctionSet WithRuntime = inlineRuntime(M);
    if (verifyModule(M, &errs()))
      report_fatal_error("approx: the passes made a broken module");
    tidyRuntime(WithRuntime, OfFunctions);
    giveOpenMpOptMoreRounds();
    filterLoopWarnings(M.getContext());
    return PreservedAnalyses::none();
  }
};

struct NarrowOperationsPass : PassInfoMixin<NarrowOperationsPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    spreadModes(FunctionSet(make_pointer_range(M).begin(), make_pointer_range(M).end()));
    mendCancellations(M);
    narrowOperations(M);
    return PreservedAnalyses::none();
  }
};

struct NarrowKernelsPass : PassInfoMixin<NarrowKernelsPass> {
  explicit NarrowKernelsPass(PipelineSteps Steps) : Steps(std::move(Steps)) {}
  static bool isRequired() { return true; }

  PipelineSteps Steps;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Steps.NarrowKernels(M);
    return PreservedAnalyses::none();
  }
};

} // namespace

void registerPipeline(PassBuilder &Builder, PipelineSteps Steps) {
  Builder.registerPipelineStartEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel) { Passes.addPass(LowerPass(Steps)); });
  Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
    Passes.addPass(NarrowPhisPass());
    Passes.addPass(NarrowLocalArraysPass());
  });
  Builder.registerOptimizerEarlyEPCallback([=](ModulePassManager &Passes, auto...) {
    Passes.addPass(NarrowTeamArraysPass());
    Passes.addPass(NarrowKernelsPass(Steps));
    Passes.addPass(FootprintsPass());
  });
  Builder.registerVectorizerStartEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
    Passes.addPass(DropUnrollHintsPass());
  });

  // Each by name, for `opt`.
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "approx-lower")
          Passes.addPass(LowerPass(Steps));
        else if (Name == "approx-narrow-kernels")
          Passes.addPass(NarrowKernelsPass(Steps));
        else if (Name == "approx-footprints")
          Passes.addPass(FootprintsPass());
        else if (Name == "approx-narrow-team-arrays")
          Passes.addPass(NarrowTeamArraysPass());
        else if (Name == "approx-narrow-local-arrays")
          Passes.addPass(createModuleToFunctionPassAdaptor(NarrowLocalArraysPass()));
        else if (Name == "approx-narrow-phis")
          Passes.addPass(createModuleToFunctionPassAdaptor(NarrowPhisPass()));
        else if (Name == "approx-narrow-operations")
          Passes.addPass(NarrowOperationsPass());
        else
          return false;
        return true;
      });
}

} // namespace approx
