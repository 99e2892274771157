#include "kernels/DeviceModule.h"

#include "kernels/SavedModule.h"
#include "regions/RuntimeKernels.h"
#include "storage/NarrowKernels.h"
#include "support/KernelFunctions.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace approx {
namespace {

SmallVector<Function *> kernelsOf(Module &Device) {
  SmallVector<Function *> Kernels;
  for (Function &F : Device)
    if (isKernel(F) && !F.hasLocalLinkage() && !F.isDeclaration())
      Kernels.push_back(&F);
  return Kernels;
}

void addLocator(Module &Device, StringRef FileId, GlobalVariable *Saved) {
  Type *Pointer = nullPointer(Device)->getType();
  Function *Locator = createBareKernel(Device, locatorName(FileId), {Pointer, Pointer});
  Emitter(&Locator->getEntryBlock())
      .CreateStore(generic(Saved), Locator->getArg(openmp::HiddenKernelParameters));
}

void appendSummary(const SummarizedKernel &Version, SmallVectorImpl<Constant *> &Into) {
  Module &M = *Version.Kernel->getParent();
  Type *Half = Type::getInt32Ty(M.getContext());
  Into.push_back(
      structOf<KernelSummary>(M, {word(M, xxh3_64bits(Version.Kernel->getName())),
                                  Version.Members ? generic(Version.Members) : nullPointer(M),
                                  ConstantInt::get(Half, Version.Pointers.size()),
                                  ConstantInt::get(Half, Version.HasUnknownAccesses)}));
  for (const PointerUse &Use : Version.Pointers)
    for (const uint64_t Bits : bit_cast<std::array<uint64_t, sizeof Use / 8>>(Use))
      Into.push_back(word(M, Bits));
}

} // namespace

std::string locatorName(StringRef FileId) { return ("__approx_locate_" + FileId).str(); }

bool DeviceFile::lower(Module &Device, const BuildOptions &Options) {
  const bool HasRegions = findHook(Device, Hook::Site) || !Wanted.Regions.empty();
  if (HasRegions)
    prepareHooks(Device);
  SmallVector<GlobalValue *> Blocks;
  for (const uint64_t Identity : Wanted.Regions)
    Blocks.push_back(controlBlockOf(Device, Identity));
  const SmallVector<Function *> Kernels = kernelsOf(Device);
  if (!Wanted.FileId.empty())
    addLocator(Device, Wanted.FileId, saveModule(Device, Kernels, Blocks, Options));
  addRuntimeKernels(Device, Wanted.Techniques);
  if (Wanted.Written & Idle)
    addIdleHelper(Device);
  if (!HasRegions)
    return false;

  const FunctionSet Isolated = isolateKernels(Device, Kernels);
  RegionSet Persistent;
  lowerGeneralCode(Device, Isolated, Persistent);
  for (const PlannedKernel &Kernel : Wanted.Kernels)
    for (const PlannedVersion &Version : Kernel.Versions) {
      Function *Original = Device.getFunction(Kernel.Name);
      if (!Original)
        continue;
      if (Version.Name != Kernel.Name)
        specialize(*Original, Kernel.requestFor(Version), Version.Name, Persistent);
      for (const std::string &Name : make_first_range(Version.Narrow))
        Reserved[Name] = reserveCopyOf(*Original, Name);
    }
  for (Function *F : Isolated)
    stripHooks(*F);
  return true;
}

void DeviceFile::summarize(Module &Device) {
  GlobalVariable *Saved = Device.getNamedGlobal(SavedModuleName);
  if (!Saved)
    return;
  StringMap<const PlannedVersion *> Planned;
  for (const PlannedKernel &Kernel : Wanted.Kernels)
    for (const PlannedVersion &Version : Kernel.Versions)
      Planned[Version.Name] = &Version;

  SmallVector<Constant *> Summaries;
  for (Function *Kernel : kernelsOf(Device)) {
    const KernelPointers Pointers(*Kernel);
    appendSummary(Pointers.summary(), Summaries);
    const PlannedVersion *Version = Planned.lookup(Kernel->getName());
    if (!Version)
      continue;
    std::set<std::vector<FloatFormat>> Made = {
        std::vector<FloatFormat>(Pointers.flow().Roots.size())};
    for (const auto &[Name, Guess] : Version->Narrow) {
      // The host has registered it, so it must exist. With no summary it is never launched.
      if (const std::vector<FloatFormat> Formats = Guess.formatsOf(Pointers.flow());
          Made.insert(Formats).second)
        appendSummary(Pointers.copyNarrow(std::move(Reserved[Name]), Formats), Summaries);
      else
        createBareKernel(Device, Name, {});
    }
  }
  Reserved.clear();
  Constant *Table = anonymousStruct(Device, Summaries);
  SmallVector<Constant *> Members;
  for (Value *Member : Saved->getInitializer()->operand_values())
    Members.push_back(cast<Constant>(Member));
  Members[offsetof(SavedModule, Summaries) / 8] = privateConstant(Device, Table);
  Members[offsetof(SavedModule, SummariesSize) / 8] =
      word(Device, Device.getDataLayout().getTypeAllocSize(Table->getType()));
  Saved->setInitializer(anonymousStruct(Device, Members));
}

} // namespace approx
