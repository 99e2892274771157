#include "regions/Items.h"

using namespace llvm;

namespace approx {
namespace {

ItemInfo infoOf(const CallInst *Item) { return unpack<ItemInfo>(Item, 1); }

Scalar scalarOf(const ItemInfo &Info, size_t Run, int Index) {
  return {uint32_t(Run), Index,         Info.Type,
          Info.Size,     Info.Discrete, (Info.Roles & (Increment | Rescaled)) != 0};
}

} // namespace

Items::Items(ArrayRef<CallInst *> All, unsigned Roles) {
  copy_if(All, std::back_inserter(Hooks),
          [&](CallInst *Item) { return infoOf(Item).Roles & Roles; });
}

bool Items::hasType(ScalarType Type) const {
  return any_of(Hooks, [&](const CallInst *Item) { return infoOf(Item).Type == Type; });
}

void Items::storeRuns(Value *Runs) const {
  for (const auto &[Index, Item] : enumerate(Hooks)) {
    Emitter Emit(Item);
    const uint64_t Place = Index * sizeof(Run);
    Emit.CreateStore(Item->getArgOperand(2), Emit.at(Runs, Place + offsetof(Run, Start)));
    Emit.CreateStore(Item->getArgOperand(3), Emit.at(Runs, Place + offsetof(Run, Count)));
    Emit.CreateStore(Item->getArgOperand(4), Emit.at(Runs, Place + offsetof(Run, Stride)));
  }
}

std::vector<Scalar> Items::scalars(unsigned Roles) const {
  std::vector<Scalar> Found;
  for (const auto &[Run, Item] : enumerate(Hooks)) {
    const ItemInfo Info = infoOf(Item);
    if (!(Info.Roles & Roles))
      continue;
    if (Info.Count < 0)
      Found.push_back({uint32_t(Run), RunTimeSectionRoom, ScalarType::Length, 8, true, false});
    for (int Index = 0; Index < (Info.Count < 0 ? RunTimeSectionRoom : Info.Count); ++Index)
      Found.push_back(scalarOf(Info, Run, Index));
  }
  return Found;
}

std::vector<Scalar> Items::addresses() const {
  std::vector<Scalar> Found;
  for (const auto &[Run, Item] : enumerate(Hooks)) {
    Found.push_back({uint32_t(Run), 0, ScalarType::Address, 8, true, false});
    if (infoOf(Item).Count < 0)
      Found.push_back({uint32_t(Run), RunTimeSectionRoom, ScalarType::Length, 8, true, false});
  }
  return Found;
}

std::vector<Scalar> Items::types() const {
  std::vector<Scalar> Found;
  for (const auto &[Run, Item] : enumerate(Hooks))
    Found.push_back(scalarOf(infoOf(Item), Run, 0));
  return Found;
}

Constant *emitLayout(Module &M, Layout Head, ArrayRef<Scalar> Keys, ArrayRef<Scalar> Results) {
  static_assert(std::has_unique_object_representations_v<Scalar>,
                "padding would not be reproducible");
  Head.Keys = int32_t(Keys.size());
  Head.Results = int32_t(Results.size());
  std::string Bytes(reinterpret_cast<const char *>(&Head),
                    offsetof(Layout, Arrival) + sizeof Head.Arrival);
  Bytes.resize(sizeof Head);
  for (const ArrayRef<Scalar> Part : {Keys, Results})
    Bytes.append(reinterpret_cast<const char *>(Part.data()), Part.size() * sizeof(Scalar));
  return constantBytes(M, Bytes);
}

} // namespace approx
