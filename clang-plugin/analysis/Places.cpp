#include "analysis/Places.h"

#include "ast/Traversal.h"

using namespace clang;

namespace approx {
namespace {

SmallVector<Expr *> operandsOf(Expr *E) {
  SmallVector<Expr *> Operands;
  for (Stmt *Child : E->children())
    Operands.push_back(cast<Expr>(Child));
  return Operands;
}

Expr *substitute(Expr *E, const VarDecl *Counter, Expr *Value, const Builder &Build) {
  if (!mentions(E, Counter))
    return E;
  if (E->isPRValue() && variableOf(E) == Counter && E->getType()->isIntegerType())
    return Build.convert(Build.convert(Value, Counter->getType()), E->getType());
  SmallVector<Expr *> Operands = operandsOf(E);
  for (Expr *&Operand : Operands)
    Operand = substitute(Operand, Counter, Value, Build);
  return withOperands(E, Operands, Build);
}

/// Whether the lvalue is one of the variables, or a member of one: an iterator holds its pointer.
bool isPartOf(ArrayRef<const VarDecl *> Variables, Expr *Lvalue) {
  Lvalue = Lvalue->IgnoreParenImpCasts();
  if (auto *Member = dyn_cast<MemberExpr>(Lvalue)) {
    Expr *Base = Member->getBase()->IgnoreParenImpCasts();
    auto *Address = dyn_cast<UnaryOperator>(Base);
    if (!Member->isArrow())
      return isPartOf(Variables, Base);
    return Address && Address->getOpcode() == UO_AddrOf &&
           isPartOf(Variables, Address->getSubExpr());
  }
  return llvm::is_contained(Variables, variableOf(Lvalue));
}

/// An object, or what a pointer points to, so that `*P`, `P[0]` and the holder of `P->X` are alike.
struct Object {
  Expr *Name = nullptr;
  bool IsPointee = false;

  static Object namedBy(Expr *E, const ASTContext &Context) {
    E = E->IgnoreParenImpCasts();
    if (auto *Unary = dyn_cast<UnaryOperator>(E); Unary && Unary->getOpcode() == UO_Deref)
      return pointedToBy(Unary->getSubExpr(), Context);
    auto *Element = dyn_cast<ArraySubscriptExpr>(E);
    const auto Index = Element ? Element->getIdx()->getIntegerConstantExpr(Context) : std::nullopt;
    return Index && Index->isZero() ? pointedToBy(Element->getBase(), Context) : Object{E};
  }

  static Object pointedToBy(Expr *Pointer, const ASTContext &Context) {
    Pointer = Pointer->IgnoreParenImpCasts();
    auto *Address = dyn_cast<UnaryOperator>(Pointer);
    return Address && Address->getOpcode() == UO_AddrOf ? namedBy(Address->getSubExpr(), Context)
                                                        : Object{Pointer, true};
  }

  const MemberExpr *member() const { return IsPointee ? nullptr : dyn_cast<MemberExpr>(Name); }

  /// Null if it is no part of another.
  Object holder(const ASTContext &Context) const {
    if (const MemberExpr *Member = member())
      return (Member->isArrow() ? pointedToBy : namedBy)(Member->getBase(), Context);
    if (IsPointee)
      return namedBy(Name, Context);
    auto *Element = dyn_cast<ArraySubscriptExpr>(Name);
    return Element ? namedBy(Element->getBase(), Context) : Object();
  }

  bool is(const Object &Other, const ASTContext &Context) const {
    if (member() && Other.member())
      return member()->getMemberDecl() == Other.member()->getMemberDecl() &&
             holder(Context).is(Other.holder(Context), Context);
    return IsPointee == Other.IsPointee &&
           Section{Name, {}}.identity(Context) == Section{Other.Name, {}}.identity(Context);
  }
};

} // namespace

llvm::FoldingSetNodeID Section::identity(const ASTContext &Context) const {
  llvm::FoldingSetNodeID Id;
  Start->Profile(Id, Context, /*Canonical=*/true);
  for (const Extent &Along : Extents) {
    Along.Count->Profile(Id, Context, true);
    Along.Stride->Profile(Id, Context, true);
  }
  return Id;
}

Expr *withOperands(Expr *E, ArrayRef<Expr *> Operands, const Builder &Build) {
  if (Operands.empty() || llvm::is_contained(Operands, nullptr))
    return nullptr;
  ASTContext &Context = Build.Context;
  const QualType Type = E->getType();
  const ExprValueKind Kind = E->getValueKind();
  const SourceLocation At = E->getExprLoc();
  if (auto *Cast = dyn_cast<CastExpr>(E)) {
    const CXXCastPath Path(Cast->path_begin(), Cast->path_end());
    return ImplicitCastExpr::Create(Context, Type, Cast->getCastKind(), Operands[0], &Path, Kind,
                                    {});
  }
  if (auto *Binary = dyn_cast<BinaryOperator>(E))
    return BinaryOperator::Create(Context, Operands[0], Operands[1], Binary->getOpcode(), Type,
                                  Kind, OK_Ordinary, At, {});
  if (auto *Unary = dyn_cast<UnaryOperator>(E))
    return UnaryOperator::Create(Context, Operands[0], Unary->getOpcode(), Type, Kind, OK_Ordinary,
                                 At, false, {});
  if (E->getObjectKind() != OK_Ordinary)
    return nullptr;
  if (isa<ArraySubscriptExpr>(E))
    return new (Context) ArraySubscriptExpr(Operands[0], Operands[1], Type, Kind, OK_Ordinary, At);
  if (auto *Member = dyn_cast<MemberExpr>(E))
    return MemberExpr::CreateImplicit(Context, Operands[0], Member->isArrow(),
                                      Member->getMemberDecl(), Type, Kind, OK_Ordinary);
  if (isa<ConditionalOperator>(E))
    return Build.choose(Operands[0], Operands[1], Operands[2]);
  return nullptr;
}

Dependence dependenceOn(ArrayRef<const VarDecl *> Variables, Expr *E) {
  E = E->IgnoreParens();
  auto *Cast = dyn_cast<CastExpr>(E);
  const bool IsLoad = Cast && Cast->getCastKind() == CK_LValueToRValue;
  if (IsLoad && isPartOf(Variables, Cast->getSubExpr()))
    return Dependence::Affine;

  Dependence Worst = Dependence::None;
  int Varying = 0;
  for (Stmt *Child : E->children()) {
    const Dependence Own = isa_and_nonnull<Expr>(Child) ? dependenceOn(Variables, cast<Expr>(Child))
                                                        : Dependence::None;
    Worst = std::max(Worst, Own);
    Varying += Own != Dependence::None;
  }
  if (!Varying)
    return Dependence::None;
  const auto *Binary = dyn_cast<BinaryOperator>(E);
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  const bool Preserves =
      isa<ArraySubscriptExpr, MemberExpr>(E) ||
      (Cast && !IsLoad && !E->getType()->isBooleanType() &&
       (E->isGLValue() || !E->getType()->isFloatingType())) ||
      (Binary && (Binary->isAdditiveOp() || (Binary->getOpcode() == BO_Mul && Varying == 1) ||
                  (Binary->getOpcode() == BO_Shl &&
                   dependenceOn(Variables, Binary->getRHS()) == Dependence::None))) ||
      (Unary && llvm::is_contained({UO_Deref, UO_AddrOf, UO_Plus, UO_Minus}, Unary->getOpcode()));
  return Preserves ? Worst : Dependence::Other;
}

Section sweep(Section Inner, ArrayRef<CountedLoop> Loops, const Builder &Build) {
  for (const CountedLoop &Loop : llvm::reverse(Loops)) {
    for (const Extent &Along : Inner.Extents)
      if (mentions(Along.Count, Loop.Counter))
        return {};
    if (!mentions(Inner.Start, Loop.Counter))
      continue;
    SmallVector<const VarDecl *> Counters;
    for (const CountedLoop &Any : Loops)
      Counters.push_back(Any.Counter);
    if (dependenceOn(Counters, Inner.Start) != Dependence::Affine)
      return {};
    // Being affine, an inner stride is the same for every value of this counter.
    for (Extent &Along : Inner.Extents)
      Along.Stride = substitute(Along.Stride, Loop.Counter, Loop.First, Build);
    Expr *Second =
        substitute(Inner.Start, Loop.Counter, Build.binary(BO_Add, Loop.First, Loop.Step), Build);
    Inner.Start = substitute(Inner.Start, Loop.Counter, Loop.First, Build);
    if (!Inner.Start || !Second ||
        llvm::any_of(Inner.Extents, [](const Extent &Along) { return !Along.Stride; }))
      return {};
    Inner.Extents.push_back(
        {Loop.Trips, Build.binary(BO_Sub, Build.addressOf(Second), Build.addressOf(Inner.Start))});
  }
  return Inner;
}

bool liesWithin(Expr *Part, Expr *Whole, const ASTContext &Context) {
  const Object Wanted = Object::namedBy(Whole, Context);
  for (Object Step = Object::namedBy(Part, Context); Step.Name; Step = Step.holder(Context))
    if (Step.is(Wanted, Context))
      return true;
  return false;
}

} // namespace approx
