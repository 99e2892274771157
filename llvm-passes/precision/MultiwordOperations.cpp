// `precision(double_double|quad_double)`. Each value keeps its type, and holds the rounded number;
// its words are further values. So whatever is not extended needs no change, and sees a plain
// double.
#include "precision/Precision.h"
#include "support/Emitter.h"
#include "support/Versions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace approx {
namespace {

using Words = SmallVector<Value *, 4>;

bool isReal(const Value *V) { return V->getType()->isDoubleTy() || V->getType()->isFloatTy(); }
/// Doubles are also copied as integers.
bool isWord(Type *T) { return T->isDoubleTy() || T->isIntegerTy(64); }

class Extender {
public:
  Extender(Function &F, int Count, ArrayRef<AllocaInst *> InMemory) : F(F), Count(Count) {
    for (AllocaInst *Variable : InMemory) {
      const uint64_t Size = PlaneSizes[Variable] =
          alignTo(*Variable->getAllocationSize(F.getDataLayout()), Variable->getAlign());
      Variable->setAllocatedType(ArrayType::get(Type::getInt8Ty(F.getContext()), Size * Count));
      Variable->setOperand(0, ConstantInt::get(Variable->getArraySize()->getType(), 1));
    }
  }

  void run() {
    SmallVector<Instruction *> InOrder;
    for (BasicBlock *Block : ReversePostOrderTraversal(&F))
      append_range(InOrder, make_pointer_range(*Block));
    SmallVector<PHINode *> Joins;
    for (Instruction *I : InOrder) {
      if (auto *Join = dyn_cast<PHINode>(I); Join && (isReal(I) || isWord(I->getType()))) {
        for (int Word = 0; Word < Count; ++Word)
          Known[I].push_back(
              PHINode::Create(Type::getDoubleTy(F.getContext()), 2, "", Join->getIterator()));
        Joins.push_back(Join);
      } else if (!passOn(*I) && Mode::of(*I).words() && !Mode::of(*I).Kept) {
        extend(*I);
      }
    }
    for (PHINode *Join : Joins) {
      // A block that leads to a phi twice must bring one value.
      DenseMap<BasicBlock *, Words> FromBlock;
      for (const auto &[Incoming, From] : zip(Join->incoming_values(), Join->blocks())) {
        Emitter Emit(From);
        const Words &Own = FromBlock.try_emplace(From, wordsOf(Incoming, Emit)).first->second;
        for (const auto &[Phi, Word] : zip(Known[Join], Own))
          cast<PHINode>(Phi)->addIncoming(Word, From);
      }
    }
  }

private:
  Function &F;
  /// The most words that any of the function's regions has.
  const int Count;
  DenseMap<const Value *, uint64_t> PlaneSizes;
  DenseMap<Value *, Words> Known;
  std::array<Value *, 3> Buffers = {};

  Words wordsOf(Value *V, Emitter &Emit) {
    if (const auto Found = Known.find(V); Found != Known.end())
      return Found->second;
    Words Own(Count, ConstantFP::get(Emit.getDoubleTy(), 0));
    Own.front() = isReal(V) ? Emit.CreateFPExt(V, Emit.getDoubleTy())
                            : Emit.CreateBitCast(V, Emit.getDoubleTy());
    return Own;
  }

  /// The distance from a place in a local to the place of its next word, or 0.
  uint64_t planeOf(const Value *Address) const {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
    return Objects.size() == 1 ? PlaneSizes.lookup(Objects.front()) : 0;
  }

  void copyPlanes(MemIntrinsic &Bytes, Emitter &Emit) const {
    const auto *Copy = dyn_cast<MemTransferInst>(&Bytes);
    const uint64_t To = planeOf(Bytes.getRawDest()),
                   From = Copy ? planeOf(Copy->getRawSource()) : 0;
    for (int Word = 1; To && Word < Count; ++Word) {
      Value *Plane = Emit.at(Bytes.getRawDest(), Word * To);
      if (From)
        Emit.CreateMemMove(Plane, {}, Emit.at(Copy->getRawSource(), Word * From), {},
                           Bytes.getLength());
      else
        Emit.CreateMemSet(Plane, Emit.getInt8(0), Bytes.getLength(), {});
    }
  }

  /// Whatever moves a value moves its words, in a wide region or not.
  bool passOn(Instruction &I) {
    Emitter Emit(&I);
    if (I.isLifetimeStartOrEnd() && planeOf(variableOfLifetime(I))) {
      I.eraseFromParent();
    } else if (auto *Bytes = dyn_cast<MemIntrinsic>(&I)) {
      copyPlanes(*Bytes, Emit);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      Value *Stored = Store->getValueOperand(), *Address = Store->getPointerOperand();
      const uint64_t Plane = planeOf(Address);
      for (int Word = 1; Plane && Word < Count; ++Word)
        Emit.CreateAlignedStore(isWord(Stored->getType())
                                    ? wordsOf(Stored, Emit)[Word]
                                    : Constant::getNullValue(Stored->getType()),
                                Emit.at(Address, Word * Plane), Store->getAlign());
    } else if (auto *Load = dyn_cast<LoadInst>(&I);
               Load && isWord(I.getType()) && planeOf(I.getOperand(0))) {
      for (int Word = 0; Word < Count; ++Word)
        Known[&I].push_back(Emit.CreateAlignedLoad(
            Emit.getDoubleTy(), Emit.at(I.getOperand(0), Word * planeOf(I.getOperand(0))),
            Load->getAlign()));
    } else if (isa<SelectInst>(I) &&
               (Known.count(I.getOperand(1)) || Known.count(I.getOperand(2)))) {
      Known[&I] = choose(I.getOperand(0), wordsOf(I.getOperand(1), Emit),
                         wordsOf(I.getOperand(2), Emit), Emit);
    } else if (isa<BitCastInst>(I) && isWord(I.getType()) && Known.count(I.getOperand(0))) {
      const Words Same = Known[I.getOperand(0)];
      Known[&I] = Same;
    } else {
      return false;
    }
    return true;
  }

  static Words choose(Value *Condition, const Words &IfTrue, Words IfFalse, Emitter &Emit) {
    for (const auto &[First, Second] : zip(IfTrue, IfFalse))
      Second = Emit.CreateSelect(Condition, First, Second);
    return IfFalse;
  }

  Words compute(StringRef Operation, int Width, ArrayRef<Words> Operands, Emitter &Emit) {
    for (Value *&Buffer : Buffers)
      Buffer = Buffer ? Buffer : Emit.local<double>(Count);
    for (const auto &[Operand, Buffer] : zip(Operands, drop_begin(Buffers)))
      for (int Word = 0; Word < Width; ++Word)
        Emit.CreateStore(Operand[Word], Emit.at(Buffer, Word * sizeof(double)));
    Emit.run((Operation + Twine(Width)).str(), Buffers);
    Words Result(Count, ConstantFP::get(Emit.getDoubleTy(), 0));
    for (int Word = 0; Word < Width; ++Word)
      Result[Word] =
          Emit.CreateLoad(Emit.getDoubleTy(), Emit.at(Buffers[0], Word * sizeof(double)));
    return Result;
  }

  /// A 64-bit integer may need two words.
  Words fromInteger(Value *Integer, bool IsSigned, int Width, Emitter &Emit) {
    const auto Convert = [&](Value *Part) {
      return wordsOf(Emit.CreateCast(IsSigned ? Instruction::SIToFP : Instruction::UIToFP, Part,
                                     Emit.getDoubleTy()),
                     Emit);
    };
    if (Integer->getType()->getIntegerBitWidth() <= 32)
      return Convert(Integer);
    Value *Low = Emit.CreateAnd(Integer, UINT32_MAX);
    return compute("fadd", Width, {Convert(Emit.CreateSub(Integer, Low)), Convert(Low)}, Emit);
  }

  /// Empty where the operation stays as it is.
  Words operation(Instruction &I, int Width, Emitter &Emit) {
    const auto Operand = [&](unsigned Position) {
      Value *V = I.getOperand(Position);
      return isReal(V) ? wordsOf(V, Emit) : fromInteger(V, !isa<UIToFPInst>(I), Width, Emit);
    };
    const auto Unary = [&](StringRef Name) { return compute(Name, Width, {Operand(0)}, Emit); };
    const auto Binary = [&](StringRef Name) {
      return compute(Name, Width, {Operand(0), Operand(1)}, Emit);
    };
    if (isa<SIToFPInst, UIToFPInst>(I) ||
        (isa<FPExtInst, FPTruncInst>(I) && isReal(I.getOperand(0))))
      return Operand(0);
    if (isa<UnaryOperator>(I))
      return Unary("negate");
    if (isa<BinaryOperator>(I) && I.getOpcode() != Instruction::FRem)
      return Binary(I.getOpcodeName());

    const auto *Call = dyn_cast<CallBase>(&I);
    const StringRef Name = Call ? mathNameOf(*Call) : "";
    if (is_contained({"sqrt", "exp", "log", "sin", "cos", "fabs"}, Name))
      return Unary(Name);
    if (is_contained({"pow", "powi", "pown"}, Name))
      return Binary("pow");
    if (is_contained({"fmin", "fmax", "minnum", "maxnum"}, Name))
      return Binary(Name.contains("min") ? "fmin" : "fmax");
    if (Name == "fmuladd" || Name == "fma")
      return compute("fadd", Width, {Binary("fmul"), Operand(2)}, Emit);
    return {};
  }

  void extend(Instruction &I) {
    Emitter Emit(&I);
    const int Width = Mode::of(I).words();
    Value *Rounded = nullptr;
    if (auto *Compare = dyn_cast<FCmpInst>(&I); Compare && isReal(I.getOperand(0))) {
      const Words Sign = compute(
          "compare", Width, {wordsOf(I.getOperand(0), Emit), wordsOf(I.getOperand(1), Emit)}, Emit);
      Rounded = Emit.CreateFCmp(Compare->getPredicate(), Sign.front(),
                                ConstantFP::get(Emit.getDoubleTy(), 0));
    } else if (const Words Result = isReal(&I) ? operation(I, Width, Emit) : Words();
               !Result.empty()) {
      // A value of its own, since the first word may be a constant or another number's.
      Rounded = Emit.CreateFreeze(Emit.CreateFPTrunc(Result.front(), I.getType()));
      Known[Rounded] = Result;
    } else {
      if (auto *Call = dyn_cast<CallBase>(&I); Call && !mathNameOf(*Call).empty())
        remarkMissed(*Call, "has no wide version, and is computed as written");
      return;
    }
    I.replaceAllUsesWith(Rounded);
    (isa<InvokeInst>(I) ? changeToCall(cast<InvokeInst>(&I)) : &I)->eraseFromParent();
  }
};

int mostWordsIn(const Function &F) {
  int Most = 0;
  for (const Instruction &I : instructions(F))
    Most = std::max(Most, Mode::of(I).words());
  return Most;
}

} // namespace

void extendOperations(Module &M, FunctionAnalysisManager &Analyses) {
  const SmallVector<Function *> Wide(make_pointer_range(make_filter_range(M, mostWordsIn)));
  // First for all, since inlining would fold the arithmetic of a callee that is already in values.
  for (Function *F : Wide)
    inlineWideCalls(*F);
  for (Function *F : Wide) {
    if (F->use_empty() && F->hasFnAttribute(OriginalAttribute)) {
      Analyses.clear(*F, F->getName());
      F->eraseFromParent();
      continue;
    }
    const int Count = mostWordsIn(*F);
    Extender(*F, Count, exposeWideLocals(*F, Analyses)).run();
    for (Instruction &I : instructions(F))
      Mode().applyTo(I);
  }
}

} // namespace approx
