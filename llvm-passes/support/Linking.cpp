#include "support/Linking.h"

#include "support/CallTree.h"
#include "support/Emitter.h"
#include "support/LoopMarks.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <dlfcn.h>

using namespace llvm;

namespace approx {
namespace {

std::string runtimePath(const Module &M) {
  constexpr const char *Backends[] = {"host", "cuda", "hip"};
  return ownFolder() + "/runtime-" + Backends[int(vendorOf(M))] + ".bc";
}

bool isRuntime(const Function *F) { return F && F->getName().starts_with(RuntimePrefix); }

constexpr StringLiteral OwnLoopMark = "approx.loop";

/// Not the user's: before its calls are inlined, a loop's body seems smaller than it is.
struct UnrollOwnLoopsPass : PassInfoMixin<UnrollOwnLoopsPass> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &Analyses, LoopStandardAnalysisResults &Known,
                        LPMUpdater &Updater) {
    if (!findOptionMDForLoop(&L, OwnLoopMark))
      return PreservedAnalyses::all();
    return LoopFullUnrollPass(/*OptLevel=*/2, /*OnlyWhenForced=*/true)
        .run(L, Analyses, Known, Updater);
  }
};

/// One copy for each name.
Function *withoutUnrolling(Function &F, const Twine &Name) {
  if (Function *Known = F.getParent()->getFunction(Name.str()))
    return Known;
  Function *Copy = copyFunction(F, "");
  Copy->setName(Name);
  for (Instruction &I : instructions(Copy))
    I.setMetadata(LLVMContext::MD_loop, nullptr);
  return Copy;
}

/// LLVM's time grows with the square of the runtime's code that is inlined into one function.
bool isCrowded(Function &F) {
  constexpr size_t MostRegions = 32;
  return vendorOf(*F.getParent()) == Vendor::Host &&
         callsIn(F, (RuntimePrefix + "resolve").str()).size() > MostRegions;
}

/// A kernel's host version runs only where there is no device, and a fill or a table takes ten
/// times as long to compile as a short kernel. So past the first few, they call the runtime.
FunctionSet costlyHostVersions(Module &M) {
  constexpr size_t MostInlined = 8;
  FunctionSet Costly;
  for (Function &F : M)
    if (F.hasFnAttribute(FallbackAttribute) &&
        (!callsIn(F, "__approx_rt_fill").empty() || !callsIn(F, "__approx_rt_memo").empty()))
      Costly.insert(&F);
  return {Costly.begin() + std::min(Costly.size(), MostInlined), Costly.end()};
}

void callOutOfLine(CallBase &Call) {
  Function &Entry = *Call.getCalledFunction();
  Function *Shared = withoutUnrolling(Entry, "shared" + Entry.getName());
  Shared->removeFnAttr(Attribute::AlwaysInline);
  Shared->addFnAttr(Attribute::NoInline);
  Call.setCalledFunction(Shared);
  // A probe bears the runtime's prefix so that it is inlined and dropped. This one must stay.
  for (Value *Argument : Call.args())
    if (isRuntime(dyn_cast<Function>(Argument)))
      Argument->setName("called" + Argument->getName());
}

} // namespace

std::string ownFolder() {
  Dl_info Plugin = {};
  dladdr(reinterpret_cast<void *>(&inlineRuntime), &Plugin);
  SmallString<128> Path(Plugin.dli_fname);
  sys::fs::make_absolute(Path);
  return sys::path::parent_path(Path).str();
}

void linkNeeded(Module &M, StringRef Path) {
  SMDiagnostic Fault;
  std::unique_ptr<Module> Library = getLazyIRFileModule(Path, Fault, M.getContext());
  if (!Library)
    return M.getContext().emitError("approx: cannot read '" + Path + "': " + Fault.getMessage());
  cantFail(Library->materializeMetadata());
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  for (const StringRef Name : {"llvm.module.flags", "llvm.ident"})
    if (NamedMDNode *Own = Library->getNamedMetadata(Name))
      Library->eraseNamedMetadata(Own);

  for (Function &F : *Library)
    if (!F.isIntrinsic())
      copyProcessor(M, F);

  // Clang has made the OpenMP runtime internal, and the library must call that very copy.
  SmallVector<Function *> Opened;
  for (const Function &Needed : *Library)
    if (Function *Own = M.getFunction(Needed.getName());
        Own && Own->hasInternalLinkage() && Needed.isDeclaration())
      Opened.emplace_back(Own)->setLinkage(GlobalValue::ExternalLinkage);
  Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded,
                      [](Module &Into, const StringSet<> &Linked) {
                        internalizeModule(Into, [&](const GlobalValue &G) {
                          return !G.hasName() || !Linked.count(G.getName());
                        });
                      });
  for (Function *Own : Opened)
    Own->setLinkage(GlobalValue::InternalLinkage);
}

FunctionSet inlineRuntime(Module &M) {
  FunctionSet Callers;
  // It also has the conversions to bfloat16 that the host's libraries lack.
  if (none_of(M, [](const Function &F) { return isRuntime(&F) || F.getName() == "__truncsfbf2"; }))
    return Callers;
  linkNeeded(M, runtimePath(M));
  const FunctionSet Costly = costlyHostVersions(M);
  for (Function &F : M)
    if (Costly.count(&F) || isCrowded(F))
      for (CallBase *Call : callsIn(F, RuntimePrefix))
        callOutOfLine(*Call);
  SmallVector<CallBase *> Pending;
  for (Function &F : M)
    if (isRuntime(&F))
      markLoops(F, OwnLoopMark);
    else
      append_range(Pending, callsIn(F, RuntimePrefix));
  while (!Pending.empty()) {
    CallBase *Call = Pending.pop_back_val();
    Function *Entry = Call->getCalledFunction();
    if (!isRuntime(Entry))
      continue;
    if (Call->hasFnAttr(LargeAttribute))
      Call->setCalledFunction(withoutUnrolling(*Entry, Entry->getName() + "_large"));
    Callers.insert(Call->getFunction());
    InlineFunctionInfo Inlined;
    InlineFunction(*Call, Inlined);
    append_range(Pending, Inlined.InlinedCallSites);
  }
  for (Function &F : M)
    if (isRuntime(&F))
      F.dropAllReferences();
  for (Function &F : make_early_inc_range(M))
    if (isRuntime(&F) && F.use_empty())
      F.eraseFromParent();
  return Callers;
}

void tidyRuntime(const FunctionSet &Functions, FunctionAnalysisManager &Analyses) {
  FunctionPassManager Passes;
  for (int Round = 0; Round < 3; ++Round) {
    // The loops over a layout now have constant bounds, and their arrays can become registers.
    if (Round == 2)
      Passes.addPass(createFunctionToLoopPassAdaptor(UnrollOwnLoopsPass()));
    Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
    Passes.addPass(EarlyCSEPass());
    Passes.addPass(SimplifyCFGPass());
  }
  Analyses.clear();
  for (Function *F : Functions)
    if (!F->hasOptNone())
      Passes.run(*F, Analyses);
}

PreservedAnalyses DropUnrollHintsPass::run(Function &F, FunctionAnalysisManager &) {
  for (BasicBlock &Block : F)
    if (MDNode *Hints = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
        findOptionMDForLoopID(Hints, OwnLoopMark) &&
        !findOptionMDForLoopID(Hints, "llvm.loop.unroll.disable"))
      Block.getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  return PreservedAnalyses::all();
}

} // namespace approx
