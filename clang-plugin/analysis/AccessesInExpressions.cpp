#include "analysis/AccessWalker.h"
#include "analysis/Structure.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace approx {
namespace {

/// Substitution can double an expression at each step.
constexpr unsigned LargestKnownValue = 400;

/// For `v = v + term`, `v = term + v` and `v = v - term`.
Expr *addedTerm(BinaryOperator *Assignment, const ASTContext &Context) {
  auto *Sum = dyn_cast<BinaryOperator>(Assignment->getRHS()->IgnoreParenImpCasts());
  if (!Sum || !Sum->isAdditiveOp())
    return nullptr;
  const auto IsTarget = [&](Expr *E) {
    return Section{E->IgnoreParenImpCasts(), {}}.identity(Context) ==
           Section{withoutKeepMark(Assignment->getLHS())->IgnoreParens(), {}}.identity(Context);
  };
  if (IsTarget(Sum->getLHS()))
    return Sum->getRHS();
  return Sum->getOpcode() == BO_Add && IsTarget(Sum->getRHS()) ? Sum->getLHS() : nullptr;
}

} // namespace

AccessWalker::Value AccessWalker::held(Value Content) {
  Content.IsHeld = true;
  return Content;
}

AccessWalker::Value AccessWalker::privateObject() {
  Value Object;
  Object.From.Private = true;
  return Object;
}

void AccessWalker::consume(const Value &Used) {
  for (const unsigned Source : Used.Sources)
    Found.Footprints[Source].IsInput = true;
}

AccessWalker::Value AccessWalker::combine(Expr *E, ArrayRef<Value> Operands) const {
  Value Result;
  SmallVector<Expr *> Known;
  Result.Size = 1;
  for (const Value &Operand : Operands) {
    Known.push_back(Operand.Known);
    Result.Size = std::min(Result.Size + Operand.Size, LargestKnownValue);
    for (const unsigned Source : Operand.Sources)
      if (!llvm::is_contained(Result.Sources, Source))
        Result.Sources.push_back(Source);
  }
  if (Result.Size < LargestKnownValue)
    Result.Known = withOperands(E, Known, Build);
  for (const Value &Operand : Result.Known ? Operands : ArrayRef<Value>())
    llvm::append_range(Result.Loads, Operand.Loads);
  return Result;
}

Section AccessWalker::place(Section Inner) const {
  if (!Inner || llvm::any_of(FinishedCounters, [&](const VarDecl *Counter) {
        return mentions(Inner.Start, Counter);
      }))
    return {};
  return sweep(std::move(Inner), Loops, Build);
}

std::optional<unsigned> AccessWalker::record(const Value &Object, Use How, Expr *Where) {
  if (Object.IsHeld || Object.From.Private)
    return std::nullopt;
  if (Where->getType()->isAtomicType())
    sideEffect(Where, SideEffect::Atomic);
  const bool IsInLibrary = Build.Context.getSourceManager().isInSystemHeader(Where->getExprLoc());
  if (IsInLibrary && Frames.back().Call)
    Where = Frames.back().Call;

  const Section Place = place({Object.Known, {}});
  unsigned Index = Found.Footprints.size();
  if (Place)
    Index = FootprintAt.emplace(Place.identity(Build.Context), Index).first->second;
  if (Index == Found.Footprints.size()) {
    Found.Footprints.push_back({Where, nullptr, Object.From, Place, {}});
    llvm::append_range(Found.Footprints.back().Address, Object.Loads);
    if (!Place.Extents.empty())
      llvm::append_range(Found.Footprints.back().Address, LoopBoundLoads);
  }

  Footprint &F = Found.Footprints[Index];
  for (const Origin &Tested : Fences)
    for (const Origin &Loaded : Object.Loads)
      F.IsFenced |= Loaded.Depth == 0 && Loaded.overlaps(Tested);
  F.IsInLibrary |= IsInLibrary;
  F.IsLoaded |= How == Use::Load;
  F.IsAssigned |= How == Use::Assign;
  F.IsAddedTo |= How == Use::AddTo;
  if (How != Use::Load && !F.WhereWritten)
    F.WhereWritten = Where;
  const bool IsFromBefore = !Now.Written.count(Index);
  F.IsInput |= How == Use::AddTo && IsFromBefore;
  if (How == Use::Assign)
    Now.Written.insert(Index);
  Now.Touched.insert(Index);
  return IsFromBefore ? std::optional(Index) : std::nullopt;
}

AccessWalker::Value AccessWalker::load(const Value &Object, Expr *Where) {
  Value Content = Object;
  Content.IsHeld = false;
  if (Object.IsHeld)
    return Content;
  if (Object.From.Private)
    return {nullptr, {}, Object.Sources, {}};

  const VarDecl *Variable = Object.From.variable();
  const bool IsConstant = Variable && Variable->getType().isConstant(Build.Context) &&
                          Variable->hasGlobalStorage() && !Variable->getType()->isReferenceType();
  const std::optional<unsigned> Source =
      IsConstant ? std::nullopt : record(Object, Use::Load, Where);
  if (!Source && Assigned.count(variableOf(Where)))
    return Assigned[variableOf(Where)];
  // What a constant table gives depends on the index alone, so there the index is the input.
  if (!IsConstant)
    Content.Sources.assign(Source.has_value(), Source.value_or(0));
  Content.Known =
      Object.Known && Object.Known->getType()->isScalarType() ? Build.load(Object.Known) : nullptr;
  Content.Loads.push_back(Object.From);
  ++Content.From.Depth;
  return Content;
}

AccessWalker::Value AccessWalker::pointerTo(Value Object) {
  if (Object.IsHeld) {
    consume(Object);
    return privateObject();
  }
  if (Object.Known)
    Object.Known = Build.cast(Build.addressOf(Object.Known),
                              Build.Context.getPointerType(Object.Known->getType()), CK_BitCast);
  return Object;
}

AccessWalker::Value AccessWalker::evaluate(Expr *E) {
  ++Steps;
  E = withoutKeepMark(E)->IgnoreParens();
  if (auto *Name = dyn_cast<DeclRefExpr>(E))
    return evaluateName(Name);
  if (auto *Cast = dyn_cast<CastExpr>(E))
    return evaluateCast(Cast);
  if (auto *Unary = dyn_cast<UnaryOperator>(E))
    return evaluateUnary(Unary);
  if (auto *Binary = dyn_cast<BinaryOperator>(E))
    return evaluateBinary(Binary);
  if (auto *Choice = dyn_cast<ConditionalOperator>(E))
    return evaluateChoice(Choice);
  if (auto *Member = dyn_cast<MemberExpr>(E))
    return evaluateMember(Member);
  if (auto *Call = dyn_cast<CallExpr>(E))
    return evaluateCall(Call);
  if (auto *Construction = dyn_cast<CXXConstructExpr>(E))
    return evaluateConstruction(Construction);
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
    const Value Left = evaluate(Element->getLHS()), Right = evaluate(Element->getRHS());
    const Value &Base = Element->getBase() == Element->getLHS() ? Left : Right;
    Value Result = combine(E, {Left, Right});
    if (Base.IsHeld || Base.From.Private) {
      consume(Result);
      return privateObject();
    }
    Result.From = Base.From;
    return Result;
  }
  if (isa<CXXThisExpr>(E))
    return Frames.back().This.value_or(Value{E, {{}, 1}, {}, {}});
  if (isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr, CharacterLiteral,
          UnaryExprOrTypeTraitExpr, SizeOfPackExpr>(E))
    return {E, {}, {}, {}};

  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E))
    return held(evaluate(Temporary->getSubExpr()));
  if (auto *Full = dyn_cast<FullExpr>(E))
    return evaluate(Full->getSubExpr());
  if (auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(E))
    return evaluate(Argument->getReplacement());
  if (auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return evaluate(Default->getExpr());
  if (auto *Pseudo = dyn_cast<PseudoObjectExpr>(E); Pseudo && Pseudo->getResultExpr())
    return evaluate(Pseudo->getResultExpr());

  if (isa<AtomicExpr>(E))
    sideEffect(E, SideEffect::Atomic);
  else if (isa<CXXNewExpr, CXXDeleteExpr>(E))
    sideEffect(E, "an allocation");
  // A lambda's body counts where it is called.
  if (isa<LambdaExpr>(E))
    return privateObject();
  for (Stmt *Child : E->children()) {
    if (auto *Operand = dyn_cast_or_null<Expr>(Child))
      consume(evaluate(Operand));
    else
      walk(Child);
  }
  return E->isGLValue() && !isa<StringLiteral, CompoundLiteralExpr, PredefinedExpr>(E)
             ? Value()
             : privateObject();
}

AccessWalker::Value AccessWalker::evaluateName(DeclRefExpr *Name) {
  ValueDecl *Named = Name->getDecl();
  if (const auto Bound = Bindings.find(Named); Bound != Bindings.end())
    return Bound->second;
  if (auto *Part = dyn_cast<BindingDecl>(Named); Part && Part->getBinding())
    return evaluate(Part->getBinding());
  auto *Variable = dyn_cast<VarDecl>(Named);
  if (!Variable)
    return {Name, {}, {}, {}};
  if (Name->isNonOdrUse() == NOUR_Constant && Variable->getType()->isScalarType())
    return held({Build.load(Build.reuse(Name)), {}, {}, {}});
  // A static local may not be in scope where the region begins.
  const bool IsHidden = Variable->isStaticLocal() && Frames.size() > 1;
  return {IsHidden ? nullptr : Build.reuse(Name), {{Variable}, 0}, {}, {}};
}

AccessWalker::Value AccessWalker::evaluateCast(CastExpr *Cast) {
  Value Operand = evaluate(Cast->getSubExpr());
  const CastKind Kind = Cast->getCastKind();
  if (Kind == CK_LValueToRValue || Kind == CK_LValueToRValueBitCast) {
    Value Content = load(Operand, Cast->getSubExpr());
    Content.Known = Kind == CK_LValueToRValue ? Content.Known : nullptr;
    return Content;
  }
  if (Operand.IsHeld && Kind == CK_ArrayToPointerDecay)
    return pointerTo(Operand);
  if (Operand.IsHeld || Kind == CK_NoOp || Kind == CK_ConstructorConversion ||
      Kind == CK_UserDefinedConversion)
    return Operand;
  Value Result = combine(Cast, Operand);
  Result.From = Operand.From;
  return Result;
}

AccessWalker::Value AccessWalker::evaluateUnary(UnaryOperator *Unary) {
  Expr *Target = Unary->getSubExpr();
  Value Operand = evaluate(Target);
  if (Unary->isIncrementDecrementOp()) {
    Value Result;
    Result.From = Operand.From;
    // Stands for the old value, should anything use it.
    if (const auto Source = record(Operand, Use::AddTo, Target))
      Result.Sources.push_back(*Source);
    return Unary->isGLValue() ? (Operand.IsHeld ? held(Result) : Operand) : Result;
  }
  if (Operand.IsHeld)
    return pointerTo(Operand);
  Value Result = combine(Unary, Operand);
  Result.From = Operand.From;
  return Result;
}

AccessWalker::Value AccessWalker::evaluateBinary(BinaryOperator *Binary) {
  if (Binary->isAssignmentOp())
    return evaluateAssignment(Binary);
  const Value Left = evaluate(Binary->getLHS());
  Value Right;
  const auto EvaluateRight = [&] { Right = evaluate(Binary->getRHS()); };
  if (Binary->isLogicalOp())
    walkBranches(Left, EvaluateRight, [] {});
  else
    EvaluateRight();
  if (Binary->isCommaOp())
    return Right;
  if (Binary->isLogicalOp() && Binary->getRHS()->HasSideEffects(Build.Context))
    consume(Left);
  Value Result = combine(Binary, {Left, Right});
  if (Binary->getType()->isPointerType())
    Result.From = (Binary->getLHS()->getType()->isPointerType() ? Left : Right).From;
  return Result;
}

AccessWalker::Value AccessWalker::evaluateAssignment(BinaryOperator *Assignment) {
  Expr *Target = withoutKeepMark(Assignment->getLHS());
  const BinaryOperatorKind Kind = Assignment->getOpcode();
  Expr *Term = Kind == BO_AddAssign || Kind == BO_SubAssign ? Assignment->getRHS()
               : Kind == BO_Assign                          ? addedTerm(Assignment, Build.Context)
                                                            : nullptr;
  const Value New = evaluate(Term ? Term : Assignment->getRHS());
  const Value Object = evaluate(Target);
  const bool Replaces = Kind == BO_Assign && !Term;
  if (!Term && !Replaces)
    consume(load(Object, Target));
  record(Object, Term && !Target->getType()->isPointerType() ? Use::AddTo : Use::Assign, Target);

  const VarDecl *Variable = variableOf(Target);
  const bool IsOnly =
      Replaces && Variable && Variable->getType()->isScalarType() && Changes.lookup(Variable) == 1;
  if (IsOnly && Object.IsHeld && !Variable->hasInit() && !isa<ParmVarDecl>(Variable))
    return Bindings[Variable] = held(New);
  if (IsOnly && !Object.IsHeld)
    Assigned[Variable] = New;
  // A pointer that may have been set to outside memory must not pass for a private one.
  if (Variable && Object.IsHeld && Replaces && !New.From.Private)
    Bindings[Variable].From = New.From;
  consume(New);
  return Assignment->isGLValue() ? held({}) : Value();
}

AccessWalker::Value AccessWalker::evaluateChoice(ConditionalOperator *Choice) {
  const Value Test = evaluate(Choice->getCond());
  Value Sides[2];
  const auto Side = [&](int Index, Expr *E) {
    Sides[Index] = Choice->isGLValue() ? load(evaluate(E), E) : evaluate(E);
  };
  walkBranches(
      Test, [&] { Side(0, Choice->getTrueExpr()); }, [&] { Side(1, Choice->getFalseExpr()); });
  if (Choice->HasSideEffects(Build.Context))
    consume(Test);
  Value Result = combine(Choice, {Test, Sides[0], Sides[1]});
  Result.From.Private = Sides[0].From.Private && Sides[1].From.Private;
  return Choice->isGLValue() ? held(Result) : Result;
}

AccessWalker::Value AccessWalker::evaluateMember(MemberExpr *Member) {
  const Value Base = evaluate(Member->getBase());
  if (auto *Static = dyn_cast<VarDecl>(Member->getMemberDecl()))
    return {Build.use(Static), {{Static}, 0}, {}, {}};
  if (Base.IsHeld || Base.From.Private || (Member->getBase()->isPRValue() && !Member->isArrow())) {
    consume(Base);
    // A reference in a private object leads who knows where.
    return Member->getMemberDecl()->getType()->isReferenceType() ? Value() : privateObject();
  }
  Value Result = combine(Member, Base);
  Result.From = Base.From;
  Result.From.Path.push_back(Member->getMemberDecl());
  Result.From.Depth += Member->getMemberDecl()->getType()->isReferenceType();
  return Result;
}

} // namespace approx
