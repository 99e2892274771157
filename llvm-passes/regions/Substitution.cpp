// A table's nodes need the region's results for inputs that no visit has. An input in shared memory
// cannot be overwritten, so the region's copy compares the addresses that it loads.
#include "regions/Surrogates.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

/// Null unless it reads other memory than its function's variables and constants.
Value *sharedSourceOf(Instruction &I) {
  Value *Source = isa<LoadInst>(I)          ? cast<LoadInst>(I).getPointerOperand()
                  : isa<MemTransferInst>(I) ? cast<MemTransferInst>(I).getRawSource()
                                            : nullptr;
  const Value *Object = Source ? getUnderlyingObject(Source) : nullptr;
  const auto *Global = dyn_cast_or_null<GlobalVariable>(Object);
  return !Source || isa<AllocaInst>(Object) || (Global && Global->isConstant()) ? nullptr : Source;
}

bool mayReadKeys(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  return Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
         !isLibraryFunction(*Callee) &&
         any_of(functionsRunBy(*Callee),
                [](Function *F) { return any_of(instructions(F), sharedSourceOf); }) &&
         !isRecursive(*Callee);
}

SmallVector<Instruction *> instructionsFrom(BasicBlock *First, BasicBlock *End) {
  SetVector<BasicBlock *> Reached;
  SmallVector<Instruction *> Found;
  Reached.insert(First);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    append_range(Found, make_pointer_range(*Reached[Next]));
    for (BasicBlock *Successor : successors(Reached[Next]))
      if (Successor != End && !Successor->isEHPad())
        Reached.insert(Successor);
  }
  return Found;
}

Value *substituted(Emitter &Emit, Value *Loaded, Value *Address, ArrayRef<Substitute> Substitutes) {
  for (const Substitute &Own : Substitutes)
    if (CastInst::isBitCastable(Own.Value->getType(), Loaded->getType()))
      Loaded = Emit.CreateSelect(
          Emit.CreateICmpEQ(Emit.CreateAddrSpaceCast(Address, Emit.getPtrTy()), Own.Address),
          Emit.CreateBitCast(Own.Value, Loaded->getType()), Loaded);
  return Loaded;
}

/// As when a struct of inputs is copied to a variable.
void patchCopy(MemTransferInst &Copy, ArrayRef<Substitute> Substitutes) {
  constexpr uint64_t LongestStruct = 256;
  const auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  Emitter Emit(Copy.getNextNode());
  for (const uint64_t Size : {4, 8}) {
    Type *Word = Emit.getIntNTy(8 * Size);
    if (!Length || Length->getZExtValue() > LongestStruct ||
        none_of(Substitutes, [&](const Substitute &Own) { return Own.Value->getType() == Word; }))
      continue;
    for (uint64_t Offset = 0; Offset + Size <= Length->getZExtValue(); Offset += Size) {
      Value *To = Emit.at(Copy.getRawDest(), Offset);
      const Align Known = commonAlignment(Copy.getDestAlign().valueOrOne(), Offset);
      Emit.CreateAlignedStore(substituted(Emit, Emit.CreateAlignedLoad(Word, To, Known),
                                          Emit.at(Copy.getRawSource(), Offset), Substitutes),
                              To, Known);
    }
  }
}

} // namespace

void substituteLoads(BasicBlock *First, BasicBlock *End, ArrayRef<Substitute> Substitutes) {
  constexpr int MostInlined = 512;
  SmallVector<CallBase *> Calls;
  for (Instruction *I : instructionsFrom(First, End))
    if (auto *Call = dyn_cast<CallBase>(I))
      Calls.push_back(Call);
  for (size_t Next = 0, Inlined = 0; Next < Calls.size() && Inlined < MostInlined; ++Next)
    if (InlineFunctionInfo Done;
        mayReadKeys(*Calls[Next]) && InlineFunction(*Calls[Next], Done).isSuccess()) {
      append_range(Calls, Done.InlinedCallSites);
      ++Inlined;
    }

  for (Instruction *I : instructionsFrom(First, End)) {
    Value *Source = sharedSourceOf(*I);
    if (auto *Copy = dyn_cast<MemTransferInst>(I); Copy && Source) {
      patchCopy(*Copy, Substitutes);
    } else if (Source) {
      const SmallVector<Use *> Uses(make_pointer_range(I->uses()));
      Emitter Emit(I->getNextNode());
      Value *Chosen = substituted(Emit, I, Source, Substitutes);
      for (Use *Own : Uses)
        Own->set(Chosen);
    }
  }
}

} // namespace approx
