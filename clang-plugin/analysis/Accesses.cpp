#include "analysis/AccessWalker.h"
#include "analysis/Structure.h"
#include "ast/CanonicalLoop.h"

#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

void intersect(std::set<unsigned> &Into, const std::set<unsigned> &Other) {
  for (auto At = Into.begin(); At != Into.end();)
    At = Other.count(*At) ? std::next(At) : Into.erase(At);
}

} // namespace

bool Origin::overlaps(const Origin &Other) const {
  const size_t Common = std::min(Path.size(), Other.Path.size());
  return Common && std::equal(Path.begin(), Path.begin() + Common, Other.Path.begin());
}

const VarDecl *Origin::variable() const {
  return Depth == 0 && !Path.empty() ? dyn_cast<VarDecl>(Path.front()) : nullptr;
}

Section sectionOf(const Item &Listed, const Builder &Build) {
  if (!Listed.Length || Listed.Start->getType()->isIncompleteType())
    return {Listed.Start, {}};
  Expr *Size =
      Build.integer(Build.Context.getTypeSizeInChars(Listed.Start->getType()).getQuantity());
  return {Listed.Start,
          {{Listed.Length, Listed.Stride ? Build.binary(BO_Mul, Listed.Stride, Size) : Size}}};
}

Accesses findAccesses(const AccessQuery &Query, const Builder &Build) {
  return AccessWalker(Query, Build).run();
}

void AccessWalker::Flow::join(const Flow &Other) {
  if (!Reachable) {
    *this = Other;
  } else if (Other.Reachable) {
    intersect(Written, Other.Written);
    intersect(Touched, Other.Touched);
  }
}

Accesses AccessWalker::run() {
  Frames.emplace_back();
  scan(Query.Region);
  for (VarDecl *Local : Query.Locals)
    declare(Local);
  if (Query.Subject && Query.Subject->Marker->getElse() == Query.Region)
    placeItems();
  walk(Query.Region);
  Now.join(Frames.back().AtExit);

  for (auto [Index, F] : llvm::enumerate(Found.Footprints)) {
    F.IsWrittenOnAllPaths = Now.Written.count(Index);
    F.IsFenced &= !Now.Touched.count(Index);
    // An address that the region itself changes was not known beforehand after all.
    for (const Footprint &Other : Found.Footprints)
      for (const Origin &Loaded : Other.isWritten() ? ArrayRef(F.Address) : ArrayRef<Origin>())
        if (Loaded.Depth == Other.From.Depth && Loaded.overlaps(Other.From))
          F.Place = {};
  }
  return std::move(Found);
}

void AccessWalker::scan(Stmt *Body) {
  if (Scanned.insert(Body).second)
    forEachChange(Body, [&](DeclRefExpr *Use) { ++Changes[Use->getDecl()]; });
}

void AccessWalker::sideEffect(const Stmt *Where, std::string What, const FunctionDecl *Undefined) {
  // An effect deep in a library's header is best shown at the user's call.
  const bool InLibrary = Build.Context.getSourceManager().isInSystemHeader(Where->getBeginLoc());
  const Stmt *Shown = InLibrary && Frames.back().Call ? Frames.back().Call : Where;
  Found.SideEffects.push_back({Shown->getBeginLoc(), std::move(What), Undefined});
}

Origin AccessWalker::aliasOf(Expr *Object, const Origin &From) {
  auto *Root = From.Path.empty() ? nullptr : dyn_cast<VarDecl>(From.Path.front());
  if (!Root || !Root->isLocalVarDecl() || !Root->hasInit() || Bindings.count(Root) ||
      !(Root->getType()->isPointerType() || Root->getType()->isReferenceType()))
    return From;
  const llvm::SaveAndRestore KeepBindings(Bindings);
  auto *Initializer = const_cast<Expr *>(Root->getInit());
  Value Initial = evaluate(Initializer);
  // Bound first, since an initializer may name its own variable.
  bind(Root, Initial);
  Initial.From = aliasOf(Initializer, Initial.From);
  bind(Root, Initial);
  return evaluate(Object).From;
}

void AccessWalker::placeItems() {
  // Naming an item is no access of the region's.
  const Accesses Before = Found;
  const llvm::SaveAndRestore KeepFlow(Now);
  const llvm::SaveAndRestore KeepIndex(FootprintAt);
  std::vector<ListedPlace> Places;
  for (const Item &Listed : Query.Subject->Lists) {
    const Value Object = evaluate(Listed.Start);
    Section Inner = {Object.IsHeld ? nullptr : Object.Known, {}};
    for (const Extent &Along : sectionOf(Listed, Build).Extents) {
      Inner.Extents.push_back({evaluate(Along.Count).Known, evaluate(Along.Stride).Known});
      if (!Inner.Extents.back().Count || !Inner.Extents.back().Stride)
        Inner.Start = nullptr;
    }
    Places.push_back({Object.From, place(Inner), aliasOf(Listed.Start, Object.From)});
  }
  Found = Before;
  Found.Listed = std::move(Places);
}

void AccessWalker::bind(const VarDecl *Variable, Value Initial) {
  if (Variable->getType()->isReferenceType()) {
    Bindings[Variable] = std::move(Initial);
    return;
  }
  if (Changes.lookup(Variable) || !Variable->getType()->isScalarType()) {
    consume(Initial);
    Initial = {nullptr, Initial.From, {}, {}};
  }
  Bindings[Variable] = held(std::move(Initial));
}

void AccessWalker::declare(VarDecl *Variable) {
  if (!Variable->hasLocalStorage())
    return;
  Bindings[Variable] = held(privateObject());
  if (Expr *Init = Variable->getInit())
    bind(Variable, evaluate(Init));
}

void AccessWalker::leave(Flow &To) {
  To.join(Now);
  Now.Reachable = false;
}

void AccessWalker::walk(Stmt *S) {
  if (!S)
    return;
  if (auto *E = dyn_cast<Expr>(S)) {
    evaluate(E);
  } else if (auto *Declaration = dyn_cast<DeclStmt>(S)) {
    for (Decl *D : Declaration->decls())
      if (auto *Variable = dyn_cast<VarDecl>(D))
        declare(Variable);
  } else if (auto *If = dyn_cast<IfStmt>(S)) {
    walkIf(If);
  } else if (isWrapper(S)) {
    const llvm::SaveAndRestore Outer(LoopExit);
    walk(cast<ForStmt>(S)->getBody());
  } else if (isLoop(S) || isa<SwitchStmt>(S)) {
    walkLoop(S);
  } else if (auto *Construct = dyn_cast<OMPExecutableDirective>(S)) {
    walkConstruct(Construct);
  } else if (auto *Return = dyn_cast<ReturnStmt>(S)) {
    if (Return->getRetValue()) {
      Value Result = evaluate(Return->getRetValue());
      Frames.back().Results.push_back(std::move(Result));
    }
    leave(Frames.back().AtExit);
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    leave(LoopExit ? *LoopExit : Frames.back().AtExit);
  } else if (isa<AsmStmt>(S)) {
    sideEffect(S, "inline assembly");
  } else {
    // Nothing is sure of the paths that lead to a label.
    if (isa<LabelStmt, SwitchCase, CXXCatchStmt>(S))
      Now = {};
    forEachChild(S, [&](Stmt *Child) { walk(Child); });
  }
}

void AccessWalker::walkBranches(const Value &Test, llvm::function_ref<void()> Then,
                                llvm::function_ref<void()> Else) {
  const size_t OuterFences = Fences.size();
  for (const unsigned Source : Test.Sources)
    if (Found.Footprints[Source].From.variable())
      Fences.push_back(Found.Footprints[Source].From);
  Flow Other = Now;
  Then();
  std::swap(Now, Other);
  Else();
  // A branch that leaves makes the test a fence for all that follows.
  if (Now.Reachable && Other.Reachable)
    Fences.resize(OuterFences);
  Now.join(Other);
}

void AccessWalker::walkIf(IfStmt *If) {
  if (Query.Subject && If == Query.Subject->Marker)
    placeItems();
  if (isMarker(If) || If->isNegatedConsteval())
    return forEachChild(If, [&](Stmt *Governed) { walk(Governed); });
  if (If->isConsteval())
    return walk(If->getElse());
  if (auto *Test = dyn_cast<BinaryOperator>(If->getCond()); Test && asHookCall(Test->getLHS()))
    return walk(If->getElse());
  walk(If->getInit());
  walk(If->getConditionVariableDeclStmt());
  const Value Test = evaluate(If->getCond());
  consume(Test);
  if (const auto Constant = Test.Known ? Build.constant(Test.Known) : std::nullopt)
    return walk(*Constant ? If->getThen() : If->getElse());
  walkBranches(Test, [&] { walk(If->getThen()); }, [&] { walk(If->getElse()); });
}

void AccessWalker::walkLoop(Stmt *Loop) {
  if (auto *For = dyn_cast<ForStmt>(Loop); For && walkCountedLoop(For))
    return;
  const auto *Switch = dyn_cast<SwitchStmt>(Loop);
  bool IsExhaustive = isa<DoStmt>(Loop);
  for (const SwitchCase *Case = Switch ? Switch->getSwitchCaseList() : nullptr; Case;
       Case = Case->getNextSwitchCase())
    IsExhaustive |= isa<DefaultStmt>(Case);

  const Flow Before = Now;
  Flow AtExit = IsExhaustive ? Flow{{}, {}, false} : Before;
  const llvm::SaveAndRestore Inner(LoopExit, &AtExit);
  forEachChild(Loop, [&](Stmt *Part) {
    if (auto *Test = dyn_cast<Expr>(Part))
      consume(evaluate(Test));
    else
      walk(Part);
  });
  Now.join(AtExit);
  Now.Written.insert(Before.Written.begin(), Before.Written.end());
  Now.Touched.insert(Before.Touched.begin(), Before.Touched.end());
}

bool AccessWalker::walkCountedLoop(ForStmt *Loop) {
  const auto Analysis = CanonicalLoop::analyze(Loop, Build);
  const auto *Parts = std::get_if<CanonicalLoop>(&Analysis);
  if (!Parts || !Parts->Counter->getType()->isIntegerType() || findJumpOut(Loop->getBody(), true))
    return false;
  const Value First = evaluate(Parts->First), Bound = evaluate(Parts->Bound),
              Step = evaluate(Parts->Step);
  if (!First.Known || !Bound.Known || !Step.Known)
    return false;

  const size_t OuterLoads = LoopBoundLoads.size();
  for (const Value *Part : {&First, &Bound, &Step})
    llvm::append_range(LoopBoundLoads, Part->Loads);
  Expr *Start = Build.toLong(First.Known);
  Expr *Trips =
      Parts->trips(Build, Build.binary(BO_Sub, Build.toLong(Bound.Known), Start), Step.Known);
  const bool IsOutside = !isa<DeclStmt>(Loop->getInit()) && !Bindings.count(Parts->Counter);
  if (IsOutside)
    record(evaluate(Parts->CounterUse), Use::Assign, Parts->CounterUse);

  // The first value is an input only where the counter is; the trip count always matters.
  Value Counter = First;
  Counter.Known = Build.read(Parts->Counter);
  Counter.Loads.clear();
  Bindings[Parts->Counter] = held(Counter);
  if (!Build.constant(Trips))
    for (const Value *Part : {&First, &Bound, &Step})
      consume(*Part);
  if (Loops.empty() && FinishedCounters.empty())
    Found.Trips = Trips;
  FinishedCounters.erase(Parts->Counter);
  Loops.push_back({Parts->Counter, Start, Step.Known, Trips});

  const Flow Before = Now;
  Flow AtExit = {{}, {}, false};
  const llvm::SaveAndRestore Inner(LoopExit, &AtExit);
  walk(Loop->getBody());
  Now.join(AtExit);
  // A section is empty just when the loop is, but anything else may never be reached.
  if (Build.constant(Trips).value_or(0) <= 0) {
    Flow Skipped = Before;
    for (const unsigned Index : Now.Touched)
      if (!Found.Footprints[Index].Place.Extents.empty())
        for (std::set<unsigned> *Set : {&Skipped.Written, &Skipped.Touched})
          Set->insert(Index);
    Now.join(Skipped);
  }

  Loops.pop_back();
  LoopBoundLoads.resize(OuterLoads);
  FinishedCounters.insert(Parts->Counter);
  Bindings[Parts->Counter] = held({});
  if (IsOutside)
    Bindings.erase(Parts->Counter);
  return true;
}

void AccessWalker::walkConstruct(OMPExecutableDirective *Construct) {
  const OpenMPDirectiveKind Kind = kindOf(Construct);
  if (isa<OMPAtomicDirective, OMPCriticalDirective>(Construct))
    sideEffect(Construct,
               isa<OMPAtomicDirective>(Construct) ? SideEffect::Atomic : "a critical section");
  if (isOpenMPTargetExecutionDirective(Kind))
    Found.Launch = Construct->getBeginLoc();
  const bool StartsThreads =
      isOpenMPParallelDirective(Kind) || isOpenMPTargetExecutionDirective(Kind);
  const bool Waits = isa<OMPBarrierDirective>(Construct) || isOpenMPWorksharingDirective(Kind);
  if (Waits && !StartsThreads && ParallelDepth == 0)
    Found.Barrier = Construct->getBeginLoc();

  SmallVector<const VarDecl *> Privatized;
  for (const Expr *Listed : listedIn<OMPPrivateClause>(Construct))
    if (const VarDecl *Variable = variableOf(Listed);
        Variable && Bindings.try_emplace(Variable, held(privateObject())).second)
      Privatized.push_back(Variable);
  const llvm::SaveAndRestore Inner(ParallelDepth, ParallelDepth + StartsThreads);
  forEachChild(Construct, [&](Stmt *Body) { walk(Body); });
  for (const VarDecl *Variable : Privatized)
    Bindings.erase(Variable);
}

} // namespace approx
