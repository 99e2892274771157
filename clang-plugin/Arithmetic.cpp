#include "Arithmetic.h"

using namespace clang;

namespace approx {
namespace {

bool setsOwnPrecision(Stmt *S) {
  if (!isMarker(S))
    return false;
  const Clauses Inner = clausesOf(cast<IfStmt>(S));
  return Inner.has(Precision | Shield | Auto);
}

void checkConstantsIn(Stmt *S, const llvm::fltSemantics &Narrow, StringRef Format,
                      const ASTContext &Context, Diagnostics &Diags) {
  auto *E = dyn_cast<Expr>(S);
  llvm::APFloat Value(0.0);
  // An operator's constant result is folded before it is narrowed, so only the whole matters.
  if (E && E->isPRValue() && E->getType()->isRealFloatingType() && !E->isValueDependent() &&
      E->EvaluateAsFloat(Value, Context)) {
    const bool WasOrdinary = Value.isFiniteNonZero();
    bool Inexact = false;
    Value.convert(Narrow, llvm::APFloat::rmNearestTiesToEven, &Inexact);
    if (WasOrdinary && !Value.isFiniteNonZero())
      Diags.report(E->getBeginLoc(), Diag::ConstantLost, Value.isZero() ? "zero" : "infinite",
                   Format);
  } else if (!setsOwnPrecision(S)) {
    forEachChild(S, [&](Stmt *Child) { checkConstantsIn(Child, Narrow, Format, Context, Diags); });
  }
}

} // namespace

Expr *withoutKeepMark(Expr *E) {
  auto *Dereference = dyn_cast<UnaryOperator>(E);
  const CallExpr *Mark =
      Dereference ? asHookCall(Dereference->getSubExpr()->IgnoreImpCasts()) : nullptr;
  if (!Mark)
    return E;
  Expr *Address = cast<OpaqueValueExpr>(Mark->getArg(0))->getSourceExpr()->IgnoreImpCasts();
  return cast<UnaryOperator>(Address)->getSubExpr();
}

bool markKeptUpdates(const Directive &D, Stmt *Region, Ancestors Outside, const Builder &Build,
                     Diagnostics &Diags) {
  // `keep` goes by name, since its variable may be declared inside the region.
  llvm::SmallPtrSet<const ValueDecl *, 8> Kept;
  for (const Item &Listed : D.Lists) {
    if (Listed.List != ListKind::Keep)
      continue;
    const StringRef Name = cast<StringLiteral>(Listed.Start)->getString();
    bool Exists = false;
    forEachNode(Region, [&](Stmt *Node) {
      const ValueDecl *Named =
          isa<DeclRefExpr, MemberExpr>(Node) ? rootOf(cast<Expr>(Node)) : nullptr;
      if (Named && Named->getIdentifier() && Named->getName() == Name) {
        Kept.insert(Named);
        Exists = true;
      }
    });
    if (!Exists)
      return Diags.report(Listed.Start->getBeginLoc(), Diag::KeepUnused, Name);
  }
  const auto KeepReductions = [&](Stmt *Node) {
    if (auto *Construct = dyn_cast<OMPExecutableDirective>(Node))
      for (const auto &List :
           {listedIn<OMPReductionClause>(Construct), listedIn<OMPInReductionClause>(Construct)})
        for (const Expr *Listed : List)
          Kept.insert(rootOf(Listed));
  };
  llvm::for_each(Outside, KeepReductions);
  forEachNode(Region, KeepReductions);
  Kept.erase(nullptr);

  const auto Mark = [&](Expr *Target) {
    const bool Applies = Target->getType()->hasFloatingRepresentation() &&
                         Target->getObjectKind() == OK_Ordinary && Kept.count(rootOf(Target));
    return Applies ? Build.dereference(Build.call(Hook::Kept, Build.addressOf(Target)),
                                       Target->getType())
                   : Target;
  };
  forEachNode(Kept.empty() ? nullptr : Region, [&](Stmt *Node) {
    if (auto *Assignment = dyn_cast<BinaryOperator>(Node);
        Assignment && Assignment->isAssignmentOp())
      Assignment->setLHS(Mark(Assignment->getLHS()));
    else if (auto *Step = dyn_cast<UnaryOperator>(Node); Step && Step->isIncrementDecrementOp())
      Step->setSubExpr(Mark(Step->getSubExpr()));
  });
  return true;
}

void checkConstants(const Directive &D, Stmt *Region, const ASTContext &Context,
                    Diagnostics &Diags) {
  const auto Format = D.choice<FloatFormat>(field::Format);
  if (Format == FloatFormat::Float)
    checkConstantsIn(Region, llvm::APFloat::IEEEsingle(), "float", Context, Diags);
  else if (Format == FloatFormat::Half)
    checkConstantsIn(Region, llvm::APFloat::IEEEhalf(), "half", Context, Diags);
  else if (Format == FloatFormat::BFloat16)
    checkConstantsIn(Region, llvm::APFloat::BFloat(), "bfloat16", Context, Diags);
}

} // namespace approx
