#include "storage/PointerFlow.h"

#include "storage/PointsTo.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace approx {
namespace {

/// How one instruction touches the memory behind one of its operands.
struct Touch {
  Use *Pointer;
  bool Writes;
  /// Of the reals that it names, or 0.
  unsigned RealSize;
  /// The largest cells that it is sure to move whole. 0 if it cannot be rewritten.
  uint64_t Granule;
};

/// The name of the type that the source accesses, where Clang has recorded it.
StringRef sourceTypeOf(const Instruction &I) {
  const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  const auto *Name =
      Tag ? dyn_cast<MDString>(cast<MDNode>(Tag->getOperand(1))->getOperand(0)) : nullptr;
  return Name ? Name->getString() : "";
}

/// Whether it may move reals without looking at them.
bool onlyMoves(const Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I))
    return isa<MemIntrinsic>(I);
  return is_contained({"", "omnipotent char"}, sourceTypeOf(I)) &&
         all_of(I.users(), IsaPred<StoreInst>);
}

SmallVector<Touch, 2> touchesOf(Instruction &I) {
  const DataLayout &Layout = I.getDataLayout();
  if (auto *Bytes = dyn_cast<MemIntrinsic>(&I)) {
    const unsigned Zeros = computeKnownBits(Bytes->getLength(), Layout).countMinTrailingZeros();
    const auto Granule = [&](MaybeAlign Aligned) {
      return Bytes->isVolatile()
                 ? 0
                 : std::min(uint64_t(1) << std::min(Zeros, 3U), Aligned.valueOrOne().value());
    };
    SmallVector<Touch, 2> Found = {
        {&Bytes->getRawDestUse(), true, 0, Granule(Bytes->getDestAlign())}};
    if (auto *Copy = dyn_cast<MemTransferInst>(&I))
      Found.push_back({&Copy->getRawSourceUse(), false, 0, Granule(Copy->getSourceAlign())});
    return Found;
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {{&I.getOperandUse(0), true, 0, 0}};
  if (!isa<LoadInst, StoreInst>(I))
    return {};

  const bool Writes = isa<StoreInst>(I);
  Type *Moved = getLoadStoreType(&I), *Scalar = Moved->getScalarType();
  // The optimizer moves a real as an integer where it came as one, as a kernel's scalars do.
  const bool IsReal =
      Scalar->isFloatTy() || Scalar->isDoubleTy() ||
      (Scalar->isIntegerTy() && sourceTypeOf(I) == (Scalar->isIntegerTy(64) ? "double" : "float"));
  const uint64_t Granule =
      MinAlign(Layout.getTypeStoreSize(Moved), getLoadStoreAlignment(&I).value());
  return {{&I.getOperandUse(Writes), Writes, IsReal ? Scalar->getScalarSizeInBits() / 8 : 0,
           (IsReal || Scalar->isIntegerTy()) && !I.isAtomic() && !I.isVolatile() ? Granule : 0}};
}

} // namespace

PointerFlow::PointerFlow(const FunctionSet &Code) {
  using Object = PointsTo::Object;
  PointsTo Pointers(Code);
  HasUnknownAccesses = Pointers.CallsUnknownCode;
  DenseMap<int, int> RootOf;
  for (const auto &[Number, Found] : enumerate(Pointers.Objects)) {
    if (Found.Kind != Object::Root)
      continue;
    RootOf[Number] = Roots.size();
    Roots.push_back({int32_t(Found.Place), Found.Holder < 0 ? -1 : RootOf[Found.Holder],
                     FloatFormat::AsWritten, 0, 0});
    Names.push_back(Found.Holder < 0 ? Code.front()->getArg(Found.Place + 1)->getName() : "");
    if (Found.Escaped)
      Roots.back().Flags = PointerUse::Escapes | PointerUse::NeedsWide | PointerUse::Written;
    HasUnknownAccesses |= Found.Escaped;
  }
  for (const auto &[Load, Members] : Pointers.MemberLoads)
    for (const int Member : Members) {
      MemberLoads[Load].insert(RootOf[Member]);
      if (const auto *Field = dyn_cast<GetElementPtrInst>(Load->getOperand(0)))
        Names[RootOf[Member]] = Field->getName().split('.').first;
    }

  std::vector<uint64_t> Granules(Roots.size(), 8);
  std::vector<bool> IsCopied(Roots.size());
  for (Function *F : Code)
    for (Instruction &I : instructions(F))
      for (const Touch &T : touchesOf(I)) {
        Access Found;
        const PointsTo::Targets Targets = Pointers.of(T.Pointer->get());
        for (const auto &[Number, Offset] : Targets) {
          const Object::Nature Kind = Pointers.Objects[Number].Kind;
          HasUnknownAccesses |= Kind == Object::Unknown || Kind == Object::Unread;
          Found.HasOthers |= Kind != Object::Root;
          if (Kind != Object::Root)
            continue;
          Found.Roots.push_back(RootOf[Number]);
        }
        for (const int Root : Found.Roots) {
          PointerUse &Own = Roots[Root];
          Own.Flags |=
              (T.Writes ? PointerUse::Written : 0) | (T.RealSize ? 0 : PointerUse::Untyped);
          if (T.RealSize && Own.CellSize && Own.CellSize != T.RealSize)
            Own.Flags |= PointerUse::NeedsWide;
          Own.CellSize = std::max<unsigned>(Own.CellSize, T.RealSize);
          Granules[Root] = std::min(Granules[Root], T.Granule);
          IsCopied[Root] = IsCopied[Root] || onlyMoves(I);
        }
        if (!Found.Roots.empty())
          Accesses.insert({T.Pointer, Found});
      }

  for (const auto &[Root, Own] : enumerate(Roots)) {
    if (!Own.CellSize && IsCopied[Root] && Granules[Root] >= sizeof(float))
      Own.CellSize = Granules[Root];
    if (Own.CellSize ? Granules[Root] < Own.CellSize : Own.Flags & PointerUse::Untyped)
      Own.Flags |= PointerUse::NeedsWide;
  }
  // An instruction is rewritten for one size of cell.
  DenseMap<User *, int> Sizes;
  for (const auto &[Pointer, Found] : Accesses)
    for (const int Root : Found.Roots)
      if (canBeNarrow(Root) &&
          Sizes.insert({Pointer->getUser(), Roots[Root].CellSize}).first->second !=
              Roots[Root].CellSize)
        Roots[Root].Flags |= PointerUse::NeedsWide;
}

} // namespace approx
