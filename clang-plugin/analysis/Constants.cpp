#include "analysis/Constants.h"

#include "ast/Traversal.h"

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
  ConstantSearch(FormatSet Formats, clang::Sema &Sema) : Formats(Formats), Sema(Sema) {}

  std::vector<LostConstant> run(Stmt *Region, const ShieldedMarkers &Shielded, bool OnlyKernels) {
    walkReach(Region, Shielded, Sema, Templates::PassOver, [&](const Reached &At) {
      // An operator's constant result is folded before it is narrowed, so only the whole matters.
      const std::optional<llvm::APFloat> Value = valueOf(At.S);
      if (Value && (At.IsLaunched || !OnlyKernels))
        check(At, *Value);
      return !Value;
    });
    return std::move(Found);
  }

private:
  const FormatSet Formats;
  clang::Sema &Sema;
  std::vector<LostConstant> Found;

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

  void check(const Reached &At, const llvm::APFloat &Exact) {
    const auto IsOne = [](const llvm::APFloat &Value) {
      return llvm::abs(Value).isExactlyValue(1);
    };
    const bool IsEpsilon = Exact.isFiniteNonZero() && isMadeOfEpsilon(At.S);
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
        Found.push_back({Format, At.shown(Sema.getSourceManager()), At.Callee, Becomes});
    }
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

std::vector<LostConstant> findLostConstants(Stmt *Region, FormatSet Formats, bool OnlyKernels,
                                            const ShieldedMarkers &Shielded, clang::Sema &Sema) {
  // The host is compiled first, and has said it.
  if (!(Formats & EveryNarrowFormat) || Sema.getLangOpts().OpenMPIsTargetDevice)
    return {};
  return ConstantSearch(Formats, Sema).run(Region, Shielded, OnlyKernels);
}

} // namespace approx
