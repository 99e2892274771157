#include "rewrite/Offers.h"

#include "analysis/Lists.h"
#include "analysis/Workload.h"
#include "approx/Surrogates.h"
#include "ast/CanonicalLoop.h"
#include "rewrite/ArrayHooks.h"
#include "rewrite/Items.h"

using namespace clang;

namespace approx {
namespace {

class Survey {
public:
  Survey(const Directive &D, const Builder &Build, Diagnostics &Diags)
      : D(D), Build(Build), Diags(Diags) {}

  bool canReplay(uint32_t Technique, Stmt *Body, Ancestors Holders, bool IsIteration,
                 llvm::function_ref<bool(const Lists &)> Suits = {}) const {
    return Diags.attempt(techniqueNames(Technique).front(), [&] {
      if (Stmt *Jump = findJumpOut(Body, IsIteration))
        return Diags.report(Jump->getBeginLoc(), Diag::JumpOut, "memoized");
      Directive Trial = D;
      Trial.Techniques = Technique;
      Lists Listed(Trial, {Body, &Trial}, Holders, Build, Diags);
      return hasNoSideEffects(Listed, "memoized") && Listed.addReplayed(Technique) &&
             canWrite(Listed, Technique == Every ? Room::Unlimited : Room::PerThread) &&
             (!Suits || Suits(Listed));
    });
  }

  bool canPerforate(const LoopNest &Nest, Offers &Found) const {
    return Diags.attempt("perfo", [&] {
      const auto Variables = Nest.perforatedVariables(D, Build, Diags);
      if (!Variables)
        return false;
      if (!Nest.IsShared && !hasRandomAccess(Nest))
        return Diags.report(D.Location, Diag::NotCanonical, "its iterator is not random-access");
      Directive Trial = D;
      Trial.Values[field::Fill] = double(FillKind::Zero);
      Lists Listed(Trial, {Nest.body(), &Trial, Variables->Locals}, Nest.holdersOfBody(), Build,
                   Diags);
      FillKind Allowed = FillKind::None;
      Found.CanFill =
          Listed.addFilled(Variables->Counters, Allowed) && canWrite(Listed, Room::PerThread);
      const Lists::Staleness Stale = Listed.stalenessOf(Variables->Counters);
      // `fill(none)` is the user's word that stale values are right.
      Found.MustFill = !D.HasFill && Stale != Lists::Staleness::None;
      return !Found.MustFill || (Found.CanFill && Stale == Lists::Staleness::Fillable) ||
             (hasNoSideEffects(Listed, "perforated") &&
              Diags.report(D.Location, Diag::BadClause,
                           "no fill can rebuild all that a skipped iteration writes; 'auto "
                           "fill(none)' accepts stale values"));
    });
  }

  bool canIdle(const LoopNest &Nest) const {
    return Diags.attempt("idle", [&] {
      const std::optional<IdleLoop> Found = IdleLoop::find(D, Nest, Build, Diags);
      return Found && (Found->OpenCalls.empty() ||
                       Diags.report(Found->OpenCalls.front().Where, Diag::CannotIdle,
                                    Found->OpenCalls.front().What));
    });
  }

private:
  const Directive &D;
  const Builder &Build;
  Diagnostics &Diags;

  Expr *someSite() const { return Build.bytes(""); }

  bool hasNoSideEffects(const Lists &Listed, StringRef Kind) const {
    const std::vector<SideEffect> &Effects = Listed.accesses().SideEffects;
    return Effects.empty() ||
           Diags.report(Effects.front().Where, Diag::SideEffect, Kind, Effects.front().What);
  }

  bool canWrite(const Lists &Listed, Room Available) const {
    SmallVector<Stmt *> Unused;
    return writeItems(Listed.entries(), Available, someSite(), Build, Diags, Unused);
  }

  bool hasRandomAccess(const LoopNest &Nest) const {
    const auto Loop =
        std::get<CanonicalLoop>(CanonicalLoop::analyze(Nest.Outside[Nest.Loops.front()], Build));
    return !Loop.Counter->getType()->isRecordType() ||
           Build.overloaded(BO_Sub, Loop.Bound, Loop.CounterUse);
  }
};

} // namespace

bool canStore(const Directive &D, Stmt *Whole, const Builder &Build, Diagnostics &Diags) {
  SmallVector<Stmt *> Unused;
  const OMPExecutableDirective *Mapping = mappingConstruct(Whole);
  return Mapping && Mapping->hasClausesOfKind<OMPMapClause>() && Diags.attempt("storage", [&] {
    return writeStoredArrays(D, Whole, Build.bytes(""), Build, Diags, Unused);
  });
}

SurrogateOffers findSurrogates(const Directive &D, Stmt *Body, Ancestors Holders, bool IsIteration,
                               const Builder &Build, Diagnostics &Diags) {
  SurrogateOffers Found;
  for (const uint32_t Kind : {MemoTable, MemoModel}) {
    const auto Suits = [&](const Lists &Listed) {
      const auto [Reals, Integers] = Listed.varyingInputs();
      Found.HasFewInputs = Reals <= table::MostAxes && !Integers;
      if (Kind == MemoTable && Integers)
        return Diags.report(D.Location, Diag::BadClause, "an integer input varies");
      return Reals + Integers <= (Kind == MemoTable ? table::MostVarying : model::MostInputs) ||
             Diags.report(D.Location, Diag::BadClause,
                          Twine(Reals + Integers).str() + " inputs vary");
    };
    if (Survey(D, Build, Diags).canReplay(Kind, Body, Holders, IsIteration, Suits))
      Found.Techniques |= Kind;
  }
  return Found;
}

Offers findOffers(const Directive &D, Ancestors Outside, const LoopNest *Nest, bool MayPerforate,
                  const Builder &Build, Diagnostics &Diags) {
  Offers Found;
  const Survey Ask(D, Build, Diags);
  Stmt *Region = D.Marker->getElse();
  if (D.IsPart)
    return {findSurrogates(D, Region, Outside, false, Build, Diags).Techniques};
  const OMPExecutableDirective *Mapping = Nest ? nullptr : mappingConstruct(Region);
  // Under -fapprox-auto each kernel has a directive of its own, and the host's code stays exact.
  if (!Mapping || (!Mapping->isStandaloneDirective() && !D.IsImplicit))
    Found.Techniques |= Arithmetic;
  if (Mapping || D.Shape == Form::Function)
    return Found;
  if (Nest && MayPerforate && Ask.canPerforate(*Nest, Found))
    Found.Techniques |= Perfo;
  if (Nest && Nest->Construct && MayPerforate && Ask.canIdle(*Nest))
    Found.Techniques |= Idle;
  if (Nest && Nest->openLaunchNumbers(Build))
    Found.Techniques |= LaunchShape;

  // As when they are written: memo governs an OpenMP loop's iterations, but all of another loop.
  const bool Iterates = Nest && Nest->Construct, HasWhole = !Nest || Nest->Wrapper;
  Stmt *Whole = Nest && HasWhole ? Nest->whole() : Region;
  const Ancestors Holders = Nest && HasWhole ? Nest->holdersOfWhole() : Outside;
  for (const uint32_t Kind : {MemoOut, MemoIn})
    if (Iterates ? Ask.canReplay(Kind, Nest->body(), Nest->holdersOfBody(), Nest->body() == Region)
                 : Ask.canReplay(Kind, Whole, Holders, false))
      Found.Techniques |= Kind;
  if (Stmt *Body = Iterates ? Nest->body() : Whole;
      costOf(Body, Build.Sema) >= LeastSurrogateCost) {
    const SurrogateOffers Fitted =
        findSurrogates(D, Body, Iterates ? Nest->holdersOfBody() : Holders,
                       Iterates && Body == Region, Build, Diags);
    Found.Techniques |= Fitted.Techniques;
    Found.MayHaveParts = !(Fitted.Techniques & MemoTable) || !Fitted.HasFewInputs;
  }
  // One statement has one set of items, and `every` on the host keeps its own differently.
  if (HasWhole && (Iterates || !(Found.Techniques & AnyMemo)) &&
      !runsOnDevice(Holders, Build.owner()) &&
      (!Nest || Diags.attempt("every", [&] { return Nest->allowsEvery(D, Diags); })) &&
      Ask.canReplay(Every, Whole, Holders, false))
    Found.Techniques |= Every;
  return Found;
}

} // namespace approx
