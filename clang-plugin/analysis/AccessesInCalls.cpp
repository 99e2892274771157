#include "analysis/AccessWalker.h"
#include "analysis/Structure.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

/// Each call is walked anew, which a deep and wide call graph could make last for ever.
constexpr unsigned StepLimit = 2'000'000;

StringRef identifierOf(const FunctionDecl *F) { return F->getIdentifier() ? F->getName() : ""; }

/// The C library's math, and the wrappers that each GPU's headers put round its own.
bool isMath(const FunctionDecl *F) {
  const SourceManager &Sources = F->getASTContext().getSourceManager();
  const SourceLocation At = Sources.getSpellingLoc(F->getLocation());
  const bool InMathHeader = Sources.isInSystemHeader(At) &&
                            llvm::sys::path::filename(Sources.getFilename(At)).contains("math");
  const unsigned Id = F->getBuiltinID();
  const Builtin::Context &Builtins = F->getASTContext().BuiltinInfo;
  return InMathHeader || identifierOf(F).starts_with("__nv_") ||
         identifierOf(F).starts_with("__ocml_") ||
         (Id &&
          (Builtins.isConst(Id) || Builtins.isConstWithoutErrnoAndExceptions(Id) ||
           Builtins.isConstWithoutExceptions(Id) ||
           StringRef(Builtins.getHeaderName(Id) ? Builtins.getHeaderName(Id) : "") == "math.h"));
}

bool movesMemory(const FunctionDecl *F) {
  return llvm::is_contained<std::initializer_list<unsigned>>(
      {Builtin::BImemcpy, Builtin::BImemmove, Builtin::BImemset}, F->getMemoryFunctionKind());
}

/// A function that never returns, such as a failed assertion's, has no visit to replay.
bool hasNoEffects(const FunctionDecl *F) {
  const StringRef Name = identifierOf(F);
  return F->hasAttr<ConstAttr>() || F->hasAttr<PureAttr>() || F->isNoReturn() ||
         (Name.starts_with("omp_get_") && Name != "omp_get_wtime") || Name.starts_with("omp_is_") ||
         Name.starts_with("__builtin_assume") || Name == "__builtin_prefetch" || Name == "getenv" ||
         Name == "__builtin_is_constant_evaluated";
}

/// Of C's, C++'s or OpenMP's library. Any other installed library is as another file of the
/// program.
bool isStandard(const FunctionDecl *F) {
  const SourceManager &Sources = F->getASTContext().getSourceManager();
  const StringRef Header =
      llvm::sys::path::filename(Sources.getFilename(Sources.getExpansionLoc(F->getLocation())));
  return F->getBuiltinID() ||
         (Sources.isInSystemHeader(F->getLocation()) &&
          (F->getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace() ||
           llvm::is_contained({"stdio.h", "stdlib.h", "string.h", "time.h", "unistd.h", "fcntl.h",
                               "pthread.h", "omp.h"},
                              Header)));
}

bool isIdentityCast(const FunctionDecl *F) {
  return llvm::is_contained<std::initializer_list<unsigned>>(
      {Builtin::BImove, Builtin::BIforward, Builtin::BIas_const}, F->getBuiltinID());
}

} // namespace

AccessWalker::Value AccessWalker::evaluateCall(CallExpr *Call) {
  if (asHookCall(Call))
    return {};
  FunctionDecl *Callee = Call->getDirectCallee();
  auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  SmallVector<Expr *> Written(Call->arguments());
  Expr *Receiver = nullptr;
  if (auto *MemberCall = dyn_cast<CXXMemberCallExpr>(Call))
    Receiver = MemberCall->getImplicitObjectArgument();
  else if (Method && isa<CXXOperatorCallExpr>(Call) && Method->isImplicitObjectMemberFunction())
    Receiver = Written.front(), Written.erase(Written.begin());

  const Value Object = Receiver ? evaluate(Receiver) : Value();
  SmallVector<Value> Arguments;
  for (Expr *Argument : Written)
    Arguments.push_back(evaluate(Argument));

  if (!Callee || (Method && Method->isVirtual())) {
    sideEffect(Call, "an indirect call, which may have side effects");
    return evaluateLibraryCall(Call, Arguments, false);
  }
  if (isIdentityCast(Callee))
    return Arguments.front();
  if (Method && Method->isTrivial()) {
    if (Arguments.empty())
      return {};
    consume(load(Arguments.front(), Written.front()));
    record(Object, Use::Assign, Receiver);
    return Object;
  }
  if (isMath(Callee) || movesMemory(Callee))
    return evaluateLibraryCall(Call, Arguments, true);

  if (Callee->isImplicitlyInstantiable() && !Callee->hasBody())
    Build.Sema.InstantiateFunctionDefinition(Call->getExprLoc(), Callee);
  const FunctionDecl *Definition = nullptr;
  if (Callee->hasBody(Definition) && !Callee->isNoReturn()) {
    std::optional<Value> This;
    if (Receiver)
      This = Receiver->getType()->isPointerType() ? Object : pointerTo(Object);
    return enter(Definition, This, Arguments, Call);
  }

  const StringRef Name = identifierOf(Callee);
  if (Name.starts_with("__sync_") || Name.starts_with("__atomic_"))
    sideEffect(Call, SideEffect::Atomic);
  else if (llvm::is_contained({"malloc", "calloc", "free", "aligned_alloc"}, Name))
    sideEffect(Call, "an allocation");
  else if (!hasNoEffects(Callee) && isStandard(Callee))
    sideEffect(Call, "a call of '" + Callee->getNameAsString() + "', which has side effects");
  else if (!hasNoEffects(Callee))
    sideEffect(Call,
               "a call of '" + Callee->getNameAsString() +
                   "', whose body is not visible; if it has no side effects, declare it "
                   "'__attribute__((pure))'",
               Callee);
  if (Callee->isNoReturn()) {
    Now.Reachable = false;
    return {};
  }
  const size_t Earlier = Found.Footprints.size();
  if (Receiver)
    record({nullptr, Object.From, {}, {}, Object.IsHeld},
           Method->isConst() ? Use::Load : Use::Assign, Receiver);
  Value Result = evaluateLibraryCall(Call, Arguments, false);
  for (Footprint &F : llvm::drop_begin(Found.Footprints, Earlier))
    F.IsInLibrary = true;
  if (Name.starts_with("omp_get_") && Arguments.empty())
    Result.Known = Call;
  return Result;
}

/// A call whose body is not followed: it may use all that its arguments point to. Math routines
/// and `memcpy` are known to do no more than their types say.
AccessWalker::Value AccessWalker::evaluateLibraryCall(CallExpr *Call, ArrayRef<Value> Arguments,
                                                      bool IsMath) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const bool OnlyReads = Callee && !IsMath && hasNoEffects(Callee);
  const ArrayRef<Expr *> Written =
      ArrayRef(Call->getArgs(), Call->getNumArgs()).take_back(Arguments.size());
  Value Result;
  for (const auto &[Argument, Spelled] : llvm::zip(Arguments, Written)) {
    const bool IsPointer = Spelled->isPRValue() && Spelled->getType()->isPointerType();
    if (!IsPointer && Spelled->isPRValue()) {
      llvm::append_range(Result.Sources, Argument.Sources);
      continue;
    }
    const QualType Target = IsPointer ? Spelled->getType()->getPointeeType() : Spelled->getType();
    if (Target->isFunctionType())
      continue;
    Value Object = Argument;
    Object.Known = IsPointer ? nullptr : Argument.Known;
    if (IsPointer && IsMath && Argument.Known) {
      Expr *Typed = Argument.Known;
      while (isa<CastExpr>(Typed) && Typed->getType()->isVoidPointerType())
        Typed = cast<CastExpr>(Typed)->getSubExpr();
      const QualType Pointee = Typed->getType()->getPointeeType();
      const bool IsWhole =
          !Pointee.isNull() && !Pointee->isIncompleteType() &&
          (!movesMemory(Callee) || Build.constant(Written.back()) ==
                                       Build.Context.getTypeSizeInChars(Pointee).getQuantity());
      Object.Known = IsWhole ? Build.dereference(Typed, Pointee) : nullptr;
    }
    const bool Writes = !OnlyReads && !Target.isConstQualified();
    if (!Writes || !IsMath)
      consume(load(Object, Spelled));
    if (Writes)
      record(Object, Use::Assign, Spelled);
  }
  consume(Result);
  return {};
}

AccessWalker::Value AccessWalker::evaluateConstruction(CXXConstructExpr *Construction) {
  CXXConstructorDecl *Constructor = Construction->getConstructor();
  SmallVector<Value> Arguments;
  for (Expr *Argument : Construction->arguments())
    Arguments.push_back(evaluate(Argument));
  if (Constructor->isTrivial()) {
    if (!Arguments.empty())
      consume(load(Arguments.front(), Construction->getArg(0)));
    return {};
  }
  if (Constructor->isImplicitlyInstantiable() && !Constructor->hasBody())
    Build.Sema.InstantiateFunctionDefinition(Construction->getExprLoc(), Constructor);
  const FunctionDecl *Definition = nullptr;
  if (Constructor->hasBody(Definition))
    enter(Definition, privateObject(), Arguments, Construction);
  else
    sideEffect(Construction, "a constructor whose body is not visible", Constructor);
  return {};
}

/// Outside the function that made it, a lambda's captures are reached through the closure.
void AccessWalker::bindCaptures(const CXXRecordDecl *Closure, const Value &This) {
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Fields;
  FieldDecl *ThisField = nullptr;
  Closure->getCaptureFields(Fields, ThisField);
  const auto Captured = [&](FieldDecl *Field, Origin From) {
    Expr *Object = This.Known
                       ? Build.dereference(This.Known, This.Known->getType()->getPointeeType())
                       : nullptr;
    return Value{Object ? Build.member(Object, Field) : nullptr, std::move(From), {}, This.Loads};
  };
  for (const auto &[Variable, Field] : Fields)
    if (!Bindings.count(Variable) && !Build.canName(Variable))
      Bindings[Variable] = Captured(Field, {{Variable}, 0});
  Frames.back().This = Frames[Frames.size() - 2].This;
  if (ThisField && ThisField->getType()->isPointerType() && This.Known) {
    Frames.back().This = Captured(ThisField, {{}, 1});
    Frames.back().This->Known = Build.load(Frames.back().This->Known);
  }
}

AccessWalker::Value AccessWalker::enter(const FunctionDecl *Callee, std::optional<Value> This,
                                        ArrayRef<Value> Arguments, Expr *Call) {
  const bool Recurses = llvm::any_of(Frames, [&](const Frame &F) { return F.Callee == Callee; });
  if (Steps > StepLimit)
    sideEffect(Call, "more code than can be checked for side effects");
  if (Recurses || Steps > StepLimit) {
    // The outer call has shown which objects the function touches, but not where in them.
    for (const auto &[Argument, Parameter] : llvm::zip(Arguments, Callee->parameters())) {
      consume(Argument);
      if (Parameter->getType()->isPointerType())
        consume(load({nullptr, Argument.From, {}, {}}, Call));
    }
    return {};
  }

  const size_t OuterFences = Fences.size();
  const llvm::SaveAndRestore<Flow *> OutsideLoops(LoopExit, nullptr);
  const bool CallsLibrary = Build.Context.getSourceManager().isInSystemHeader(Call->getExprLoc());
  Frames.push_back({Callee, This, {}, {{}, {}, false}, CallsLibrary ? Frames.back().Call : Call});
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Callee); This && Method->getParent()->isLambda())
    bindCaptures(Method->getParent(), *This);
  scan(Callee->getBody());
  for (const auto &[Argument, Parameter] : llvm::zip(Arguments, Callee->parameters()))
    bind(Parameter, Argument);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Callee))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      consume(evaluate(Initializer->getInit()));
  walk(Callee->getBody());

  const Frame Finished = std::move(Frames.back());
  Frames.pop_back();
  Now.join(Finished.AtExit);
  Fences.resize(OuterFences);
  if (Finished.Results.size() == 1)
    return Finished.Results.front();
  const QualType Type = Callee->getReturnType();
  const bool OnlyRead = Type->isReferenceType() && Type->getPointeeType().isConstQualified();
  for (const Value &Result : Finished.Results)
    consume(OnlyRead ? load(Result, Call) : Result);
  return OnlyRead ? held({}) : Value();
}

} // namespace approx
