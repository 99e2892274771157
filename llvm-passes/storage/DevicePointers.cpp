#include "storage/DevicePointers.h"

#include "approx/NarrowArrays.h"
#include "support/Hooks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace approx {
namespace {

/// One of the arrays in which Clang lists a construct's maps.
bool listsMaps(const AllocaInst *Variable) {
  const auto IsHandedOver = [](const User *U) {
    if (const auto *Call = dyn_cast<CallBase>(U))
      return Call->getCalledOperand()->getName().starts_with(openmp::TargetPrefix);
    const auto *Store = dyn_cast<StoreInst>(U);
    const auto *Into =
        Store ? dyn_cast<AllocaInst>(getUnderlyingObject(Store->getPointerOperand())) : nullptr;
    const auto *Arguments = Into ? dyn_cast<StructType>(Into->getAllocatedType()) : nullptr;
    return Arguments && Arguments->hasName() &&
           Arguments->getName().contains(openmp::KernelArgumentsType);
  };
  return any_of(Variable->users(), [&](const User *U) {
    return isa<GEPOperator>(U) && any_of(U->users(), IsHandedOver);
  });
}

/// The variable that a pointer was read from, or null.
const Value *variableOf(const Value *Pointer) {
  const auto *Load = dyn_cast<LoadInst>(getUnderlyingObject(Pointer));
  return Load ? Load->getPointerOperand() : nullptr;
}

/// As a list's stride is. It tells nothing of where the array lies.
bool isDistanceWithinArray(const User *Difference) {
  using namespace PatternMatch;
  Value *To = nullptr, *From = nullptr;
  return match(Difference, m_Sub(m_PtrToInt(m_Value(To)), m_PtrToInt(m_Value(From)))) &&
         variableOf(To) && variableOf(To) == variableOf(From);
}

class Tracking {
public:
  bool follows(const Value *Pointer) {
    return !Seen.insert(Pointer).second ||
           all_of(Pointer->uses(), [&](const Use &U) { return followsUse(U); });
  }

private:
  SmallPtrSet<const Value *, 16> Seen;

  bool followsVariable(const AllocaInst *Variable) {
    return !Seen.insert(Variable).second || all_of(Variable->uses(), [&](const Use &U) {
      const auto *I = cast<Instruction>(U.getUser());
      return isa<LoadInst>(I)
                 ? follows(I)
                 : (isa<StoreInst>(I) && U.getOperandNo() == 1) || I->isLifetimeStartOrEnd();
    });
  }

  bool followsUse(const Use &U) {
    const User *By = U.getUser();
    if (isa<GEPOperator, PHINode, SelectInst>(By))
      return follows(By);
    if (isa<PtrToIntInst>(By))
      return all_of(By->users(), isDistanceWithinArray);
    if (const auto *Store = dyn_cast<StoreInst>(By); Store && U.getOperandNo() == 0) {
      const auto *Into = dyn_cast<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
      return Into && (listsMaps(Into) || followsVariable(Into));
    }
    const auto *Call = dyn_cast<CallBase>(By);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee)
      return isa<ICmpInst>(By);
    // The first is a kernel's host version, which runs only where there is no device.
    if (Callee->getName().starts_with(openmp::KernelPrefix) ||
        Callee->getName().starts_with(openmp::MemoryRoutinePrefix) ||
        isHook(Call, Hook::Describe) || isHook(Call, Hook::Item) || isHook(Call, Hook::Array))
      return true;
    return !Callee->isDeclaration() && !Callee->isInterposable() &&
           U.getOperandNo() < Callee->arg_size() && follows(Callee->getArg(U.getOperandNo()));
  }
};

/// OpenMP returns the pointers in the array of bases.
bool isTracked(const Value *Bases, int64_t Entry, const DataLayout &Layout) {
  return all_of(Bases->users(), [&](const User *Place) {
    int64_t Offset = 0;
    GetPointerBaseWithConstantOffset(Place, Offset, Layout);
    return Offset != Entry * int64_t(sizeof(void *)) || all_of(Place->users(), [](const User *U) {
             return !isa<LoadInst>(U) || Tracking().follows(U);
           });
  });
}

} // namespace

void markTrackedDevicePointers(Module &Host) {
  for (CallInst *Begin : callsOf(Host, openmp::DataBegin)) {
    auto *Table =
        dyn_cast<GlobalVariable>(Begin->getArgOperand(openmp::DataTypes)->stripPointerCasts());
    const auto *Written = Table ? dyn_cast<ConstantDataArray>(Table->getInitializer()) : nullptr;
    const Value *Bases = getUnderlyingObject(Begin->getArgOperand(openmp::DataBases));
    if (!Written || !isa<AllocaInst>(Bases))
      continue;
    SmallVector<uint64_t> Types;
    for (unsigned Entry = 0; Entry < Written->getNumElements(); ++Entry) {
      uint64_t &Type = Types.emplace_back(Written->getElementAsInteger(Entry));
      if (Type & openmp::Return && isTracked(Bases, Entry, Host.getDataLayout()))
        Type |= TrackedPointer;
    }
    Table->setInitializer(ConstantDataArray::get(Host.getContext(), Types));
  }
}

} // namespace approx
