// Markers and wrappers are changed in place, since an OpenMP region holds its statement twice.
#include "rewrite/Rewriter.h"

#include "analysis/Lists.h"
#include "rewrite/Arithmetic.h"
#include "rewrite/ArrayHooks.h"
#include "rewrite/Items.h"
#include "rewrite/LoopHooks.h"
#include "rewrite/Offers.h"
#include "rewrite/Parts.h"
#include "rewrite/SiteDescription.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

class Rewriter : PlacedDirective {
public:
  Rewriter(Directive &D, const Surroundings &Around, Unit &File)
      : PlacedDirective(D, Around, File) {}

  void run() {
    // What the user did not write draws no diagnostic, and leaves the code as it was.
    if (D.IsImplicit && D.has(Auto) && !Diags.attempt("anything", [&] { return findShape(); }))
      return settle(Region);
    if (!(D.IsImplicit && D.has(Auto)) && !findShape())
      return;
    if (D.has(Auto))
      offer();
    if (D.IsImplicit && D.Techniques == Auto)
      return settle(Region);
    if (D.has(Idle) && !findIdleLoop())
      return;
    if (D.has(LaunchShape) && !checkLaunch())
      return;
    Described.complete();
    const llvm::SaveAndRestore Quiet(Diags.HidesWarnings, D.IsImplicit && D.has(Auto));
    Stmt *Rewritten = D.has(Selection) ? rewriteChoice()
                      : Nest           ? rewriteLoop()
                                       : rewriteStatement();
    if (!Rewritten)
      return;
    if (!D.IsPart && runsOnDevice(Outside, Around.Owner))
      markParts(D, Region, Outside, MayHaveParts, Build, File);
    if (D.has(Precision | Shield) && !D.has(Auto))
      File.HaveOwnFormat.insert(D.Marker);
    settle(Rewritten);
    if (D.has(Selection) && !D.Selected)
      Diags.report(D.Location, Diag::Offered, D.Name,
                   llvm::join(llvm::make_second_range(D.Options), ", "));
    else if (D.has(Auto))
      Diags.report(D.Location, Diag::Offered, D.Name,
                   llvm::join(techniqueNames(D.Techniques & ~Auto), ", "));
    else if (!D.has(Shield))
      Diags.report(D.Location, Diag::Applied, D.Name, D.Text);
  }

private:
  SiteDescription Described{*this};
  bool MayHaveParts = false;

  bool findShape() {
    if (D.Shape == Form::Function)
      takeRestOfFunction();
    if (isa<DeclStmt>(Region))
      return Diags.report(D.Location, Diag::OnDeclaration);
    if (llvm::any_of(Outside, llvm::IsaPred<OMPCanonicalLoop>))
      return Diags.report(D.Location, Diag::IrBuilder);
    if (Stmt *Jump = findJumpIn(Region, Outside))
      return Diags.report(Jump->getBeginLoc(), Diag::JumpIn);
    // The lexer runs ahead of Sema, and may take the loop after a kernel for one inside it.
    if (D.IsImplicit && !runsOnDevice(Outside, Around.Owner) && !mappingConstruct(Region))
      return false;
    if (D.Shape == Form::Loop)
      return (Nest = LoopNest::find(D, Outside, Build.Context.getLangOpts(), Diags)).has_value();
    if (const auto *Own = llvm::find_if(Outside, [&](Stmt *S) { return D.ownsWrapper(S); });
        Own != Outside.end())
      KernelWrapper = Own - Outside.begin();
    return true;
  }

  bool findIdleLoop() {
    if (isPerforated())
      return Diags.report(D.Location, Diag::CannotIdle, "'perfo'");
    if (!(Idling = IdleLoop::find(D, *Nest, Build, Diags)))
      return false;
    for (const SideEffect &Call : Idling->OpenCalls)
      File.OpenCalls.push_back({Call, "skipped", false});
    return true;
  }

  bool checkLaunch() const {
    const uint32_t Open = Nest ? Nest->openLaunchNumbers(Build) : 0;
    return (Open && (Open & Descriptor::HasOpenTeams || D.Values[field::Teams] == 0) &&
            (Open & Descriptor::HasOpenThreads || D.Values[field::Threads] == 0)) ||
           Diags.report(D.Location, Diag::LaunchNotOpen);
  }

  /// Code generation takes the first branch of `if !consteval`, and constant evaluation the second.
  void settle(Stmt *Rewritten) {
    const auto *Function = dyn_cast<FunctionDecl>(Around.Owner);
    D.Marker->setStatementKind(IfStatementKind::ConstevalNegated);
    D.Marker->setThen(Rewritten);
    D.Marker->setElse(Function && Function->isConstexpr() && !isLambdaCallOperator(Function)
                          ? Region
                          : Build.block({}));
  }

  /// Makes the directive read as if it named all that `auto` may offer.
  void offer() {
    const Offers Found =
        findOffers(D, Outside, Nest ? &*Nest : nullptr, Nest && !isPerforated(), Build, Diags);
    D.Techniques |= Found.Techniques | (canStore(D, whole(), buildWhole(), Diags) ? Storage : Auto);
    D.Values[field::History] = D.Values[field::TableSize] = EnvironmentSizeRoom;
    D.Values[field::Fill] = double(Found.CanFill ? FillKind::Zero : FillKind::None);
    D.HasFill = true;
    if (!Found.CanFill && !D.has(AnyMemo | Every))
      llvm::erase_if(D.Lists, [](const Item &Listed) { return Listed.List < ListKind::Rescale; });
    MayHaveParts = Found.MayHaveParts;
    Described.Compiled.LeastFill = Found.MustFill ? FillKind::Zero : FillKind::None;
  }

  void takeRestOfFunction() {
    auto *Body = cast<CompoundStmt>(Outside.back());
    const MutableArrayRef<Stmt *> Rest(std::next(llvm::find(Body->body(), D.Marker)),
                                       Body->body_end());
    Region = Build.block(Rest);
    D.Marker->setElse(Region);
    for (Stmt *&Moved : Rest)
      Moved = Build.block({});
  }

  Participants arrivalAt(const Accesses &Found, Ancestors Holders) const {
    if (Found.Barrier.isValid())
      return Participants::Lockstep;
    const Participants Known = participantsOf(Holders);
    if (D.choice<VoteLevel>(field::Level) != VoteLevel::Team)
      return Known == Participants::Team ? Participants::Warp : Known;
    if (Known == Participants::Warp)
      Diags.report(D.Location, Diag::WarpsDecide);
    return Known;
  }

  /// Appends the items that the techniques replay or guard.
  bool listItems(Stmt *Body, RegionInfo &Info, Expr *Site, Ancestors Holders, const Builder &In,
                 SmallVectorImpl<Stmt *> &Into) {
    const bool Replays = Info.Techniques & (AnyMemo | Every);
    const char *Kind = Replays ? "memoized" : "guarded";
    const bool IsIteration = D.Shape == Form::Loop && Body == Region;
    if (Stmt *Jump = findJumpOut(Body, IsIteration))
      return Diags.report(Jump->getBeginLoc(), Diag::JumpOut, Kind);
    Lists Listed(D, {Body, &D}, Holders, In, Diags);
    if (!Listed.addReplayed(Info.Techniques))
      return false;
    for (const SideEffect &Call : Listed.accesses().SideEffects)
      if (Call.Undefined && !Listed.trusts(*Call.Undefined) &&
          (Info.Techniques & AnyMemo || !Replays || Listed.hasInferred()))
        File.OpenCalls.push_back({Call, Kind, Listed.hasInferred()});
    if (Replays)
      Info.Arrival = arrivalAt(Listed.accesses(), Holders);
    else if (participantsOf(Holders) == Participants::Alone)
      Info.Arrival = Participants::Alone;
    if (Info.Arrival >= Participants::Team) {
      Expr *Null = In.cast(In.integer(0), Site->getType(), CK_NullToPointer);
      Into.push_back(
          In.ifElse(In.call(Hook::Never, {}),
                    In.call(Hook::Barrier, {Null, In.convert(In.integer(0), In.Context.IntTy)})));
    }
    const bool OnHeap = (Info.Techniques & (AnyMemo | Every | Guard)) == Every &&
                        !runsOnDevice(Holders, Around.Owner);
    if (Expr *Trips = Listed.accesses().Trips; Trips && OnHeap && Body != Region)
      Into.push_back(writeTripCount(Trips, Site, In));
    return writeItems(Listed.entries(), OnHeap ? Room::Unlimited : Room::PerThread, Site, In, Diags,
                      Into);
  }

  /// `Body` under these techniques, which do not include perforation. Makes a site if given none.
  Stmt *governed(Stmt *Body, uint32_t Techniques, Ancestors Holders, const Builder &In,
                 Expr *Site = nullptr, bool CountsVisits = true) {
    SmallVector<Stmt *> Parts;
    if (!Site) {
      VarDecl *Variable = In.variable("__approx_site", Described.call(In));
      Parts.push_back(In.declare(Variable));
      Site = In.read(Variable);
    }
    RegionInfo Info = {++File.Instances, uint16_t(Techniques), Participants::Warp, CountsVisits};
    if (Techniques & (AnyMemo | Every | Guard) && !listItems(Body, Info, Site, Holders, In, Parts))
      return nullptr;
    if (Techniques & Storage && !writeStoredArrays(D, Body, Site, In, Diags, Parts))
      return nullptr;
    if (Techniques & Precision) {
      if (Described.Compiled.Written & Precision)
        File.NarrowRegions.push_back({D.Marker, Body, Described.Compiled.Format,
                                      runsOnDevice(Outside, Around.Owner),
                                      D.Values[field::OnlyKernels] != 0, Described.wideNames()});
      if (!markKeptUpdates(D, Body, Holders, In, Diags))
        return nullptr;
    }
    Parts.push_back(In.ifElse(In.call(Hook::Enter, {Site, In.packed(Info)}), In.block({}), Body));
    return In.block(Parts);
  }

  /// Makes the wrapper evaluate the numbers, and then run this.
  void runOnce(Stmt *Whole) {
    for (const Number &Given : D.Numbers)
      if (Given.Temporary)
        Given.Temporary->setInit(Build.fullExpression(Build.call(Hook::Number, Given.Value)));
    auto *Once = cast<ForStmt>(Outside[*wrapper()]);
    Once->setCond(nullptr);
    Once->setInc(nullptr);
    Once->setBody(Build.block({Whole, Build.breakLoop()}));
  }

  Stmt *rewriteChoice() const {
    auto *Pick = cast<BinaryOperator>(Region);
    VarDecl *Site = Build.variable("__approx_site", Described.call(Build));
    return Build.block({Build.declare(Site),
                        BinaryOperator::Create(Build.Context, Pick->getLHS(),
                                               Build.call(Hook::Choose, Build.read(Site)),
                                               BO_Assign, Pick->getType(), Pick->getValueKind(),
                                               OK_Ordinary, D.Location, {})});
  }

  Stmt *rewriteStatement() {
    if (!KernelWrapper)
      return governed(Region, D.Techniques, Outside, Build);
    Stmt *Whole = D.has(Storage)
                      ? governed(whole(), Storage, Outside.take_front(*KernelWrapper + 1),
                                 buildWhole(), nullptr, false)
                      : whole();
    Stmt *Inside = Whole ? governed(Region, D.Techniques & ~Storage, Outside, Build) : nullptr;
    if (Inside)
      runOnce(Whole);
    return Inside;
  }

  Stmt *rewriteLoop() {
    uint32_t EachIteration =
        Nest->Construct || D.has(Perfo) ? D.Techniques & ~(Every | Storage | Auto) : 0;
    if (D.has(Auto) && !Nest->Construct)
      EachIteration &= ~AnyMemo;
    // The host plans the launch of a loop with `idle`.
    const uint32_t Whole = D.Techniques & ~((EachIteration & ~Idle) | Auto);
    if (Whole & Every && !Nest->allowsEvery(D, Diags))
      return nullptr;
    if (Whole && !Nest->Wrapper) {
      Diags.report(D.Location, Diag::StorageNeedsConstruct);
      return nullptr;
    }

    // The whole loop is analysed first, while its iterations are as the user wrote them.
    Stmt *WholeLoop = Nest->Wrapper ? withWrappersHints(Nest->whole()) : nullptr;
    std::optional<Lists> Perforated;
    if (D.has(Perfo) && !listPerforation(Perforated))
      return nullptr;
    for (const size_t Index : Idling ? Nest->Loops : SmallVector<size_t>())
      File.PerforatedLoops.insert(Outside[Index]);
    if (Whole) {
      WholeLoop = governed(WholeLoop, Whole, Nest->holdersOfWhole(),
                           Build.within(Around.Owners[*Nest->Wrapper]), nullptr, !EachIteration);
      if (!WholeLoop)
        return nullptr;
    }
    Stmt *Iteration = EachIteration ? rewriteIteration(EachIteration, Perforated) : Region;
    if (Nest->Wrapper && Iteration)
      runOnce(WholeLoop);
    return Iteration;
  }

  Stmt *withWrappersHints(Stmt *Loop) const {
    SmallVector<const Attr *> Hints(Nest->hintsOfWrapper());
    auto *Hinted = dyn_cast<AttributedStmt>(Loop);
    Stmt *Bare = Hinted ? Hinted->getSubStmt() : Loop;
    if (Hints.empty() || !isLoop(Bare) || isWrapper(Bare))
      return Loop;
    if (Hinted)
      llvm::append_range(Hints, Hinted->getAttrs());
    return AttributedStmt::Create(Build.Context, D.Location, Hints, Bare);
  }

  bool isPerforated() const {
    return llvm::any_of(Nest->Loops,
                        [&](size_t I) { return File.PerforatedLoops.count(Outside[I]); });
  }

  bool listPerforation(std::optional<Lists> &Listed) {
    if (isPerforated())
      return Diags.report(D.Location, Diag::PerforatedTwice);
    for (const size_t Index : Nest->Loops)
      File.PerforatedLoops.insert(Outside[Index]);
    if (Nest->mayRelyOnSchedule())
      Diags.report(D.Location, Diag::StaticNoWait);
    const auto Variables = Nest->perforatedVariables(D, Build, Diags);
    if (!Variables)
      return false;
    Listed.emplace(D, AccessQuery{Nest->body(), &D, Variables->Locals}, Nest->holdersOfBody(),
                   Build, Diags);
    return Listed->addFilled(Variables->Counters, Described.Compiled.Fill) &&
           Listed->addRescaled(Nest->Construct);
  }

  Stmt *rewriteIteration(uint32_t Techniques, const std::optional<Lists> &Perforated) {
    Stmt *Body = Nest->body();
    Stmt *Rewritten = Perforated || Idling
                          ? skipIterations(Body, Techniques,
                                           Perforated ? Perforated->entries() : ArrayRef<Entry>())
                          : governed(Body, Techniques, Nest->holdersOfBody(), Build);
    if (!Rewritten || Body == Region)
      return Rewritten;
    if (auto *Range = dyn_cast<CXXForRangeStmt>(Outside[Nest->Loops.back()]))
      Range->setBody(Rewritten);
    else
      cast<ForStmt>(Outside[Nest->Loops.back()])->setBody(Rewritten);
    return Region;
  }

  Stmt *skipIterations(Stmt *Body, uint32_t Techniques, ArrayRef<Entry> Listed) {
    if (Stmt *Jump = Techniques & Guard ? findJumpOut(Body, true) : nullptr) {
      Diags.report(Jump->getBeginLoc(), Diag::JumpOut, "guarded");
      return nullptr;
    }
    const std::optional<HookedLoop> Loop =
        Nest->IsShared
            ? hookOpenMPLoop(Nest->Construct, Described.call(Build), Build)
            : hookSequentialLoop(Outside[Nest->Loops.front()], Described.call(Build), Build, Diags);
    if (!Loop)
      return nullptr;

    VarDecl *Variable = Build.variable("__approx_site", Loop->Site);
    Expr *Site = Build.read(Variable);
    SmallVector<Stmt *> Parts = {Build.declare(Variable)}, Probe(Loop->Updates);
    SmallVector<Entry> Outputs(Listed);
    const auto *FirstSum =
        llvm::find_if(Outputs, [](const Entry &E) { return E.Roles == Rescaled; });
    if (!writeItems({Outputs.begin(), FirstSum}, Room::PerThread, Site, Build, Diags, Probe) ||
        !writeItems({FirstSum, Outputs.end()}, Room::PerThread, Site, Build, Diags, Parts))
      return nullptr;
    for (const IdleLoop::Reduction &Sum :
         Idling ? ArrayRef(Idling->Reductions) : ArrayRef<IdleLoop::Reduction>())
      Parts.push_back(writeReduction(Sum, Site, Build));
    if (Described.Compiled.Fill != FillKind::None)
      Parts.push_back(Build.ifElse(Build.call(Hook::Probe, Site), Build.block(Probe)));

    if (Techniques & (AnyMemo | Arithmetic | LaunchShape))
      Body =
          governed(Body, Techniques & ~(Perfo | Idle), Nest->holdersOfBody(), Build, Site, false);
    if (!Body)
      return nullptr;
    Parts.push_back(Build.ifElse(Build.call(Hook::Iterate, {Site, Loop->Position, Loop->Trips,
                                                            Build.integer(Loop->Sequential)}),
                                 Build.block({}), Body));
    return Build.block(Parts);
  }
};

} // namespace

void rewriteMarker(IfStmt *Marker, const Surroundings &Around, Unit &File) {
  if (std::optional<Directive> D = Directive::read(Marker, File.Sema.getASTContext(), File.Diags))
    Rewriter(*D, Around, File).run();
}

} // namespace approx
