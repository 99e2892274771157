#include "Launches.h"

#include "Schedule.h"
#include "Storage.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral EntrySection = "omp_offloading_entries";
constexpr unsigned TeamsArgument = 2, KernelIdArgument = 4;
/// Just after OpenMP has registered the images, so that at exit the devices are still there.
constexpr int RegistrationPriority = 102;

/// A kernel's id is the variable `.<kernel>.region_id`.
StringRef kernelOf(const CallInst &Launch) {
  return Launch.getArgOperand(KernelIdArgument)->getName().drop_front().rsplit('.').first;
}

/// Such as "solve(double*, int):42", from `__omp_offloading_<device>_<file>_<function>_l<line>`.
std::string titleOf(StringRef Kernel) {
  const StringRef Place =
      Kernel.drop_front(StringRef("__omp_offloading_").size()).split('_').second.split('_').second;
  const auto [Function, Line] = Place.rsplit("_l");
  return demangle(Function) + ":" + Line.split('_').first.str();
}

/// The host's twin of a device's variable of `Size` bytes, or of a kernel.
Constant *registeredVariable(Module &Host, StringRef Name, StringRef OnDevice, uint64_t Size) {
  if (GlobalVariable *Known = Host.getNamedGlobal(Name))
    return Known;
  Type *Bytes = ArrayType::get(Type::getInt8Ty(Host.getContext()), std::max<uint64_t>(Size, 1));
  auto *Twin = new GlobalVariable(Host, Bytes, false, GlobalValue::WeakAnyLinkage,
                                  Constant::getNullValue(Bytes), Name);
  Twin->setVisibility(GlobalValue::HiddenVisibility);
  offloading::emitOffloadingEntry(Host, Twin, OnDevice, Size, 0, 0, EntrySection);
  return Twin;
}

/// A struct of the contract, whose fields are all words.
template <class Struct> Constant *structOf(ArrayRef<Constant *> Fields) {
  if (Fields.size() * sizeof(uint64_t) != sizeof(Struct))
    report_fatal_error("approx: the passes and the runtime disagree on a struct");
  return ConstantStruct::getAnon(Fields);
}

Constant *table(Module &Host, ArrayRef<Constant *> Rows) {
  return privateConstant(Host, ConstantStruct::getAnon(Host.getContext(), Rows));
}

Function *emitProcedure(Module &M, StringRef Name, function_ref<void(Emitter &)> Body) {
  Function *F = Function::Create(FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                 GlobalValue::InternalLinkage, Name, M);
  Emitter Emit(ReturnInst::Create(M.getContext(), BasicBlock::Create(M.getContext(), "", F)));
  Body(Emit);
  return F;
}

} // namespace

HostLaunches::HostLaunches(Module &Host) : Host(Host) {
  Registered.Stored = FileStorage(Host);
  for (const CallInst *Site : hooksIn(Host, Hook::Site))
    if (const Directive Source(Site); !(Source.Compiled.Techniques & Shield))
      Regions.insert({Source.SlotName, {Source.Compiled, Source.Description.str()}});

  for (const CallInst *Launch :
       Regions.empty() ? SmallVector<CallInst *>() : callsOf(Host, "__tgt_target_kernel")) {
    Function *HostVersion = Host.getFunction(kernelOf(*Launch));
    if (!HostVersion)
      continue;
    Kernel &Known = Kernels[kernelOf(*Launch)];
    const auto *Teams = dyn_cast<ConstantInt>(Launch->getArgOperand(TeamsArgument));
    const bool HasNumTeams = !Teams || !Teams->isZero();
    Known.Shape = HasNumTeams ? 0 : launchShapeOf(*HostVersion);
    for (Function *F : functionsRunBy(*HostVersion))
      for (const CallInst *Site : hooksIn(*F, Hook::Site))
        if (const auto Found = Regions.find(Directive(Site).SlotName); Found != Regions.end()) {
          Found->second.InKernel = true;
          const uint32_t Techniques = Found->second.Compiled.Techniques;
          Known.IsGuarded |= Techniques & Guard;
          Known.HasWrittenClauses |= !(Techniques & Auto);
          Known.Offered |= Techniques & Auto ? Techniques : 0;
          Known.Slots.insert(slotNamed(Host, Found->first));
        }
  }
}

Constant *kernelId(Module &Host, StringRef Kernel) {
  return registeredVariable(Host, ("." + Kernel + ".region_id").str(), Kernel, 0);
}

Constant *HostLaunches::entryFor(CallInst &Launch, std::vector<std::string> &Versions) {
  PointerType *Pointer = PointerType::get(Host.getContext(), 0);
  IntegerType *Word = Type::getInt64Ty(Host.getContext());
  Constant *None = ConstantPointerNull::get(Pointer);
  const Kernel &Known = Kernels[kernelOf(Launch)];
  const Mode Marked = Mode::of(Launch), Surrounding = {Marked.Format, Marked.Fast};
  if (Known.Slots.empty() && !Surrounding.changesArithmetic())
    return None;

  const auto IdIf = [&](bool Needed, Version Kind) {
    if (!Needed)
      return None;
    const bool HasState =
        leanChoiceOf(Kind) ? leanChoiceOf(Kind) & Memo || Known.HasWrittenClauses : true;
    const KernelVersion Wanted = {kernelOf(Launch).str(), Kind, Surrounding,
                                  HasState && Known.Shape & OwnsSchedule};
    const std::string &Name = Versions.emplace_back(Wanted.Kernel + Wanted.suffix());
    if (!Host.getNamedGlobal("." + Name + ".region_id"))
      Registered.Versions.push_back(Wanted);
    return kernelId(Host, Name);
  };
  SmallVector<Constant *> Fields = {
      Surrounding.changesArithmetic() ? None
                                      : cast<Constant>(Launch.getArgOperand(KernelIdArgument)),
      IdIf(Known.HasWrittenClauses || Surrounding.changesArithmetic(), Version::Written),
      IdIf(Known.IsGuarded, Version::Checked), IdIf(!Known.Slots.empty(), Version::Configured)};
  for (int Lean = 0; Lean < LeanCount; ++Lean) {
    const uint32_t Choice = LeanChoices[Lean],
                   Novel = Choice & Arithmetic ? Choice & Arithmetic : Choice;
    Fields.push_back(IdIf((Known.Offered & Novel) == Novel, leanVersion(Lean)));
  }
  const SmallVector<Constant *> Slots(Known.Slots.begin(), Known.Slots.end());
  Fields.append({ConstantInt::get(Word, Known.Shape), ConstantInt::get(Word, Slots.size()),
                 table(Host, Slots)});
  return privateConstant(Host, structOf<KernelEntry>(Fields));
}

Constant *HostLaunches::narrowKernelsFor(CallInst &Launch, ArrayRef<std::string> Versions) {
  Constant *None = ConstantPointerNull::get(PointerType::get(Host.getContext(), 0));
  const FileStorage &OfFile = Registered.Stored;
  Constant *Title = constantBytes(Host, titleOf(kernelOf(Launch)) + '\0');
  SmallVector<Constant *> Rows;
  for (const std::string &Kernel : Versions) {
    const std::string Uses = OfFile.usesName(Kernel);
    SmallVector<Constant *> Fields = {kernelId(Host, Kernel), Title,
                                      registeredVariable(Host, Uses, Uses, sizeof(KernelUses))};
    for (int Version = 0; Version < NarrowVersions; ++Version)
      Fields.push_back(OfFile.has(Version) ? kernelId(Host, OfFile.kernelName(Kernel, Version))
                                           : None);
    Rows.push_back(structOf<NarrowKernels>(Fields));
  }
  Rows.push_back(Constant::getNullValue(Rows.front()->getType()));
  return table(Host, Rows);
}

void HostLaunches::registerRegions(const StringSet<> &Roaming) {
  SmallVector<Constant *> Entries;
  for (const auto &[Name, Known] : Regions) {
    GlobalVariable *Slot = slotNamed(Host, Name);
    const bool Roams =
        Roaming.contains(Name) || (Known.Compiled.Techniques & Guard && !Known.InKernel);
    Entries.push_back(
        structOf<RegionEntry>({Slot, constantBytes(Host, Known.Description),
                               ConstantInt::get(Type::getInt64Ty(Host.getContext()), Roams)}));
    if (Known.Compiled.Offloaded) {
      offloading::emitOffloadingEntry(Host, Slot, Name, sizeof(approx::Slot), 0, 0, EntrySection);
      Registered.Slots.push_back(Name);
    }
  }
  Constant *Table = table(Host, Entries);
  Function *Remove = emitProcedure(Host, "__approx_unregister", [&](Emitter &Emit) {
    Emit.call("__approx_remove_regions", Emit.getVoidTy(), {Table, Emit.getInt64(Entries.size())});
  });
  Function *Add = emitProcedure(Host, "__approx_register", [&](Emitter &Emit) {
    Emit.call("__approx_add_regions", Emit.getVoidTy(), {Table, Emit.getInt64(Entries.size())});
    Emit.call("atexit", Emit.getInt32Ty(), Remove);
  });
  appendToGlobalCtors(Host, Add, RegistrationPriority);
}

Manifest HostLaunches::rewrite(const StringSet<> &Roaming) {
  // Even a file without a directive may start threads that call a region in another file.
  for (CallInst *Launch : callsOf(Host, "__tgt_target_kernel")) {
    SmallVector<Value *> Arguments(Launch->args());
    std::vector<std::string> Versions = {kernelOf(*Launch).str()};
    Arguments.push_back(entryFor(*Launch, Versions));
    Arguments.push_back(narrowKernelsFor(*Launch, Versions));
    Launch->replaceAllUsesWith(
        Emitter(Launch).call("__approx_launch", Launch->getType(), Arguments));
    Launch->eraseFromParent();
  }
  markTrackedDevicePointers(Host);
  for (const StringRef Fork : {"__kmpc_fork_call", "__kmpc_fork_teams"})
    for (CallInst *Call : callsOf(Host, Fork))
      Emitter(Call).call("__approx_host_launch", Type::getVoidTy(Host.getContext()), {});

  if (Host.getFunction("dlopen")) {
    Type *Byte = Type::getInt8Ty(Host.getContext());
    new GlobalVariable(Host, Byte, true, GlobalValue::WeakAnyLinkage, ConstantInt::get(Byte, 1),
                       "__approx_loads_libraries");
  }
  if (!Regions.empty())
    registerRegions(Roaming);
  return std::move(Registered);
}

} // namespace approx
