#include "analysis/Reach.h"

#include "ast/Traversal.h"
#include "parse/Directive.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace approx {
namespace {

class ReachWalk {
public:
  ReachWalk(const ShieldedMarkers &Shielded, clang::Sema &Sema, Templates Uninstantiated)
      : Shielded(Shielded), Sema(Sema), Uninstantiated(Uninstantiated) {}

  void run(Stmt *Region, llvm::function_ref<bool(const Reached &)> Visit) {
    Pending.push_back({Region, nullptr, {}, false});
    while (!Pending.empty()) {
      Now = Pending.pop_back_val();
      if (!setsOwnFormat(Now.S) && Visit(Now))
        addParts(Now.S);
    }
  }

private:
  const ShieldedMarkers &Shielded;
  clang::Sema &Sema;
  const Templates Uninstantiated;
  SmallVector<Reached> Pending;
  Reached Now = {};
  llvm::SmallPtrSet<const FunctionDecl *, 16> Entered[2];

  void enter(FunctionDecl *Callee) {
    if (!Callee || !Entered[Now.IsLaunched].insert(Callee->getCanonicalDecl()).second)
      return;
    if (Uninstantiated == Templates::Instantiate && Callee->isImplicitlyInstantiable() &&
        !Callee->hasBody())
      Sema.InstantiateFunctionDefinition(Now.S->getBeginLoc(), Callee);
    const FunctionDecl *Definition = nullptr;
    Stmt *Body = Callee->getBody(Definition);
    if (!Body || Callee->isWeak())
      return;
    const SourceLocation Call = Now.shown(Sema.getSourceManager());
    Pending.push_back({Body, Definition, Call, Now.IsLaunched});
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        Pending.push_back({Initializer->getInit(), Definition, Call, Now.IsLaunched});
  }

  bool setsOwnFormat(Stmt *S) const {
    return S != Shielded.Own &&
           (Shielded.Rewritten.count(S) ||
            (isMarker(S) && clausesOf(cast<IfStmt>(S)).has(Precision | Shield)));
  }

  void addParts(Stmt *S) {
    if (auto *Call = dyn_cast<CallExpr>(S))
      enter(Call->getDirectCallee());
    else if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
      enter(Construction->getConstructor());
    const auto Later = [&](Stmt *Part) {
      Pending.push_back({Part, Now.Callee, Now.Call, Now.IsLaunched || isKernelConstruct(S)});
    };
    if (auto *Default = dyn_cast<CXXDefaultArgExpr>(S))
      Later(Default->getExpr());
    else if (auto *Member = dyn_cast<CXXDefaultInitExpr>(S))
      Later(Member->getExpr());
    const size_t First = Pending.size();
    forEachChild(S, Later);
    std::reverse(Pending.begin() + First, Pending.end());
  }
};

} // namespace

SourceLocation Reached::shown(const SourceManager &Sources) const {
  const SourceLocation Own = Sources.getExpansionLoc(S->getBeginLoc());
  return Callee && Sources.isInSystemHeader(Own) ? Call : Own;
}

void walkReach(Stmt *Region, const ShieldedMarkers &Shielded, clang::Sema &Sema, Templates Pending,
               llvm::function_ref<bool(const Reached &)> Visit) {
  ReachWalk(Shielded, Sema, Pending).run(Region, Visit);
}

} // namespace approx
