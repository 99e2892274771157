#include "Offers.h"

#include "CanonicalLoop.h"
#include "Lists.h"
#include "Storage.h"

using namespace clang;

namespace approx {
namespace {

class Survey {
public:
  Survey(const Directive &D, const Builder &Build, Diagnostics &Diags)
      : D(D), Build(Build), Diags(Diags) {}

  bool canReplay(uint32_t Technique, Stmt *Body, Ancestors Holders, bool IsIteration) const {
    Directive Trial = D;
    Trial.Techniques = Technique;
    Lists Listed(Trial, {Body, &Trial}, Holders, Build, Diags);
    return !findJumpOut(Body, IsIteration) && Listed.accesses().SideEffects.empty() &&
           Listed.addReplayed(Technique) &&
           canWrite(Listed, Technique == Every ? Room::Unlimited : Room::PerThread);
  }

  void offerPerforation(const LoopNest &Nest, Offers &Found) const {
    const auto Variables = Nest.perforatedVariables(D, Build, Diags);
    if (!Variables || (!Nest.IsShared && !hasRandomAccess(Nest)))
      return;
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
    if (!Found.MustFill || (Found.CanFill && Stale == Lists::Staleness::Fillable))
      Found.Techniques |= Perfo;
  }

  bool canStore(Stmt *Region) const {
    SmallVector<Stmt *> Unused;
    return writeStoredArrays(D, Region, someSite(), Build, Diags, Unused);
  }

private:
  const Directive &D;
  const Builder &Build;
  Diagnostics &Diags;

  Expr *someSite() const { return Build.bytes(""); }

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

Offers findOffers(const Directive &D, Ancestors Outside, const LoopNest *Nest, bool MayPerforate,
                  const Builder &Build, Diagnostics &Diags) {
  Offers Found;
  Diags.quietly([&] {
    const Survey Ask(D, Build, Diags);
    Stmt *Region = D.Marker->getElse();
    const OMPExecutableDirective *Mapping = Nest ? nullptr : mappingConstruct(Region);
    if (Mapping && Ask.canStore(Region))
      Found.Techniques |= Storage;
    if (!Mapping || !Mapping->isStandaloneDirective())
      Found.Techniques |= Arithmetic;
    if (Mapping || D.Shape == Form::Function)
      return true;
    if (Nest && MayPerforate)
      Ask.offerPerforation(*Nest, Found);

    // As when they are written: memo governs an OpenMP loop's iterations, but all of another loop.
    const bool Iterates = Nest && Nest->Construct, HasWhole = !Nest || Nest->Wrapper;
    Stmt *Whole = Nest && HasWhole ? Nest->whole() : Region;
    const Ancestors Holders = Nest && HasWhole ? Nest->holdersOfWhole() : Outside;
    for (const uint32_t Kind : {MemoOut, MemoIn})
      if (Iterates
              ? Ask.canReplay(Kind, Nest->body(), Nest->holdersOfBody(), Nest->body() == Region)
              : Ask.canReplay(Kind, Whole, Holders, false))
        Found.Techniques |= Kind;
    // One statement has one set of items, and `every` on the host keeps its own differently.
    if (HasWhole && (Iterates || !(Found.Techniques & Memo)) &&
        !runsOnDevice(Holders, Build.owner()) && (!Nest || Nest->allowsEvery(D, Diags)) &&
        Ask.canReplay(Every, Whole, Holders, false))
      Found.Techniques |= Every;
    return true;
  });
  return Found;
}

} // namespace approx
