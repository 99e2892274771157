#include "ast/Traversal.h"

#include "ast/Marker.h"

#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ExprOpenMP.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace approx {

void forEachChild(Stmt *S, llvm::function_ref<void(Stmt *)> Visit) {
  if (auto *Construct = dyn_cast<OMPExecutableDirective>(S)) {
    if (Construct->hasAssociatedStmt() && !Construct->isStandaloneDirective())
      Visit(Construct->getAssociatedStmt());
  } else if (auto *Captured = dyn_cast<CapturedStmt>(S)) {
    Visit(Captured->getCapturedStmt());
  } else if (auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    Visit(Lambda->getBody());
  } else if (auto *Pseudo = dyn_cast<PseudoObjectExpr>(S)) {
    Visit(Pseudo->getSyntacticForm());
  } else if (auto *If = dyn_cast<IfStmt>(S); If && (isMarker(If) || If->isNegatedConsteval())) {
    Visit(isMarker(If) ? If->getElse() : If->getThen());
  } else {
    for (Stmt *Child : S->children())
      if (Child)
        Visit(Child);
  }
}

void forEachNode(Stmt *S, llvm::function_ref<void(Stmt *)> Visit) {
  // A long chain of operators is a deep tree, so this does not recurse.
  for (SmallVector<Stmt *> Pending(S != nullptr, S); !Pending.empty();) {
    Stmt *Node = Pending.pop_back_val();
    Visit(Node);
    const size_t First = Pending.size();
    forEachChild(Node, [&](Stmt *Child) { Pending.push_back(Child); });
    std::reverse(Pending.begin() + First, Pending.end());
  }
}

bool isKernelConstruct(const Stmt *S) {
  const auto *Construct = dyn_cast<OMPExecutableDirective>(S);
  return Construct && isOpenMPTargetExecutionDirective(Construct->getDirectiveKind());
}

bool isLoop(const Stmt *S) { return isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(S); }

VarDecl *variableOf(const Expr *E) {
  const auto *Use = dyn_cast_or_null<DeclRefExpr>(E ? E->IgnoreUnlessSpelledInSource() : nullptr);
  if (!Use && E)
    Use = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
  return Use ? const_cast<VarDecl *>(dyn_cast<VarDecl>(Use->getDecl())) : nullptr;
}

bool mentions(Stmt *S, const ValueDecl *Variable) {
  bool Found = false;
  forEachNode(S, [&](Stmt *Node) {
    const auto *Use = dyn_cast<DeclRefExpr>(Node);
    Found |= Use && Use->getDecl() == Variable;
  });
  return Found;
}

std::string sourceText(const Expr *E, const ASTContext &Context) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  E->IgnoreParenImpCasts()->printPretty(Stream, nullptr, Policy);
  return Text;
}

void forEachChange(Stmt *S, llvm::function_ref<void(DeclRefExpr *)> Visit) {
  llvm::SmallPtrSet<const Stmt *, 32> OnlyRead;
  forEachNode(S, [&](Stmt *Node) {
    if (auto *Cast = dyn_cast<CastExpr>(Node)) {
      const CastKind Kind = Cast->getCastKind();
      if (Kind == CK_LValueToRValue || Kind == CK_ToVoid ||
          (Kind == CK_NoOp && Cast->getType().isConstQualified()))
        OnlyRead.insert(Cast->getSubExpr()->IgnoreParens());
    } else if (auto *Choice = dyn_cast<ConditionalOperator>(Node); Choice && OnlyRead.count(Node)) {
      OnlyRead.insert(Choice->getTrueExpr()->IgnoreParens());
      OnlyRead.insert(Choice->getFalseExpr()->IgnoreParens());
    } else if (auto *Member = dyn_cast<MemberExpr>(Node); Member && OnlyRead.count(Node)) {
      OnlyRead.insert(Member->getBase()->IgnoreParens());
    } else if (auto *Use = dyn_cast<DeclRefExpr>(Node)) {
      if (!OnlyRead.count(Use) && !Use->getType().isConstQualified())
        Visit(Use);
    }
  });
}

const ValueDecl *rootOf(const Expr *Lvalue) {
  while (true) {
    Lvalue = Lvalue->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(Lvalue);
    const auto *Unary = dyn_cast<UnaryOperator>(Lvalue);
    const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Lvalue);
    if (const auto *Use = dyn_cast<DeclRefExpr>(Lvalue)) {
      // In an OpenMP construct, Sema stands such a variable in for a member.
      const auto *Capture = dyn_cast<OMPCapturedExprDecl>(Use->getDecl());
      return Capture && Capture->hasInit() ? rootOf(Capture->getInit()) : Use->getDecl();
    }
    if (Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
      return Member->getMemberDecl();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Lvalue))
      Lvalue = Element->getBase();
    else if (const auto *Section = dyn_cast<ArraySectionExpr>(Lvalue))
      Lvalue = Section->getBase();
    else if (Member)
      Lvalue = Member->getBase();
    else if (Unary && Unary->getOpcode() == UO_Deref)
      Lvalue = Unary->getSubExpr();
    else if (Operator && Operator->getOperator() == OO_Subscript)
      Lvalue = Operator->getArg(0);
    else
      return nullptr;
  }
}

} // namespace approx
