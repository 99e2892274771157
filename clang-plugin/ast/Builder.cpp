#include "ast/Builder.h"

#include "ast/Versions.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace approx {
namespace {

constexpr struct {
  llvm::StringLiteral Symbol;
  char Result;
  llvm::StringLiteral Parameters;
} Signatures[] = {
#define APPROX_HOOK(Name, ...) {__VA_ARGS__},
#include "approx/Hooks.def"
};

QualType typeOf(const ASTContext &Context, char Letter) {
  return Letter == 'p'   ? Context.getPointerType(Context.CharTy)
         : Letter == 'l' ? QualType(Context.LongTy)
         : Letter == 'i' ? QualType(Context.IntTy)
         : Letter == 'd' ? QualType(Context.DoubleTy)
                         : QualType(Context.VoidTy);
}

/// Sema, as if it were still in the function, and silent.
class QuietSema {
public:
  QuietSema(Sema &S, DeclContext *Owner)
      : Engine(S.getDiagnostics()), WasQuiet(Engine.getSuppressAllDiagnostics()), Inside(S, Owner) {
    Engine.setSuppressAllDiagnostics(true);
  }
  ~QuietSema() { Engine.setSuppressAllDiagnostics(WasQuiet); }

private:
  DiagnosticsEngine &Engine;
  bool WasQuiet;
  Sema::ContextRAII Inside;
};

} // namespace

Expr *Builder::integer(int64_t Value) const {
  return IntegerLiteral::Create(Context, llvm::APInt(64, Value, true), Context.LongTy, At);
}

Expr *Builder::cast(Expr *Value, QualType To, CastKind Kind) const {
  return ImplicitCastExpr::Create(Context, To, Kind, Value, nullptr, VK_PRValue, {});
}

Expr *Builder::load(Expr *Lvalue) const {
  return Lvalue->isPRValue()
             ? Lvalue
             : cast(Lvalue, Lvalue->getType().getUnqualifiedType(), CK_LValueToRValue);
}

Expr *Builder::convert(Expr *Integer, QualType To) const {
  Integer = load(Integer);
  return Context.hasSameType(Integer->getType(), To) ? Integer : cast(Integer, To, CK_IntegralCast);
}

Expr *Builder::binary(BinaryOperatorKind Operator, Expr *Left, Expr *Right) const {
  const bool IsTruth =
      BinaryOperator::isComparisonOp(Operator) || BinaryOperator::isLogicalOp(Operator);
  const bool IsDistance = Operator == BO_Sub && Right->getType()->isPointerType();
  const QualType Type = IsTruth                ? QualType(Context.getLogicalOperationType())
                        : IsDistance           ? QualType(Context.LongTy)
                        : Operator == BO_Comma ? Right->getType()
                                               : Left->getType();
  return BinaryOperator::Create(Context, Left, Right, Operator, Type, VK_PRValue, OK_Ordinary, At,
                                {});
}

Expr *Builder::isTrue(Expr *Value) const { return binary(BO_NE, Value, integer(0)); }

Expr *Builder::choose(Expr *Condition, Expr *IfTrue, Expr *IfFalse) const {
  return new (Context) ConditionalOperator(Condition, At, IfTrue, At, IfFalse, IfTrue->getType(),
                                           VK_PRValue, OK_Ordinary);
}

std::optional<int64_t> Builder::constant(const Expr *Value) const {
  Expr::EvalResult Result;
  if (Value->isValueDependent() || !Value->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().extOrTrunc(64).getSExtValue();
}

Expr *Builder::overloaded(BinaryOperatorKind Operator, Expr *Left, Expr *Right) const {
  if (!Left || !Right)
    return nullptr;
  const QuietSema Quiet(Sema, Context.getTranslationUnitDecl());
  const ExprResult Result = Sema.BuildBinOp(nullptr, At, Operator, Left, Right);
  return Result.isUsable() && !Result.get()->containsErrors() ? Result.get() : nullptr;
}

Expr *Builder::fullExpression(Expr *Value) const {
  Sema.DiscardCleanupsInEvaluationContext();
  return Context.getLangOpts().CPlusPlus ? ExprWithCleanups::Create(Context, Value, true, {})
                                         : Value;
}

Expr *Builder::addressOf(Expr *Lvalue) const {
  Expr *Address =
      UnaryOperator::Create(Context, Lvalue, UO_AddrOf, Context.getPointerType(Lvalue->getType()),
                            VK_PRValue, OK_Ordinary, At, false, {});
  const bool IsGeneric = Lvalue->getType().getAddressSpace() == LangAS::Default;
  return cast(Address, typeOf(Context, 'p'), IsGeneric ? CK_BitCast : CK_AddressSpaceConversion);
}

Expr *Builder::aligned(Expr *Pointer, QualType As) const {
  const QualType To = Context.getPointerType(As);
  return CStyleCastExpr::Create(Context, To, VK_PRValue, CK_BitCast, Pointer, nullptr, {},
                                Context.getTrivialTypeSourceInfo(To, At), At, At);
}

Expr *Builder::dereference(Expr *Pointer, QualType As) const {
  if (!Context.hasSameType(Pointer->getType(), Context.getPointerType(As)))
    Pointer = cast(Pointer, Context.getPointerType(As), CK_BitCast);
  return UnaryOperator::Create(Context, Pointer, UO_Deref, As, VK_LValue, OK_Ordinary, At, false,
                               {});
}

Expr *Builder::member(Expr *Object, FieldDecl *Field) const {
  return MemberExpr::CreateImplicit(Context, Object, false, Field,
                                    Field->getType().getNonReferenceType(), VK_LValue, OK_Ordinary);
}

Expr *Builder::bytes(StringRef Content) const {
  return StringLiteral::Create(Context, Content, StringLiteralKind::Ordinary, false,
                               Context.getStringLiteralArrayType(Context.CharTy, Content.size()),
                               At);
}

VarDecl *Builder::variable(StringRef Name, Expr *Init) const {
  const QualType Type = Init->getType().getUnqualifiedType();
  VarDecl *Variable = VarDecl::Create(Context, Owner, At, At, &Context.Idents.get(Name), Type,
                                      Context.getTrivialTypeSourceInfo(Type), SC_None);
  Variable->setImplicit();
  Variable->setIsUsed();
  Variable->setReferenced();
  if (!Type->isRecordType()) {
    Variable->setInit(load(Init));
    return Variable;
  }
  const QuietSema Quiet(Sema, Context.getTranslationUnitDecl());
  Sema.AddInitializerToDecl(Variable, Init, /*DirectInit=*/false);
  return Variable;
}

Expr *Builder::use(VarDecl *Variable) const {
  const bool IsCaptured = Variable->hasLocalStorage() && Variable->getDeclContext() != Owner;
  return DeclRefExpr::Create(Context, {}, {}, Variable, IsCaptured, At,
                             Variable->getType().getNonReferenceType(), VK_LValue);
}

/// A kernel captures the globals that it uses, but a construct round it need not. The children of a
/// nested construct are its captures, as the outer one evaluates them.
static bool capturesGlobal(const DeclContext *Owner, const VarDecl *Variable) {
  const auto *Region = dyn_cast<CapturedDecl>(Owner);
  for (SmallVector<const Stmt *> Pending(Region != nullptr, Region ? Region->getBody() : nullptr);
       !Pending.empty();) {
    const Stmt *Node = Pending.pop_back_val();
    const auto *Use = dyn_cast_or_null<DeclRefExpr>(Node);
    if (Use && Use->getDecl() == Variable && Use->refersToEnclosingVariableOrCapture())
      return true;
    if (Node)
      llvm::append_range(Pending, Node->children());
  }
  return false;
}

Expr *Builder::reuse(const DeclRefExpr *Use) const {
  auto *Variable = const_cast<VarDecl *>(llvm::cast<VarDecl>(Use->getDecl()));
  const bool IsCaptured = !Use->isNonOdrUse() && (Variable->hasLocalStorage()
                                                      ? Variable->getDeclContext() != Owner
                                                      : Use->refersToEnclosingVariableOrCapture() &&
                                                            capturesGlobal(Owner, Variable));
  return DeclRefExpr::Create(Context, {}, {}, Variable, IsCaptured, Use->getLocation(),
                             Use->getType(), Use->getValueKind(), nullptr, nullptr,
                             Use->isNonOdrUse());
}

bool Builder::canName(const ValueDecl *Variable) const {
  // An OpenMP region or a lambda in between would have had to capture it.
  return Variable->getDeclContext() == Owner;
}

FunctionDecl *Builder::declareHook(Hook Which) const {
  const auto &[Symbol, Result, Letters] = Signatures[int(Which)];
  SmallVector<QualType> Types;
  for (const char Letter : Letters)
    Types.append(Letter == 'F' ? field::Count : 1U, typeOf(Context, Letter == 'F' ? 'l' : Letter));
  const QualType Type = Context.getFunctionType(typeOf(Context, Result), Types, {});
  FunctionDecl *Function =
      FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), At, At,
                           &Context.Idents.get(Symbol), Type, nullptr, SC_Extern);
  SmallVector<ParmVarDecl *> Parameters;
  for (const QualType Parameter : Types)
    Parameters.push_back(ParmVarDecl::Create(Context, Function, At, At, nullptr, Parameter, nullptr,
                                             SC_None, nullptr));
  Function->setParams(Parameters);
  Function->setImplicit();
  Function->addAttr(symbolAttribute(Context, Symbol));
  Function->addAttr(NoThrowAttr::CreateImplicit(Context));
  Function->addAttr(NoDebugAttr::CreateImplicit(Context));
  return Function;
}

Expr *Builder::call(Hook Which, ArrayRef<Expr *> Arguments) const {
  FunctionDecl *&Function = Hooks[unsigned(Which)];
  if (!Function)
    Function = declareHook(Which);
  // A GPU moves every local whose address a call takes into shared memory. Clang's search for such
  // locals does not look inside an opaque value.
  SmallVector<Expr *> Hidden;
  for (Expr *Argument : Arguments) {
    if (Argument->getType()->isArrayType())
      Argument = cast(Argument, typeOf(Context, 'p'), CK_ArrayToPointerDecay);
    auto *Opaque =
        new (Context) OpaqueValueExpr(At, Argument->getType(), VK_PRValue, OK_Ordinary, Argument);
    Opaque->setIsUnique(true);
    Hidden.push_back(Opaque);
  }
  Expr *Callee =
      DeclRefExpr::Create(Context, {}, {}, Function, false, At, Function->getType(), VK_LValue);
  Callee = cast(Callee, Context.getPointerType(Function->getType()), CK_FunctionToPointerDecay);
  return CallExpr::Create(Context, Callee, Hidden, Function->getReturnType(), VK_PRValue, At, {});
}

Stmt *Builder::declare(ArrayRef<Decl *> Variables) const {
  SmallVector<Decl *> Group(Variables);
  return new (Context) DeclStmt(DeclGroupRef::Create(Context, Group.data(), Group.size()), At, At);
}

Stmt *Builder::block(ArrayRef<Stmt *> Statements) const {
  return CompoundStmt::Create(Context, Statements, {}, At, At);
}

Stmt *Builder::ifElse(Expr *Value, Stmt *Then, Stmt *Else) const {
  return IfStmt::Create(Context, At, IfStatementKind::Ordinary, nullptr, nullptr, isTrue(Value), At,
                        At, Then, At, Else);
}

const CallExpr *asHookCall(const Stmt *S) {
  const auto *Call = dyn_cast_or_null<CallExpr>(S);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->isImplicit() && Callee->hasAttr<AsmLabelAttr>() ? Call : nullptr;
}

Expr *withoutKeepMark(Expr *E) {
  auto *Dereference = dyn_cast<UnaryOperator>(E);
  const CallExpr *Mark =
      Dereference ? asHookCall(Dereference->getSubExpr()->IgnoreImpCasts()) : nullptr;
  if (!Mark)
    return E;
  Expr *Address = cast<OpaqueValueExpr>(Mark->getArg(0))->getSourceExpr()->IgnoreImpCasts();
  return cast<UnaryOperator>(Address)->getSubExpr();
}

} // namespace approx
