// In double, exp(x) - 1 has digits to spare. In float it has none left once x is small, as it is
// for a short time step. Three such forms are rewritten into ones that do not cancel.
#include "precision/Precision.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace approx {
namespace {

/// The routine that a call runs, also through a GPU header's or the C++ library's wrapper.
StringRef routineOf(CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.arg_size() != 1 || Call.getType() != Call.getArgOperand(0)->getType() ||
      Call.isNoBuiltin())
    return "";
  if (const StringRef Name = mathNameOf(Call);
      !Name.empty() || Callee->size() != 1 || Callee->isInterposable())
    return Name;
  CallInst *Inner = nullptr;
  for (Instruction &I : Callee->front()) {
    const bool OnlyMoves = isa<AllocaInst, AddrSpaceCastInst, LoadInst, ReturnInst>(I) ||
                           I.isDebugOrPseudoInst() ||
                           (isa<StoreInst>(I) && isa<Argument>(I.getOperand(0)) &&
                            isa<AllocaInst>(I.getOperand(1)->stripPointerCasts()));
    if (!OnlyMoves && (Inner || !(Inner = dyn_cast<CallInst>(&I))))
      return "";
  }
  const auto *Return = dyn_cast<ReturnInst>(Callee->front().getTerminator());
  const auto *Passed =
      Inner && Inner->arg_size() == 1 ? dyn_cast<LoadInst>(Inner->getArgOperand(0)) : nullptr;
  return Passed && Return && Return->getReturnValue() == Inner &&
                 Inner->getCalledFunction() != Callee &&
                 isa<AllocaInst>(Passed->getPointerOperand()->stripPointerCasts())
             ? routineOf(*Inner)
             : "";
}

/// Looks through a local that was set just before, in the same block, and whose address goes
/// nowhere.
Value *definitionOf(Value *V) {
  auto *Load = dyn_cast<LoadInst>(V);
  auto *Variable =
      Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()->stripPointerCasts()) : nullptr;
  if (!Variable || Variable->getAllocatedType() != V->getType())
    return V;
  SmallVector<Instruction *> Others;
  forEachUse(Variable, [&](Instruction &I) {
    if (!isa<LoadInst>(I) && !endsOrStartsLife(I))
      Others.push_back(&I);
  });
  auto *Store = Others.size() == 1 ? dyn_cast<StoreInst>(Others.front()) : nullptr;
  return Store && Store->getValueOperand()->getType() == V->getType() &&
                 Store->getParent() == Load->getParent() && Store->comesBefore(Load)
             ? Store->getValueOperand()
             : V;
}

class Mender {
public:
  Mender(Instruction &I, Mode Own)
      : I(I), Own(Own),
        Build(I.getContext(), ConstantFolder(),
              IRBuilderCallbackInserter([Own](Instruction *New) { Own.applyTo(*New); })) {
    Build.SetInsertPoint(&I);
  }

  /// Null where there is nothing to mend.
  Value *mend() {
    Value *Other = nullptr;
    if (match(&I, m_FSub(m_Value(Other), m_FPOne())) ||
        match(&I, m_c_FAdd(m_Value(Other), m_SpecificFP(-1))))
      return lessOne(Other);
    if (match(&I, m_FSub(m_FPOne(), m_Value(Other)))) {
      Value *Negated = lessOne(Other);
      return Negated ? Build.CreateFNeg(Negated) : nullptr;
    }
    auto *Call = dyn_cast<CallInst>(&I);
    if (Call && routineOf(*Call) == "log" &&
        match(Call->getArgOperand(0), m_c_FAdd(m_Value(Other), m_FPOne())))
      return call(*Call, "log1p", Other);
    return nullptr;
  }

private:
  Instruction &I;
  const Mode Own;
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> Build;

  Value *number(double Value) const { return ConstantFP::get(I.getType(), Value); }

  Value *call(CallInst &Like, StringRef Name, Value *Argument) {
    CallInst *Made = Build.CreateCall(siblingRoutine(Like, Name), Argument);
    Made->setDoesNotAccessMemory();
    Made->setDoesNotThrow();
    return Made;
  }

  /// f(x) - 1.
  Value *lessOne(Value *Operand) {
    auto *Call = dyn_cast<CallInst>(definitionOf(Operand));
    const StringRef Name = Call ? routineOf(*Call) : "";
    if (Name != "cos" && Name != "exp")
      return nullptr;
    Value *X = Call->getArgOperand(0);
    if (Name == "cos") {
      // The quick sine's error is absolute, and would be all there is of a small result.
      Value *Sine = call(*Call, "sin", Build.CreateFMul(X, number(0.5)));
      Mode{Own.Format}.applyTo(*cast<Instruction>(Sine));
      return Build.CreateFMul(Build.CreateFMul(Sine, Sine), number(-2));
    }
    if (!Own.Fast)
      return call(*Call, "expm1", X);
    // Below 1/8 the series is good to 5e-8, and above it the difference loses three bits at most.
    Value *Series = number(1.0 / 120);
    for (const double Coefficient : {1.0 / 24, 1.0 / 6, 0.5, 1.0})
      Series =
          Build.CreateIntrinsic(I.getType(), Intrinsic::fmuladd, {Series, X, number(Coefficient)});
    Value *IsSmall =
        Build.CreateFCmpOLT(Build.CreateUnaryIntrinsic(Intrinsic::fabs, X), number(0.125));
    return Build.CreateSelect(IsSmall, Build.CreateFMul(Series, X),
                              Build.CreateFSub(Operand, number(1)));
  }
};

} // namespace

void mendCancellations(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      const Mode Own = Mode::of(I);
      if (!isNarrow(Own.format()) || Own.Kept || Own.OnlyKernels || !I.getType()->isDoubleTy())
        continue;
      if (Value *Mended = Mender(I, Own).mend()) {
        const SmallVector<Value *> Operands(I.operand_values());
        I.replaceAllUsesWith(Mended);
        I.eraseFromParent();
        // A routine that may set errno would else stay.
        for (Value *Operand : Operands)
          if (auto *Call = dyn_cast<CallInst>(Operand);
              Call && Call->use_empty() && !routineOf(*Call).empty())
            Call->eraseFromParent();
      }
    }
}

} // namespace approx
