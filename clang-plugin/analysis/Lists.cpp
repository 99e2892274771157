#include "analysis/Lists.h"

using namespace clang;

namespace approx {

Lists::Lists(const Directive &D, const AccessQuery &Query, Ancestors Outside, const Builder &Build,
             Diagnostics &Diags)
    : D(D), Region(Query.Region), Outside(Outside), Build(Build), Diags(Diags),
      Found(findAccesses(Query, Build)) {
  Found.Listed.resize(D.Lists.size());
  // A pointer that was set from another may be what the region touches, under a second name.
  for (ListedPlace &Listed : Found.Listed) {
    const auto IsTouched = [&](const Origin &Object) {
      return llvm::any_of(Found.Footprints,
                          [&](const Footprint &F) { return F.From.overlaps(Object); });
    };
    Listed.IsAlias = !IsTouched(Listed.From) && IsTouched(Listed.Alias);
    if (Listed.IsAlias)
      Listed.From = Listed.Alias;
  }
}

bool Lists::isIn(const Item &Listed, ListKind List) {
  return Listed.List == List || Listed.List == ListKind::InOut;
}

bool Lists::covers(ListKind List, const Footprint &F) const {
  for (const auto &[Listed, Seen] : llvm::zip(D.Lists, Found.Listed)) {
    if (!isIn(Listed, List) || !Seen.From.overlaps(F.From))
      continue;
    // Only two single places can be told apart.
    const bool AreSingle = !Seen.IsAlias && Seen.Place && F.Place && Seen.Place.Extents.empty() &&
                           F.Place.Extents.empty();
    if (!AreSingle || liesWithin(F.Place.Start, Seen.Place.Start, Build.Context) ||
        liesWithin(Seen.Place.Start, F.Place.Start, Build.Context))
      return true;
  }
  return false;
}

bool Lists::outlivesRegion(const Footprint &F) const {
  return !F.From.variable() || isReadLater(F.From.variable(), Region, Outside) ||
         (F.IsInput && F.IsAssigned);
}

bool Lists::isOnlyAddedTo(const Origin &Object) const {
  bool Added = false;
  for (const Footprint &F : Found.Footprints) {
    if (F.From.Depth < Object.Depth || !F.From.overlaps(Object))
      continue;
    if (!F.isIncrement())
      return false;
    Added = true;
  }
  return Added;
}

bool Lists::isScratch(const Footprint &F) const {
  const auto Same = llvm::make_filter_range(Found.Footprints, [&](const Footprint &Other) {
    return Other.From.Depth == F.From.Depth && Other.From.overlaps(F.From);
  });
  return F.From.Depth > 0 && Same.begin()->IsAssigned && !Same.begin()->IsInput &&
         llvm::any_of(Same, std::mem_fn(&Footprint::IsLoaded));
}

bool Lists::varies(const Footprint &F) const {
  const auto Varies = [&](const Origin &Loaded) {
    return Loaded.variable() && variesBetweenVisits(Loaded.variable(), Outside);
  };
  return Varies(F.From) || llvm::any_of(F.Address, Varies);
}

bool Lists::addListed(size_t Index, unsigned Roles, bool AsWritten) {
  const Item &Listed = D.Lists[Index];
  if (Listed.Length && Build.constant(Listed.Length).value_or(1) < 1)
    return Diags.report(Listed.Length->getBeginLoc(), Diag::BadLength);
  if (Roles != Key && Listed.Start->getType().isConstant(Build.Context))
    return Diags.report(Listed.Start->getBeginLoc(), Diag::NotWritable);
  const Section Place = AsWritten ? sectionOf(Listed, Build) : Found.Listed[Index].Place;
  if (!Place)
    return Diags.report(Listed.Start->getBeginLoc(), Diag::CannotPlace, text(Listed.Start));
  Entries.push_back({Place, Roles, Listed.Start});
  return true;
}

bool Lists::addInferred(const Footprint &F, unsigned Roles, StringRef List) {
  Inferred = true;
  Expr *Access = Roles == Key ? F.Where : F.WhereWritten;
  // `every` runs on the host round whole kernels, whose own bounds tests say nothing of its
  // sections.
  const bool MayBeOutOfBounds = F.IsFenced && (Roles == Filled || !D.has(Every));
  if (!F.Place || MayBeOutOfBounds)
    return Diags.report(Access->getBeginLoc(), Diag::CannotInfer, List,
                        (F.Place ? "the region tests whether to touch '"
                                 : "it is not known beforehand where the region touches '") +
                            text(Access) + "'");
  Entries.push_back({F.Place, Roles, Access});
  return true;
}

// HPAC's programs, known by a `memo` without numbers, call such functions of other files. A
// surrogate is checked against the region's own results.
bool Lists::trusts(const FunctionDecl &Callee) const {
  return (D.FromEnvironment >> field::Threshold & 1 || (D.has(Surrogate) && !D.has(Auto))) &&
         isGiven(ListKind::Out) && Callee.getReturnType()->isArithmeticType() &&
         !Callee.isVariadic() && llvm::all_of(Callee.parameters(), [](const ParmVarDecl *P) {
           return P->getType()->isArithmeticType();
         });
}

bool Lists::checkSideEffects(StringRef Kind, bool AllowsOpaque) {
  for (const SideEffect &Effect : Found.SideEffects)
    if (!Effect.Undefined && !(AllowsOpaque && (StringRef(Effect.What).contains("indirect") ||
                                                Effect.What == "an allocation")))
      return Diags.report(Effect.Where, Diag::SideEffect, Kind, Effect.What);
  return true;
}

const Footprint *Lists::findLostUpdate(bool MayUpdate) const {
  for (const Footprint &F : Found.Footprints) {
    const bool IsRestored = MayUpdate && (!isGiven(ListKind::Out) || covers(ListKind::Out, F));
    const bool FeedsBack = llvm::any_of(Found.Footprints, [&](const Footprint &Other) {
      return Other.IsInput && Other.From.Depth == F.From.Depth && Other.From.overlaps(F.From);
    });
    if (F.isWritten() && FeedsBack && !IsRestored && !isExchange(F))
      return &F;
  }
  return nullptr;
}

bool Lists::checkRepeatable(bool MayUpdate) {
  if (Found.Barrier.isValid())
    return Diags.report(Found.Barrier, Diag::UnsafeToRepeat, "it holds a barrier");
  const Footprint *Lost = findLostUpdate(MayUpdate);
  return !Lost || Diags.report(Lost->WhereWritten->getBeginLoc(), Diag::UnsafeToRepeat,
                               "it updates '" + text(Lost->WhereWritten) + "'");
}

bool Lists::addOutputs(uint32_t Techniques) {
  const bool IsAround = D.Marker->getElse() != Region;
  const unsigned KeyIfWanted = Techniques & Keyed ? Key : 0;
  if (!isGiven(ListKind::Out)) {
    for (const Footprint &F : Found.Footprints) {
      // What only some paths write may come out as it went in.
      const unsigned Roles = F.isIncrement()         ? Result | Increment
                             : F.IsWrittenOnAllPaths ? Result
                                                     : Result | KeyIfWanted;
      if (F.isWritten() && outlivesRegion(F) && !(Techniques & Surrogate && isExchange(F)) &&
          !addInferred(F, Roles, "out"))
        return false;
    }
    return true;
  }

  const bool Replays = Techniques & (AnyMemo | Every);
  const bool SeesAll = Found.SideEffects.empty();
  for (const auto &[Index, Listed] : llvm::enumerate(D.Lists)) {
    if (!isIn(Listed, ListKind::Out))
      continue;
    const Origin &From = Found.Listed[Index].From;
    const bool IsWritten = llvm::any_of(Found.Footprints, [&](const Footprint &F) {
      return F.isWritten() && (F.From.overlaps(From) || F.From.Path.empty());
    });
    const unsigned Roles = isOnlyAddedTo(From)              ? Result | Increment
                           : Listed.List == ListKind::InOut ? Result | KeyIfWanted
                                                            : Result;
    if (!addListed(Index, Roles, !IsAround))
      return false;
    if (Replays && SeesAll && !IsWritten && !From.Path.empty())
      Diags.report(Listed.Start->getBeginLoc(), Diag::UnwrittenOutput, text(Listed.Start));
  }
  // One warning is enough for all the elements of a local array.
  llvm::SmallPtrSet<const VarDecl *, 4> Named;
  for (const Footprint &F : Found.Footprints)
    if (Replays && F.isWritten() && !F.From.Path.empty() && !covers(ListKind::Out, F) &&
        !(Techniques & Every && isScratch(F)) &&
        (!F.From.variable() || (isReadLater(F.From.variable(), Region, Outside) &&
                                Named.insert(F.From.variable()).second)))
      Diags.report(F.WhereWritten->getBeginLoc(), Diag::MissingOutput, text(F.WhereWritten));
  return true;
}

/// An array through which a team's threads pass values to one another.
bool Lists::isExchange(const Footprint &F) const {
  const VarDecl *Variable = F.From.variable();
  return Found.Barrier.isValid() && Variable && Variable->getType()->isArrayType() &&
         !isReadLater(Variable, Region, Outside) &&
         llvm::any_of(Found.Footprints, [&](const Footprint &Other) {
           return Other.IsAssigned && Other.From.variable() == Variable;
         });
}

bool Lists::checkFittable(uint32_t Techniques) {
  for (const Entry &E : Entries)
    if (E.Roles & Increment && Found.Barrier.isValid())
      return Diags.report(E.Spelling->getBeginLoc(), Diag::TeamAdds, text(E.Spelling));
  const Footprint *Lost = Techniques & MemoTable ? findLostUpdate(true) : nullptr;
  return !Lost || Diags.report(Lost->WhereWritten->getBeginLoc(), Diag::UnsafeToTabulate,
                               text(Lost->WhereWritten));
}

Lists::VaryingInputs Lists::varyingInputs() const {
  VaryingInputs Counted;
  for (const Footprint &F : Found.Footprints) {
    if (!F.IsInput || F.isIncrement() || !varies(F) || isExchange(F) ||
        (D.has(ListKind::In) && !covers(ListKind::In, F)))
      continue;
    int64_t Count = 1;
    for (const Extent &Along : F.Place.Extents)
      Count *= std::min<int64_t>(Build.constant(Along.Count).value_or(1), MaxScalars);
    if (!F.Where->getType()->isIntegralOrEnumerationType())
      Counted.Reals += Count;
    else if (Found.Barrier.isInvalid())
      Counted.Integers += Count;
  }
  return Counted;
}

bool Lists::leaderUsesResults() const {
  return llvm::all_of(Entries, [&](const Entry &E) {
    const VarDecl *Variable = variableOf(E.Place.Start);
    return !(E.Roles & Result) ||
           (Variable && !isReadLater(Variable, Region, Outside, Readers::NotLeader));
  });
}

bool Lists::addKeys(uint32_t Techniques) {
  for (const auto &[Index, Listed] : llvm::enumerate(D.Lists))
    if (Listed.List == ListKind::In && !addListed(Index, Key, D.Marker->getElse() == Region))
      return false;
  for (const Footprint &F : Found.Footprints) {
    if (!F.IsInput || F.isIncrement() || covers(ListKind::In, F) ||
        (!(Techniques & MemoIn) && isExchange(F)))
      continue;
    if (D.has(ListKind::In)) {
      // A team's threads tell one another apart by their numbers.
      const bool IsNumber =
          Techniques & Surrogate && Found.Barrier.isValid() && isThreadNumber(F.Where);
      if (varies(F) && !IsNumber)
        Diags.report(F.Where->getBeginLoc(), Diag::MissingInput, text(F.Where));
      if (Techniques & Surrogate && !varies(F) && F.Place && F.Place.Extents.empty() &&
          !F.IsFenced && F.Place.Start->getType()->isArithmeticType())
        Entries.push_back({F.Place, Parameter, F.Where});
      else
        HasUnlisted |= !IsNumber;
      continue;
    }
    const auto Twin = llvm::find_if(
        Entries, [&](const Entry &E) { return F.Place && E.Place.Start == F.Place.Start; });
    if (Twin != Entries.end())
      Twin->Roles |= Key;
    else if (!addInferred(F, Key, "in"))
      return false;
  }
  return true;
}

bool Lists::addReplayed(uint32_t Techniques) {
  const bool Replays = Techniques & (AnyMemo | Every);
  // With its outputs named, `every` may stand on a call of a solver from another file.
  const bool AllowsOpaque = Techniques == Every && isGiven(ListKind::Out);
  if (!checkSideEffects(Replays ? "memoized" : "guarded", AllowsOpaque))
    return false;
  if (Found.Launch.isValid() && !(Techniques & Every))
    return Diags.report(Found.Launch, Diag::SideEffect, Replays ? "memoized" : "guarded",
                        "a kernel launch; put the directive on the kernel's loop");
  if (!addOutputs(Techniques) || (Techniques & Keyed && !addKeys(Techniques)))
    return false;
  if (llvm::none_of(Entries, [](const Entry &E) { return E.Roles & Result; }))
    return Diags.report(D.Location, Diag::NoOutputs,
                        Techniques & Every ? "every"
                        : Replays          ? "memo"
                                           : "tolerance");
  return (!(Techniques & Surrogate) || checkFittable(Techniques)) &&
         (!(Techniques & Guard) || checkRepeatable(true));
}

void Lists::warnOfStaleValues(ArrayRef<const VarDecl *> Counters) {
  for (const Footprint &F : Found.Footprints) {
    // What a library call writes, such as the end of a container, is no element of an output.
    if (!F.IsAssigned || !outlivesRegion(F) ||
        (F.Place ? dependenceOn(Counters, F.Place.Start) == Dependence::None
                 : F.From.Path.empty() || F.IsInLibrary))
      continue;
    Diags.report(F.WhereWritten->getBeginLoc(), Diag::StaleValues, text(F.WhereWritten));
    return;
  }
}

Lists::Staleness Lists::stalenessOf(ArrayRef<const VarDecl *> Counters) const {
  if (!Found.SideEffects.empty())
    return Staleness::Lasting;
  Staleness Worst = Staleness::None;
  for (const Footprint &F : Found.Footprints) {
    if (!F.isWritten() || !outlivesRegion(F) ||
        (F.Place && dependenceOn(Counters, F.Place.Start) == Dependence::None))
      continue;
    const bool IsFilled = F.IsAssigned && (!isGiven(ListKind::Out) || covers(ListKind::Out, F));
    Worst = std::max(Worst, IsFilled ? Staleness::Fillable : Staleness::Lasting);
  }
  return Worst;
}

bool Lists::addFilled(ArrayRef<const VarDecl *> Counters, FillKind &Allowed) {
  if (!D.HasFill)
    warnOfStaleValues(Counters);
  const bool IsAsked = D.fill() != FillKind::None;
  const auto Moves = [&](const Section &Place) {
    return dependenceOn(Counters, Place.Start) != Dependence::None;
  };
  // Unasked, the listed outputs are still compiled in, for a configuration to fill.
  for (const auto &[Index, Listed] : llvm::enumerate(D.Lists)) {
    const Section &Place = Found.Listed[Index].Place;
    if (!isIn(Listed, ListKind::Out) || (!IsAsked && !(Place && Moves(Place))))
      continue;
    if (Place && !Moves(Place) && isOnlyAddedTo(Found.Listed[Index].From))
      continue;
    if (Place && !Moves(Place))
      return Diags.report(Listed.Start->getBeginLoc(), Diag::SameInEachIteration,
                          text(Listed.Start));
    if (!addListed(Index, Filled, !Place))
      return false;
  }
  for (const Footprint &F :
       IsAsked && !isGiven(ListKind::Out) ? ArrayRef(Found.Footprints) : ArrayRef<Footprint>())
    if (F.IsAssigned && (!F.Place || Moves(F.Place)) && outlivesRegion(F) &&
        !addInferred(F, Filled, "out"))
      return false;
  for (const Footprint &F : IsAsked ? ArrayRef(Found.Footprints) : ArrayRef<Footprint>()) {
    if (!F.isWritten() || (F.Place && !Moves(F.Place)) || !outlivesRegion(F))
      continue;
    if (Entries.empty())
      return Diags.report(F.WhereWritten->getBeginLoc(), Diag::OnlyUpdates, text(F.WhereWritten));
    if (D.has(Guard) && isGiven(ListKind::Out) && !covers(ListKind::Out, F))
      Diags.report(F.WhereWritten->getBeginLoc(), Diag::CheckWrites, text(F.WhereWritten));
  }
  if (Entries.empty())
    return !IsAsked || Diags.report(D.Location, Diag::NoOutputs, "fill");

  Allowed = FillKind::Linear;
  for (const Entry &E : Entries) {
    if (dependenceOn(Counters, E.Place.Start) == Dependence::Affine)
      continue;
    if (D.fill() > FillKind::Zero)
      return Diags.report(E.Spelling->getBeginLoc(), Diag::NotAffine,
                          D.fill() == FillKind::Linear ? "linear" : "nearest");
    Allowed = FillKind::Zero;
  }
  return !D.has(Guard) || (checkSideEffects("guarded", false) && checkRepeatable(false));
}

bool Lists::addRescaled(const OMPLoopDirective *Construct) {
  const OpenMPDirectiveKind Kind = Construct ? kindOf(Construct) : llvm::omp::OMPD_simd;
  for (const auto &[Index, Listed] : llvm::enumerate(D.Lists)) {
    if (Listed.List != ListKind::Rescale)
      continue;
    if (!isOnlyAddedTo(Found.Listed[Index].From))
      return Diags.report(Listed.Start->getBeginLoc(), Diag::NotOnlyAdded);
    const ValueDecl *Sum = rootOf(Listed.Start);
    const auto Reduces = [&](Stmt *Outer) {
      const auto *Reducer = dyn_cast<OMPExecutableDirective>(Outer);
      return Reducer && llvm::any_of(listedIn<OMPReductionClause>(Reducer),
                                     [&](const Expr *E) { return rootOf(E) == Sum; });
    };
    const VarDecl *Variable = Found.Listed[Index].From.variable();
    // A variable declared inside the parallel region is each thread's own.
    const bool IsOwn = Variable && Variable->hasLocalStorage() &&
                       !isOpenMPParallelDirective(Kind) && !isOpenMPTeamsDirective(Kind) &&
                       variesBetweenVisits(Variable, Outside);
    if (Kind != llvm::omp::OMPD_simd && !IsOwn && llvm::none_of(Outside, Reduces))
      return Diags.report(Listed.Start->getBeginLoc(), Diag::RescaleShared, text(Listed.Start));
    if (!addListed(Index, Rescaled, true))
      return false;
  }
  return true;
}

} // namespace approx
