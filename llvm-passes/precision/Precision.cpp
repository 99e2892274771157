#include "precision/Precision.h"

#include "support/CallTree.h"
#include "support/Emitter.h"
#include "support/Hooks.h"
#include "support/KernelFunctions.h"
#include "support/LoopMarks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

#include <map>

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral ModeKind = "approx.mode";

enum ModeBits : unsigned {
  FormatMask = 15,
  HasFormat = 16,
  IsFast = 32,
  IsSealed = 64,
  IsLocal = 128,
  IsKept = 256,
  IsOptional = 512,
  IsOnlyKernels = 1024
};

void seal(Instruction &I) { Mode{FloatFormat::AsWritten, false, true}.applyTo(I); }

void keep(Instruction &I) {
  Mode Own = Mode::of(I);
  Own.Kept = true;
  Own.applyTo(I);
}

void keepUpdate(StoreInst &Store) {
  keep(Store);
  Value *Updated = Store.getValueOperand();
  if (auto *Conversion = dyn_cast<FPTruncInst>(Updated))
    Updated = Conversion->getOperand(0);
  if (auto *Last = dyn_cast<Instruction>(Updated))
    keep(*Last);
}

void keepVariable(Value *Address, bool WithUpdates) {
  Value *Variable = getUnderlyingObject(Address);
  if (isa<AllocaInst>(Variable))
    forEachUse(Variable, [&](Instruction &I) {
      if (auto *Store = dyn_cast<StoreInst>(&I))
        WithUpdates ? keepUpdate(*Store) : keep(*Store);
    });
}

/// The plugin marks the reductions that it sees. This finds those in callees too.
void markReduction(CallInst &Reduce) {
  for (Value *List : Reduce.args())
    if (List->getType()->isPointerTy() && isa<AllocaInst>(List->stripPointerCasts()))
      forEachUse(List->stripPointerCasts(), [](Instruction &I) {
        if (auto *Store = dyn_cast<StoreInst>(&I);
            Store && Store->getValueOperand()->getType()->isPointerTy())
          keepVariable(Store->getValueOperand(), true);
      });

  // The call's result leads to the code that combines the threads' values.
  const DominatorTree Dominators(*Reduce.getFunction());
  const Instruction *Branch = Reduce.getParent()->getTerminator();
  const unsigned Done = isa<SwitchInst>(Branch) ? 0 : 1;
  for (unsigned I = 0; Branch->getNumSuccessors() > 1 && I < Branch->getNumSuccessors(); ++I) {
    SmallVector<BasicBlock *> Combining;
    if (I != Done)
      Dominators.getDescendants(Branch->getSuccessor(I), Combining);
    for (BasicBlock *Block : Combining)
      for_each(*Block, seal);
  }
}

void sealComputation(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || isa<AllocaInst>(I) || Mode::of(*I).Sealed)
    return;
  seal(*I);
  for_each(I->operand_values(), sealComputation);
}

bool mayLaunch(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && mathNameOf(*Call).empty() &&
         (!codeRunBy(*Call).empty() || Call->getCalledOperand()->getName() == openmp::LaunchKernel);
}

/// LLVM numbers the names that a function has twice, and adds suffixes after a dot.
bool isNamed(const Value &V, ArrayRef<StringRef> Names) {
  return any_of(Names, [&](StringRef Name) {
    StringRef Own = V.getName().split('.').first;
    return Own.consume_front(Name) && all_of(Own, isDigit);
  });
}

/// Whether the address is that of a named variable, or is reached through it.
bool startsFrom(const Value *Address, ArrayRef<StringRef> Names) {
  for (; !isNamed(*Address, Names); Address = cast<User>(Address)->getOperand(0))
    if (!isa<LoadInst, GEPOperator, AddrSpaceCastOperator>(Address) &&
        !(isa<CallBase>(Address) && cast<CallBase>(Address)->arg_size()))
      return false;
  return true;
}

void mark(Instruction &I, Mode Outer, function_ref<bool(AllocaInst *)> IsOwn) {
  Mode Own = Mode::of(I);
  if (Own.Sealed ||
      (Outer.OnlyKernels && (!mayLaunch(I) || (Own.changesArithmetic() && !Own.OnlyKernels))))
    return;
  Own.OnlyKernels |= Outer.OnlyKernels;
  Own.Format = Own.Format ? Own.Format : Outer.Format;
  Own.Fast |= Outer.Fast;
  Own.Optional |= Outer.Optional;
  Own.Sealed = Outer.Sealed;
  if (auto *Store = dyn_cast<StoreInst>(&I);
      Store && Store->getValueOperand()->getType()->isFPOrFPVectorTy())
    if (auto *Variable = dyn_cast<AllocaInst>(getUnderlyingObject(Store->getPointerOperand())))
      Own.Local |= IsOwn(Variable);
  Own.applyTo(I);
}

void remarkOnOpaqueCall(CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  const auto IsReal = [](Type *T) { return T->isFPOrFPVectorTy() || T->isPointerTy(); };
  if (Call.isInlineAsm() ||
      (Callee && ((!Callee->isDeclaration() && !Callee->isInterposable()) ||
                  Callee->getName().starts_with("__cxa_") || isLibraryFunction(*Callee) ||
                  isMathRoutine(*Callee))) ||
      none_of(Call.getFunctionType()->subtypes(), IsReal))
    return;
  remarkMissed(Call, Callee && !Callee->isDeclaration()
                         ? "stays exact, since the linker may replace its body"
                         : "stays exact, since its body is not visible");
}

} // namespace

void forEachUse(Value *Address, function_ref<void(Instruction &)> Visit) {
  for (User *U : Address->users()) {
    if (isa<AddrSpaceCastInst, GetElementPtrInst>(U))
      forEachUse(U, Visit);
    else if (auto *I = dyn_cast<Instruction>(U))
      Visit(*I);
  }
}

bool isTeamAllocation(const Instruction &I, uint64_t LeastSize) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const auto *Size = Call && Call->getCalledOperand()->getName() == openmp::AllocateShared
                         ? dyn_cast<ConstantInt>(Call->getArgOperand(0))
                         : nullptr;
  return Size && Size->getZExtValue() >= LeastSize;
}

bool endsOrStartsLife(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return I.isLifetimeStartOrEnd() ||
         (Call && Call->getCalledOperand()->getName() == openmp::FreeShared);
}

void remarkMissed(CallBase &Call, StringRef What) {
  LLVMContext &Context = Call.getContext();
  if (isDeviceModule(*Call.getModule()) ||
      !Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled("approx"))
    return;
  const Function *Callee = Call.getCalledFunction();
  const StringRef Name = !Callee ? ""
                         : Callee->hasFnAttribute(OriginalAttribute)
                             ? Callee->getFnAttribute(OriginalAttribute).getValueAsString()
                             : Callee->getName();
  OptimizationRemarkMissed Remark("approx", "StaysExact", &Call);
  Remark << (Callee ? "'" + demangle(Name) + "' " : "an indirect call ") << What;
  // A call has a copy in each version.
  NamedMDNode *Said = Call.getModule()->getOrInsertNamedMetadata("approx.remarks");
  MDNode *Own =
      MDNode::get(Context, MDString::get(Context, Remark.getLocationStr() + Remark.getMsg()));
  if (is_contained(Said->operands(), Own))
    return;
  Said->addOperand(Own);
  Context.diagnose(Remark);
}

Mode Mode::of(const Instruction &I) {
  const MDNode *Node = I.hasMetadataOtherThanDebugLoc() ? I.getMetadata(ModeKind) : nullptr;
  const uint64_t Bits =
      Node ? mdconst::extract<ConstantInt>(Node->getOperand(0))->getZExtValue() : 0;
  return {Bits & HasFormat ? std::optional(FloatFormat(Bits & FormatMask)) : std::nullopt,
          (Bits & IsFast) != 0,
          (Bits & IsSealed) != 0,
          (Bits & IsLocal) != 0,
          (Bits & IsKept) != 0,
          (Bits & IsOptional) != 0,
          (Bits & IsOnlyKernels) != 0};
}

void Mode::applyTo(Instruction &I) const {
  const unsigned Bits = (Format ? HasFormat | unsigned(*Format) : 0) | Fast * IsFast |
                        Sealed * IsSealed | Local * IsLocal | Kept * IsKept |
                        Optional * IsOptional | OnlyKernels * IsOnlyKernels;
  Metadata *Number =
      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(I.getContext()), Bits));
  I.setMetadata(ModeKind, Bits ? MDNode::get(I.getContext(), Number) : nullptr);
}

std::string Mode::suffix() const {
  return std::string(format() == FloatFormat::AsWritten ? "" : "_") + FormatNames[int(format())] +
         (Fast ? "_fast" : "");
}

void markExceptions(Module &M) {
  for (Function &F : M) {
    for (CallInst *Call : hooksIn(F, Hook::Kept)) {
      for (User *U : Call->users())
        if (auto *Store = dyn_cast<StoreInst>(U))
          keepUpdate(*Store);
      Value *Address = Call->getArgOperand(0);
      replaceCall(Call, Address);
      keepVariable(Address, false);
    }
    for (CallInst *Call : hooksIn(F, Hook::Number)) {
      sealComputation(Call->getArgOperand(0));
      replaceCall(Call, IRBuilder<>(Call).CreateBitCast(Call->getArgOperand(0), Call->getType()));
    }
    for (CallInst *Call :
         isLibraryFunction(F) ? SmallVector<CallInst *>() : callsIn(F, openmp::ThreadsPrefix))
      if (Call->getCalledFunction()->getName().contains(openmp::ReduceInfix) &&
          !Call->getType()->isVoidTy())
        markReduction(*Call);
  }
}

void keepWide(const FunctionSet &Functions, ArrayRef<StringRef> Names) {
  for (Function *F : Functions)
    for (Instruction &I : instructions(F))
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && Store->getValueOperand()->getType()->isFPOrFPVectorTy() &&
          startsFrom(Store->getPointerOperand(), Names)) {
        seal(I);
        sealComputation(Store->getValueOperand());
      }
}

void markBlocks(ArrayRef<BasicBlock *> Blocks, Mode Outer, function_ref<bool(AllocaInst *)> IsOwn) {
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      mark(I, Outer, IsOwn);
}

void markFunction(Function &F, Mode Outer) {
  for (Instruction &I : instructions(F))
    mark(I, Outer, [](AllocaInst *) { return true; });
}

void spreadModes(FunctionSet Functions) {
  std::map<std::pair<Function *, uint32_t>, Function *> Copies;
  DenseMap<Function *, bool> Launching;
  const auto Launches = [&](Function *F) {
    const auto [Known, IsNew] = Launching.insert({F, false});
    if (IsNew)
      Known->second = any_of(functionsRunBy(*F), [](Function *Run) { return isHostVersion(*Run); });
    return Known->second;
  };
  for (size_t Next = 0; Next < Functions.size(); ++Next)
    for (Instruction &I : instructions(Functions[Next])) {
      auto *Call = dyn_cast<CallBase>(&I);
      const Mode Own = Call ? Mode::of(I) : Mode();
      if (!Own.changesArithmetic() || Own.Kept)
        continue;
      remarkOnOpaqueCall(*Call);
      for (Use *Code : codeRunBy(*Call)) {
        auto *Callee = cast<Function>(Code->get()->stripPointerCastsAndAliases());
        if (isMathRoutine(*Callee) || isHostVersion(*Callee) || isReplaceable(*Code) ||
            (Own.OnlyKernels && !Launches(Callee)))
          continue;
        // A copy made from a copy must start from the original, or recursion would never end.
        StringRef Original = Callee->getFnAttribute(OriginalAttribute).getValueAsString();
        if (!Original.empty())
          Callee = I.getModule()->getFunction(Original);
        Function *&Copy = Copies[{Callee, Own.key() | (Own.OnlyKernels ? OnlyKernelsKey : 0)}];
        if (!Copy) {
          Copy = copyFunction(*Callee, Own.suffix());
          Copy->addFnAttr(OriginalAttribute, Callee->getName());
          Mode Passed = {Own.Format, Own.Fast};
          Passed.OnlyKernels = Own.OnlyKernels;
          markFunction(*Copy, Passed);
          markLoops(*Copy, QuietLoop);
          Functions.insert(Copy);
        }
        Code->set(Copy);
      }
    }
}

} // namespace approx
