// The function that holds the loop gets two bodies. One only marks its stores, and the other also
// records every access.
#include "regions/Footprints.h"

#include "approx/Idle.h"
#include "precision/Precision.h"
#include "support/Emitter.h"
#include "support/Linking.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace approx {
namespace {

bool isCallOf(const Instruction &I, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == Name;
}

/// All that may run from these markers to the ends of their iterations, those included.
SetVector<Instruction *> iterationsFrom(ArrayRef<CallInst *> Begins) {
  SetVector<Instruction *> Found(Begins.begin(), Begins.end());
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (Instruction *I = Found[Next]; I->isTerminator())
      for (BasicBlock *Successor : successors(I))
        Found.insert(&Successor->front());
    else if (!isCallOf(*I, IterationEnds))
      Found.insert(I->getNextNode());
  return Found;
}

/// It touches only what its arguments point to.
bool isKnownRoutine(const Function &F) { return isLibraryFunction(F) || isMathRoutine(F); }

void inlineCallees(Function &F) {
  for (bool HasInlined = true; std::exchange(HasInlined, false);)
    for (Instruction *I : iterationsFrom(callsIn(F, IterationBegins))) {
      auto *Call = dyn_cast<CallBase>(I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      InlineFunctionInfo Unused;
      if (Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
          !Call->doesNotAccessMemory() && !isKnownRoutine(*Callee) && !isRecursive(*Callee))
        HasInlined |= InlineFunction(*Call, Unused).isSuccess();
    }
}

class Body {
public:
  Body(Function &F, ArrayRef<CallInst *> Begins, bool Records)
      : F(F), Layout(F.getDataLayout()), Inside(iterationsFrom(Begins)), Records(Records),
        Visit(Emitter(Begins.front()).local<idle::Visit>()) {}

  void instrument() {
    const SmallVector<Value *> Known = Records ? knownMemory() : SmallVector<Value *>();
    for (Instruction *I : Inside) {
      Emitter Emit(I);
      if (isCallOf(*I, IterationBegins))
        begin(Emit, cast<CallInst>(*I), Known);
      else if (isCallOf(*I, IterationEnds))
        Emit.run("end_visit", Visit);
      else if (I->mayReadOrWriteMemory())
        follow(Emit, *I);
    }
  }

private:
  Function &F;
  const DataLayout &Layout;
  const SetVector<Instruction *> Inside;
  const bool Records;
  Value *const Visit;
  size_t ControlBlocks = 0;

  SmallVector<Value *> knownMemory() {
    SmallVector<Value *> Known;
    for (GlobalValue *Global : globalsReachedBy(F))
      if (isControlBlock(*Global))
        Known.push_back(Global);
    ControlBlocks = Known.size();
    for (Argument &Parameter : F.args())
      if (Parameter.getType()->isPointerTy())
        Known.push_back(&Parameter);
    return Known;
  }

  void begin(Emitter &Emit, CallInst &Marker, ArrayRef<Value *> Known) const {
    Emit.run("begin_visit", {Visit, Marker.getArgOperand(0), Marker.getArgOperand(1)});
    if (Records) {
      Value *Table = Emit.local<void *>(Known.size());
      for (const auto &[Index, Start] : enumerate(Known))
        Emit.CreateStore(Emit.CreateAddrSpaceCast(Start, Emit.getPtrTy()),
                         Emit.at(Table, Index * sizeof(void *)));
      Emit.run("begin_recording",
               {Visit, Table, Emit.getInt64(ControlBlocks), Emit.getInt64(Known.size())});
    }
    if (cast<Constant>(Marker.getArgOperand(2))->isNullValue())
      Emit.run("lose_track", Visit);
  }

  /// A local, a constant, or a global that is read as a parameter is.
  bool isUntracked(Value *Pointer, Type *Moved, bool Writes) const {
    const Value *Object = getUnderlyingObject(Pointer, /*MaxLookup=*/0);
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    if (!Global)
      return isa<AllocaInst>(Object);
    return Global->isConstant() || isControlBlock(*Global) ||
           Global->getAddressSpace() == SharedAddressSpace ||
           (!Writes && Moved && !Moved->isPointerTy() &&
            int64_t(Layout.getTypeAllocSize(Global->getValueType())) <= idle::LargestParameter);
  }

  void touch(Emitter &Emit, Value *Pointer, Value *Size, Type *Moved, bool Writes,
             Value *Adds = nullptr) const {
    if (isUntracked(Pointer, Moved, Writes))
      return;
    Pointer = Emit.CreateAddrSpaceCast(Pointer, Emit.getPtrTy());
    Size = Emit.CreateZExt(Size, Emit.getInt64Ty());
    if (Writes)
      Emit.run("mark_store", {Visit, Pointer, Size});
    if (!Records)
      return;
    const Type *Scalar = Moved ? Moved->getScalarType() : Emit.getInt8Ty();
    Value *Kind = Emit.getInt64((Scalar->isDoubleTy()  ? idle::Doubles
                                 : Scalar->isFloatTy() ? idle::Floats
                                                       : idle::Others) |
                                (Writes ? int64_t(idle::Writes) : 0));
    if (Adds)
      Kind = Emit.CreateSelect(Adds, Emit.CreateOr(Kind, idle::Adds), Kind);
    Emit.run("record_access", {Visit, Pointer, Size, Kind});
  }

  /// One that is aligned lies in the granule of its first byte.
  void touchValue(Emitter &Emit, Value *Pointer, Type *Moved, Align Aligned, bool Writes,
                  Value *Adds = nullptr) const {
    const uint64_t Size = Layout.getTypeStoreSize(Moved);
    touch(Emit, Pointer,
          Emit.getInt64(Size <= std::min<uint64_t>(Aligned.value(), idle::GranuleSize) ? 1 : Size),
          Moved, Writes, Adds);
  }

  /// Whether doing it twice differs from doing it once.
  static Value *accumulates(Emitter &Emit, AtomicRMWInst &Update) {
    Value *Term = Update.getValOperand(), *Zero = Constant::getNullValue(Term->getType());
    switch (Update.getOperation()) {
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

  void follow(Emitter &Emit, Instruction &I) const {
    if (isa<LoadInst, StoreInst>(I))
      return touchValue(Emit, getLoadStorePointerOperand(&I), getLoadStoreType(&I),
                        getLoadStoreAlignment(&I), isa<StoreInst>(I));
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return touchValue(Emit, Update->getPointerOperand(), Update->getType(), Update->getAlign(),
                        true, accumulates(Emit, *Update));
    if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
      return touchValue(Emit, Swap->getPointerOperand(), Swap->getNewValOperand()->getType(),
                        Swap->getAlign(), true,
                        Emit.CreateICmpNE(Swap->getNewValOperand(), Swap->getCompareOperand()));
    if (auto *Bytes = dyn_cast<MemIntrinsic>(&I)) {
      if (auto *Copy = dyn_cast<MemTransferInst>(&I))
        touch(Emit, Copy->getRawSource(), Copy->getLength(), nullptr, false);
      return touch(Emit, Bytes->getRawDest(), Bytes->getLength(), nullptr, true);
    }
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || I.isLifetimeStartOrEnd())
      return;
    const Function *Callee = Call->getCalledFunction();
    if (!Call->isInlineAsm() && (!Callee || !isKnownRoutine(*Callee)))
      return void(Emit.run("lose_track", Visit));
    for (Value *Argument : Call->args())
      if (Argument->getType()->isPointerTy() && !isa<ConstantPointerNull>(Argument))
        touch(Emit, Argument, Emit.getInt64(sizeof(double)), nullptr, !Call->onlyReadsMemory());
  }
};

void instrument(Function &F) {
  inlineCallees(F);
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(Entry))
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && Local->isStaticAlloca())
      Local->moveBeforePreserving(Entry, Entry.begin());
  BasicBlock *First = Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca(), "approx");

  const SmallVector<CallInst *> Begins = callsIn(F, IterationBegins);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : SmallVector<BasicBlock *>(make_pointer_range(drop_begin(F))))
    Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, "", &F));
  remapInstructionsInBlocks(Copies, Map);
  SmallVector<CallInst *> RecordingBegins;
  for (CallInst *Begin : Begins)
    RecordingBegins.push_back(cast<CallInst>(Map[Begin]));

  Emitter Emit(&Entry);
  Emit.leaveIf(Emit.ask("records_launch", Begins.front()->getArgOperand(0)),
               cast<BasicBlock>(Map[First]));
  Body(F, Begins, /*Records=*/false).instrument();
  Body(F, RecordingBegins, /*Records=*/true).instrument();
}

} // namespace

PreservedAnalyses FootprintsPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  FunctionSet WithLoops;
  for (CallInst *Begin : callsOf(M, IterationBegins))
    WithLoops.insert(Begin->getFunction());
  if (WithLoops.empty())
    return PreservedAnalyses::all();
  for (Function *F : WithLoops)
    instrument(*F);
  for (const StringRef Name : {IterationBegins, IterationEnds})
    for (CallInst *Marker : callsOf(M, Name))
      Marker->eraseFromParent();
  tidyRuntime(inlineRuntime(M),
              Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  return PreservedAnalyses::none();
}

} // namespace approx
