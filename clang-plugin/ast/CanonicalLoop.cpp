#include "ast/CanonicalLoop.h"

#include "ast/Traversal.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace approx {
namespace {

/// A built-in or an overloaded operator. `Right` is null for `++` and `--`.
struct Operation {
  OverloadedOperatorKind Kind = OO_None;
  Expr *Left = nullptr, *Right = nullptr;
};

Operation operationOf(Stmt *S) {
  auto *E = dyn_cast_or_null<Expr>(S);
  E = E ? E->IgnoreImplicit()->IgnoreParenImpCasts() : nullptr;
  if (auto *Binary = dyn_cast_or_null<BinaryOperator>(E))
    return {BinaryOperator::getOverloadedOperator(Binary->getOpcode()), Binary->getLHS(),
            Binary->getRHS()};
  if (auto *Unary = dyn_cast_or_null<UnaryOperator>(E); Unary && Unary->isIncrementDecrementOp())
    return {Unary->isIncrementOp() ? OO_PlusPlus : OO_MinusMinus, Unary->getSubExpr()};
  if (auto *Rewritten = dyn_cast_or_null<CXXRewrittenBinaryOperator>(E))
    return {BinaryOperator::getOverloadedOperator(Rewritten->getOperator()),
            const_cast<Expr *>(Rewritten->getLHS()), const_cast<Expr *>(Rewritten->getRHS())};
  if (auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(E))
    return {Call->getOperator(), Call->getArg(0),
            Call->isInfixBinaryOp() || Call->isAssignmentOp() ? Call->getArg(1) : nullptr};
  return {};
}

bool readStart(Stmt *Init, CanonicalLoop &Loop) {
  if (auto *Declaration = dyn_cast_or_null<DeclStmt>(Init);
      Declaration && Declaration->isSingleDecl()) {
    Loop.Counter = dyn_cast<VarDecl>(Declaration->getSingleDecl());
    Loop.First = Loop.Counter ? Loop.Counter->getInit() : nullptr;
  } else if (const Operation Assignment = operationOf(Init); Assignment.Kind == OO_Equal) {
    Loop.Counter = variableOf(Assignment.Left);
    Loop.First = Assignment.Right;
  }
  return Loop.Counter && Loop.First;
}

bool readTest(Expr *Condition, CanonicalLoop &Loop) {
  Operation Test = operationOf(Condition);
  if (!llvm::is_contained({OO_Less, OO_LessEqual, OO_Greater, OO_GreaterEqual, OO_ExclaimEqual},
                          Test.Kind))
    return false;
  Loop.Comparison = BinaryOperator::getOverloadedOpcode(Test.Kind);
  if (variableOf(Test.Left) != Loop.Counter) {
    std::swap(Test.Left, Test.Right);
    Loop.Comparison = BinaryOperator::reverseComparisonOp(Loop.Comparison);
  }
  Loop.Bound = Test.Right;
  forEachNode(Test.Left, [&](Stmt *Node) {
    if (auto *Use = dyn_cast<DeclRefExpr>(Node); Use && Use->getDecl() == Loop.Counter)
      Loop.CounterUse = Use;
  });
  return variableOf(Test.Left) == Loop.Counter && !mentions(Loop.Bound, Loop.Counter);
}

bool readStep(Expr *Increment, const Builder &Build, CanonicalLoop &Loop) {
  Operation Update = operationOf(Increment);
  if (Update.Kind == OO_None || variableOf(Update.Left) != Loop.Counter)
    return false;
  if (Update.Kind == OO_Equal) {
    Update = operationOf(Update.Right);
    if (Update.Kind == OO_Plus && Update.Right && variableOf(Update.Right) == Loop.Counter)
      std::swap(Update.Left, Update.Right);
    if (!llvm::is_contained({OO_Plus, OO_Minus}, Update.Kind) || !Update.Right ||
        variableOf(Update.Left) != Loop.Counter)
      return false;
  } else if (!llvm::is_contained({OO_PlusPlus, OO_MinusMinus, OO_PlusEqual, OO_MinusEqual},
                                 Update.Kind)) {
    return false;
  }
  if (Update.Right && (!Update.Right->getType()->isIntegralOrUnscopedEnumerationType() ||
                       mentions(Update.Right, Loop.Counter)))
    return false;
  Loop.Step = Update.Right ? Build.toLong(Update.Right) : Build.integer(1);
  if (llvm::is_contained({OO_MinusMinus, OO_MinusEqual, OO_Minus}, Update.Kind))
    Loop.Step = Build.binary(BO_Sub, Build.integer(0), Loop.Step);
  return true;
}

} // namespace

Stmt *bodyOf(Stmt *Loop) {
  auto *Range = dyn_cast<CXXForRangeStmt>(Loop);
  return Range ? Range->getBody() : cast<ForStmt>(Loop)->getBody();
}

std::variant<CanonicalLoop, CanonicalLoop::Fault> CanonicalLoop::analyze(Stmt *S,
                                                                         const Builder &Build) {
  auto *Range = dyn_cast<CXXForRangeStmt>(S);
  auto *For = dyn_cast<ForStmt>(S);
  Stmt *Init = Range ? Range->getBeginStmt() : For->getInit();
  Expr *Condition = Range ? Range->getCond() : For->getCond();
  Expr *Increment = Range ? Range->getInc() : For->getInc();
  const auto At = [&](const Stmt *Part, std::string Why) {
    return Fault{Part && !Range ? Part->getBeginLoc() : S->getBeginLoc(), std::move(Why)};
  };

  CanonicalLoop Loop = {};
  if (!readStart(Init, Loop))
    return At(Init, "it must start by setting one loop variable");
  const QualType Type = Loop.Counter->getType();
  if (!Type->isIntegerType() && !Type->isPointerType() && !Type->isRecordType())
    return At(Init, "its variable must be an integer, a pointer or a random-access iterator");
  if (!readTest(Condition, Loop) || Loop.Bound->HasSideEffects(Build.Context, false) ||
      (Type->isIntegerType() && !Loop.Bound->getType()->isIntegralOrEnumerationType()))
    return At(Condition, "its condition must compare the loop variable with an integer bound or an "
                         "iterator");
  if (!readStep(Increment, Build, Loop) || Loop.Step->HasSideEffects(Build.Context, false))
    return At(Increment, "it must step its variable by a fixed amount");
  const std::optional<int64_t> Step = Build.constant(Loop.Step);
  const bool Ascends = Loop.Comparison == BO_LT || Loop.Comparison == BO_LE;
  if (Step && (*Step == 0 || (Loop.Comparison != BO_NE && Ascends != (*Step > 0))))
    return At(Increment, "its step must move the variable towards the bound");

  std::optional<Fault> Changed;
  forEachChange(bodyOf(S), [&](DeclRefExpr *Use) {
    const bool IsFixed = Use->getDecl() == Loop.Counter || mentions(Loop.Bound, Use->getDecl()) ||
                         mentions(Loop.Step, Use->getDecl());
    if (!Changed && IsFixed && isa<VarDecl>(Use->getDecl()) && Use->getType()->isScalarType())
      Changed = Fault{Use->getLocation(),
                      "its body may change '" + Use->getDecl()->getNameAsString() + "'"};
  });
  if (Changed)
    return *Changed;
  return Loop;
}

Expr *CanonicalLoop::trips(const Builder &Build, Expr *Distance, Expr *StepValue) const {
  const bool Inclusive = Comparison == BO_LE || Comparison == BO_GE;
  Expr *Span = Distance;
  if (Comparison != BO_NE)
    Span = Build.binary(BO_Add, Span, StepValue);
  if (Comparison != BO_NE && !Inclusive)
    Span = Build.binary(BO_Add, Span, Build.integer(Comparison == BO_LT ? -1 : 1));
  const BinaryOperatorKind Starts =
      Comparison == BO_NE ? BO_NE : BinaryOperator::reverseComparisonOp(Comparison);
  return Build.choose(Build.binary(Starts, Distance, Build.integer(0)),
                      Build.binary(BO_Div, Span, StepValue), Build.integer(0));
}

} // namespace approx
