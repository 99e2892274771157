#include "CallTree.h"
#include "Kernels.h"
#include "Schedule.h"

#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral EntrySection = "omp_offloading_entries";
constexpr unsigned TeamsArgument = 2, KernelIdArgument = 4;
/// Just after OpenMP has registered the images, so that at exit the devices are still there.
constexpr int RegistrationPriority = 102;

SmallVector<CallInst *> callsOf(Module &M, StringRef Name) {
  SmallVector<CallInst *> Found;
  if (Function *Callee = M.getFunction(Name))
    for (User *U : Callee->users())
      if (auto *Call = dyn_cast<CallInst>(U))
        Found.push_back(Call);
  return Found;
}

/// A kernel's id is the variable `.<kernel>.region_id`.
StringRef kernelOf(const CallInst &Launch) {
  return Launch.getArgOperand(KernelIdArgument)->getName().drop_front().rsplit('.').first;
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
  for (const CallInst *Site : callsOf(Host, "__approx_site"))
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
          Known.IsGuarded |= Found->second.Compiled.Techniques & Guard;
          Known.Slots.insert(slotNamed(Host, Found->first));
        }
  }
}

Constant *HostLaunches::versionId(const KernelVersion &Wanted) {
  const std::string Name = Wanted.Kernel + Wanted.suffix(), IdName = "." + Name + ".region_id";
  Type *Byte = Type::getInt8Ty(Host.getContext());
  return Host.getOrInsertGlobal(IdName, Byte, [&] {
    auto *Id = new GlobalVariable(Host, Byte, true, GlobalValue::WeakAnyLinkage,
                                  ConstantInt::get(Byte, 0), IdName);
    Id->setVisibility(GlobalValue::HiddenVisibility);
    offloading::emitOffloadingEntry(Host, Id, Name, 0, 0, 0, EntrySection);
    Registered.Versions.push_back(Wanted);
    return Id;
  });
}

Constant *HostLaunches::entryFor(CallInst &Launch) {
  PointerType *Pointer = PointerType::get(Host.getContext(), 0);
  IntegerType *Word = Type::getInt64Ty(Host.getContext());
  Constant *None = ConstantPointerNull::get(Pointer);
  const Kernel &Known = Kernels[kernelOf(Launch)];
  const Mode Marked = Mode::of(Launch), Surrounding = {Marked.Format, Marked.Fast};
  if (Known.Slots.empty() && !Surrounding.changesArithmetic())
    return None;

  const auto IdOf = [&](Version Kind) {
    return versionId(
        {kernelOf(Launch).str(), Kind, Surrounding, (Known.Shape & OwnsSchedule) != 0});
  };
  const SmallVector<Constant *> Slots(Known.Slots.begin(), Known.Slots.end());
  return privateConstant(
      Host,
      ConstantStruct::getAnon(
          {Surrounding.changesArithmetic() ? None
                                           : cast<Constant>(Launch.getArgOperand(KernelIdArgument)),
           IdOf(Version::Written), Known.IsGuarded ? IdOf(Version::Checked) : None,
           Slots.empty() ? None : IdOf(Version::Configured), ConstantInt::get(Word, Known.Shape),
           ConstantInt::get(Word, Slots.size()),
           privateConstant(Host,
                           ConstantArray::get(ArrayType::get(Pointer, Slots.size()), Slots))}));
}

void HostLaunches::registerRegions(const StringSet<> &Roaming) {
  SmallVector<Constant *> Entries;
  for (const auto &[Name, Known] : Regions) {
    GlobalVariable *Slot = slotNamed(Host, Name);
    const bool Roams =
        Roaming.contains(Name) || (Known.Compiled.Techniques & Guard && !Known.InKernel);
    Entries.push_back(
        ConstantStruct::getAnon({Slot, constantBytes(Host, Known.Description),
                                 ConstantInt::get(Type::getInt64Ty(Host.getContext()), Roams)}));
    if (Known.Compiled.Offloaded) {
      offloading::emitOffloadingEntry(Host, Slot, Name, sizeof(approx::Slot), 0, 0, EntrySection);
      Registered.Slots.push_back(Name);
    }
  }
  Constant *Table = privateConstant(
      Host,
      ConstantArray::get(ArrayType::get(Entries.front()->getType(), Entries.size()), Entries));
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
    Arguments.push_back(entryFor(*Launch));
    Launch->replaceAllUsesWith(
        Emitter(Launch).call("__approx_launch", Launch->getType(), Arguments));
    Launch->eraseFromParent();
  }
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
