#include "analysis/Reals.h"

#include "ast/Builder.h"
#include "ast/Traversal.h"

using namespace clang;

namespace approx {
namespace {

uint32_t realSizeOf(QualType T, const ASTContext &Context) {
  if (const auto *Complex = T->getAs<ComplexType>())
    T = Complex->getElementType();
  else if (const auto *Vector = T->getAs<VectorType>())
    T = Vector->getElementType();
  return T->isRealFloatingType() ? Context.getTypeSizeInChars(T).getQuantity() : 0;
}

/// Of the reals that an operator or a call computes with.
uint32_t operandSizeOf(const Stmt *S, const ASTContext &Context) {
  uint32_t Size = 0;
  const auto *Binary = dyn_cast<BinaryOperator>(S);
  if (const auto *Update = dyn_cast<CompoundAssignOperator>(S))
    Size = realSizeOf(Update->getComputationResultType(), Context);
  else if (Binary && !Binary->isAssignmentOp() && !Binary->isCommaOp())
    Size = realSizeOf(Binary->getLHS()->getType(), Context);
  else if (const auto *Step = dyn_cast<UnaryOperator>(S); Step && Step->isIncrementDecrementOp())
    Size = realSizeOf(Step->getType(), Context);
  else if (const auto *Call = dyn_cast<CallExpr>(S); Call && !asHookCall(S))
    for (const Expr *Argument : Call->arguments())
      Size = std::max(Size, realSizeOf(Argument->getType(), Context));
  return Size;
}

bool comparesReals(Stmt *Condition) {
  bool Found = false;
  forEachNode(Condition, [&](Stmt *Node) {
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    Found |= Binary && Binary->isComparisonOp() && Binary->getLHS()->getType()->isFloatingType();
  });
  return Found;
}

/// Its condition, or that of an `if` that breaks out of it.
bool endsOnReals(Stmt *S) {
  if (!isLoop(S))
    return false;
  bool Found = comparesReals(isa<ForStmt>(S)     ? cast<ForStmt>(S)->getCond()
                             : isa<WhileStmt>(S) ? cast<WhileStmt>(S)->getCond()
                             : isa<DoStmt>(S)    ? cast<DoStmt>(S)->getCond()
                                                 : nullptr);
  for (SmallVector<Stmt *> Pending = {S}; !Pending.empty();)
    forEachChild(Pending.pop_back_val(), [&](Stmt *Node) {
      if (auto *If = dyn_cast<IfStmt>(Node); If && comparesReals(If->getCond())) {
        auto *Block = dyn_cast<CompoundStmt>(If->getThen());
        Found |= isa_and_nonnull<BreakStmt>(Block ? Block->body_back() : If->getThen());
      }
      if (!isLoop(Node) && !isa<Expr, SwitchStmt>(Node))
        Pending.push_back(Node);
    });
  return Found;
}

bool readsClock(const FunctionDecl &Callee) {
  if (!Callee.getIdentifier())
    return false;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Callee))
    return Method->getName() == "now" && Method->getParent()->getName().ends_with("clock");
  return llvm::is_contained(
      {"omp_get_wtime", "MPI_Wtime", "clock", "clock_gettime", "gettimeofday", "timespec_get"},
      Callee.getName());
}

class RealsSearch {
public:
  RealsSearch(const ASTContext &Context, Templates Pending) : Context(Context), Pending(Pending) {}

  RealsSurvey Found;

  void visit(const Reached &At) {
    Stmt *S = At.S;
    if (const uint32_t Size = operandSizeOf(S, Context);
        Size > Found.WidestReal && !cast<Expr>(S)->isEvaluatable(Context))
      Found.WidestReal = Size;
    Found.LaunchesKernels |= isKernelConstruct(S);
    if (!At.IsLaunched && endsOnReals(S))
      Found.RealLoops.push_back(At.shown(Context.getSourceManager()));
    if (const FunctionDecl *Callee =
            isa<CallExpr>(S) ? cast<CallExpr>(S)->getDirectCallee() : nullptr) {
      if (!At.IsLaunched && readsClock(*Callee))
        Found.Timers.push_back(At.shown(Context.getSourceManager()));
      Found.IsIncomplete |=
          !Callee->hasBody() &&
          (Callee->isImplicitlyInstantiable()
               ? Pending == Templates::PassOver
               : !Callee->getBuiltinID() && !asHookCall(S) && !isSystems(Callee->getLocation()));
    }
    if (auto *Assignment = dyn_cast<BinaryOperator>(S);
        Assignment && Assignment->isAssignmentOp() && realSizeOf(Assignment->getType(), Context))
      noteComputed(rootOf(withoutKeepMark(Assignment->getLHS())), Assignment);
    else if (auto *Declaration = dyn_cast<DeclStmt>(S))
      for (Decl *Declared : Declaration->decls())
        if (auto *Variable = dyn_cast<VarDecl>(Declared);
            Variable && Variable->hasInit() && realSizeOf(Variable->getType(), Context))
          noteComputed(Variable, Variable->getInit());
  }

private:
  const ASTContext &Context;
  const Templates Pending;

  bool isSystems(SourceLocation At) const {
    return Context.getSourceManager().isInSystemHeader(At);
  }

  void noteComputed(const ValueDecl *Variable, Stmt *Value) {
    if (!Variable || !Variable->getIdentifier() || isSystems(Value->getBeginLoc()))
      return;
    bool Computes = false;
    forEachNode(Value, [&](Stmt *Node) { Computes |= operandSizeOf(Node, Context) != 0; });
    SourceLocation &First = Found.Computed[Variable->getName()];
    if (Computes && First.isInvalid())
      First = Context.getSourceManager().getExpansionLoc(Value->getBeginLoc());
  }
};

} // namespace

RealsSurvey surveyReals(Stmt *Region, const ShieldedMarkers &Shielded, clang::Sema &Sema,
                        Templates Pending) {
  RealsSearch Search(Sema.Context, Pending);
  walkReach(Region, Shielded, Sema, Pending,
            [&](const Reached &At) { return Search.visit(At), true; });
  return std::move(Search.Found);
}

} // namespace approx
