#include "analysis/Workload.h"

#include "ast/Builder.h"
#include "ast/Marker.h"
#include "ast/Traversal.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace approx {
namespace {

FunctionDecl *calleeOf(Stmt *S) {
  if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
    return Construction->getConstructor();
  return isa<CallExpr>(S) && !asHookCall(S) ? cast<CallExpr>(S)->getDirectCallee() : nullptr;
}

/// A device has its own headers, so what they hold must not count.
bool isLibrarys(const FunctionDecl &F) {
  return F.getBuiltinID() || F.isImplicit() ||
         F.getASTContext().getSourceManager().isInSystemHeader(F.getLocation());
}

Stmt *bodyOf(FunctionDecl *Callee, Stmt *Call, clang::Sema &Sema) {
  if (!Callee || isLibrarys(*Callee))
    return nullptr;
  if (Callee->isImplicitlyInstantiable() && !Callee->hasBody())
    Sema.InstantiateFunctionDefinition(Call->getBeginLoc(), Callee);
  return Callee->getBody();
}

double roundsOf(Stmt *S, const ASTContext &Context) {
  constexpr double Unknown = 32;
  if (!isLoop(S) || isWrapper(S))
    return 1;
  const auto *For = dyn_cast<ForStmt>(S);
  const auto *Test = For ? dyn_cast_or_null<BinaryOperator>(For->getCond()) : nullptr;
  const VarDecl *Counter = Test && Test->isComparisonOp() ? variableOf(Test->getLHS()) : nullptr;
  const auto ValueOf = [&](const Expr *E) -> std::optional<double> {
    Expr::EvalResult Found;
    if (!E || E->isValueDependent() || !E->EvaluateAsInt(Found, Context))
      return std::nullopt;
    return Found.Val.getInt().roundToDouble(Found.Val.getInt().isSigned());
  };
  const std::optional<double> Bound = Counter ? ValueOf(Test->getRHS()) : std::nullopt;
  const double Rounds = Bound ? std::abs(*Bound - ValueOf(Counter->getInit()).value_or(0)) : 0;
  return Rounds > 0 ? Rounds : Unknown;
}

double costOfRoutine(const FunctionDecl &Callee) {
  if (!isLibrarys(Callee))
    return 1000;
  StringRef Name = Callee.getIdentifier() ? Callee.getName() : "";
  Name.consume_front("__builtin_");
  const auto Starts = [&](StringRef Start) { return Name.starts_with(Start); };
  if (!Callee.getReturnType()->isFloatingType() ||
      llvm::any_of(ArrayRef<StringRef>{"fabs", "abs", "fm", "min", "max", "floor", "ceil"}, Starts))
    return 2;
  return Starts("sqrt") ? 10 : Starts("pow") ? 100 : 40;
}

class CostModel {
public:
  explicit CostModel(clang::Sema &Sema) : Sema(Sema) {}

  double of(Stmt *Root) {
    double Sum = 0;
    for (SmallVector<std::pair<Stmt *, double>> Pending = {{Root, 1}}; !Pending.empty();) {
      const auto [S, Times] = Pending.pop_back_val();
      if (asHookCall(S))
        continue;
      Sum += Times * ofNode(S);
      const double Inside = Times * roundsOf(S, Sema.Context);
      forEachChild(S, [&](Stmt *Child) { Pending.emplace_back(Child, Inside); });
    }
    return Sum;
  }

private:
  clang::Sema &Sema;
  llvm::DenseMap<const Stmt *, double> OfBodies;

  double ofNode(Stmt *S) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(S))
      return Binary->getOpcode() == BO_Assign                                  ? 0
             : llvm::is_contained({BO_Div, BO_DivAssign}, Binary->getOpcode()) ? 10
                                                                               : 1;
    FunctionDecl *Callee = calleeOf(S);
    Stmt *Body = bodyOf(Callee, S, Sema);
    if (!Body)
      return Callee ? costOfRoutine(*Callee) : 0;
    // Until it is known, a recursive call counts as one that cannot be seen.
    if (OfBodies.try_emplace(Body, costOfRoutine(*Callee)).second) {
      const double Own = of(Body);
      OfBodies[Body] = Own;
    }
    return OfBodies[Body];
  }
};

bool isOurs(const Decl *D) {
  const auto *Named = dyn_cast<NamedDecl>(D);
  return Named && Named->getIdentifier() && Named->getName().starts_with("__approx_");
}

class Digest {
public:
  explicit Digest(clang::Sema &Sema) : Sema(Sema) {}

  uint64_t of(Stmt *Region) {
    for (Pending = {Region}; !Pending.empty();) {
      Stmt *S = Pending.pop_back_val();
      const size_t First = Pending.size();
      if (isWrapper(S))
        Pending.push_back(cast<ForStmt>(S)->getBody());
      else if (!asHookCall(S) && add(S))
        forEachChild(S, [&](Stmt *Child) { Pending.push_back(Child); });
      std::reverse(Pending.begin() + First, Pending.end());
    }
    return llvm::xxh3_64bits(Text) | 1;
  }

private:
  clang::Sema &Sema;
  SmallVector<Stmt *> Pending;
  std::string Text;
  /// In the order of their first use.
  llvm::DenseMap<const Decl *, size_t> Numbers;

  void put(const Twine &Word) { Text += (Word + " ").str(); }

  /// Returns true at the first use.
  bool putNumberOf(const Decl *D) {
    const auto [Known, IsNew] = Numbers.try_emplace(D->getCanonicalDecl(), Numbers.size());
    put(Twine(Known->second));
    return IsNew;
  }

  void putType(QualType Type) {
    if (const auto *Builtin = Type->getAs<BuiltinType>())
      put(Builtin->getName(Sema.Context.getPrintingPolicy()));
  }

  void addUse(DeclRefExpr *Use) {
    ValueDecl *Used = Use->getDecl();
    if (const auto *Constant = dyn_cast<EnumConstantDecl>(Used))
      return put(toString(Constant->getInitVal(), 10));
    if (isOurs(Used) || isa<FunctionDecl>(Used) || !putNumberOf(Used))
      return;
    putType(Used->getType());
    if (auto *Variable = dyn_cast<VarDecl>(Used);
        Variable && Variable->hasInit() && Variable->getType().isConstant(Sema.Context) &&
        !Variable->getInit()->isValueDependent() && !isa<ParmVarDecl>(Variable) &&
        (Variable->hasGlobalStorage() || Variable->isConstexpr()))
      Pending.push_back(Variable->getInit());
  }

  /// Returns whether to look inside.
  bool add(Stmt *S) {
    if (auto *Declaration = dyn_cast<DeclStmt>(S)) {
      if (isOurs(*Declaration->decl_begin()))
        return false;
      for (Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared); Variable && putNumberOf(Variable))
          putType(Variable->getType());
    } else if (auto *Use = dyn_cast<DeclRefExpr>(S)) {
      addUse(Use);
    } else if (FunctionDecl *Callee = calleeOf(S)) {
      Stmt *Body = bodyOf(Callee, S, Sema);
      if (!Body)
        put(Callee->getNameAsString().substr(0, Callee->getNameAsString().find('[')));
      else if (putNumberOf(Callee))
        Pending.push_back(Body);
    } else if (const auto *Whole = dyn_cast<IntegerLiteral>(S)) {
      put(toString(Whole->getValue(), 10, false));
    } else if (const auto *Real = dyn_cast<FloatingLiteral>(S)) {
      put(Twine(llvm::bit_cast<uint64_t>(Real->getValueAsApproximateDouble())));
    } else if (const auto *Truth = dyn_cast<CXXBoolLiteralExpr>(S)) {
      put(Truth->getValue() ? "true" : "false");
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(S)) {
      put(Binary->getOpcodeStr());
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(S)) {
      put(UnaryOperator::getOpcodeStr(Unary->getOpcode()));
    } else if (const auto *Member = dyn_cast<MemberExpr>(S)) {
      put(Member->getMemberNameInfo().getAsString());
    } else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(S)) {
      putType(Cast->getType());
    } else if (auto *Default = dyn_cast<CXXDefaultArgExpr>(S)) {
      Pending.push_back(Default->getExpr());
    } else if (auto *If = dyn_cast<IfStmt>(S)) {
      if (!isMarker(If) && !If->isConsteval() && !mentionsHook(If->getCond()))
        put(If->getElse() ? "either" : "if");
    } else if (isLoop(S) ||
               isa<ConditionalOperator, ArraySubscriptExpr, ReturnStmt, SwitchCase, ContinueStmt>(
                   S)) {
      put(S->getStmtClassName());
    }
    return true;
  }

  static bool mentionsHook(Stmt *S) {
    bool Found = false;
    forEachNode(S, [&](Stmt *Node) { Found |= asHookCall(Node) != nullptr; });
    return Found;
  }
};

} // namespace

uint64_t costOf(Stmt *Region, clang::Sema &Sema) {
  return uint64_t(std::min(CostModel(Sema).of(Region), 1e15));
}

uint64_t digestOf(Stmt *Region, clang::Sema &Sema) { return Digest(Sema).of(Region); }

} // namespace approx
