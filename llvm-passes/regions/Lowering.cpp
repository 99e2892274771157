#include "regions/Lowering.h"

#include "precision/Precision.h"
#include "regions/RuntimeKernels.h"
#include "regions/Surrogates.h"
#include "support/LoopMarks.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace approx {
namespace {

/// A loop that the user told Clang to vectorize or unroll may no longer allow it.
void quietLoopsRoundRegions(Function &F) {
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  for (const Hook Which : {Hook::Enter, Hook::Iterate})
    for (CallInst *Call : hooksIn(F, Which))
      for (Loop *L = Loops.getLoopFor(Call->getParent()); L; L = L->getParentLoop()) {
        SmallVector<BasicBlock *> Latches;
        L->getLoopLatches(Latches);
        markLoops(Latches, QuietLoop);
      }
}

/// The runtime takes the arrays from whichever call maps them next.
void addStorageRequests(Region &R, CallInst *Source, Value *Site) {
  Module &M = *Source->getModule();
  if (isDeviceModule(M))
    return;
  for (User *U : Source->users()) {
    auto *Call = cast<CallInst>(U);
    Emitter Emit(Call);
    if (isHook(Call, Hook::Array) && Directive(Source).Compiled.Offloaded)
      Emit.call("__approx_request_storage", Emit.getVoidTy(),
                {Site, Call->getArgOperand(1), Call->getArgOperand(2), Call->getArgOperand(3),
                 converterId(M)});
    if (isHook(Call, Hook::Mapping) && unpack<int64_t>(Call, 1))
      Emitter(R.wrap().After).call("__approx_end_storage_requests", Emit.getVoidTy(), Site);
  }
}

class FunctionLowering {
public:
  FunctionLowering(Function &F, RegionSet &Persistent) : F(F), Persistent(Persistent), Homes(F) {}

  void run() {
    quietLoopsRoundRegions(F);
    SmallVector<CallInst *> Regions;
    DenseMap<const CallInst *, CallInst *> Probes;
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (isHook(&I, Hook::Site))
        Sites.insert({Call, describe(Call)});
      else if (isHook(&I, Hook::Enter) || isHook(&I, Hook::Iterate))
        Regions.push_back(Call);
      else if (isHook(&I, Hook::Probe))
        Probes[siteOf(Call)] = Call;
    }
    for (CallInst *Item : hooksIn(F, Hook::Item))
      siteFor(Item).ItemHooks.push_back(Item);
    for (auto &[Call, Lowered] : Sites) {
      if (const auto Wide = Lowered.Source.list(DescriptorText::Wide); !Wide.empty())
        keepWide(functionsRunBy(F), Wide);
      resolve(Call, Lowered);
    }
    for (const auto &[Which, Name] : {std::pair(Hook::Count, "count"),
                                      {Hook::Last, "last"},
                                      {Hook::Any, "any"},
                                      {Hook::Index, "index"}})
      for (CallInst *Call : hooksIn(F, Which)) {
        SmallVector<Value *> Arguments(Call->args());
        Arguments.front() = siteFor(Call).Handle;
        const LoweredSite &Site = siteFor(Call);
        const bool Idles = Which != Hook::Any && skipsIdleBlocks(Site, *F.getParent());
        if (Idles && Which != Hook::Index)
          Arguments.push_back(
              word(*F.getParent(), Site.Source.Compiled.Traits & Descriptor::Reduces));
        replaceCall(Call, Emitter(Call).ask((Idles ? "idle_" : "") + std::string(Name), Arguments));
      }
    for (CallInst *Call : hooksIn(F, Hook::Choose))
      replaceCall(Call, Emitter(Call).ask("choose", siteFor(Call).Handle));

    // Inner regions first, so that a copy of an outer one copies finished code.
    const DominatorTree Dominators(F);
    sort(Regions, [&](const CallInst *A, const CallInst *B) {
      return Dominators.getNode(A->getParent())->getLevel() >
             Dominators.getNode(B->getParent())->getLevel();
    });
    const auto Borders =
        map_to_vector(Regions, [&](CallInst *Call) { return Region::borderOf(Call, Dominators); });
    for (const auto &[Call, Border] : zip(Regions, Borders)) {
      if (isHook(Call, Hook::Enter))
        lowerRegion(Call, Border);
      else if (skipsIdleBlocks(siteFor(Call), *F.getParent()))
        lowerIdleSlot(Call, Border, siteFor(Call));
      else
        lowerIteration(Call, Border, Probes.lookup(siteOf(Call)), siteFor(Call));
    }

    stripHooks(F);
  }

private:
  Function &F;
  RegionSet &Persistent;
  const bool StartsThread = isThreadEntry(F);
  StateHomes Homes;
  MapVector<CallInst *, LoweredSite> Sites;
  DenseMap<Constant *, Value *> SettingsCopies;

  LoweredSite &siteFor(const CallInst *User) { return Sites.find(siteOf(User))->second; }

  LoweredSite describe(CallInst *Call) const {
    const Directive Source(Call);
    return {Source,
            Emitter(Call).local<Site>(),
            {},
            Source.Compiled.Techniques & Guard ||
                !isa<Constant>(Call->getArgOperand(1 + field::Condition)) ||
                unpack<double>(Call, 1 + field::Condition) == 0,
            unpack<double>(Call, 1 + field::OnlyKernels) != 0,
            !Source.Compiled.isGeneral() || isDeviceModule(*F.getParent())};
  }

  /// Settings hold for a whole launch. Once copied, they cannot seem to change with each store.
  Value *settingsIn(Constant *Block) {
    if (!StartsThread)
      return Block;
    Value *&Copy = SettingsCopies[Block];
    if (!Copy) {
      Emitter Emit(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Copy = Emit.local<Settings>();
      Emit.CreateMemCpy(Copy, Align(8), Block, Align(8), sizeof(Settings));
    }
    return Copy;
  }

  void resolve(CallInst *Call, const LoweredSite &Lowered) {
    const Descriptor &Compiled = Lowered.Source.Compiled;
    const uint32_t Techniques = Compiled.Techniques;
    if (Techniques & Shield)
      return;
    Emitter Emit(Call);
    const bool StartsSequentialLoop = any_of(Call->users(), [](const User *U) {
      return isHook(U, Hook::Iterate) && unpack<int64_t>(cast<CallInst>(U), 3);
    });
    if (StartsSequentialLoop && Techniques & Guard && !isDeviceModule(*F.getParent()))
      Emit.call("__approx_host_launch", Emit.getVoidTy(), {});

    Value *Written = Emit.local<double>(field::Count);
    for (unsigned Field = 0; Field < field::Count; ++Field)
      Emit.CreateStore(Call->getArgOperand(1 + Field), Emit.at(Written, Field * sizeof(double)));
    Constant *Block = generic(controlBlockOf(Emit.module(), Compiled.Identity));
    Emit.run("resolve",
             {Lowered.Handle, Block, settingsIn(Block), Written, Emit.getInt64(Techniques),
              Emit.getInt64(Compiled.Variable), Emit.getInt64(Compiled.MayCount)});
  }

  void lowerRegion(CallInst *Enter, const Region::Border &Border) {
    CallInst *Source = siteOf(Enter);
    const LoweredSite &Site = siteFor(Enter);
    const auto Info = unpack<RegionInfo>(Enter, 1);
    if (Homes.outlivesCall(Enter))
      Persistent.insert(Site.Source.Compiled.Identity);
    const ListedRegion Listed(Enter, Site, Homes);
    SurrogateRegion Fitted(Enter, Site);

    if ((Info.Techniques & Arithmetic && !Site.isSettled()) || Info.Techniques & MemoTable)
      hoistTeamArrays(Enter, Border);
    Region R(Enter, Border);
    if (Info.Techniques & Shield)
      return shield(R);
    Fitted.copyExactCode(R);
    if (Info.Techniques & Arithmetic)
      addArithmetic(R, Site);
    Fitted.addLayers(R);
    Listed.addLayers(R);
    if (Info.Techniques & Storage)
      addStorageRequests(R, Source, Site.Handle);
    if (Info.Techniques & Idle && !isDeviceModule(*F.getParent())) {
      Emitter Emit(R.wrap().Before);
      Emit.call("__approx_request_idle", Emit.getVoidTy(), Site.Handle);
    }
    if (Site.Source.Compiled.MayCount && Info.CountsVisits)
      Emitter(R.wrap().After).run("count_visit", Site.Handle);
  }
};

} // namespace

void lowerFunction(Function &F, RegionSet &Persistent) {
  EliminateUnreachableBlocks(F);
  FunctionLowering(F, Persistent).run();
}

} // namespace approx
