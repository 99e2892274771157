// Where a pointer may lead to arrays of different formats, a load reads the aligned word round its
// cell and picks the cell out. It has no branch, so a thread's loads are still all in flight at
// once.
#include "storage/StoredAccesses.h"
#include "support/Addresses.h"
#include "support/Emitter.h"
#include "support/Versions.h"

#include "precision/Precision.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace approx {
namespace {

/// A mapping and its shadow both start at a multiple of this, on every device.
constexpr uint64_t KeptAlignment = 16;

/// What is known of the pointer of one access.
struct Decoding {
  unsigned CellSize = 0;
  /// Empty where it is wide for sure.
  SmallVector<FloatFormat, 3> Formats;
  bool MayBeWide = true, IsGlobal = false;
};

class Cells {
public:
  Cells(IRBuilder<> &Build, Value *Pointer, const Decoding &Known,
        const AAMDNodes &Aliasing = AAMDNodes(), Align WideAlignment = Align())
      : Build(Build), Known(Known), Aliasing(Aliasing), WideAlignment(WideAlignment),
        Wide(Known.CellSize == 8 ? Build.getDoubleTy() : Build.getFloatTy()) {
    // Decoding the array's start, not each address, is work that leaves the loop.
    const CellAddress Place(Pointer, Known.CellSize, Build.GetInsertBlock()->getDataLayout());
    Value *Base = Known.Formats.empty() ? Pointer : Place.base();
    First = Known.Formats.empty() ? Build.getInt64(0) : Place.index(Build);
    Value *Bits = Build.CreatePtrToInt(Base, Build.getInt64Ty());
    Tag = Build.CreateAnd(Bits, TagMask);
    for (const FloatFormat Format : choices()) {
      Value *Own = Build.getInt64(Log2_32(sizeIn(Format)));
      SizeBits = SizeBits ? Build.CreateSelect(is(Format), Own, SizeBits) : Own;
    }
    // It is derived from the tagged pointer, so that what LLVM knows of aliases still holds.
    Value *Shrunk =
        Build.CreateLShr(Build.CreateAnd(Bits, ~TagMask),
                         Build.CreateSub(Build.getInt64(Log2_32(Known.CellSize)), SizeBits));
    Start = Known.Formats.empty() ? Base : Build.CreatePtrAdd(Base, Build.CreateSub(Shrunk, Bits));
    if (Known.IsGlobal && vendorOf(*Build.GetInsertBlock()->getModule()) != Vendor::Host)
      Start = Build.CreateAddrSpaceCast(Start, Build.getPtrTy(GlobalAddressSpace));
  }

  Type *type() const { return Wide; }

  Value *load(Value *Index) {
    const SmallVector<FloatFormat> All = choices();
    Value *Address = addressOf(Index);
    IntegerType *Word = Build.getIntNTy(8 * sizeIn(All.front()));
    Value *Misplaced = Build.getIntN(Word->getBitWidth(), 0);
    if (sizeIn(All.front()) != sizeIn(All.back())) {
      Value *Bytes = Build.CreateAnd(Build.CreatePtrToInt(Address, Build.getInt64Ty()),
                                     sizeIn(All.front()) - 1);
      Address = Build.CreatePtrAdd(Address, Build.CreateNeg(Bytes));
      Misplaced = Build.CreateShl(Build.CreateTrunc(Bytes, Word), 3);
    }
    LoadInst *Whole = Build.CreateAlignedLoad(Word, Address, alignmentOf(Index));
    Whole->setAAMetadata(Aliasing);

    Value *Single = nullptr, *Cell = Build.CreateLShr(Whole, Misplaced);
    for (const FloatFormat Format : Known.Formats) {
      Value *Own = toFloat(Build.CreateTrunc(Cell, Build.getIntNTy(8 * sizeOf(Format))), Format);
      Single = Single ? Build.CreateSelect(is(Format), Own, Single) : Own;
    }
    if (!Single)
      return Build.CreateBitCast(Whole, Wide);
    Value *Widened = Build.CreateFPExt(Single, Wide);
    return Known.MayBeWide ? Build.CreateSelect(is(FloatFormat::AsWritten),
                                                Build.CreateBitCast(Whole, Wide), Widened)
                           : Widened;
  }

  void store(Value *Index, Value *Stored) {
    SmallMapVector<unsigned, Value *, 4> BySize;
    for (const FloatFormat Format : choices()) {
      Value *Own = Format == FloatFormat::AsWritten
                       ? Stored
                       : fromFloat(Build.CreateFPTrunc(Stored, Build.getFloatTy()), Format);
      Value *&Bits = BySize[sizeIn(Format)];
      Bits = Bits ? Build.CreateSelect(is(Format), Own, Bits) : Own;
    }
    Value *Address = addressOf(Index);
    for (const auto &[Size, Bits] : BySize) {
      Value *Applies = Build.CreateICmpEQ(SizeBits, Build.getInt64(Log2_32(Size)));
      Instruction *Store =
          BySize.size() == 1
              ? static_cast<Instruction *>(
                    Build.CreateAlignedStore(Bits, Address, alignmentOf(Index)))
              : Build.CreateMaskedStore(Build.CreateVectorSplat(1, Bits), Address, Align(Size),
                                        Build.CreateVectorSplat(1, Applies));
      Store->setAAMetadata(Aliasing);
    }
  }

private:
  IRBuilder<> &Build;
  const Decoding &Known;
  AAMDNodes Aliasing;
  Align WideAlignment;
  Type *Wide;
  /// The array's real address, the access's first cell, and the logarithm of a cell's size.
  Value *Start, *First, *SizeBits = nullptr, *Tag;

  /// From the widest.
  SmallVector<FloatFormat> choices() const {
    SmallVector<FloatFormat> All(Known.MayBeWide, FloatFormat::AsWritten);
    append_range(All, Known.Formats);
    return All;
  }

  unsigned sizeIn(FloatFormat Format) const {
    return Format == FloatFormat::AsWritten ? Known.CellSize : sizeOf(Format);
  }
  Value *is(FloatFormat Format) {
    return Build.CreateICmpEQ(Tag, Build.getInt64(uint64_t(Format) << TagShift));
  }

  /// Where a cell's size is known, what the source says lets LLVM join accesses into vectors.
  Align alignmentOf(Value *Index) const {
    const unsigned Size = sizeIn(choices().front());
    const auto *Fixed = dyn_cast<ConstantInt>(Index);
    if (!Fixed || !isa<ConstantInt>(SizeBits))
      return Align(Size);
    const uint64_t Scaled = std::min(WideAlignment.value(), KeptAlignment) * Size / Known.CellSize;
    return commonAlignment(Align(std::max<uint64_t>(Scaled, Size)), Fixed->getZExtValue() * Size);
  }

  Value *addressOf(Value *Index) {
    Value *Cell = Build.CreateNSWAdd(First, Index);
    if (auto *Fixed = dyn_cast<ConstantInt>(SizeBits))
      return Build.CreateGEP(Build.getIntNTy(8 << Fixed->getZExtValue()), Start, Cell);
    return Build.CreatePtrAdd(Start, Build.CreateShl(Cell, SizeBits));
  }

  // Integers serve for bfloat16: not every target has conversions for it.
  Value *toFloat(Value *Raw, FloatFormat Format) {
    if (Format == FloatFormat::BFloat16)
      return Build.CreateBitCast(Build.CreateShl(Build.CreateZExt(Raw, Build.getInt32Ty()), 16),
                                 Build.getFloatTy());
    return Build.CreateFPExt(Build.CreateBitCast(Raw, typeOf(Format, Build.getContext())),
                             Build.getFloatTy());
  }

  Value *fromFloat(Value *Single, FloatFormat Format) {
    if (Format == FloatFormat::Float)
      return Single;
    if (Format != FloatFormat::BFloat16)
      return Build.CreateBitCast(Build.CreateFPTrunc(Single, typeOf(Format, Build.getContext())),
                                 Build.getIntNTy(8 * sizeOf(Format)));
    Value *Bits = Build.CreateBitCast(Single, Build.getInt32Ty());
    Value *ToEven =
        Build.CreateAdd(Build.CreateAnd(Build.CreateLShr(Bits, 16), 1), Build.getInt32(0x7FFF));
    Value *Rounded =
        Build.CreateTrunc(Build.CreateLShr(Build.CreateAdd(Bits, ToEven), 16), Build.getInt16Ty());
    return Build.CreateSelect(Build.CreateFCmpUNO(Single, Single), Build.getInt16(0x7FC0), Rounded);
  }
};

void decodeLoadOrStore(Instruction &I, const Decoding &Known) {
  IRBuilder<> Build(&I);
  Cells Memory(Build, getLoadStorePointerOperand(&I), Known, I.getAAMetadata(),
               getLoadStoreAlignment(&I));
  Type *Moved = getLoadStoreType(&I);
  const unsigned Count = I.getDataLayout().getTypeStoreSize(Moved) / Known.CellSize;
  Type *Row = Count == 1 ? Memory.type() : FixedVectorType::get(Memory.type(), Count);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value *Stored = Build.CreateBitCast(Store->getValueOperand(), Row);
    for (unsigned Cell = 0; Cell < Count; ++Cell)
      Memory.store(Build.getInt64(Cell),
                   Count == 1 ? Stored : Build.CreateExtractElement(Stored, Cell));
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
  Value *Count =
      Build.CreateLShr(Build.CreateZExt(I.getLength(), Build.getInt64Ty()), Log2_32(To.CellSize));
  Instruction *Guarded = SplitBlockAndInsertIfThen(Build.CreateIsNotNull(Count), &I, false);
  auto [Body, Index] = insertCountedLoop(Count, Guarded);
  Build.SetInsertPoint(Body);
  Build.SetCurrentDebugLocation(I.getDebugLoc());
  Cells Destination(Build, I.getRawDest(), To);
  if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
    if (isa<MemMoveInst>(I)) {
      const auto Bits = [&](Value *Pointer) {
        return Build.CreatePtrToInt(Pointer, Build.getInt64Ty());
      };
      Index =
          Build.CreateSelect(Build.CreateICmpUGT(Bits(I.getRawDest()), Bits(Copy->getRawSource())),
                             Build.CreateAdd(Count, Build.CreateNot(Index)), Index);
    }
    Destination.store(Index, Cells(Build, Copy->getRawSource(), From).load(Index));
  } else {
    Value *Bytes = Build.CreateVectorSplat(To.CellSize, cast<MemSetInst>(I).getValue());
    Destination.store(Index, Build.CreateBitCast(Bytes, Destination.type()));
  }
  I.eraseFromParent();
}

void retarget(Instruction &Load, ArrayRef<int> Members, Constant *Table) {
  Emitter Emit(&**Load.getInsertionPointAfterDef());
  const SmallVector<Use *> Before(make_pointer_range(Load.uses()));
  Value *Pointer = &Load;
  for (const int Member : Members) {
    const auto Read = [&](size_t Field) {
      LoadInst *Entry =
          Emit.CreateLoad(Load.getType(), Emit.at(Table, Member * sizeof(Retarget) + Field));
      Entry->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Load.getContext(), {}));
      return Entry;
    };
    Value *Matches = Emit.CreateICmpEQ(&Load, Read(offsetof(Retarget, Wide)));
    Pointer = Emit.CreateSelect(Matches, Read(offsetof(Retarget, Tagged)), Pointer);
  }
  for (Use *U : Before)
    U->set(Pointer);
}

Decoding decodingOf(ArrayRef<PointerUse> Roots, const PointerFlow::Access &Access) {
  Decoding Known;
  FormatSet Possible = Access.HasOthers ? bitOf(FloatFormat::AsWritten) : 0;
  for (const int Root : Access.Roots) {
    const PointerUse &Use = Roots[Root];
    Possible |= bitOf(Use.Format);
    if (Use.canBeNarrow())
      Known.CellSize = Use.CellSize;
  }
  for (const FloatFormat Format : AllFormats)
    if (Possible & bitOf(Format))
      Known.Formats.push_back(Format);
  Known.MayBeWide = Possible & bitOf(FloatFormat::AsWritten);
  Known.IsGlobal = !Access.HasOthers;
  return Known;
}

} // namespace

void decodeAccesses(const PointerFlow &Flow, ArrayRef<PointerUse> Roots, ValueToValueMapTy &Copies,
                    Constant *Members) {
  for (const auto &[Load, Loaded] : Flow.MemberLoads) {
    const SmallVector<int> Narrow(
        make_filter_range(Loaded, [&](int Root) { return isNarrow(Roots[Root].Format); }));
    retarget(*cast<Instruction>(Copies[Load]), Narrow, Members);
  }

  // A copy's destination is its first operand, and its source the second.
  MapVector<Instruction *, std::array<Decoding, 2>> Narrowed;
  for (const auto &[Pointer, Access] : Flow.Accesses)
    if (const Decoding Known = decodingOf(Roots, Access); !Known.Formats.empty()) {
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
