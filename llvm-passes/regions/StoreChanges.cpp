#include "regions/StoreChanges.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace approx {
namespace {

/// Computes a value before `Place` in its block, if that takes only arithmetic.
bool hoist(Value *Wanted, Instruction &Place) {
  auto *I = dyn_cast<Instruction>(Wanted);
  if (!I || I->getParent() != Place.getParent() || I->comesBefore(&Place))
    return true;
  if (!isSafeToSpeculativelyExecute(I) || I->mayReadOrWriteMemory() ||
      !all_of(I->operand_values(), [&](Value *Operand) { return hoist(Operand, Place); }))
    return false;
  I->moveBeforePreserving(*Place.getParent(), Place.getIterator());
  return true;
}

LoadInst *loadLike(StoreInst &Store, Instruction *Before) {
  return Emitter(Before).CreateAlignedLoad(Store.getValueOperand()->getType(),
                                           Store.getPointerOperand(), Store.getAlign());
}

} // namespace

idle::Content contentOf(const Type *Moved) {
  const Type *Scalar = Moved ? Moved->getScalarType() : nullptr;
  return Scalar && Scalar->isDoubleTy()  ? idle::Doubles
         : Scalar && Scalar->isFloatTy() ? idle::Floats
                                         : idle::Others;
}

Value *accumulates(Instruction &Access) {
  Emitter Emit(&Access);
  if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&Access))
    return Emit.CreateICmpNE(Swap->getNewValOperand(), Swap->getCompareOperand());
  auto *Update = dyn_cast<AtomicRMWInst>(&Access);
  if (!Update)
    return nullptr;
  Value *Term = Update->getValOperand(), *Zero = Constant::getNullValue(Term->getType());
  switch (Update->getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::Xor:
    return Emit.CreateICmpNE(Term, Zero);
  case AtomicRMWInst::FAdd:
  case AtomicRMWInst::FSub:
    return Term->getType()->isVectorTy() ? Emit.getTrue() : Emit.CreateFCmpUNE(Term, Zero);
  case AtomicRMWInst::Nand:
  case AtomicRMWInst::UIncWrap:
  case AtomicRMWInst::UDecWrap:
    return Emit.getTrue();
  default:
    return nullptr;
  }
}

/// A place that is cleared and then summed into, say, counts only as the iteration leaves it.
StoreChanges::StoreChanges(Value *Visit, ArrayRef<Instruction *> Iteration,
                           ArrayRef<Instruction *> Ends)
    : Visit(Visit) {
  if (Ends.size() != 1)
    return;
  MapVector<std::pair<Value *, Type *>, SmallVector<Instruction *>> ByPlace;
  for (Instruction *I : Iteration)
    if (auto *Store = dyn_cast<StoreInst>(I);
        Store && Store->isSimple() && Store->getValueOperand()->getType()->isSingleValueType() &&
        !Store->getValueOperand()->getType()->isVectorTy())
      ByPlace[{Store->getPointerOperand(), Store->getValueOperand()->getType()}].push_back(Store);
  Instruction *End = Ends.front();
  const DominatorTree Dominators(*End->getFunction());
  const LoopInfo Loops(Dominators);
  for (const auto &[Place, Stores] : ByPlace) {
    Instruction *First = Stores.front();
    const auto Follows = [&](Instruction *I) { return Dominators.dominates(First, I); };
    if (Stores.size() == 1 || !Follows(End) || !all_of(drop_begin(Stores), Follows) ||
        Loops.getLoopFor(First->getParent()) != Loops.getLoopFor(End->getParent()))
      continue;
    for (Instruction *Store : Stores)
      Rewrites[Store] = Store == First ? End : nullptr;
  }
}

/// A GPU is many times slower where a store meets a load of its place that is still under way. So
/// each store waits for its comparison, and the old values of several are asked for at once. One
/// that is thus read too early hides no change: the first store to make one is seen.
Value *StoreChanges::loadOld(StoreInst &Store) {
  constexpr int MostAtOnce = 12;
  auto &[First, Count] = Batches[Store.getParent()];
  const bool Joins = First && Count < MostAtOnce && hoist(Store.getPointerOperand(), *First);
  LoadInst *Old = loadLike(Store, Joins ? First : &Store);
  First = Joins ? First : Old;
  Count = Joins ? Count + 1 : 1;
  return Old;
}

void StoreChanges::compare(Instruction *Before, Value *Pointer, Value *Extent, Value *Old,
                           Value *New) const {
  Emitter Emit(Before);
  Pointer = Emit.CreateAddrSpaceCast(Pointer, Emit.getPtrTy());
  const auto *Vector = dyn_cast<FixedVectorType>(Old->getType());
  Type *Scalar = Old->getType()->getScalarType();
  const uint64_t Width = Before->getDataLayout().getTypeSizeInBits(Scalar);
  if (Scalar->isAggregateType() || Width > 64)
    return void(Emit.run("stamp_store", {Visit, Pointer, Extent}));
  for (unsigned Index = 0; Index < (Vector ? Vector->getNumElements() : 1); ++Index) {
    const auto BitsOf = [&](Value *Whole) {
      Value *One = Vector ? Emit.CreateExtractElement(Whole, Index) : Whole;
      return Emit.CreateZExt(Emit.CreateBitOrPointerCast(One, Emit.getIntNTy(Width)),
                             Emit.getInt64Ty());
    };
    Emit.run("compare_store",
             {Visit, Pointer, Extent, Emit.getInt64(contentOf(Scalar)), BitsOf(Old), BitsOf(New)});
  }
}

void StoreChanges::watch(Instruction &Write, Value *Pointer, Value *Extent, Value *Adds) {
  if (Adds)
    return compare(&Write, Pointer, Extent, Constant::getNullValue(Adds->getType()), Adds);
  if (auto *Update = dyn_cast<AtomicRMWInst>(&Write)) {
    Instruction *Next = Update->getNextNode();
    Emitter After(Next);
    return compare(
        Next, Pointer, Extent, Update,
        buildAtomicRMWValue(Update->getOperation(), After, Update, Update->getValOperand()));
  }
  auto &Store = cast<StoreInst>(Write);
  if (const auto Rewrite = Rewrites.find(&Store); Rewrite == Rewrites.end()) {
    compare(&Store, Pointer, Extent, loadOld(Store), Store.getValueOperand());
  } else if (Instruction *End = Rewrite->second) {
    Value *Old = Waiting.emplace_back(&Store, loadLike(Store, &Store)).second;
    compare(End, Pointer, Extent, Old, loadLike(Store, End));
  }
}

/// These too must wait for their old values. They do so by being left out if they change nothing.
void StoreChanges::finish() const {
  for (const auto &[Store, Old] : Waiting) {
    Emitter Emit(Store);
    Type *Bits = Emit.getIntNTy(Store->getDataLayout().getTypeSizeInBits(Old->getType()));
    Value *Differs = Emit.CreateICmpNE(Emit.CreateBitOrPointerCast(Old, Bits),
                                       Emit.CreateBitOrPointerCast(Store->getValueOperand(), Bits));
    Instruction *Jump = SplitBlockAndInsertIfThen(Differs, Store, false);
    Store->moveBeforePreserving(*Jump->getParent(), Jump->getIterator());
  }
}

} // namespace approx
