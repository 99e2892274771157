// The function that holds the loop gets two bodies. One only tells what its stores change, and the
// other also records every access.
#include "regions/Footprints.h"

#include "approx/Idle.h"
#include "precision/Precision.h"
#include "regions/IdleKernel.h"
#include "regions/StoreChanges.h"
#include "support/Linking.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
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

SmallVector<Instruction *> endsAmong(ArrayRef<Instruction *> Iteration) {
  return to_vector(
      make_filter_range(Iteration, [](Instruction *I) { return isCallOf(*I, IterationEnds); }));
}

class Body {
public:
  Body(BasicBlock &Start, ArrayRef<CallInst *> Begins, bool Records)
      : Start(Start), F(*Start.getParent()), Layout(F.getDataLayout()),
        Inside(iterationsFrom(Begins)), Records(Records),
        Visit(Emitter(Begins.front()).local<idle::Visit>()),
        Changes(Visit, Inside.getArrayRef(), endsAmong(Inside.getArrayRef())) {}

  void instrument() {
    for (Instruction *I : Inside)
      if (!isCallOf(*I, IterationBegins) && !isCallOf(*I, IterationEnds) &&
          I->mayReadOrWriteMemory())
        follow(*I);
    Value *Recorder = Records ? logAccesses() : nullptr;
    for (Instruction *I : Inside)
      if (Emitter Emit(I); isCallOf(*I, IterationBegins)) {
        Emit.run("begin_visit", {Visit, I->getOperand(0), I->getOperand(1), I->getOperand(3)});
        if (cast<Constant>(I->getOperand(2))->isNullValue())
          Emit.run("lose_track", Visit);
      } else if (isCallOf(*I, IterationEnds)) {
        if (Recorder)
          Emit.run("end_recording", {Visit, Recorder});
        Emit.run("end_visit", Visit);
      }
    Changes.finish();
  }

private:
  BasicBlock &Start;
  Function &F;
  const DataLayout &Layout;
  const SetVector<Instruction *> Inside;
  const bool Records;
  Value *const Visit;
  StoreChanges Changes;
  struct Access {
    Instruction *Before;
    Value *Pointer, *Size, *Kind;
  };
  SmallVector<Access> ToLog;

  bool hasInnerLoop() const {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    return any_of(BackEdges, [&](const auto &Edge) {
      return Inside.contains(const_cast<Instruction *>(Edge.first->getTerminator()));
    });
  }

  /// Returns the `idle::Recorder`.
  Value *logAccesses() const {
    // A GPU's threads have 1 KiB of stack without asking.
    constexpr uint64_t LongestLog = 96;
    const bool HoldsAll =
        ToLog.size() <= LongestLog && !hasInnerLoop() && all_of(ToLog, [](const Access &Own) {
          return isa<Constant>(Own.Size) && cast<Constant>(Own.Size)->isOneValue();
        });
    SmallVector<Value *> Known;
    for (GlobalValue *Global : globalsReachedBy(F))
      if (isControlBlock(*Global))
        Known.push_back(Global);
    const size_t ControlBlocks = Known.size();
    for (Argument &Parameter : F.args())
      if (Parameter.getType()->isPointerTy())
        Known.push_back(&Parameter);

    Emitter Emit(&*Start.getFirstInsertionPt());
    Value *Recorder = Emit.local<idle::Recorder>(), *Table = Emit.local<void *>(Known.size()),
          *Log = Emit.local<uint64_t>(HoldsAll ? ToLog.size() : LongestLog);
    for (const auto &[Index, Pointer] : enumerate(Known))
      Emit.CreateStore(Emit.CreateAddrSpaceCast(Pointer, Emit.getPtrTy()),
                       Emit.at(Table, Index * sizeof(void *)));
    Emit.run("begin_recording",
             {Recorder, Log, Table, Emit.getInt64(ControlBlocks), Emit.getInt64(Known.size())});
    for (const auto &[Before, Pointer, Size, Kind] : ToLog)
      Emitter(Before).run(
          "log_access",
          {Visit, Recorder, Log, Emit.getInt64(HoldsAll ? 0 : LongestLog), Pointer, Size, Kind});
    return Recorder;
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
             Value *Adds = nullptr) {
    // On a CPU these are the captured variables, whose place depends on the thread.
    const bool IsParameter = !Writes && isa<Argument>(Pointer->stripInBoundsConstantOffsets());
    Pointer = Emit.CreateAddrSpaceCast(Pointer, Emit.getPtrTy());
    if (!IsParameter)
      Emit.run("trace_access",
               {Visit, Pointer, Adds ? Emit.CreateZExt(Adds, Emit.getInt64Ty()) : Size});
    if (!Records)
      return;
    Value *Kind = Emit.getInt64(contentOf(Moved) | (Writes ? int64_t(idle::Writes) : 0));
    if (Adds)
      Kind = Emit.CreateSelect(Adds, Emit.CreateOr(Kind, idle::Adds), Kind);
    ToLog.push_back({&*Emit.GetInsertPoint(), Pointer, Size, Kind});
  }

  /// What is written so counts as changed.
  void touchBytes(Emitter &Emit, Value *Pointer, Value *Size, bool Writes) {
    if (isUntracked(Pointer, nullptr, Writes))
      return;
    Size = Emit.CreateZExt(Size, Emit.getInt64Ty());
    touch(Emit, Pointer, Size, nullptr, Writes);
    if (Writes)
      Emit.run("stamp_store", {Visit, Emit.CreateAddrSpaceCast(Pointer, Emit.getPtrTy()), Size});
  }

  /// One that is aligned lies in the granule of its first byte.
  Value *extentOf(Emitter &Emit, Type *Moved, Align Aligned) const {
    const uint64_t Size = Layout.getTypeStoreSize(Moved);
    return Emit.getInt64(Size <= std::min<uint64_t>(Aligned.value(), idle::GranuleSize) ? 1 : Size);
  }

  void followValue(Emitter &Emit, Instruction &I, Value *Pointer, Type *Moved, Align Aligned) {
    const bool Writes = !isa<LoadInst>(I);
    if (isUntracked(Pointer, Moved, Writes))
      return;
    Value *Extent = extentOf(Emit, Moved, Aligned), *Adds = accumulates(I);
    if (Writes)
      Changes.watch(I, Pointer, Extent, Adds);
    touch(Emit, Pointer, Extent, Moved, Writes, Adds);
  }

  void follow(Instruction &I) {
    Emitter Emit(&I);
    if (isa<LoadInst, StoreInst>(I))
      return followValue(Emit, I, getLoadStorePointerOperand(&I), getLoadStoreType(&I),
                         getLoadStoreAlignment(&I));
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return followValue(Emit, I, Update->getPointerOperand(), I.getType(), Update->getAlign());
    if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
      return followValue(Emit, I, Swap->getPointerOperand(), Swap->getNewValOperand()->getType(),
                         Swap->getAlign());
    if (auto *Bytes = dyn_cast<MemIntrinsic>(&I)) {
      if (auto *Copy = dyn_cast<MemTransferInst>(&I))
        touchBytes(Emit, Copy->getRawSource(), Copy->getLength(), false);
      return touchBytes(Emit, Bytes->getRawDest(), Bytes->getLength(), true);
    }
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || I.isLifetimeStartOrEnd())
      return;
    const Function *Callee = Call->getCalledFunction();
    if (!Call->isInlineAsm() && (!Callee || !isKnownRoutine(*Callee)))
      return void(Emit.run("lose_track", Visit));
    for (Value *Argument : Call->args())
      if (Argument->getType()->isPointerTy() && !isa<ConstantPointerNull>(Argument))
        touchBytes(Emit, Argument, Emit.getInt64(sizeof(double)), !Call->onlyReadsMemory());
  }
};

void instrument(Function &F) {
  inlineCallees(F);
  for (Argument &Parameter : F.args())
    Parameter.removeAttr(Attribute::WriteOnly);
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
  Body(*First, Begins, /*Records=*/false).instrument();
  Body(*cast<BasicBlock>(Map[First]), RecordingBegins, /*Records=*/true).instrument();
}

} // namespace

PreservedAnalyses FootprintsPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  FunctionAnalysisManager &OfFunctions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  FunctionSet WithLoops;
  for (CallInst *Begin : callsOf(M, IterationBegins))
    WithLoops.insert(Begin->getFunction());
  for (Function *F : WithLoops)
    instrument(*F);
  if (!addIdlePlans(M, OfFunctions) && WithLoops.empty())
    return PreservedAnalyses::all();
  for (const StringRef Name : {IterationBegins, IterationEnds})
    for (CallInst *Marker : callsOf(M, Name))
      Marker->eraseFromParent();
  tidyRuntime(inlineRuntime(M), OfFunctions);
  return PreservedAnalyses::none();
}

} // namespace approx
