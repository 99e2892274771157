// Sema describes an OpenMP loop by helper expressions over one counter, `.omp.iv`, and code
// generation follows them for every construct and schedule. So it is enough to change the count in
// them, and the counter where the loop's own variables are computed from it.
#include "rewrite/LoopHooks.h"

#include "analysis/Structure.h"
#include "ast/CanonicalLoop.h"

#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace approx {
namespace {

/// The one use of a protected member of Clang's: the helpers have no public setters.
struct HelperAccess : OMPExecutableDirective {
  static MutableArrayRef<Stmt *> scalarHelpers(OMPLoopDirective *Loop) {
    const MutableArrayRef<Stmt *> All = (Loop->*&HelperAccess::Data)->getChildren();
    return All.take_front(reinterpret_cast<Stmt *const *>(Loop->counters().data()) - All.data());
  }
};

/// The helpers share nodes, so each is visited once, and a replacement is never entered.
class Substitution {
public:
  explicit Substitution(llvm::function_ref<Expr *(Stmt *)> Replacement)
      : Replacement(Replacement) {}

  void apply(Stmt *&Node) {
    if (!Node)
      return;
    if (Expr *New = Replacement(Node)) {
      Node = New;
      Seen.insert(New);
    } else if (Seen.insert(Node).second) {
      for (Stmt *&Child : Node->children())
        apply(Child);
    }
  }

private:
  llvm::function_ref<Expr *(Stmt *)> Replacement;
  llvm::DenseSet<Stmt *> Seen;
};

void shrinkCount(OMPLoopDirective *Loop, Expr *Count, Expr *Site, const Builder &Build) {
  Expr *Last = Loop->getLastIteration(), *Trips = Build.toLong(Count);
  Expr *NewCount = Build.convert(Build.call(Hook::Count, {Site, Trips}), Count->getType());
  Expr *NewLast =
      Build.convert(Build.call(Hook::Last, {Site, Build.toLong(Last)}), Last->getType());
  const auto Bounds = [&](Stmt *Node) {
    return Node == Last ? NewLast : Node == Count ? NewCount : nullptr;
  };
  Substitution Shrink(Bounds);
  const Stmt *PreInits = Loop->getPreInits();
  const Stmt *Precondition = Loop->getPreCond();
  for (Stmt *&Helper : HelperAccess::scalarHelpers(Loop)) {
    VarDecl *Variable =
        isa_and_nonnull<DeclRefExpr>(Helper) ? variableOf(cast<Expr>(Helper)) : nullptr;
    if (Variable && Variable->hasInit() && Variable->getName().starts_with(".omp.")) {
      Shrink.apply(*Variable->getInitAddress());
    } else if (Helper != PreInits && Helper != Precondition) {
      Shrink.apply(Helper);
    }
  }
}

Expr *anyRuns(const HookedLoop &Loop, const Builder &Build) {
  return Build.isTrue(Build.call(Hook::Any, {Loop.Site, Loop.Trips}));
}

/// Where no iteration runs, the one slot would hand such a variable a value that was never set.
void guardLastPrivates(OMPLoopDirective *Construct, const HookedLoop &Loop, const Builder &Build) {
  const auto Discarded = [&](Expr *E) { return Build.cast(E, Build.Context.VoidTy, CK_ToVoid); };
  for (const auto *Clause : Construct->getClausesOfKind<OMPLastprivateClause>()) {
    auto *Own = const_cast<OMPLastprivateClause *>(Clause);
    for (const auto &[Listed, Copy] : llvm::zip(itemsOf(Own), Own->assignment_ops()))
      if (Copy && llvm::none_of(Construct->counters(),
                                [Variable = variableOf(Listed)](const Expr *Counter) {
                                  return variableOf(Counter) == Variable;
                                }))
        Copy = Build.choose(anyRuns(Loop, Build), Discarded(Copy), Discarded(Build.integer(0)));
  }
}

/// Clang ends a `linear` variable with its value after the last slot. Where iterations are skipped,
/// this counts from its first value instead.
void finishLinearVariables(OMPLinearClause *Linear, Stmt *Body, const HookedLoop &Loop,
                           const Builder &Build) {
  Expr *RunsAll = Build.binary(
      BO_LAnd, anyRuns(Loop, Build),
      Build.binary(BO_EQ, Build.call(Hook::Count, {Loop.Site, Loop.Trips}), Loop.Trips));
  auto *SavedStep = cast_or_null<BinaryOperator>(Linear->getCalcStep());
  Expr *Step = SavedStep ? SavedStep->getLHS() : Linear->getStep();
  for (const auto &[Listed, First, Final] :
       llvm::zip(itemsOf(Linear), Linear->inits(), Linear->finals())) {
    auto *Copy = dyn_cast_or_null<BinaryOperator>(Final);
    if (!Copy || !variableOf(Copy->getRHS()) || Copy->getRHS()->getType()->isRecordType())
      continue;
    bool IsStepped = false;
    forEachChange(Body, [&, Variable = variableOf(Listed)](DeclRefExpr *Use) {
      IsStepped |= Use->getDecl() == Variable;
    });
    Expr *Distance = Build.binary(BO_Sub, Loop.Trips, Build.integer(!IsStepped));
    if (Step)
      Distance = Build.binary(BO_Mul, Distance, Build.toLong(Step));
    const QualType Type = Copy->getRHS()->getType();
    Copy->setRHS(Build.choose(
        RunsAll, Copy->getRHS(),
        Build.binary(BO_Add, Build.load(First),
                     Type->isPointerType() ? Distance : Build.convert(Distance, Type))));
  }
}

} // namespace

HookedLoop hookOpenMPLoop(OMPLoopDirective *Loop, Expr *Site, const Builder &Build) {
  // A plain `simd` has no helper for its count, but its condition is `iv < count`.
  Expr *Count = Loop->getDirectiveKind() == llvm::omp::OMPD_simd ||
                        Loop->getDirectiveKind() == llvm::omp::OMPD_target_simd
                    ? cast<BinaryOperator>(Loop->getCond())->getRHS()
                    : Loop->getNumIterations();
  Expr *Counter = Loop->getIterationVariable();
  HookedLoop Hooked = {Site, Build.toLong(Counter), Build.toLong(Count), false, {}};
  shrinkCount(Loop, Count, Site, Build);
  guardLastPrivates(Loop, Hooked, Build);

  Expr *Index = Build.call(Hook::Index, {Site, Hooked.Position, Hooked.Trips, Build.integer(0)});
  const auto Reads = [&](Stmt *Node) -> Expr * {
    auto *Load = dyn_cast<ImplicitCastExpr>(Node);
    const bool ReadsCounter =
        Load && Load->getCastKind() == CK_LValueToRValue && variableOf(Load) == variableOf(Counter);
    return ReadsCounter ? Build.convert(Index, Load->getType()) : nullptr;
  };
  Substitution Remap(Reads);
  const auto RemapAll = [&](auto Updates) {
    // An update is an assignment, so only its operands are ever replaced.
    for (Stmt *Update : Updates) {
      Remap.apply(Update);
      Hooked.Updates.push_back(Update);
    }
  };
  RemapAll(Loop->updates());
  if (!isOpenMPDistributeDirective(kindOf(Loop)))
    for (const auto *Linear : Loop->getClausesOfKind<OMPLinearClause>()) {
      RemapAll(const_cast<OMPLinearClause *>(Linear)->updates());
      finishLinearVariables(const_cast<OMPLinearClause *>(Linear), Loop->getBody(), Hooked, Build);
    }
  return Hooked;
}

// for (init, first = v, trips = ..., slot = 0; v = first + index(slot) * step, condition; ++slot)
std::optional<HookedLoop> hookSequentialLoop(Stmt *Loop, Expr *Site, const Builder &Build,
                                             Diagnostics &Diags) {
  const auto Analysis = CanonicalLoop::analyze(Loop, Build);
  if (const auto *Fault = std::get_if<CanonicalLoop::Fault>(&Analysis)) {
    Diags.report(Fault->Where, Diag::NotCanonical, Fault->Why);
    return std::nullopt;
  }
  const auto &Parts = std::get<CanonicalLoop>(Analysis);
  auto *For = dyn_cast<ForStmt>(Loop);
  auto *Range = dyn_cast<CXXForRangeStmt>(Loop);
  Expr *Counter = Parts.CounterUse;

  Expr *Distance = Counter->getType()->isIntegerType()
                       ? Build.binary(BO_Sub, Build.toLong(Parts.Bound), Build.toLong(Counter))
                       : Build.overloaded(BO_Sub, Parts.Bound, Counter);
  VarDecl *SiteVariable = Build.variable("__approx_site", Site);
  VarDecl *First = Build.variable("__approx_first", Counter);
  VarDecl *Slot = Build.variable("__approx_slot", Build.integer(0));
  VarDecl *Trips = Build.variable("__approx_trips", Build.integer(0));
  HookedLoop Hooked = {Build.read(SiteVariable), Build.read(Slot), Build.read(Trips), true, {}};
  Expr *Index =
      Build.call(Hook::Index, {Hooked.Site, Hooked.Position, Hooked.Trips, Build.integer(1)});
  Expr *Update = Build.overloaded(
      BO_Assign, Counter,
      Build.overloaded(BO_Add, Build.use(First), Build.binary(BO_Mul, Index, Parts.Step)));
  if (!Distance || !Distance->getType()->isIntegerType() || !Update || First->isInvalidDecl()) {
    Diags.report(Loop->getBeginLoc(), Diag::NotCanonical, "its iterator is not random-access");
    return std::nullopt;
  }
  Trips->setInit(Build.fullExpression(Parts.trips(Build, Build.toLong(Distance), Parts.Step)));
  Hooked.Updates.push_back(Build.fullExpression(Update));

  SmallVector<Decl *> Variables;
  Stmt *Init = Range ? Range->getEndStmt() : For->getInit();
  if (auto *Declaration = dyn_cast<DeclStmt>(Init))
    llvm::append_range(Variables, Declaration->decls());
  else
    SiteVariable->setInit(Build.binary(BO_Comma, cast<Expr>(Init), Site));
  Variables.append({SiteVariable, First, Trips, Slot});
  Expr *Condition = Build.binary(BO_Comma, cast<Expr>(Hooked.Updates.front()),
                                 Range ? Range->getCond() : For->getCond());
  Expr *Increment = Build.binary(BO_Assign, Build.use(Slot),
                                 Build.binary(BO_Add, Hooked.Position, Build.integer(1)));
  if (Range) {
    Range->setEndStmt(Build.declare(Variables));
    Range->setCond(Condition);
    Range->setInc(Increment);
  } else {
    For->setInit(Build.declare(Variables));
    For->setCond(Condition);
    For->setInc(Increment);
  }
  return Hooked;
}

} // namespace approx
