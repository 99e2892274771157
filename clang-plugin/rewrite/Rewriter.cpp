// Markers and wrappers are changed in place, since an OpenMP region holds its statement twice.
#include "rewrite/Rewriter.h"

#include "analysis/Constants.h"
#include "analysis/Lists.h"
#include "analysis/Reals.h"
#include "analysis/Workload.h"
#include "rewrite/Arithmetic.h"
#include "rewrite/ArrayHooks.h"
#include "rewrite/Items.h"
#include "rewrite/LoopHooks.h"
#include "rewrite/Models.h"
#include "rewrite/Offers.h"
#include "rewrite/Parts.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace approx {
namespace {

class Rewriter {
public:
  Rewriter(Directive &D, const Surroundings &Around, Unit &File)
      : D(D), Around(Around), Outside(Around.Statements), File(File), Diags(File.Diags),
        Build(File.Sema, File.Hooks, Around.Owner, D.Location), Region(D.Marker->getElse()) {}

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
    describe();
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
  Directive &D;
  const Surroundings &Around;
  Ancestors Outside;
  Unit &File;
  Diagnostics &Diags;
  const Builder Build;
  Stmt *Region;
  Descriptor Compiled = {};
  std::string Where, Arrays, Variables, Network;
  bool MayHaveParts = false;

  std::optional<LoopNest> Nest;
  std::optional<IdleLoop> Idling;
  /// For the statement of a `target` construct: the wrapper round that, as a place in `Outside`.
  std::optional<size_t> KernelWrapper;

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

  std::optional<size_t> wrapper() const { return Nest ? Nest->Wrapper : KernelWrapper; }
  /// The statement that `storage` would govern, and what builds code round that.
  Stmt *whole() const { return wrapper() ? cast<ForStmt>(Outside[*wrapper()])->getBody() : Region; }
  Builder buildWhole() const { return wrapper() ? Build.within(Around.Owners[*wrapper()]) : Build; }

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
    Compiled.LeastFill = Found.MustFill ? FillKind::Zero : FillKind::None;
  }

  void describe() {
    Where = placeOf(D.Location, Build.Context.getSourceManager());
    if (D.Name.empty())
      D.Name = llvm::sys::path::filename(Where);
    const auto Size = [&](field::Id Field) {
      return D.FromEnvironment >> Field & 1 ? EnvironmentSizeRoom : int32_t(D.Values[Field]);
    };
    // A run of unknown length gets a launch that suits the longer ones.
    const double Prediction = D.Numbers[field::Prediction].Value ? 62 : D.Values[field::Prediction];
    const LangOptions &Language = Build.Context.getLangOpts();
    const auto Choices = [&](uint32_t Technique, FloatFormat Written) -> FormatSet {
      return !D.has(Technique) ? 0 : D.has(Auto) ? EveryNarrowFormat : bitOf(Written);
    };
    if (D.has(Storage))
      Arrays = storedArrayNames(D, whole(), buildWhole());
    Compiled.Techniques = D.Techniques;
    Compiled.History = Size(field::History);
    Compiled.TableSize = Size(field::TableSize);
    Compiled.Visits = visitsNeeded(D.Techniques, D.Values[field::History], Prediction);
    Compiled.Format = D.choice<FloatFormat>(field::Format);
    Compiled.StoredAs = D.choice<FloatFormat>(field::StoredAs);
    Compiled.Formats =
        Choices(Precision, Compiled.Format) | (D.has(Precision) ? File.References : 0);
    Compiled.StorageFormats = Choices(Storage, Compiled.StoredAs);
    Compiled.FromEnvironment = D.FromEnvironment;
    Compiled.Offloaded = Language.OpenMPIsTargetDevice || !Language.OMPTargetTriples.empty();
    Compiled.Written =
        D.has(Auto) || D.Source == ClauseSource::TurnedOff || (D.has(Selection) && !D.Selected)
            ? 0
            : D.Techniques;
    if (D.Source == ClauseSource::TurnedOff) {
      D.Values[field::Techniques] = 0;
      D.Text = "off";
    }
    Compiled.Variable = field::Configurable;
    Compiled.MayCount = true;
    Compiled.Identity = identity();
    const bool IsKernelStatement =
        KernelWrapper || (Nest && !Nest->Construct && *Nest->Wrapper > 0 &&
                          isa<CapturedStmt>(Outside[*Nest->Wrapper - 1]));
    Compiled.Traits = (D.IsImplicit ? uint32_t(Descriptor::IsImplicit) : 0) |
                      (IsKernelStatement ? uint32_t(Descriptor::IsKernelStatement) : 0) |
                      (Idling && !Idling->Reductions.empty() ? uint32_t(Descriptor::Reduces) : 0);
    if (D.IsPart)
      Compiled.Traits |= Descriptor::IsPart;
    if (D.has(LaunchShape))
      Compiled.Traits |= Nest->openLaunchNumbers(Build);
    Compiled.Teams = uint32_t(D.Values[field::Teams]);
    Compiled.Threads = uint32_t(D.Values[field::Threads]);
    if (D.has(Arithmetic))
      describeArithmetic();
    if (D.has(Surrogate))
      describeSurrogate();
  }

  /// The site hook may be written before the items, so this looks at the lists apart.
  void describeSurrogate() {
    const bool Iterates = Nest && (Nest->Construct || (D.has(Perfo) && !D.has(Auto)));
    Stmt *Body = Iterates ? Nest->body() : Nest && Nest->Wrapper ? Nest->whole() : Region;
    Compiled.Cost = costOf(Body, File.Sema);
    Compiled.Code = digestOf(Body, File.Sema);
    Lists Listed(D, {Body, &D},
                 Iterates         ? Nest->holdersOfBody()
                 : Body == Region ? Outside
                                  : Nest->holdersOfWhole(),
                 Build, Diags);
    if (!Listed.addReplayed(D.Techniques & Surrogate))
      return;
    if (Listed.readsUnlisted())
      Compiled.Traits |= Descriptor::ReadsUnlisted;
    if (Listed.accesses().Barrier.isValid() && Listed.leaderUsesResults())
      Compiled.Traits |= Descriptor::LeaderUsesResults;
    if (Compiled.Written & MemoModel)
      Network = readNetwork(D, Compiled.Code, File);
  }

  void describeArithmetic() {
    Stmt *Body = Nest ? Nest->body() : Region;
    if (Nest && !Nest->Construct && !D.has(Perfo))
      Body = whole();
    const RealsSurvey Reals =
        surveyReals(Body, {File.HaveOwnFormat, D.Marker}, File.Sema,
                    D.has(Auto) ? Templates::Instantiate : Templates::PassOver);
    const bool OnHost = !runsOnDevice(Outside, Around.Owner);
    Compiled.WidestReal = Reals.IsIncomplete ? sizeof(long double) : Reals.WidestReal;
    if (OnHost && (Reals.LaunchesKernels || Reals.IsIncomplete))
      Compiled.Traits |= Descriptor::LaunchesKernels;
    if (!D.has(Auto))
      return;
    if (OnHost && (!Reals.Timers.empty() || (Reals.LaunchesKernels && !Reals.RealLoops.empty())))
      Compiled.Traits |= Descriptor::SteersHost;
    for (const auto &[Name, Statement] : Reals.Computed)
      if (Statement.isValid() && !OnHost)
        Variables +=
            (Name + " " + placeOf(Statement, Build.Context.getSourceManager()) + "\n").str();
    for (const LostConstant &Lost :
         findLostConstants(Region, Compiled.Formats, /*OnlyKernels=*/false,
                           {File.HaveOwnFormat, D.Marker}, File.Sema))
      Compiled.LossyFormats |= bitOf(Lost.Format);
  }

  SmallVector<const StringLiteral *> wideNames() const {
    SmallVector<const StringLiteral *> Names;
    for (const Item &Listed : D.Lists)
      if (Listed.List == ListKind::Wide)
        Names.push_back(cast<StringLiteral>(Listed.Start));
    return Names;
  }

  /// A header's path may be spelled in many ways, so its content stands for it. That is the
  /// original's content: the host and a device each have their own preprocessed file.
  uint64_t identity() {
    const SourceManager &Sources = Build.Context.getSourceManager();
    const PresumedLoc At = Sources.getPresumedLoc(D.Location);
    uint64_t &Digest = File.FileDigests[At.getFilename()];
    if (!Digest && At.getFileID().isValid()) {
      Digest = llvm::xxh3_64bits(Sources.getBufferData(At.getFileID()));
    } else if (!Digest) {
      const auto Original = Sources.getFileManager().getBufferForFile(At.getFilename());
      Digest = llvm::xxh3_64bits(Original ? (*Original)->getBuffer() : At.getFilename());
    }
    return llvm::xxh3_64bits(llvm::formatv("{0} {1} {2} {3} {4} {5} {6} {7}", Digest,
                                           At.getColumn(), llvm::sys::path::filename(Where), D.Name,
                                           D.Text, Arrays, Compiled.History, Compiled.TableSize)
                                 .str());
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

  Expr *siteCall(const Builder &In) const {
    std::string Bytes(reinterpret_cast<const char *>(&Compiled), sizeof Compiled);
    Bytes += D.Name + '\0' + Where + '\0' + D.Text + '\0' + Arrays + '\0' + Variables + '\0';
    for (const auto &[Number, Spelling] : D.Options)
      Bytes += Number + ' ' + Spelling + '\n';
    Bytes += '\0' + Network + '\0';
    for (const StringLiteral *Name : wideNames())
      Bytes += (Name->getString() + "\n").str();
    SmallVector<Expr *> Arguments = {In.bytes(Bytes)};
    for (const auto &[Constant, Given] : llvm::zip(D.Values, D.Numbers))
      Arguments.push_back(Given.Temporary ? In.read(Given.Temporary)
                          : Given.Value   ? In.call(Hook::Number, Given.Value)
                                          : In.packed(Constant));
    return In.call(Hook::Site, Arguments);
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
      VarDecl *Variable = In.variable("__approx_site", siteCall(In));
      Parts.push_back(In.declare(Variable));
      Site = In.read(Variable);
    }
    RegionInfo Info = {++File.Instances, uint16_t(Techniques), Participants::Warp, CountsVisits};
    if (Techniques & (AnyMemo | Every | Guard) && !listItems(Body, Info, Site, Holders, In, Parts))
      return nullptr;
    if (Techniques & Storage && !writeStoredArrays(D, Body, Site, In, Diags, Parts))
      return nullptr;
    if (Techniques & Precision) {
      if (Compiled.Written & Precision)
        File.NarrowRegions.push_back({D.Marker, Body, Compiled.Format,
                                      runsOnDevice(Outside, Around.Owner),
                                      D.Values[field::OnlyKernels] != 0, wideNames()});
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
    VarDecl *Site = Build.variable("__approx_site", siteCall(Build));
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
    return Listed->addFilled(Variables->Counters, Compiled.Fill) &&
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
            ? hookOpenMPLoop(Nest->Construct, siteCall(Build), Build)
            : hookSequentialLoop(Outside[Nest->Loops.front()], siteCall(Build), Build, Diags);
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
    if (Compiled.Fill != FillKind::None)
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
