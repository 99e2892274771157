// Each marked operation becomes: round the operands, operate in the narrow type, widen the result.
// The optimizer then cancels every widening against the next rounding.
#include "precision/Precision.h"
#include "support/Emitter.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace approx {
namespace {

/// In bytes. What is smaller may be the variable of a reduction.
constexpr uint64_t SmallestTeamArray = 64;

class Narrower {
public:
  Narrower(Instruction &I, Mode Own) : I(I), Own(Own), Build(&I) {
    Target = typeOf(Own.format(), I.getContext());
    FastMathFlags Flags = isa<FPMathOperator>(I) ? I.getFastMathFlags() : FastMathFlags();
    if (Own.Fast) {
      Flags.setApproxFunc();
      Flags.setAllowReciprocal();
    }
    Build.setFastMathFlags(Flags);
  }

  void run() {
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      Value *Stored = Store->getValueOperand();
      if (Own.Local && !Own.Kept && isWide(Stored->getType()))
        Store->setOperand(0, Build.CreateFPExt(round(Stored), Stored->getType()));
      return;
    }
    Value *Result = Own.Kept ? keptUpdate() : operation();
    if (!Result)
      return;
    if (!I.getType()->isVoidTy())
      I.replaceAllUsesWith(
          Result->getType() == I.getType() ? Result : Build.CreateFPExt(Result, I.getType()));
    if (auto *Invoke = dyn_cast<InvokeInst>(&I))
      changeToCall(Invoke)->eraseFromParent();
    else
      I.eraseFromParent();
  }

private:
  Instruction &I;
  Mode Own;
  IRBuilder<> Build;
  /// Null under `math(fast)` alone.
  Type *Target;

  bool isWide(Type *T) const {
    return Target && T->isFPOrFPVectorTy() &&
           T->getScalarSizeInBits() > Target->getScalarSizeInBits();
  }

  Type *narrow(Type *T) const { return isWide(T) ? T->getWithNewType(Target) : T; }

  Value *round(Value *V) {
    if (!isWide(V->getType()))
      return V;
    auto *Widened = dyn_cast<FPExtInst>(V);
    if (Widened && Widened->getSrcTy() == narrow(V->getType()))
      return Widened->getOperand(0);
    // LLVM cannot round a long double to bfloat16 in one step.
    if (Target->isBFloatTy() && V->getType()->getScalarSizeInBits() > 64)
      V = Build.CreateFPTrunc(V, V->getType()->getWithNewType(Build.getFloatTy()));
    return Build.CreateFPTrunc(V, narrow(V->getType()));
  }

  /// For what the 16-bit types have no instruction for.
  Value *roundToFloat(Value *V) {
    V = round(V);
    const bool IsShort =
        V->getType()->isFPOrFPVectorTy() && V->getType()->getScalarSizeInBits() < 32;
    return IsShort ? Build.CreateFPExt(V, V->getType()->getWithNewType(Build.getFloatTy())) : V;
  }

  /// In `sum += a * b`, only the addition is the last operation.
  Value *keptUpdate() {
    auto *Fused = dyn_cast<IntrinsicInst>(&I);
    if (!Fused || Fused->getIntrinsicID() != Intrinsic::fmuladd || !isWide(I.getType()))
      return nullptr;
    Value *Product = Build.CreateFMul(round(I.getOperand(0)), round(I.getOperand(1)));
    return Build.CreateFAdd(Build.CreateFPExt(Product, I.getType()), I.getOperand(2));
  }

  Value *operation() {
    const bool Computes = isWide(I.getType()) || (Own.Fast && I.getType()->isFPOrFPVectorTy());
    const bool ReadsWide = I.getNumOperands() && isWide(I.getOperand(0)->getType());
    if (auto *Binary = dyn_cast<BinaryOperator>(&I); Binary && Computes) {
      Value *Left = round(I.getOperand(0)), *Right = round(I.getOperand(1));
      if (Value *Quick = Own.Fast ? emitFastOperation(I, {Left, Right}, Build) : nullptr)
        return Quick;
      return Build.CreateBinOp(Binary->getOpcode(), Left, Right);
    }
    if (isa<UnaryOperator>(I) && ReadsWide)
      return Build.CreateFNeg(round(I.getOperand(0)));
    if (auto *Compare = dyn_cast<FCmpInst>(&I); Compare && ReadsWide)
      return Build.CreateFCmp(Compare->getPredicate(), round(I.getOperand(0)),
                              round(I.getOperand(1)));
    if (isa<SIToFPInst, UIToFPInst>(I) && isWide(I.getType()))
      return Build.CreateCast(cast<CastInst>(I).getOpcode(), I.getOperand(0), narrow(I.getType()));
    if (isa<FPToSIInst, FPToUIInst>(I) && ReadsWide)
      return Build.CreateCast(cast<CastInst>(I).getOpcode(), round(I.getOperand(0)), I.getType());
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      return Computes || ReadsWide ? intrinsic(*Call) : nullptr;
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->getCalledFunction() ? mathCall(*Call) : nullptr;
  }

  Value *intrinsic(IntrinsicInst &Call) {
    const Intrinsic::ID Id = Call.getIntrinsicID();
    if (!isTriviallyVectorizable(Id) &&
        !is_contained({Intrinsic::ldexp, Intrinsic::exp10, Intrinsic::lround, Intrinsic::llround},
                      Id))
      return nullptr;
    const bool IsNative = is_contained({Intrinsic::fmuladd, Intrinsic::fabs}, Id);
    SmallVector<Value *> Operands;
    for (Value *Operand : Call.args())
      Operands.push_back(IsNative ? round(Operand) : roundToFloat(Operand));
    if (auto *Parts = dyn_cast<StructType>(I.getType()))
      return withSeveralResults(Id, Parts, Operands);
    Value *Result = Own.Fast ? emitFastOperation(I, Operands, Build) : nullptr;
    if (!Result)
      Result = Build.CreateIntrinsic(I.getType()->isFPOrFPVectorTy() ? Operands.front()->getType()
                                                                     : I.getType(),
                                     Id, Operands);
    return finish(Result);
  }

  /// Such as `sincos` and `modf`.
  Value *withSeveralResults(Intrinsic::ID Id, StructType *Parts, ArrayRef<Value *> Operands) {
    SmallVector<Type *> Types;
    for (Type *Part : Parts->elements())
      Types.push_back(Part->isFPOrFPVectorTy() ? Operands.front()->getType() : Part);
    Value *Narrow = Build.CreateIntrinsic(StructType::get(I.getContext(), Types), Id, Operands);
    Value *Result = PoisonValue::get(Parts);
    for (const auto &[Index, Wide] : enumerate(Parts->elements())) {
      Value *Part = round(Build.CreateExtractValue(Narrow, Index));
      Result = Build.CreateInsertValue(
          Result, Wide->isFPOrFPVectorTy() ? Build.CreateFPCast(Part, Wide) : Part, Index);
    }
    return Result;
  }

  Value *mathCall(CallBase &Call) {
    const auto Qualifies = [&](const Value *V) {
      return isWide(V->getType()) || (Own.Fast && V->getType()->isFloatTy());
    };
    if (none_of(Call.args(), Qualifies))
      return nullptr;
    if (is_contained({"nextafter", "nexttoward"}, mathNameOf(Call)))
      return isWide(Call.getType())
                 ? emitNextAfter(round(Call.getArgOperand(0)), round(Call.getArgOperand(1)), Build)
                 : nullptr;
    const auto Round = [&](Value *V) { return roundToFloat(V); };
    if (Value *Complex = Target ? emitComplexMath(Call, Build, Round) : nullptr)
      return Complex;
    Value *Result = emitFloatMath(Call, Own.Fast, Build, Round);
    return Result ? finish(Result) : nullptr;
  }

  /// A result that was computed in `float` for want of a narrower routine.
  Value *finish(Value *Result) {
    Result = round(Result);
    const bool IsTooWide =
        Result->getType()->isFPOrFPVectorTy() &&
        Result->getType()->getScalarSizeInBits() > I.getType()->getScalarSizeInBits();
    return IsTooWide ? Build.CreateFPTrunc(Result, I.getType()) : Result;
  }
};

/// Code generation calls these, so nothing in the IR would bring them in.
void requireBFloatConversions(Module &M) {
  Type *Register = Type::getFloatTy(M.getContext());
  for (const auto &[Name, Wide] :
       {std::pair("__truncsfbf2", Register), {"__truncdfbf2", Type::getDoubleTy(M.getContext())}})
    appendToCompilerUsed(M,
                         cast<Function>(M.getOrInsertFunction(Name, Register, Wide).getCallee()));
}

} // namespace

Type *typeOf(FloatFormat Narrow, LLVMContext &Context) {
  switch (isNarrow(Narrow) ? Narrow : FloatFormat::AsWritten) {
#define APPROX_FORMAT(Name, Spelling, Size, Semantics)                                             \
  case FloatFormat::Name: /* NOLINT(bugprone-branch-clone) */                                      \
    return Type::getFloatingPointTy(Context, APFloat::Semantics());
#include "approx/Formats.def"
  default:
    return nullptr;
  }
}

void narrowOperations(Module &M) {
  SmallVector<std::pair<Instruction *, Mode>> Marked;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      const Mode Own = Mode::of(I);
      if (!I.hasMetadataOtherThanDebugLoc() || (Own.words() && !Own.OnlyKernels))
        continue;
      if (Own.changesArithmetic() && !Own.OnlyKernels)
        Marked.emplace_back(&I, Own);
      Mode().applyTo(I);
    }
  if (Marked.empty())
    return;
  M.getOrInsertNamedMetadata(NarrowedMark);
  // A kept variable that is reached through a pointer may be any of the teams' arrays.
  const bool KeepsMemory = any_of(Marked, [](const auto &Entry) {
    const auto *Store = dyn_cast<StoreInst>(Entry.first);
    return Store && Entry.second.Kept &&
           !isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
  });
  bool UsesBFloat = false;
  for (const auto &[I, Own] : Marked) {
    if (!KeepsMemory && isTeamAllocation(*I, SmallestTeamArray))
      I->setName(TeamArrayPrefix + FormatNames[int(Own.format())] + "_");
    UsesBFloat |= Own.format() == FloatFormat::BFloat16;
    Narrower(*I, Own).run();
  }
  if (UsesBFloat && vendorOf(M) == Vendor::Host)
    requireBFloatConversions(M);
}

} // namespace approx
