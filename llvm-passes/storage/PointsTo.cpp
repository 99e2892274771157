// Visits every instruction until nothing is learnt. A pointer that goes where it cannot be followed
// has escaped, and so has all that can be reached from it.
#include "storage/PointsTo.h"

#include "precision/Precision.h"
#include "support/Emitter.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace approx {
namespace {

constexpr int64_t WordSize = 8, LongestFollowedCopy = 1024;
constexpr int DeepestMember = 3;

PointsTo::Targets shifted(PointsTo::Targets Pointers, int64_t By) {
  for (auto &[Object, Offset] : Pointers)
    Offset = Offset == PointsTo::AnyOffset || By == PointsTo::AnyOffset ? PointsTo::AnyOffset
                                                                        : Offset + By;
  return Pointers;
}

/// Whether this use of an address, as an integer, only serves to find a distance or an order.
bool onlyCompares(const Use &Address) {
  const auto *I = cast<Instruction>(Address.getUser());
  if (I->getOpcode() == Instruction::Sub)
    return Address.getOperandNo() == 1 || isa<PtrToIntOperator>(I->getOperand(1));
  return isa<ICmpInst>(I) ||
         (I->getOpcode() == Instruction::Add && all_of(I->uses(), onlyCompares));
}

bool holdsPointer(Type *T) { return T->isPointerTy() || any_of(T->subtypes(), holdsPointer); }

/// The optimizer copies pointers as integers.
bool mayCarryPointer(Type *T) { return T->isIntegerTy(64) || holdsPointer(T); }

} // namespace

PointsTo::PointsTo(const FunctionSet &Code)
    : Objects({{Object::Unknown}, {Object::Runtime}, {Object::Local}}),
      Layout(Code.front()->getDataLayout()) {
  // The first parameter is OpenMP's own.
  for (Argument &Parameter : Code.front()->args())
    if (Parameter.getType()->isPointerTy())
      Known[&Parameter] = {{Parameter.getArgNo()
                                ? member(Object::Root, -1, Parameter.getArgNo() - 1)
                                : RuntimeObject,
                            0}};
  do {
    Changed = false;
    for (Function *F : Code)
      for (Instruction &I : instructions(F))
        visit(I);
    for (size_t Next = 0; Next < Objects.size(); ++Next)
      if (Objects[Next].Kind == Object::Local && Objects[Next].Escaped) {
        const Targets Itself = {{int(Next), AnyOffset}};
        escape(read(Itself, WordSize));
        write(Itself, {{UnknownObject, 0}});
      }
  } while (Changed);
}

PointsTo::Targets PointsTo::objectFor(Value *Name, Object::Nature Kind) {
  const auto [Found, IsNew] = Named.insert({Name, int(Objects.size())});
  if (IsNew)
    Objects.push_back({Kind, -1, 0, dyn_cast<Function>(Name)});
  return {{Found->second, 0}};
}

int PointsTo::member(Object::Nature Kind, int Holder, int64_t Offset) {
  int Depth = 0;
  for (int Outer = Holder; Outer >= 0; Outer = Objects[Outer].Holder)
    ++Depth;
  if (Offset != int32_t(Offset) || Depth > DeepestMember)
    return UnknownObject;
  const auto [Found, IsNew] = Members.insert({{Kind, Holder, Offset}, int(Objects.size())});
  if (IsNew)
    Objects.push_back({Kind, Holder, Offset});
  return Found->second;
}

PointsTo::Targets PointsTo::moved(GEPOperator &Step) {
  APInt Offset(Layout.getIndexTypeSizeInBits(Step.getType()), 0);
  const bool IsFixed =
      !Step.getType()->isVectorTy() && Step.accumulateConstantOffset(Layout, Offset);
  return shifted(of(Step.getPointerOperand()), IsFixed ? Offset.getSExtValue() : AnyOffset);
}

PointsTo::Targets PointsTo::of(Value *V) {
  if (!isa<Constant>(V))
    return Known.lookup(V);
  V = V->stripPointerCastsAndAliases();
  if (auto *Step = dyn_cast<GEPOperator>(V))
    return moved(*Step);
  if (isa<Function>(V))
    return objectFor(V, Object::Code);
  auto *Variable = dyn_cast<GlobalVariable>(V);
  if (!Variable)
    return {};
  // OpenMP's calls that pass a region's arguments through these may be inlined on one side only.
  if (V->getName().ends_with(openmp::SharingSpace))
    return {{SharingSpace, 0}};
  if (V->getName().ends_with(openmp::SharingSpacePointer))
    write(objectFor(V, Object::Local), {{SharingSpace, 0}});
  if (Variable->getAddressSpace() == SharedAddressSpace)
    return objectFor(V, Object::Local);
  const bool IsTheProgram = !V->getName().starts_with("__omp_") &&
                            !V->getName().starts_with("__approx_") &&
                            (!Variable->isConstant() ||
                             (holdsPointer(Variable->getValueType()) && !V->getName().empty()));
  return {{IsTheProgram ? UnknownObject : RuntimeObject, 0}};
}

void PointsTo::merge(Targets &Into, const Targets &More) {
  for (const auto &[Object, Offset] : More) {
    const auto [Found, IsNew] = Into.insert({Object, Offset});
    const bool Differs = Found->second != Offset && Found->second != AnyOffset;
    if (Differs)
      Found->second = AnyOffset;
    Changed |= IsNew || Differs;
  }
}

void PointsTo::flow(Value *To, const Targets &More) {
  if (!mayCarryPointer(To->getType()))
    escape(More);
  else if (!More.empty())
    merge(Known[To], More);
}

PointsTo::Targets PointsTo::read(const Targets &From, int64_t Size) {
  const bool HadChanged = Changed;
  Targets Found;
  for (const auto &[Number, Offset] : From) {
    const Object &Source = Objects[Number];
    if (Source.Kind == Object::Local) {
      for (const auto &[At, Held] : Source.Contents)
        if (At == AnyOffset || Offset == AnyOffset ||
            (At + WordSize > Offset && At < Offset + Size))
          merge(Found, Held);
    } else if (Source.Kind == Object::Root) {
      Found[Size == WordSize ? member(Object::Unread, Number, Offset) : UnknownObject] = 0;
    } else {
      Found[Source.Kind == Object::Runtime ? RuntimeObject : UnknownObject] = 0;
    }
  }
  Changed = HadChanged;
  return Found;
}

void PointsTo::write(const Targets &To, const Targets &Pointers) {
  for (const auto &[Number, Offset] : Pointers.empty() ? Targets() : To) {
    if (Objects[Number].Kind == Object::Local)
      merge(Objects[Number].Contents[Offset], Pointers);
    else
      escape(Pointers);
  }
}

void PointsTo::escape(const Targets &Pointers) {
  for (const auto &[Number, Offset] : Pointers)
    Changed |= !std::exchange(Objects[Number].Escaped, true);
}

void PointsTo::bind(Function &Callee, unsigned Parameter, const Targets &Pointers) {
  if (Parameter < Callee.arg_size())
    flow(Callee.getArg(Parameter), Pointers);
  else if (Callee.isVarArg())
    escape(Pointers);
}

void PointsTo::take(Instruction &Into, const Targets &Words) {
  Targets Taken;
  for (const auto &[Held, Offset] : Words) {
    int Number = Held;
    const Object &Source = Objects[Number];
    if (Source.Kind == Object::Unread && Into.getType()->isPointerTy())
      MemberLoads[&Into].insert(Number = member(Object::Root, Source.Holder, Source.Place));
    if (Source.Kind > Object::Runtime || holdsPointer(Into.getType()))
      Taken[Number] = Taken.count(Number) ? AnyOffset : Offset;
  }
  flow(&Into, Taken);
}

void PointsTo::visitCopy(CallBase &Copy) {
  const Targets To = of(Copy.getArgOperand(0)), From = of(Copy.getArgOperand(1));
  const auto *Size = dyn_cast<ConstantInt>(Copy.getArgOperand(2));
  if (!Size || Size->getSExtValue() > LongestFollowedCopy)
    return write(shifted(To, AnyOffset), read(shifted(From, AnyOffset), WordSize));
  for (int64_t At = 0; At + WordSize <= Size->getSExtValue(); At += WordSize)
    write(shifted(To, At), read(shifted(From, At), WordSize));
}

void PointsTo::visitLibraryCall(CallBase &Call, StringRef Name) {
  const auto Outlined = [&](unsigned Position) {
    return dyn_cast<Function>(Call.getArgOperand(Position)->stripPointerCasts());
  };
  using openmp::FirstCapture;
  if (Name == openmp::AllocateShared)
    return flow(&Call, objectFor(&Call, Object::Local));
  if (Name == openmp::BeginSharing || Name == openmp::GetShared)
    return write(of(Call.getArgOperand(0)), {{SharingSpace, 0}});
  if (Name == openmp::Parallel && Outlined(openmp::ParallelRegion)) {
    for (unsigned I = FirstCapture; I < Outlined(openmp::ParallelRegion)->arg_size(); ++I) {
      const int64_t Offset = (I - FirstCapture) * WordSize;
      const Targets Captured =
          read(shifted(of(Call.getArgOperand(openmp::ParallelCaptures)), Offset), WordSize);
      bind(*Outlined(openmp::ParallelRegion), I, Captured);
      // A worker thread starts in a wrapper, which may hold a copy of the region.
      write({{SharingSpace, Offset}}, Captured);
    }
    return;
  }
  if ((Name == openmp::ForkCall || Name == openmp::ForkTeams) && Outlined(openmp::ForkedRegion)) {
    for (unsigned I = openmp::ForkedRegion + 1; I < Call.arg_size(); ++I)
      bind(*Outlined(openmp::ForkedRegion), I - openmp::ForkedRegion - 1 + FirstCapture,
           of(Call.getArgOperand(I)));
    return;
  }

  if (isa<IntrinsicInst>(Call) && Call.getType()->isPointerTy() && Call.arg_size())
    return flow(&Call, shifted(of(Call.getArgOperand(0)), AnyOffset));

  // The rest keep no address, and hand a callback only what belongs to the threads.
  take(Call, {{RuntimeObject, 0}});
  for (Value *Operand : Call.args())
    for (const auto &[Number, Offset] : of(Operand)) {
      if (Objects[Number].Kind == Object::Root)
        escape({{Number, Offset}});
      for (unsigned I = 0; Objects[Number].Body && I < Objects[Number].Body->arg_size(); ++I)
        bind(*Objects[Number].Body, I, {{RuntimeObject, 0}});
    }
}

void PointsTo::visitCall(CallBase &Call) {
  if (isa<MemTransferInst>(Call))
    return visitCopy(Call);
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
  if (isa<MemSetInst>(Call) ||
      (Builtin && Builtin->isAssumeLikeIntrinsic() && Call.getType()->isVoidTy()))
    return;
  const auto CallUnknown = [&] {
    CallsUnknownCode |= !Call.doesNotAccessMemory() && !Call.isInlineAsm();
    for (Value *Operand : Call.args())
      escape(of(Operand));
    take(Call, {{UnknownObject, 0}});
  };
  if (Call.isInlineAsm())
    return CallUnknown();

  for (const auto &[Number, Offset] : of(Call.getCalledOperand())) {
    Function *Callee = Objects[Number].Body;
    if (Callee && (isLibraryFunction(*Callee) || isMathRoutine(*Callee) || Call.doesNotReturn() ||
                   Callee->getName().ends_with("printf") ||
                   is_contained({"__cxa_begin_catch", "malloc", "free"}, Callee->getName()))) {
      visitLibraryCall(Call, Callee->getName());
    } else if (Callee && !Callee->isDeclaration() && !Callee->isInterposable()) {
      for (const Use &Operand : Call.args())
        bind(*Callee, Call.getArgOperandNo(&Operand), of(Operand));
      for (const Use &Operand : Call.args())
        if (Call.isPassPointeeByValueArgument(Call.getArgOperandNo(&Operand)))
          for (const auto &Copied : of(Operand))
            if (Objects[Copied.first].Kind == Object::Root)
              escape({Copied});
      take(Call, Returned.lookup(Callee));
    } else {
      CallUnknown();
    }
  }
}

void PointsTo::visit(Instruction &I) {
  if (isa<LoadInst>(I)) {
    // A smaller value is no pointer, whatever it lies beside.
    const uint64_t Size = Layout.getTypeStoreSize(I.getType());
    if (holdsPointer(I.getType()) || (Size >= WordSize && !I.getType()->isFPOrFPVectorTy()))
      take(I, read(of(I.getOperand(0)), int64_t(Size)));
    return;
  }
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return write(of(Store->getPointerOperand()), of(Store->getValueOperand()));
  if (auto *Call = dyn_cast<CallBase>(&I))
    return visitCall(*Call);
  if (auto *Step = dyn_cast<GEPOperator>(&I))
    return flow(&I, moved(*Step));
  if (isa<AllocaInst>(I))
    return flow(&I, objectFor(&I, Object::Local));
  if (auto *Return = dyn_cast<ReturnInst>(&I); Return && Return->getReturnValue())
    return merge(Returned[I.getFunction()], of(Return->getReturnValue()));
  if (isa<IntToPtrInst>(I) && of(I.getOperand(0)).empty())
    return flow(&I, {{UnknownObject, 0}});
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(I))
    take(I, {{UnknownObject, 0}});
  const bool PassesOn =
      isa<CastInst, PHINode, SelectInst, FreezeInst, InsertValueInst, ExtractValueInst,
          InsertElementInst, ExtractElementInst, ShuffleVectorInst>(I);
  for (const Use &Operand : drop_begin(I.operands(), isa<AtomicRMWInst, AtomicCmpXchgInst>(I))) {
    if (!mayCarryPointer(Operand->getType()))
      continue;
    if (PassesOn)
      take(I, of(Operand));
    else if (!onlyCompares(Operand))
      escape(of(Operand));
  }
}

} // namespace approx
