#include "analysis/Structure.h"

#include "ast/Marker.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace approx {
namespace {

bool declares(Stmt *S, const VarDecl *Variable) {
  bool Found = false;
  forEachNode(S, [&](Stmt *Node) {
    if (auto *Declaration = dyn_cast<DeclStmt>(Node))
      Found |= llvm::is_contained(Declaration->decls(), Variable);
  });
  return Found;
}

bool changes(Stmt *S, const VarDecl *Variable) {
  bool Found = false;
  forEachChange(S, [&](DeclRefExpr *Use) { Found |= Use->getDecl() == Variable; });
  return Found;
}

Expr *assignedIn(Stmt *S) {
  auto *Assignment = dyn_cast_or_null<BinaryOperator>(S);
  return Assignment && Assignment->getOpcode() == BO_Assign ? Assignment->getLHS()->IgnoreParens()
                                                            : nullptr;
}

bool isRealLoop(const Stmt *S) { return isLoop(S) && !isWrapper(S); }

Stmt *findJump(Stmt *S, Stmt *Region, bool MayBreak, bool MayContinue) {
  if (isa<LambdaExpr>(S))
    return nullptr;
  if (const auto *Goto = dyn_cast<GotoStmt>(S)) {
    bool Inside = false;
    forEachNode(Region, [&](Stmt *Node) { Inside |= Node == Goto->getLabel()->getStmt(); });
    return Inside ? nullptr : S;
  }
  if (isa<ReturnStmt, CoreturnStmt, IndirectGotoStmt>(S) || (isa<BreakStmt>(S) && !MayBreak) ||
      (isa<ContinueStmt>(S) && !MayContinue))
    return S;
  Stmt *Found = nullptr;
  forEachChild(S, [&](Stmt *Child) {
    if (!Found)
      Found = findJump(Child, Region, MayBreak || isLoop(S) || isa<SwitchStmt>(S),
                       MayContinue || isLoop(S));
  });
  return Found;
}

/// Whether all threads of `Parallel` go round `Loop` equally often.
bool isUniform(ForStmt *Loop, Stmt *Parallel) {
  bool Uniform = Loop->getCond() && !findJumpOut(Loop->getBody(), false);
  for (Stmt *Part :
       {Loop->getInit(), cast_or_null<Stmt>(Loop->getCond()), cast_or_null<Stmt>(Loop->getInc())})
    forEachNode(Part, [&](Stmt *Node) {
      const auto *Use = dyn_cast<DeclRefExpr>(Node);
      const auto *Variable = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
      if (isa<CallExpr, ArraySubscriptExpr, MemberExpr>(Node))
        Uniform = false;
      else if (Variable && declares(Loop->getInit(), Variable))
        Uniform &= !changes(Loop->getBody(), Variable);
      else if (Variable && !Variable->isUsableInConstantExpressions(Variable->getASTContext()))
        Uniform &= !declares(Parallel, Variable) && !changes(Parallel, Variable);
    });
  return Uniform;
}

/// The part of `S` that only a team's first thread runs, or null.
Stmt *leadersPartOf(Stmt *S) {
  if (isa<OMPMasterDirective>(S) ||
      (isa<OMPMaskedDirective>(S) && cast<OMPMaskedDirective>(S)->clauses().empty()))
    return S;
  auto *If = dyn_cast<IfStmt>(S);
  auto *Test = If && If->getCond() ? dyn_cast<BinaryOperator>(If->getCond()->IgnoreParenImpCasts())
                                   : nullptr;
  if (!Test || Test->getOpcode() != BO_EQ)
    return nullptr;
  for (const auto &[Number, Other] :
       {std::pair(Test->getLHS(), Test->getRHS()), {Test->getRHS(), Test->getLHS()}})
    if (const auto *Zero = dyn_cast<IntegerLiteral>(Other->IgnoreParenImpCasts());
        Zero && Zero->getValue() == 0 && isThreadNumber(Number))
      return If->getThen();
  return nullptr;
}

} // namespace

bool isThreadNumber(Expr *E) {
  if (VarDecl *Variable = variableOf(E);
      Variable && Variable->hasInit() &&
      (Variable->getType().isConstQualified() ||
       !changes(cast<Decl>(Variable->getDeclContext())->getBody(), Variable)))
    E = Variable->getInit();
  const auto *Call = dyn_cast<CallExpr>(E->IgnoreParenCasts());
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() && Callee->getName() == "omp_get_thread_num";
}

Stmt *findJumpOut(Stmt *Region, bool MayContinue) {
  return findJump(Region, Region, false, MayContinue);
}

Stmt *findJumpIn(Stmt *Region, Ancestors Outside) {
  llvm::SmallPtrSet<const Stmt *, 8> Targets, OwnJumps;
  forEachNode(Region, [&](Stmt *Node) {
    if (isa<LabelStmt, SwitchCase>(Node))
      Targets.insert(Node);
    else if (isa<GotoStmt, SwitchStmt>(Node))
      OwnJumps.insert(Node);
  });
  Stmt *Found = nullptr;
  forEachNode(Targets.empty() || Outside.empty() ? nullptr : Outside.front(), [&](Stmt *Node) {
    if (Found || OwnJumps.count(Node))
      return;
    if (auto *Goto = dyn_cast<GotoStmt>(Node); Goto && Targets.count(Goto->getLabel()->getStmt()))
      Found = Goto;
    if (auto *Switch = dyn_cast<SwitchStmt>(Node))
      for (SwitchCase *Case = Switch->getSwitchCaseList(); Case; Case = Case->getNextSwitchCase())
        if (Targets.count(Case))
          Found = Case;
  });
  return Found;
}

bool isReadLater(const VarDecl *Variable, Stmt *Region, Ancestors Outside, Readers Counted) {
  if (!Variable->hasLocalStorage() || Variable->getType()->isReferenceType() ||
      (!isa<ParmVarDecl>(Variable) && !Outside.empty() && !declares(Outside.front(), Variable)))
    return true;
  bool Found = false;
  Stmt *Inner = Region;
  for (Stmt *Outer : llvm::reverse(Outside)) {
    if (declares(Inner, Variable))
      break;
    const auto *Construct = dyn_cast<OMPExecutableDirective>(Outer);
    if (Construct && llvm::any_of(listedIn<OMPPrivateClause>(Construct),
                                  [&](Expr *E) { return variableOf(E) == Variable; }))
      break;
    Inner = Outer;
  }

  // The variable lives within `Inner`. A loop there brings its earlier uses round again.
  const Ancestors Within = Outside.drop_until([&](Stmt *S) { return S == Inner; });
  const auto *Loop = std::find_if(Within.begin() + !Within.empty(), Within.end(), isRealLoop);
  Stmt *Start = Loop == Within.end() ? Region : *Loop;

  llvm::SmallPtrSet<const Stmt *, 32> Ignored;
  const auto Ignore = [&](Stmt *Node) { Ignored.insert(Node); };
  forEachNode(Region, Ignore);
  bool Passed = false;
  forEachNode(Inner, [&](Stmt *Node) {
    Passed |= Node == Start;
    if (Expr *Target = assignedIn(Node))
      Ignore(Target);
    if (Counted == Readers::NotLeader)
      forEachNode(leadersPartOf(Node), Ignore);
    // In older C one counter serves many loops, and each sets it afresh.
    if (auto *For = dyn_cast<ForStmt>(Node); For &&
                                             variableOf(assignedIn(For->getInit())) == Variable &&
                                             !llvm::is_contained(Outside, For))
      forEachNode(For, Ignore);
    if (auto *Address = dyn_cast<UnaryOperator>(Node); Address && Address->getOpcode() == UO_AddrOf)
      Found |= !Ignored.count(Node) && rootOf(Address->getSubExpr()) == Variable;
    if (auto *Use = dyn_cast<DeclRefExpr>(Node); Use && Use->getDecl() == Variable)
      Found |= Passed && !Ignored.count(Node);
  });
  return Found;
}

bool variesBetweenVisits(const VarDecl *Variable, Ancestors Outside) {
  // State lasts for a parallel region, or else for one run of the innermost loop.
  Stmt *Scope = nullptr;
  bool InConstruct = false;
  for (Stmt *Outer : llvm::reverse(Outside)) {
    auto *Construct = dyn_cast<OMPExecutableDirective>(Outer);
    const OpenMPDirectiveKind Kind = Construct ? kindOf(Construct) : llvm::omp::OMPD_unknown;
    InConstruct = isOpenMPParallelDirective(Kind) || isOpenMPTargetExecutionDirective(Kind);
    if (InConstruct || (!Scope && isRealLoop(Outer)))
      Scope = Outer;
    if (InConstruct)
      break;
  }
  if (Variable->isUsableInConstantExpressions(Variable->getASTContext()))
    return false;
  // A constant that is made of what does not vary.
  if (Scope && Variable->getType().isConstQualified() && Variable->getType()->isArithmeticType() &&
      Variable->hasInit() && !isa<ParmVarDecl>(Variable)) {
    bool Varies = false;
    forEachNode(const_cast<Expr *>(Variable->getInit()), [&](Stmt *Node) {
      const VarDecl *Used = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
      Varies |= isa<CallExpr, ArraySubscriptExpr, MemberExpr, UnaryOperator>(Node) ||
                (Used && (Used == Variable || variesBetweenVisits(Used, Outside)));
    });
    return Varies && declares(Scope, Variable);
  }
  if (!Scope)
    return Variable->hasLocalStorage() && !Variable->getType()->isPointerType();
  return declares(Scope, Variable) ||
         (Variable->getType()->isScalarType() && changes(Scope, Variable));
}

Participants participantsOf(Ancestors Outside) {
  const auto Nearest = llvm::find_if(llvm::reverse(Outside), [](Stmt *S) {
    auto *Construct = dyn_cast<OMPExecutableDirective>(S);
    return Construct && (isOpenMPParallelDirective(Construct->getDirectiveKind()) ||
                         isOpenMPTeamsDirective(Construct->getDirectiveKind()) ||
                         isOpenMPTargetExecutionDirective(Construct->getDirectiveKind()));
  });
  if (Nearest == Outside.rend())
    return Participants::Warp;
  auto *Construct = cast<OMPExecutableDirective>(*Nearest);
  const OpenMPDirectiveKind Kind = Construct->getDirectiveKind();
  if (isOpenMPGenericLoopDirective(Kind))
    return Participants::Warp;
  if (!isOpenMPParallelDirective(Kind))
    return Participants::Alone;
  if (isOpenMPLoopDirective(Kind) || isOpenMPWorksharingDirective(Kind))
    return Participants::Warp;
  for (Stmt *Between : llvm::make_range(Outside.rbegin(), Nearest)) {
    auto *Loop = dyn_cast<ForStmt>(Between);
    if (!isa<CompoundStmt, CapturedStmt>(Between) && !isWrapper(Between) &&
        !(Loop && isUniform(Loop, Construct)))
      return Participants::Warp;
  }
  return Participants::Team;
}

bool runsOnDevice(Ancestors Holders, const DeclContext *Owner) {
  const auto *Function = dyn_cast_or_null<FunctionDecl>(Owner->getNonClosureAncestor());
  return (Function && OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Function)) ||
         llvm::any_of(Holders, isKernelConstruct);
}

} // namespace approx
