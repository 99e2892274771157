// Markers and wrappers are changed in place, since an OpenMP region holds its statement twice.
#include "Rewriter.h"

#include "Arithmetic.h"
#include "CanonicalLoop.h"
#include "Lists.h"
#include "LoopHooks.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace approx {
namespace {

class Rewriter {
public:
  Rewriter(Directive &D, const Surroundings &Around, Unit &File)
      : D(D), Around(Around), Outside(Around.Statements), File(File), Diags(File.Diags),
        Build(File.Sema, File.Hooks, Around.Owner, D.Location), Region(D.Marker->getElse()) {}

  void run() {
    describe();
    if (D.Shape == Form::Function)
      takeRestOfFunction();
    if (isa<DeclStmt>(Region)) {
      Diags.report(D.Location, Diag::OnDeclaration);
      return;
    }
    if (Stmt *Jump = findJumpIn(Region, Outside)) {
      Diags.report(Jump->getBeginLoc(), Diag::JumpIn);
      return;
    }
    Stmt *Rewritten =
        D.Shape == Form::Loop ? rewriteLoop() : governed(Region, D.Techniques, Outside, Build);
    if (!Rewritten)
      return;
    // Code generation takes the first branch of `if !consteval`, and constant evaluation the
    // second.
    const auto *Function = dyn_cast<FunctionDecl>(Around.Owner);
    D.Marker->setStatementKind(IfStatementKind::ConstevalNegated);
    D.Marker->setThen(Rewritten);
    D.Marker->setElse(Function && Function->isConstexpr() && !isLambdaCallOperator(Function)
                          ? Region
                          : Build.block({}));
    if (!D.has(Shield))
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
  std::string Where;

  /// For a directive above a loop: the places in `Outside` of its wrapper, construct and loops.
  std::optional<size_t> Wrapper;
  OMPLoopDirective *Construct = nullptr;
  SmallVector<size_t> Loops;

  void describe() {
    const PresumedLoc At = Build.Context.getSourceManager().getPresumedLoc(D.Location);
    SmallString<128> Path(At.getFilename());
    llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    Where = (Path + ":" + Twine(At.getLine())).str();
    if (D.Name.empty())
      D.Name = llvm::sys::path::filename(Where);
    const auto Size = [&](field::Id Field) {
      return D.FromEnvironment >> Field & 1 ? EnvironmentSizeRoom : int32_t(D.Values[Field]);
    };
    // A run of unknown length gets a launch that suits the longer ones.
    const double Prediction = D.Numbers[field::Prediction].Value ? 62 : D.Values[field::Prediction];
    const LangOptions &Language = Build.Context.getLangOpts();
    Compiled = {D.Techniques,
                Size(field::History),
                Size(field::TableSize),
                visitsNeeded(D.Techniques, D.Values[field::History], Prediction),
                D.choice<FloatFormat>(field::Format),
                FillKind::None,
                D.FromEnvironment,
                Language.OpenMPIsTargetDevice || !Language.OMPTargetTriples.empty(),
                uint16_t(At.getColumn())};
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
    Bytes += D.Name + '\0' + Where + '\0' + D.Text;
    SmallVector<Expr *> Arguments = {In.bytes(Bytes)};
    for (const auto &[Constant, Given] : llvm::zip(D.Values, D.Numbers))
      Arguments.push_back(Given.Temporary ? In.read(Given.Temporary)
                          : Given.Value   ? In.call(Hook::Number, Given.Value)
                                          : In.packed(Constant));
    return In.call(Hook::Site, Arguments);
  }

  bool runsOnDevice(Ancestors Holders) const {
    const auto *Function = dyn_cast<FunctionDecl>(Around.Owners.front());
    return (Function && OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Function)) ||
           llvm::any_of(Holders, [](Stmt *S) {
             auto *Outer = dyn_cast<OMPExecutableDirective>(S);
             return Outer && isOpenMPTargetExecutionDirective(Outer->getDirectiveKind());
           });
  }

  Company arrivalAt(const Accesses &Found, Ancestors Holders) const {
    if (Found.Barrier.isValid())
      return Company::Lockstep;
    const Company Known = companyOf(Holders);
    if (D.choice<VoteLevel>(field::Level) != VoteLevel::Team)
      return Known == Company::Team ? Company::Warp : Known;
    if (Known == Company::Warp)
      Diags.report(D.Location, Diag::WarpsDecide);
    return Known;
  }

  /// Appends the items that the techniques replay or guard.
  bool listItems(Stmt *Body, RegionInfo &Info, Expr *Site, Ancestors Holders, const Builder &In,
                 SmallVectorImpl<Stmt *> &Into) {
    const bool Replays = Info.Techniques & (Memo | Every);
    const char *Kind = Replays ? "memoized" : "guarded";
    const bool IsIteration = D.Shape == Form::Loop && Body == Region;
    if (Stmt *Jump = findJumpOut(Body, IsIteration))
      return Diags.report(Jump->getBeginLoc(), Diag::JumpOut, Kind);
    Lists Listed(D, {Body, &D}, Holders, In, Diags);
    if (!Listed.addReplayed(Info.Techniques))
      return false;
    for (const SideEffect &Call : Listed.accesses().SideEffects)
      if (Call.Undefined && (Info.Techniques & Memo || !Replays || Listed.hasInferred()))
        File.OpenCalls.push_back({Call, Kind, Listed.hasInferred()});
    if (Replays)
      Info.Arrival = arrivalAt(Listed.accesses(), Holders);
    else if (companyOf(Holders) == Company::Alone)
      Info.Arrival = Company::Alone;
    if (Info.Arrival >= Company::Team) {
      Expr *Null = In.cast(In.integer(0), Site->getType(), CK_NullToPointer);
      Into.push_back(
          In.ifElse(In.call(Hook::Never, {}),
                    In.call(Hook::Barrier, {Null, In.convert(In.integer(0), In.Context.IntTy)})));
    }
    const bool OnHeap =
        (Info.Techniques & (Memo | Every | Guard)) == Every && !runsOnDevice(Holders);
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
    RegionInfo Info = {++File.Instances, uint16_t(Techniques), Company::Warp, CountsVisits};
    if (Techniques & (Memo | Every | Guard) && !listItems(Body, Info, Site, Holders, In, Parts))
      return nullptr;
    if (Techniques & Precision) {
      checkConstants(D, Body, In.Context, Diags);
      if (!markKeptUpdates(D, Body, Holders, In, Diags))
        return nullptr;
    }
    Parts.push_back(In.ifElse(In.call(Hook::Enter, {Site, In.packed(Info)}), In.block({}), Body));
    return In.block(Parts);
  }

  /// Finds the wrapper, the construct and the loops between the directive and its marker.
  bool findLoops() {
    SmallVector<size_t> Headers;
    for (size_t I = Outside.size(); I-- > 0;) {
      Stmt *S = Outside[I];
      if (D.ownsWrapper(S)) {
        Wrapper = I;
        break;
      }
      if (isa<ForStmt, CXXForRangeStmt>(S) && !isWrapper(S) && !Construct)
        Headers.insert(Headers.begin(), I);
      else if (!Construct && isa<OMPLoopDirective>(S))
        Construct = cast<OMPLoopDirective>(S);
    }
    if (!Wrapper && !Construct)
      return Diags.report(D.Location, Diag::NeedsLoop);
    const unsigned Depth = Construct ? Construct->getLoopsNumber() : 1;
    if (Headers.size() < Depth)
      return Diags.report(D.Location, Diag::CannotPerforate,
                          "statements between the loops of a 'collapse' whose depth is no literal");
    Loops.assign(Headers.begin(), Headers.begin() + Depth);
    return true;
  }

  Stmt *rewriteLoop() {
    if (!findLoops())
      return nullptr;
    const uint32_t EachIteration = Construct || D.has(Perfo) ? D.Techniques & ~Every : 0;
    const uint32_t Whole = D.Techniques & ~EachIteration;
    if (Whole & Every && !checkEveryOnConstruct())
      return nullptr;

    // The whole loop is analysed first, while its iterations are as the user wrote them.
    auto *Once = Wrapper ? cast<ForStmt>(Outside[*Wrapper]) : nullptr;
    Stmt *WholeLoop = Once ? Once->getBody() : nullptr;
    std::optional<Lists> Perforated;
    if (D.has(Perfo) && !listPerforation(Perforated))
      return nullptr;
    if (Whole) {
      WholeLoop = governed(WholeLoop, Whole, Outside.take_front(*Wrapper + 1),
                           Build.within(Around.Owners[*Wrapper]), nullptr, !EachIteration);
      if (!WholeLoop)
        return nullptr;
    }
    Stmt *Iteration = EachIteration ? rewriteIteration(EachIteration, Perforated) : Region;
    if (Once && Iteration) {
      for (const Number &Given : D.Numbers)
        if (Given.Temporary)
          Given.Temporary->setInit(Build.fullExpression(Build.call(Hook::Number, Given.Value)));
      Once->setCond(nullptr);
      Once->setInc(nullptr);
      Once->setBody(Build.block({WholeLoop, Build.breakLoop()}));
    }
    return Iteration;
  }

  bool checkEveryOnConstruct() const {
    if (!Construct)
      return true;
    const OpenMPDirectiveKind Kind = Construct->getDirectiveKind();
    if (!Wrapper || (!isOpenMPParallelDirective(Kind) && !isOpenMPTeamsDirective(Kind) &&
                     (isOpenMPWorksharingDirective(Kind) || isOpenMPDistributeDirective(Kind))))
      return Diags.report(
          D.Location, Diag::EveryOnConstruct,
          "a loop that threads started earlier share; put it above their construct");
    const auto *NoWait = Construct->getSingleClause<OMPNowaitClause>();
    return !NoWait ||
           Diags.report(NoWait->getBeginLoc(), Diag::EveryOnConstruct, "a 'nowait' construct");
  }

  /// The body of the last loop that counts. It holds the marker, but may hold deeper loops too.
  Stmt *iterationBody() const {
    Stmt *Body = bodyOf(Outside[Loops.back()]);
    const bool IsDeeper = llvm::any_of(Outside.drop_front(Loops.back() + 1), isLoop);
    return IsDeeper ? Body : Region;
  }

  Ancestors holdersOf(Stmt *Body) const {
    return Body == Region ? Outside : Outside.take_front(Loops.back() + 1);
  }

  bool listPerforation(std::optional<Lists> &Listed) {
    SmallVector<const VarDecl *> Counters;
    SmallVector<VarDecl *> Locals;
    for (const size_t Index : Loops) {
      if (!File.PerforatedLoops.insert(Outside[Index]).second)
        return Diags.report(D.Location, Diag::PerforatedTwice);
      const auto Analysis = CanonicalLoop::analyze(Outside[Index], Build);
      if (const auto *Parts = std::get_if<CanonicalLoop>(&Analysis))
        Counters.push_back(Parts->Counter);
      else if (const auto &Fault = std::get<CanonicalLoop::Fault>(Analysis); !Construct)
        return Diags.report(Fault.Where, Diag::NotCanonical, Fault.Why);
    }
    if (Construct)
      for (const auto &List :
           {SmallVector<Expr *>(Construct->counters()), listedIn<OMPLinearClause>(Construct)})
        for (const Expr *Stepped : List)
          Counters.push_back(variableOf(Stepped));
    // What is declared within the nest is not set again when fill looks at another iteration.
    for (size_t I = Loops.front(); I <= Loops.back(); ++I) {
      if (auto *Range = dyn_cast<CXXForRangeStmt>(Outside[I]))
        Locals.push_back(Range->getLoopVariable());
      if (auto *Between = dyn_cast<CompoundStmt>(Outside[I]))
        for (Stmt *S : Between->body())
          if (auto *Declaration = dyn_cast<DeclStmt>(S))
            for (Decl *Declared : Declaration->decls())
              if (auto *Variable = dyn_cast<VarDecl>(Declared))
                Locals.push_back(Variable);
    }
    Stmt *Body = iterationBody();
    Listed.emplace(D, AccessQuery{Body, &D, Locals}, holdersOf(Body), Build, Diags);
    return Listed->addFilled(Counters, Compiled.Fill) && Listed->addRescaled(Construct);
  }

  Stmt *rewriteIteration(uint32_t Techniques, const std::optional<Lists> &Perforated) {
    Stmt *Body = iterationBody();
    Stmt *Rewritten = Perforated ? perforate(Body, Techniques, *Perforated)
                                 : governed(Body, Techniques, holdersOf(Body), Build);
    if (!Rewritten || Body == Region)
      return Rewritten;
    if (auto *Range = dyn_cast<CXXForRangeStmt>(Outside[Loops.back()]))
      Range->setBody(Rewritten);
    else
      cast<ForStmt>(Outside[Loops.back()])->setBody(Rewritten);
    return Region;
  }

  Stmt *perforate(Stmt *Body, uint32_t Techniques, const Lists &Listed) {
    if (Stmt *Jump = Techniques & Guard ? findJumpOut(Body, true) : nullptr) {
      Diags.report(Jump->getBeginLoc(), Diag::JumpOut, "guarded");
      return nullptr;
    }
    // Clang runs a `loop` that binds to nothing as the plain loop that it is.
    const bool IsShared = Construct && Construct->getDirectiveKind() != llvm::omp::OMPD_loop;
    if (!IsShared && Loops.size() > 1) {
      Diags.report(D.Location, Diag::CannotPerforate, "'collapse' on a 'loop' that has no 'bind'");
      return nullptr;
    }
    const std::optional<HookedLoop> Loop =
        IsShared ? hookOpenMPLoop(Construct, siteCall(Build), Build, Diags)
                 : hookSequentialLoop(Outside[Loops.front()], siteCall(Build), Build, Diags);
    if (!Loop)
      return nullptr;

    VarDecl *Variable = Build.variable("__approx_site", Loop->Site);
    Expr *Site = Build.read(Variable);
    SmallVector<Stmt *> Parts = {Build.declare(Variable)}, Probe(Loop->Updates);
    SmallVector<Entry> Outputs(Listed.entries());
    const auto *FirstSum =
        llvm::find_if(Outputs, [](const Entry &E) { return E.Roles == Rescaled; });
    if (!writeItems({Outputs.begin(), FirstSum}, Room::PerThread, Site, Build, Diags, Probe) ||
        !writeItems({FirstSum, Outputs.end()}, Room::PerThread, Site, Build, Diags, Parts))
      return nullptr;
    if (Compiled.Fill != FillKind::None)
      Parts.push_back(Build.ifElse(Build.call(Hook::Probe, Site), Build.block(Probe)));

    if (Techniques & (Memo | Arithmetic))
      Body = governed(Body, Techniques & ~Perfo, holdersOf(Body), Build, Site, false);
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

void Unit::checkOpenCalls() {
  // Checking a call may instantiate a template, whose regions add more.
  for (size_t I = 0; I < OpenCalls.size(); ++I) {
    const OpenCall Open = OpenCalls[I];
    const FunctionDecl *Callee = nullptr;
    if (!Open.Call.Undefined->hasBody(Callee)) {
      Diags.report(Open.Call.Where, Diag::SideEffect, Open.RegionKind, Open.Call.What);
      continue;
    }
    const Builder Build(Sema, Hooks, const_cast<FunctionDecl *>(Callee), Open.Call.Where);
    const Accesses Found = findAccesses({Callee->getBody()}, Build);
    if (!Found.SideEffects.empty())
      Diags.report(Found.SideEffects.front().Where, Diag::SideEffect, Open.RegionKind,
                   Found.SideEffects.front().What);
    for (const Footprint &F : Found.Footprints) {
      const auto *Root = F.From.Path.empty() ? nullptr : dyn_cast<VarDecl>(F.From.Path.front());
      if (Open.ListsWereInferred && Root && Root->hasGlobalStorage())
        Diags.report(Open.Call.Where, Diag::CannotInfer, F.isWritten() ? "out" : "in",
                     "'" + Callee->getNameAsString() + "' uses '" + Root->getNameAsString() +
                         "', but is defined only after the region");
    }
  }
}

} // namespace approx
