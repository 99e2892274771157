#include "rewrite/Arithmetic.h"

using namespace clang;

namespace approx {

static bool isPacked(Expr *Lvalue, const ASTContext &Context) {
  bool Found = false;
  forEachNode(Lvalue, [&](Stmt *Node) {
    if (const auto *Member = dyn_cast<MemberExpr>(Node);
        Member && isa<FieldDecl>(Member->getMemberDecl()))
      Found |= Context.getDeclAlign(Member->getMemberDecl()) <
               Context.getTypeAlignInChars(Member->getType());
  });
  return Found;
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
    if (!Applies)
      return Target;
    Expr *Address = Build.call(Hook::Kept, Build.addressOf(Target));
    return Build.dereference(
        isPacked(Target, Build.Context) ? Address : Build.aligned(Address, Target->getType()),
        Target->getType());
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

} // namespace approx
