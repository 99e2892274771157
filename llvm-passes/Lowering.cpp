#include "Lowering.h"

#include "Launches.h"
#include "Storage.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral VersionAttribute = "approx-version";

/// A loop that the user told Clang to vectorize or unroll may no longer allow it, which is no
/// cause for a warning.
void dropLoopDemands(Function &F, bool Configurable) {
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  SmallVector<StringRef> Demands = {"llvm.loop.vectorize.", "llvm.loop.parallel_accesses"};
  if (Configurable)
    Demands.push_back("llvm.loop.unroll.");
  for (const Hook Which : {Hook::Enter, Hook::Iterate})
    for (CallInst *Call : hooksIn(F, Which))
      for (Loop *L = Loops.getLoopFor(Call->getParent()); L; L = L->getParentLoop())
        if (MDNode *Hints = L->getLoopID())
          L->setLoopID(makePostTransformationMetadata(F.getContext(), Hints, Demands, {}));
}

/// The techniques that a version has code for.
uint32_t heldBy(Version V, const Descriptor &Compiled) {
  if (Compiled.Techniques & Auto && V != Version::Configured)
    return leanChoiceOf(V);
  return V == Version::Written ? ~uint32_t(Guard) : ~0U;
}

/// The runtime takes the arrays from whichever call maps them next.
void addStorage(Region &R, CallInst *Source, Value *Site) {
  Module &M = *Source->getModule();
  if (isDeviceModule(M))
    return;
  for (User *U : Source->users()) {
    auto *Call = cast<CallInst>(U);
    Emitter Emit(Call);
    if (isHook(Call, Hook::Array) && Directive(Source).Compiled.Offloaded)
      Emit.call(
          "__approx_request_storage", Emit.getVoidTy(),
          {Site, Call->getArgOperand(1), Call->getArgOperand(2), kernelId(M, converterName(M))});
    if (isHook(Call, Hook::Mapping) && unpack<int64_t>(Call, 1))
      Emitter(R.wrap().After).call("__approx_end_storage_requests", Emit.getVoidTy(), Site);
  }
}

class FunctionLowering {
public:
  FunctionLowering(Function &F, StringSet<> &Roaming)
      : F(F), Roaming(Roaming), Configurable(versionOf(F) >= Version::Configured), Homes(F) {}

  void run() {
    dropLoopDemands(F, Configurable);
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
    for (auto &[Call, Lowered] : Sites)
      resolve(Call, Lowered);
    for (const auto &[Which, Name] : {std::pair(Hook::Count, "count"),
                                      {Hook::Last, "last"},
                                      {Hook::Any, "any"},
                                      {Hook::Index, "index"}})
      for (CallInst *Call : hooksIn(F, Which)) {
        SmallVector<Value *> Arguments(Call->args());
        Arguments.front() = siteFor(Call).Handle;
        replaceCall(Call, Emitter(Call).ask(Name, Arguments));
      }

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
      else
        lowerIteration(Call, Border, Probes.lookup(siteOf(Call)), siteFor(Call));
    }

    stripHooks(F);
  }

private:
  Function &F;
  StringSet<> &Roaming;
  const bool Configurable;
  StateHomes Homes;
  MapVector<CallInst *, LoweredSite> Sites;
  StringMap<Value *> OrderCopies;

  LoweredSite &siteFor(const CallInst *User) { return Sites.find(siteOf(User))->second; }

  LoweredSite describe(CallInst *Call) const {
    const Directive Source(Call);
    const bool IsLean = Source.Compiled.Techniques & Auto && leanChoiceOf(versionOf(F));
    return {Source,
            Emitter(Call).local<Site>(),
            {},
            Configurable && !IsLean,
            (!Configurable || IsLean) && versionOf(F) != Version::Checked &&
                isa<Constant>(Call->getArgOperand(1 + field::Condition)) &&
                unpack<double>(Call, 1 + field::Condition) != 0,
            Source.Compiled.Techniques & heldBy(versionOf(F), Source.Compiled),
            IsLean ? FloatFormat::Float : Source.Compiled.Format};
  }

  /// Orders hold for a whole launch. Once copied, they cannot seem to change with each store.
  Value *ordersFor(StringRef SlotName, Constant *Slot) {
    if (!isThreadEntry(F))
      return Slot;
    Value *&Copy = OrderCopies[SlotName];
    if (!Copy) {
      Emitter Emit(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Copy = Emit.local<Orders>();
      Emit.CreateMemCpy(Copy, Align(8), Slot, Align(8), sizeof(Orders));
    }
    return Copy;
  }

  void resolve(CallInst *Call, const LoweredSite &Lowered) {
    const bool IsLean = Lowered.Configurable != Configurable;
    const uint32_t Settled = IsLean ? Lowered.Techniques & Arithmetic : 0;
    const uint32_t Techniques = Lowered.Techniques & ~Settled;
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
    if (Settled)
      Emit.CreateStore(ConstantFP::get(Emit.getDoubleTy(), int(Lowered.Format)),
                       Emit.at(Written, field::Format * sizeof(double)));
    Constant *Slot = generic(slotNamed(Emit.module(), Lowered.Source.SlotName));
    Emit.run("resolve",
             {Lowered.Handle, Slot, ordersFor(Lowered.Source.SlotName, Slot), Written,
              Emit.getInt64(Techniques), Emit.getInt64(Settled), Emit.getInt64(Configurable)});
    if (IsLean)
      Emit.run("assume_lean", {Lowered.Handle,
                               Emit.getInt64(Lowered.Source.Compiled.LeastFill != FillKind::None)});
  }

  void lowerRegion(CallInst *Enter, const Region::Border &Border) {
    CallInst *Source = siteOf(Enter);
    const LoweredSite &Site = siteFor(Enter);
    const auto Info = unpack<RegionInfo>(Enter, 1);
    if (Homes.roams(Enter))
      Roaming.insert(Site.Source.SlotName);
    const ListedRegion Listed(Enter, Site, Homes);

    if (Info.Techniques & Arithmetic && !Site.IsSettled)
      hoistTeamArrays(Enter, Border);
    Region R(Enter, Border);
    if (Info.Techniques & Shield)
      return shield(R);
    if (Info.Techniques & Arithmetic)
      addArithmetic(R, Site);
    Listed.addLayers(R);
    if (Info.Techniques & Storage)
      addStorage(R, Source, Site.Handle);
    if (Site.Configurable && Info.CountsVisits)
      Emitter(R.wrap().After).run("count_visit", Site.Handle);
  }
};

} // namespace

void setVersion(Function &F, Version V) { F.addFnAttr(VersionAttribute, std::to_string(int(V))); }

Version versionOf(const Function &F) {
  return Version(F.getFnAttributeAsParsedInteger(VersionAttribute, int(Version::Configured)));
}

void limitOffers(Function &F) {
  for (CallInst *Enter : hooksIn(F, Hook::Enter)) {
    const Descriptor Compiled = Directive(siteOf(Enter)).Compiled;
    auto Info = unpack<RegionInfo>(Enter, 1);
    if (Compiled.Techniques & Auto)
      Info.Techniques &= heldBy(versionOf(F), Compiled);
    Enter->setArgOperand(1, ConstantInt::get(Enter->getType(), bit_cast<uint64_t>(Info)));
  }
}

void lowerFunction(Function &F, StringSet<> &Roaming) {
  EliminateUnreachableBlocks(F);
  if (versionOf(F) == Version::Exact)
    stripHooks(F);
  else
    FunctionLowering(F, Roaming).run();
}

} // namespace approx
