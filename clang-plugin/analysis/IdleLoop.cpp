#include "analysis/IdleLoop.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace approx {
namespace {

bool checkClauses(const LoopNest &Nest, Diagnostics &Diags) {
  for (Stmt *Level : Nest.Outside.drop_front(*Nest.Wrapper))
    if (const auto *Construct = dyn_cast<OMPExecutableDirective>(Level))
      for (const OMPClause *Clause : Construct->clauses())
        if (isa<OMPNowaitClause, OMPLastprivateClause, OMPLinearClause, OMPOrderedClause>(Clause))
          return Diags.report(
              Clause->getBeginLoc(), Diag::CannotIdle,
              ("'" + llvm::omp::getOpenMPClauseName(Clause->getClauseKind()) + "'").str());
  for (const Expr *Dependent : Nest.Construct->finals_conditions())
    if (Dependent)
      return Diags.report(Dependent->getBeginLoc(), Diag::CannotIdle,
                          "a 'collapse' that is not rectangular");
  for (Stmt *Level :
       Nest.Outside.slice(Nest.Loops.front(), Nest.Loops.back() - Nest.Loops.front() + 1))
    if (isa<CXXForRangeStmt>(Level) ||
        (isa<CompoundStmt>(Level) && cast<CompoundStmt>(Level)->size() > 1))
      return Diags.report(Level->getBeginLoc(), Diag::CannotIdle,
                          "a range, or statements between the loops of a 'collapse'");
  return true;
}

std::optional<idle::Operator> operatorOf(const OMPReductionClause &Clause, const Expr *Combiner) {
  using idle::Operator;
  const auto *Call = dyn_cast_or_null<CallExpr>(Combiner);
  if (Call && isa<OpaqueValueExpr>(Call->getCallee()))
    return std::nullopt;
  std::string Name = Clause.getNameInfo().getAsString();
  return llvm::StringSwitch<std::optional<Operator>>(Name)
      .Case("operator+", Operator::Add)
      .Case("operator-", Operator::Add)
      .Case("operator*", Operator::Multiply)
      .Case("min", Operator::Least)
      .Case("max", Operator::Most)
      .Case("operator&", Operator::And)
      .Case("operator|", Operator::Or)
      .Case("operator^", Operator::Xor)
      .Case("operator&&", Operator::Both)
      .Case("operator||", Operator::Either)
      .Default(std::nullopt);
}

bool findReductions(const LoopNest &Nest, const ASTContext &Context, Diagnostics &Diags,
                    SmallVectorImpl<IdleLoop::Reduction> &Found) {
  for (const auto *Clause : Nest.Construct->getClausesOfKind<OMPReductionClause>())
    for (const auto &[Listed, Combiner] : llvm::zip(itemsOf(Clause), Clause->reduction_ops())) {
      const VarDecl *Variable = variableOf(Listed);
      const QualType Type = Listed->getType();
      const std::optional<idle::Operator> Combines = operatorOf(*Clause, Combiner);
      if (!Variable || !Combines || !(Type->isRealFloatingType() || Type->isIntegerType()) ||
          Context.getTypeSizeInChars(Type).getQuantity() > 8)
        return Diags.report(Listed->getBeginLoc(), Diag::CannotIdle,
                            "a reduction of other than a real or an integer, or by an operator of "
                            "the program's own");
      DeclRefExpr *Use = nullptr;
      forEachNode(Nest.body(), [&](Stmt *Node) {
        if (auto *Name = dyn_cast<DeclRefExpr>(Node); !Use && Name && Name->getDecl() == Variable)
          Use = Name;
      });
      if (Use)
        Found.push_back({Use, *Combines});
      if (Found.size() > idle::MostReductions)
        return Diags.report(Listed->getBeginLoc(), Diag::CannotIdle,
                            "more than " + llvm::utostr(idle::MostReductions) + " reductions");
    }
  return true;
}

} // namespace

std::optional<IdleLoop> IdleLoop::find(const Directive &D, const LoopNest &Nest,
                                       const Builder &Build, Diagnostics &Diags) {
  if (!Nest.isKernelLoop(Build)) {
    Diags.report(D.Location, Diag::IdleNeedsKernel);
    return std::nullopt;
  }
  IdleLoop Found;
  if (!checkClauses(Nest, Diags) || !findReductions(Nest, Build.Context, Diags, Found.Reductions))
    return std::nullopt;
  // An atomic changes memory, which is seen as the loop runs.
  for (const SideEffect &Effect : findAccesses({Nest.body()}, Build).SideEffects)
    if (Effect.Undefined) {
      Found.OpenCalls.push_back(Effect);
    } else if (Effect.What != SideEffect::Atomic) {
      Diags.report(Effect.Where, Diag::CannotIdle, Effect.What);
      return std::nullopt;
    }
  return Found;
}

} // namespace approx
