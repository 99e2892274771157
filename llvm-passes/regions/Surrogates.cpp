#include "regions/Surrogates.h"

#include "approx/Surrogates.h"
#include "precision/Precision.h"
#include "support/LoopMarks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace approx {
namespace {

/// Each is compared with each address that the region's copy loads. The others must stay fixed.
constexpr size_t MostSubstitutes = 32;
/// A longer section holds coefficients, not a table's axes.
constexpr int LongestSubstitutedSection = 8;

/// In sequential host code, each run of the loop round the region stands for a launch.
void announceLoop(CallInst *Enter) {
  const DominatorTree Dominators(*Enter->getFunction());
  const LoopInfo Loops(Dominators);
  if (const Loop *Around = Loops.getLoopFor(Enter->getParent()))
    for (BasicBlock *Before : predecessors(Around->getHeader()))
      if (!Around->contains(Before))
        Emitter(Before).call("__approx_host_launch", Type::getVoidTy(Enter->getContext()), {});
}

} // namespace

SurrogateRegion::SurrogateRegion(CallInst *Enter, const LoweredSite &Site)
    : Site(Site), Info(unpack<RegionInfo>(Enter, 1)),
      Listed(Site.ItemHooks, Key | Parameter | Result) {
  if (!(Info.Techniques & Surrogate))
    return;
  Keys = Listed.scalars(Key | Parameter);
  for (Scalar &Own : Keys)
    Own.Discrete |= !(unpack<ItemInfo>(Listed.hookOf(Own), 1).Roles & Key);
  // An output's length is an input.
  for (const Scalar &Own : Listed.scalars(Result))
    (Own.Type == ScalarType::Length ? Keys : Results).push_back(Own);
  if (Keys.size() + Results.size() > MaxScalars) {
    Info.Techniques = 0;
    return;
  }
  Runs = Emitter(Enter).local<Run>(Listed.size());
  Listed.storeRuns(Runs);
  if (Info.Techniques & MemoTable && Site.Source.Compiled.Traits & Descriptor::ReadsUnlisted &&
      !Site.IsInKernel)
    announceLoop(Enter);
}

void SurrogateRegion::copyExactCode(const Region &R) {
  if (Info.Techniques & MemoTable)
    Copy = R.duplicate();
}

/// No other thread reads a variable of the function's own, or what the region is going to write.
bool SurrogateRegion::isInPlace(const Scalar &Key) const {
  const CallInst *Item = Listed.hookOf(Key);
  const auto *Object = dyn_cast<Instruction>(getUnderlyingObject(Item->getArgOperand(2)));
  return unpack<ItemInfo>(Item, 1).Roles & Result ||
         (Object && (isa<AllocaInst>(Object) || isTeamAllocation(*Object)));
}

std::string SurrogateRegion::entry(StringRef Name) const {
  return (Name + (Info.Arrival == Participants::Lockstep ? "_in_lockstep" : "")).str();
}

SmallVector<Value *> SurrogateRegion::argumentsFor(Emitter &Emit, ArrayRef<Scalar> Ordered,
                                                   int KeysInPlace) const {
  const Descriptor &Compiled = Site.Source.Compiled;
  const SurrogateInfo Own = {Compiled.Code, Compiled.Cost, Compiled.Traits, KeysInPlace};
  const size_t Columns = Keys.size() + Results.size();
  return {emitLayout(Emit.module(), {0, 0, 0, 0, Info.Arrival}, Ordered, Results),
          constantBytes(Emit.module(), {reinterpret_cast<const char *>(&Own), sizeof Own}),
          Runs,
          Emit.carriedWords(Columns),
          Emit.local<uint64_t>(Columns + 1),
          Site.Handle};
}

void SurrogateRegion::addTable(Region &R) {
  std::vector<Scalar> Ordered, Others;
  for (const Scalar &Own : Keys)
    (isInPlace(Own) ? Ordered : Others).push_back(Own);
  const size_t KeysInPlace = Ordered.size();
  append_range(Ordered, Others);
  SmallVector<size_t> Substituted;
  for (size_t I = KeysInPlace; I < Ordered.size(); ++I) {
    Scalar &Own = Ordered[I];
    const int Length = unpack<ItemInfo>(Listed.hookOf(Own), 1).Count;
    Own.Discrete |=
        Substituted.size() == MostSubstitutes ||
        (Length < 0 ? Own.Index >= table::MostAxes : Length > LongestSubstitutedSection);
    if (!Own.Discrete && (Own.Type == ScalarType::Real || Own.Type == ScalarType::BFloat16))
      Substituted.push_back(I);
  }

  const Region::Layer Around = R.wrap();
  Emitter Start(R.wrap().Before), Before(Around.Before);
  SmallVector<Value *> Arguments = argumentsFor(Start, Ordered, int(KeysInPlace));
  Value *Spare = Arguments[4], *Visit = Start.local<table::Visit>();
  Start.CreateMemSet(Visit, Start.getInt8(0), sizeof(table::Visit), Align(8));
  Arguments.append({Visit, Start.carriedWords(Results.size())});

  const auto JumpingTo = [&](BasicBlock *Target) {
    BasicBlock *Made = BasicBlock::Create(Start.getContext(), "approx", Target->getParent());
    BranchInst::Create(Target, Made)->setDebugLoc(Start.getCurrentDebugLocation());
    return Made;
  };
  BasicBlock *Again = JumpingTo(Around.Before), *Fill = JumpingTo(Copy.front());
  Value *Step = Before.ask(entry("table_begin"), Arguments, isLarge());
  SwitchInst *Steps = Before.CreateSwitch(Step, Around.Inside);
  Around.Before->getTerminator()->eraseFromParent();
  for (const auto &[Own, Target] : {std::pair(table::Skip, Around.After),
                                    {table::Sample, Fill},
                                    {table::Evaluate, Fill},
                                    {table::Wait, Again}})
    Steps->addCase(Start.getInt64(Own), Target);
  Arguments.push_back(Step);
  Emitter(Again).run(entry("table_end"), Arguments, isLarge());

  const SmallPtrSet<BasicBlock *, 16> Inside(Copy.begin(), Copy.end());
  for (BasicBlock *Block : Copy)
    for (BasicBlock *Target : to_vector(successors(Block)))
      if (!Inside.count(Target) && !Target->isEHPad() && !isa<UnreachableInst>(Target->front()))
        Block->getTerminator()->replaceSuccessorWith(Target, Again);
  markLoops(Copy, QuietLoop);

  // A sample reads the program's own memory. So it is exact, and shows up any load that is missed.
  Emitter Emit(Fill);
  SmallVector<Substitute> Substitutes;
  for (const size_t I : Substituted) {
    const CallInst *Item = Listed.hookOf(Ordered[I]);
    Value *Index = Emit.getInt64(Ordered[I].Index);
    Value *Applies = Emit.CreateAnd(Emit.CreateICmpEQ(Step, Emit.getInt64(table::Evaluate)),
                                    Emit.CreateICmpSLT(Index, Item->getArgOperand(3)));
    Value *Address =
        Emit.CreatePtrAdd(Item->getArgOperand(2), Emit.CreateMul(Index, Item->getArgOperand(4)));
    Substitutes.push_back(
        {Emit.CreateSelect(Applies, Address, nullPointer(Emit.module())),
         Emit.CreateTrunc(Emit.CreateLoad(Emit.getInt64Ty(), Emit.at(Spare, 8 * I)),
                          Emit.getIntNTy(8 * Ordered[I].Size))});
  }
  if (!Substitutes.empty())
    substituteLoads(Copy.front(), Again, Substitutes);
}

void SurrogateRegion::addModel(Region &R) const {
  const bool IsGeneral = Site.Source.Compiled.isGeneral();
  const std::string Network = fromHex(Site.Source.text(DescriptorText::Network));
  if (IsGeneral || Network.empty()) {
    const Region::Layer Around = R.wrap();
    Emitter Before(Around.Before);
    const SmallVector<Value *> Arguments = argumentsFor(Before, Keys, 0);
    Before.run(entry("sample_begin"), Arguments, isLarge());
    Emitter(Around.After).run(entry("sample_end"), Arguments, isLarge());
  }
  if (!IsGeneral && Network.empty())
    return;
  const Region::Layer Around = R.wrap();
  Emitter Before(Around.Before);
  SmallVector<Value *> Arguments = argumentsFor(Before, Keys, 0);
  if (IsGeneral)
    Arguments.push_back(
        Before.call(RuntimePrefix + "sent_network", Before.getPtrTy(), Site.Handle));
  else
    Arguments.push_back(constantBytes(Before.module(), Network));
  Before.leaveIf(Before.ask(entry("predict"), Arguments, IsGeneral || isLarge()), Around.After);
}

void SurrogateRegion::addLayers(Region &R) {
  if (Info.Techniques & MemoTable)
    addTable(R);
  if (Info.Techniques & MemoModel && Results.size() <= model::MostOutputs)
    addModel(R);
}

} // namespace approx
