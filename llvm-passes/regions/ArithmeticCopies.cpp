// A region has one copy of its code for each arithmetic that it may use, and picks one at each
// visit.
#include "precision/Precision.h"
#include "regions/Lowering.h"
#include "support/LoopMarks.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace approx {
namespace {

/// Where it is not chosen, a `precision` still keeps an outer one out. An `auto` does not.
Mode modeFor(const LoweredSite &Site, FloatFormat Format, bool Fast) {
  const bool Speaks = Format != FloatFormat::AsWritten || Site.Source.Compiled.Written & Precision;
  return {Speaks ? std::optional(Format) : std::nullopt, Fast};
}

/// The copies of a region beside the exact one, each with the `arithmeticKey`s that it serves.
SmallVector<std::pair<Mode, SmallVector<uint32_t, 2>>> copiesFor(const LoweredSite &Site) {
  const Descriptor &Compiled = Site.Source.Compiled;
  const bool MayBeFast = Compiled.Techniques & FastMath;
  if (!(Compiled.Techniques & Arithmetic))
    return {};
  if (!Compiled.isGeneral())
    return {
        {modeFor(Site, Compiled.Techniques & Precision ? Compiled.Format : FloatFormat::AsWritten,
                 MayBeFast),
         {arithmeticKey(Compiled.Techniques, Compiled.Format)}}};
  SmallVector<std::pair<Mode, SmallVector<uint32_t, 2>>> Copies;
  if (MayBeFast && (Compiled.Techniques & Auto || !(Compiled.Techniques & Precision)))
    Copies.push_back({modeFor(Site, FloatFormat::AsWritten, true),
                      {arithmeticKey(FastMath, FloatFormat::AsWritten)}});
  for (const FloatFormat Format : AllFormats) {
    if (!(Compiled.Formats & bitOf(Format)))
      continue;
    Copies.push_back({modeFor(Site, Format, false), {arithmeticKey(Precision, Format)}});
    // `math(fast)` only permits, and the rarer formats are not worth two copies.
    if (MayBeFast && (Format == FloatFormat::Float || Format == Compiled.Format))
      Copies.push_back({modeFor(Site, Format, true), {}});
    if (MayBeFast)
      Copies.back().second.push_back(arithmeticKey(Arithmetic, Format));
  }
  for (auto &[Own, Keys] : Copies)
    Own.Optional = !is_contained(Keys, arithmeticKey(Compiled.Written, Compiled.Format));
  return Copies;
}

/// Only host code that launches kernels has a use for `only(kernels)`. Anywhere else it says
/// nothing.
SmallVector<std::pair<Mode, SmallVector<uint32_t, 2>>> confinedCopiesFor(const LoweredSite &Site) {
  auto Copies = copiesFor(Site);
  const Descriptor &Compiled = Site.Source.Compiled;
  for (size_t I = 0, Count = Copies.size(); I < Count; ++I) {
    auto Confined = Copies[I];
    for (uint32_t &Key : Confined.second)
      Key |= OnlyKernelsKey;
    Confined.first.OnlyKernels = true;
    if (Compiled.Traits & Descriptor::LaunchesKernels) {
      (Site.OnlyKernels ? Copies[I] : Confined).first.Optional = true;
      Copies.push_back(Confined);
    } else if (Site.IsInKernel) {
      append_range(Copies[I].second, Confined.second);
    }
  }
  return Copies;
}

/// Copying a region copies the copies of the regions in it, which doubles the code at each level.
/// Where it is nearly all such, this gives the few operations that it still has a say in.
std::optional<SmallVector<Instruction *>> fewOpenOperations(const Region &R) {
  constexpr size_t ManyChoices = 7;
  const auto IsReal = [](const Value *V) { return V->getType()->isFPOrFPVectorTy(); };
  SmallVector<Instruction *> Open;
  size_t Choices = 0, Settled = 0;
  for (BasicBlock *Block : R.blocks())
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallBase>(&I);
      const StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
      Choices += Callee == "__approx_rt_arithmetic";
      const bool Computes =
          Call ? !Callee.starts_with("__approx_") &&
                     (IsReal(&I) || any_of(Call->args(), IsReal) || !codeRunBy(*Call).empty())
               : !isa<PHINode, LoadInst>(I) && !I.isTerminator() &&
                     (IsReal(&I) || any_of(I.operands(), IsReal));
      if (Computes && !Mode::of(I).Format)
        Open.push_back(&I);
      else
        Settled += Computes;
    }
  return Choices >= ManyChoices && Open.size() * 4 <= Settled ? std::optional(Open) : std::nullopt;
}

} // namespace

void shield(const Region &R) {
  markBlocks(R.blocks(), {FloatFormat::AsWritten, false, true}, [](AllocaInst *) { return false; });
}

void addArithmetic(Region &R, const LoweredSite &Site) {
  const SmallPtrSet<BasicBlock *, 16> Inside(R.blocks().begin(), R.blocks().end());
  SmallPtrSet<Instruction *, 16> Seen, Own;
  for (BasicBlock *Block : R.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands()) {
        auto *Variable = dyn_cast<Instruction>(getUnderlyingObject(Operand));
        if (!Variable || !(isa<AllocaInst>(Variable) || isTeamAllocation(*Variable)) ||
            !Seen.insert(Variable).second)
          continue;
        bool OnlyInside = true;
        forEachUse(Variable, [&](Instruction &Use) {
          OnlyInside &= endsOrStartsLife(Use) || Inside.count(Use.getParent());
        });
        if (OnlyInside)
          Own.insert(Variable);
      }

  const Region::Layer Around = R.wrap();
  Value *Key = Emitter(Around.Before).ask("arithmetic", Site.Handle);
  const auto IsOwn = [&](AllocaInst *Variable) { return Own.count(Variable) != 0; };
  const auto AddCopies = [&](BasicBlock *Before,
                             function_ref<SmallVector<BasicBlock *>()> Duplicate) {
    SwitchInst *Choice = Emitter(Before).CreateSwitch(Key, Before->getSingleSuccessor());
    Before->getTerminator()->eraseFromParent();
    for (const auto &[Wanted, Keys] : confinedCopiesFor(Site)) {
      const SmallVector<BasicBlock *> Copy = Duplicate();
      markBlocks(Copy, Wanted, IsOwn);
      markLoops(Copy, QuietLoop);
      for (Instruction *Variable : Own)
        if ((Wanted.words() || Site.isSettled()) && !Wanted.OnlyKernels &&
            !Inside.count(Variable->getParent()))
          Mode{Wanted.Format}.applyTo(*Variable);
      for (const uint32_t Served : Keys)
        Choice->addCase(ConstantInt::get(Type::getInt64Ty(Choice->getContext()), Served),
                        Copy.front());
    }
  };

  SmallVector<BasicBlock *> AsWritten(R.blocks());
  if (const auto Open = fewOpenOperations(R)) {
    for (Instruction *I : *Open) {
      const Fork Own(*I);
      AddCopies(Own.Before, [&] { return SmallVector<BasicBlock *>{Own.duplicate()}; });
      AsWritten.append({I->getParent(), Own.After});
    }
  } else {
    AddCopies(Around.Before, [&] { return R.duplicate(); });
  }
  Mode Exact = modeFor(Site, FloatFormat::AsWritten, false);
  Exact.Optional = Site.Source.Compiled.Written & Arithmetic && !Site.MayRunExact;
  markBlocks(AsWritten, Exact, IsOwn);
}

} // namespace approx
