// Where the format is known only at run time, there is one masked access for each size. They become
// predicated instructions, so a thread's loads are still all in flight at once.
#include "Emitter.h"
#include "Storage.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace approx {
namespace {

constexpr unsigned GlobalAddressSpace = 1;

/// What is known of the pointer of one access.
struct Decoding {
  unsigned CellSize = 0;
  /// Empty where it is wide for sure.
  SmallVector<FloatFormat, 3> Formats;
  bool MayBeWide = true, IsGlobal = false;
};

class Cells {
public:
  Cells(IRBuilder<> &Build, Value *Pointer, const Decoding &Known, const AAMDNodes &Aliasing)
      : Build(Build), Layout(Build.GetInsertBlock()->getDataLayout()), Pointer(Pointer), Base(Pointer),
        Offset(Build.getInt64(0)), Known(Known), Aliasing(Aliasing),
        Wide(Known.CellSize == 8 ? Build.getDoubleTy() : Build.getFloatTy()) {
    // Decoding the array's start, not each address, is work that leaves the loop.
    while (auto *Step = Known.Formats.empty() ? nullptr : dyn_cast<GEPOperator>(Base)) {
      Value *Bytes = emitGEPOffset(&Build, Layout, Step);
      if (computeKnownBits(Bytes, Layout).countMinTrailingZeros() < Log2_32(Known.CellSize))
        break;
      Offset = Build.CreateAdd(Bytes, Offset);
      Base = Step->getPointerOperand();
    }
  }

  Type *type() const { return Wide; }

  Value *load(Value *Index) {
    Value *Single = nullptr;
    DenseMap<int, Value *> Raw;
    for (const FloatFormat Format : Known.Formats) {
      Value *&Bits = Raw[sizeOf(Format)];
      if (!Bits)
        Bits = loadIf(hasSize(sizeOf(Format)), rawType(Format), narrowAddress(Format, Index));
    }
    Value *Whole = Known.MayBeWide ? loadIf(hasSize(Known.CellSize), Wide, wideAddress(Index)) : nullptr;
    for (const FloatFormat Format : Known.Formats) {
      Value *Own = toFloat(Raw[sizeOf(Format)], Format);
      Single = Single ? Build.CreateSelect(is(Format), Own, Single) : Own;
    }
    if (!Single)
      return Whole;
    Value *Widened = Build.CreateFPExt(Single, Wide);
    return Whole ? Build.CreateSelect(is(FloatFormat::AsWritten), Whole, Widened) : Widened;
  }

  void store(Value *Index, Value *Stored) {
    SmallMapVector<int, std::pair<FloatFormat, Value *>, 2> Raw;
    for (const FloatFormat Format : Known.Formats) {
      Value *Own = fromFloat(Build.CreateFPTrunc(Stored, Build.getFloatTy()), Format);
      auto &[Last, Bits] = Raw[sizeOf(Format)];
      Bits = Bits ? Build.CreateSelect(is(Format), Own, Bits) : Own;
      Last = Format;
    }
    for (const auto &[Size, Own] : Raw)
      storeIf(hasSize(Size), Own.second, narrowAddress(Own.first, Index));
    if (Known.MayBeWide)
      storeIf(hasSize(Known.CellSize), Stored, wideAddress(Index));
  }

private:
  IRBuilder<> &Build;
  const DataLayout &Layout;
  Value *Pointer, *Base, *Offset;
  const Decoding &Known;
  AAMDNodes Aliasing;
  Type *Wide;

  Value *bits() { return Build.CreatePtrToInt(Base, Build.getInt64Ty()); }

  Value *is(FloatFormat Format) {
    return Build.CreateICmpEQ(Build.CreateAnd(bits(), TagMask), Build.getInt64(uint64_t(Format) << TagShift));
  }

  /// Null where it is sure to hold.
  Value *hasSize(unsigned Size) {
    if (Known.Formats.size() + Known.MayBeWide == 1)
      return nullptr;
    Value *Test = Size == Known.CellSize ? is(FloatFormat::AsWritten) : Build.getFalse();
    for (const FloatFormat Format : Known.Formats)
      if (unsigned(sizeOf(Format)) == Size)
        Test = Build.CreateOr(is(Format), Test);
    return Test;
  }

  Value *inGlobalMemory(Value *Address) {
    const bool OnGpu = vendorOf(*Build.GetInsertBlock()->getModule()) != Vendor::Host;
    return OnGpu ? Build.CreateAddrSpaceCast(Address, Build.getPtrTy(GlobalAddressSpace)) : Address;
  }

  Value *wideAddress(Value *Index) {
    return Build.CreateGEP(Wide, Known.IsGlobal ? inGlobalMemory(Pointer) : Pointer, Index);
  }

  /// It is derived from the tagged pointer, so that what LLVM knows of aliases still holds.
  Value *narrowAddress(FloatFormat Format, Value *Index) {
    const unsigned Shift = Log2_32(Known.CellSize / sizeOf(Format));
    Value *Start = Build.CreateLShr(Build.CreateAnd(bits(), ~TagMask), Shift);
    Value *Shadow = inGlobalMemory(Build.CreatePtrAdd(Base, Build.CreateSub(Start, bits())));
    return Build.CreateGEP(rawType(Format), Build.CreatePtrAdd(Shadow, Build.CreateAShr(Offset, Shift, "", true)), Index);
  }

  Type *rawType(FloatFormat Format) { return Format == FloatFormat::Float ? Build.getFloatTy() : Build.getInt16Ty(); }

  // Integers serve for bfloat16: not every target has conversions for it.
  Value *toFloat(Value *Raw, FloatFormat Format) {
    if (Format == FloatFormat::Half)
      return Build.CreateFPExt(Build.CreateBitCast(Raw, Build.getHalfTy()), Build.getFloatTy());
    if (Format == FloatFormat::BFloat16)
      Raw = Build.CreateShl(Build.CreateZExt(Raw, Build.getInt32Ty()), 16);
    return Build.CreateBitCast(Raw, Build.getFloatTy());
  }

  Value *fromFloat(Value *Single, FloatFormat Format) {
    if (Format == FloatFormat::Float)
      return Single;
    if (Format == FloatFormat::Half)
      return Build.CreateBitCast(Build.CreateFPTrunc(Single, Build.getHalfTy()), Build.getInt16Ty());
    Value *Bits = Build.CreateBitCast(Single, Build.getInt32Ty());
    Value *ToEven = Build.CreateAdd(Build.CreateAnd(Build.CreateLShr(Bits, 16), 1), Build.getInt32(0x7FFF));
    Value *Rounded = Build.CreateTrunc(Build.CreateLShr(Build.CreateAdd(Bits, ToEven), 16), Build.getInt16Ty());
    return Build.CreateSelect(Build.CreateFCmpUNO(Single, Single), Build.getInt16(0x7FC0), Rounded);
  }

  Value *loadIf(Value *Test, Type *Of, Value *Address) {
    const Align Aligned(Layout.getTypeStoreSize(Of));
    Instruction *Load = Test ? static_cast<Instruction *>(Build.CreateMaskedLoad(FixedVectorType::get(Of, 1), Address, Aligned,
                                                      Build.CreateVectorSplat(1, Test)))
                             : Build.CreateAlignedLoad(Of, Address, Aligned);
    Load->setAAMetadata(Aliasing);
    return Test ? Build.CreateExtractElement(Load, uint64_t(0)) : Load;
  }

  void storeIf(Value *Test, Value *Stored, Value *Address) {
    const Align Aligned(Layout.getTypeStoreSize(Stored->getType()));
    Instruction *Store = Test ? static_cast<Instruction *>(Build.CreateMaskedStore(Build.CreateVectorSplat(1, Stored), Address, Aligned,
                                                        Build.CreateVectorSplat(1, Test)))
                              : Build.CreateAlignedStore(Stored, Address, Aligned);
    Store->setAAMetadata(Aliasing);
  }
};

void decodeLoadOrStore(Instruction &I, const Decoding &Known) {
  IRBuilder<> Build(&I);
  Cells Memory(Build, getLoadStorePointerOperand(&I), Known, I.getAAMetadata());
  Type *Moved = getLoadStoreType(&I);
  const unsigned Count = I.getDataLayout().getTypeStoreSize(Moved) / Known.CellSize;
  Type *Row = Count == 1 ? Memory.type() : FixedVectorType::get(Memory.type(), Count);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value *Stored = Build.CreateBitCast(Store->getValueOperand(), Row);
    for (unsigned Cell = 0; Cell < Count; ++Cell)
      Memory.store(Build.getInt64(Cell), Count == 1 ? Stored : Build.CreateExtractElement(Stored, Cell));
  } else {
    Value *Loaded = PoisonValue::get(Row);
    for (unsigned Cell = 0; Cell < Count; ++Cell) {
      Value *Own = Memory.load(Build.getInt64(Cell));
      Loaded = Count == 1 ? Own : Build.CreateInsertElement(Loaded, Own, Cell);
    }
    I.replaceAllUsesWith(Build.CreateBitCast(Loaded, Moved));
  }
  I.eraseFromParent();
}

void decodeBytes(MemIntrinsic &I, Decoding To, Decoding From) {
  To.CellSize = From.CellSize = std::max(To.CellSize, From.CellSize);
  IRBuilder<> Build(&I);
  Value *Count = Build.CreateLShr(Build.CreateZExt(I.getLength(), Build.getInt64Ty()), Log2_32(To.CellSize));
  Instruction *Guarded = SplitBlockAndInsertIfThen(Build.CreateIsNotNull(Count), &I, false);
  auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(Count, Guarded);
  Build.SetInsertPoint(Body);
  Build.SetCurrentDebugLocation(I.getDebugLoc());
  Cells Destination(Build, I.getRawDest(), To, AAMDNodes());
  if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
    if (isa<MemMoveInst>(I)) {
      const auto Bits = [&](Value *Pointer) { return Build.CreatePtrToInt(Pointer, Build.getInt64Ty()); };
      Index = Build.CreateSelect(Build.CreateICmpUGT(Bits(I.getRawDest()), Bits(Copy->getRawSource())),
                                 Build.CreateAdd(Count, Build.CreateNot(Index)), Index);
    }
    Destination.store(Index, Cells(Build, Copy->getRawSource(), From, AAMDNodes()).load(Index));
  } else {
    Value *Bytes = Build.CreateVectorSplat(To.CellSize, cast<MemSetInst>(I).getValue());
    Destination.store(Index, Build.CreateBitCast(Bytes, Destination.type()));
  }
  I.eraseFromParent();
}

void retarget(Instruction &Load, ArrayRef<int> Members, Constant *Uses) {
  Emitter Emit(&**Load.getInsertionPointAfterDef());
  const SmallVector<Use *> Before(make_pointer_range(Load.uses()));
  Value *Pointer = &Load;
  for (const int Member : Members) {
    const auto Read = [&](size_t Field) {
      LoadInst *Entry = Emit.CreateLoad(
          Load.getType(), Emit.at(Uses, offsetof(KernelUses, Members) + Member * sizeof(Retarget) + Field));
      Entry->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Load.getContext(), {}));
      return Entry;
    };
    Value *Matches = Emit.CreateICmpEQ(&Load, Read(offsetof(Retarget, Wide)));
    Pointer = Emit.CreateSelect(Matches, Read(offsetof(Retarget, Tagged)), Pointer);
  }
  for (Use *U : Before)
    U->set(Pointer);
}

Decoding decodingOf(const PointerFlow &Flow, const PointerFlow::Access &Access, FormatSet Formats, bool Uniform) {
  Decoding Known;
  Known.IsGlobal = !Access.HasOthers;
  Known.MayBeWide = Access.HasOthers || !Uniform;
  for (const int Root : Access.Roots) {
    const PointerUse &Use = Flow.Roots[Root];
    Known.MayBeWide |= !Use.canBeNarrow() || !(Use.Flags & PointerUse::Indexed);
    if (Use.canBeNarrow())
      Known.CellSize = Use.CellSize;
  }
  for (const FloatFormat Format : NarrowFormats)
    if (Formats & bitOf(Format) && unsigned(sizeOf(Format)) < Known.CellSize)
      Known.Formats.push_back(Format);
  Known.MayBeWide |= Known.Formats.empty();
  return Known;
}

} // namespace

void decodeAccesses(const PointerFlow &Flow, ValueToValueMapTy &Copies, FormatSet Formats,
                    bool Uniform, Constant *Uses) {
  for (const auto &[Load, Roots] : Flow.MemberLoads) {
    const SmallVector<int> Narrow(make_filter_range(Roots, [&](int Root) { return Flow.canBeNarrow(Root); }));
    retarget(*cast<Instruction>(Copies[Load]), Narrow, Uses);
  }

  // A copy's destination is its first operand, and its source the second.
  MapVector<Instruction *, std::array<Decoding, 2>> Narrowed;
  for (const auto &[Pointer, Access] : Flow.Accesses)
    if (const Decoding Known = decodingOf(Flow, Access, Formats, Uniform); !Known.Formats.empty()) {
      auto *I = cast<Instruction>(Copies[Pointer->getUser()]);
      Narrowed[I][isa<MemIntrinsic>(I) ? Pointer->getOperandNo() : 0] = Known;
    }
  for (const auto &[I, Known] : Narrowed) {
    if (auto *Bytes = dyn_cast<MemIntrinsic>(I))
      decodeBytes(*Bytes, Known[0], Known[1]);
    else
      decodeLoadOrStore(*I, Known[0]);
  }
}

} // namespace approx
