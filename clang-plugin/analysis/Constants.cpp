#include "analysis/Constants.h"

#include "ast/Traversal.h"
#include "parse/Directive.h"

#include "clang/AST/ExprCXX.h"

#include <cfloat>

using namespace clang;

namespace approx {
namespace {

const llvm::fltSemantics &semanticsOf(FloatFormat Format) {
  static const llvm::fltSemantics *const All[] = {
      nullptr,
#define APPROX_FORMAT(Name, Spelling, Size, Semantics) &llvm::APFloat::Semantics(),
#include "approx/Formats.def"
  };
  return *All[int(Format)];
}

class ConstantSearch {
public:
  ConstantSearch(FormatSet Formats, const llvm::SmallPtrSetImpl<const Stmt *> &HaveOwnFormat,
                 clang::Sema &Sema)
      : Formats(Formats), HaveOwnFormat(HaveOwnFormat), Sema(Sema) {}

  std::vector<LostConstant> run(Stmt *Region) {
    Pending.push_back({Region, nullptr, {}});
    while (!Pending.empty()) {
      Now = Pending.pop_back_val();
      visit(Now.S);
    }
    return std::move(Found);
  }

private:
  struct Visit {
    Stmt *S;
    const FunctionDecl *Callee;
    /// The last call that the user wrote on the way.
    SourceLocation Call;
  };

  const FormatSet Formats;
  const llvm::SmallPtrSetImpl<const Stmt *> &HaveOwnFormat;
  clang::Sema &Sema;
  SmallVector<Visit> Pending;
  Visit Now = {};
  llvm::SmallPtrSet<const FunctionDecl *, 16> Entered;
  std::vector<LostConstant> Found;

  SourceLocation shownFor(const Stmt *S) const {
    const SourceManager &Sources = Sema.getSourceManager();
    const SourceLocation Own = Sources.getExpansionLoc(S->getBeginLoc());
    return Now.Callee && Sources.isInSystemHeader(Own) ? Now.Call : Own;
  }

  std::optional<llvm::APFloat> valueOf(const Stmt *S) const {
    const auto *E = dyn_cast<Expr>(S);
    llvm::APFloat Value(0.0);
    const bool IsConstant = E && E->isPRValue() && E->getType()->isRealFloatingType() &&
                            !E->isValueDependent() && E->EvaluateAsFloat(Value, Sema.Context);
    return IsConstant ? std::optional(Value) : std::nullopt;
  }

  /// Double's epsilon, or the numbers that are added and subtracted to round one.
  bool isMadeOfEpsilon(const Stmt *S, int Depth = 0) const {
    if (std::optional<llvm::APFloat> Value = valueOf(S)) {
      bool Inexact = false;
      Value->convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &Inexact);
      if (llvm::is_contained({DBL_EPSILON, double(LDBL_EPSILON), 0x1.8p52},
                             Value->convertToDouble()))
        return true;
    }
    const VarDecl *Named = isa<DeclRefExpr>(S) ? variableOf(cast<Expr>(S)) : nullptr;
    if (Named && Named->getAnyInitializer() && Depth < 8)
      return isMadeOfEpsilon(Named->getAnyInitializer(), Depth + 1);
    return llvm::any_of(S->children(),
                        [&](const Stmt *Part) { return Part && isMadeOfEpsilon(Part, Depth); });
  }

  void check(const Stmt *S, const llvm::APFloat &Exact) {
    const auto IsOne = [](const llvm::APFloat &Value) {
      return llvm::abs(Value).isExactlyValue(1);
    };
    const bool IsEpsilon = Exact.isFiniteNonZero() && isMadeOfEpsilon(S);
    for (const FloatFormat Format : AllFormats) {
      if (!(Formats & EveryNarrowFormat & bitOf(Format)) || !Exact.isFiniteNonZero())
        continue;
      llvm::APFloat Value = Exact;
      bool Inexact = false;
      Value.convert(semanticsOf(Format), llvm::APFloat::rmNearestTiesToEven, &Inexact);
      const StringRef Becomes = Value.isZero()            ? "zero"
                                : Value.isInfinity()      ? "infinite"
                                : IsOne(Value) && Inexact ? "one"
                                                          : "";
      if (!Becomes.empty() || IsEpsilon)
        Found.push_back({Format, shownFor(S), Now.Callee, Becomes});
    }
  }

  void enter(FunctionDecl *Callee, const Stmt *Call) {
    if (!Callee || !Entered.insert(Callee->getCanonicalDecl()).second)
      return;
    if (Callee->isImplicitlyInstantiable() && !Callee->hasBody())
      Sema.InstantiateFunctionDefinition(Call->getBeginLoc(), Callee);
    const FunctionDecl *Definition = nullptr;
    Stmt *Body = Callee->getBody(Definition);
    if (!Body || Callee->isWeak())
      return;
    Pending.push_back({Body, Definition, shownFor(Call)});
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        Pending.push_back({Initializer->getInit(), Definition, shownFor(Call)});
  }

  bool setsOwnFormat(Stmt *S) const {
    return HaveOwnFormat.count(S) ||
           (isMarker(S) && clausesOf(cast<IfStmt>(S)).has(Precision | Shield | Auto));
  }

  void visit(Stmt *S) {
    // An operator's constant result is folded before it is narrowed, so only the whole matters.
    if (const std::optional<llvm::APFloat> Value = valueOf(S))
      return check(S, *Value);
    if (setsOwnFormat(S))
      return;
    if (auto *Call = dyn_cast<CallExpr>(S))
      enter(Call->getDirectCallee(), S);
    else if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
      enter(Construction->getConstructor(), S);
    const auto Later = [&](Stmt *Part) { Pending.push_back({Part, Now.Callee, Now.Call}); };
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

void LostConstant::report(Diagnostics &Diags) const {
  const std::string In = std::string("'") + FormatNames[int(Format)] + "'" +
                         (Callee ? ", in the call of '" + Callee->getNameAsString() + "'" : "");
  if (Becomes.empty())
    Diags.report(Where, Diag::EpsilonLost, In);
  else
    Diags.report(Where, Diag::ConstantLost, Becomes, In);
}

std::vector<LostConstant>
findLostConstants(Stmt *Region, FormatSet Formats,
                  const llvm::SmallPtrSetImpl<const Stmt *> &HaveOwnFormat, clang::Sema &Sema) {
  // The host is compiled first, and has said it.
  if (!(Formats & EveryNarrowFormat) || Sema.getLangOpts().OpenMPIsTargetDevice)
    return {};
  return ConstantSearch(Formats, HaveOwnFormat, Sema).run(Region);
}

} // namespace approx
