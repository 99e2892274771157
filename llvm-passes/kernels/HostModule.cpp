#include "kernels/HostModule.h"

#include "kernels/DeviceModule.h"
#include "kernels/SavedModule.h"
#include "precision/Precision.h"
#include "regions/RuntimeKernels.h"
#include "storage/DevicePointers.h"
#include "support/KernelFunctions.h"
#include "support/Linking.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace approx {
namespace {

/// Just after OpenMP has registered the images, so that at exit the devices are still there.
constexpr int RegistrationPriority = 102;

/// Such as "solve(double*, int):42", from `__omp_offloading_<device>_<file>_<function>_l<line>`.
std::string titleOf(StringRef Kernel) {
  const StringRef Place =
      Kernel.drop_front(StringRef(openmp::KernelPrefix).size()).split('_').second.split('_').second;
  const auto [Function, Line] = Place.rsplit("_l");
  return demangle(Function) + ":" + Line.split('_').first.str();
}

Function *emitProcedure(Module &M, StringRef Name, function_ref<void(Emitter &)> Body) {
  Function *F = Function::Create(FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                 GlobalValue::InternalLinkage, Name, M);
  Emitter Emit(ReturnInst::Create(M.getContext(), BasicBlock::Create(M.getContext(), "", F)));
  Body(Emit);
  return F;
}

/// What the lowered code of a kernel's host version may call.
SmallVector<GlobalValue *> declareHostRuntime(Module &Host) {
  Type *Pointer = nullPointer(Host)->getType(), *Void = Type::getVoidTy(Host.getContext());
  const SmallVector<Type *> OfEvery(5, Pointer);
  SmallVector<GlobalValue *> Declared;
  for (FunctionCallee Entry :
       {Host.getOrInsertFunction("__approx_host_launch", Void),
        Host.getOrInsertFunction("__approx_every_begin",
                                 FunctionType::get(word(Host, 0)->getType(), OfEvery, false)),
        Host.getOrInsertFunction("__approx_every_end", FunctionType::get(Void, OfEvery, false))})
    Declared.push_back(cast<Function>(Entry.getCallee()));
  return Declared;
}

/// Clang has embedded the devices' objects by now.
size_t targetCountOf(const Module &Host) {
  SmallVector<object::OffloadFile> Objects;
  for (const GlobalVariable &Variable : Host.globals())
    if (Variable.getSection() == openmp::ObjectSection && Variable.hasInitializer())
      if (const auto *Bytes = dyn_cast<ConstantDataSequential>(Variable.getInitializer()))
        consumeError(object::extractOffloadBinaries({Bytes->getRawDataValues(), ""}, Objects));
  return Objects.size();
}

class HostFile {
public:
  HostFile(Module &Host, const BuildOptions &Options) : Host(Host), Options(Options) {
    Planned.FileId = fileIdOf(Host);
    if (findHook(Host, Hook::Site))
      prepareHooks(Host);
    for (const CallInst *Site : hooksIn(Host, Hook::Site))
      if (const Directive Source(Site); !(Source.Compiled.Techniques & Shield))
        addRegion(Source);
    for (const auto &[Identity, Region] : Regions) {
      Planned.Techniques |= Region.Compiled.Techniques;
      Planned.Written |= Region.Compiled.Written;
      if (Region.Compiled.Offloaded)
        Planned.Regions.push_back(Identity);
    }
    Kernels = surveyKernels(Host, Options.number("constant-memory"));
  }

  /// Keeps the kernels' host versions for the specializer. Call it first.
  void save() {
    SmallVector<Function *> Closed;
    for (const KernelSurvey &Kernel : Kernels)
      if (!Regions.empty() && !(Kernel.Flags & KernelEntry::IsOpen))
        Closed.push_back(Kernel.OnHost);
    if (Closed.empty())
      return;
    SmallVector<GlobalValue *> Shared;
    for (const uint64_t Identity : make_first_range(Regions))
      Shared.push_back(controlBlockOf(Host, Identity));
    append_range(Shared, declareHostRuntime(Host));
    Saved = saveModule(Host, Closed, Shared, Options);
  }

  /// Lowers all but the kernels' host versions, which shows the arithmetic round each launch.
  const Manifest &plan() {
    markTrackedDevicePointers(Host);
    SmallVector<Function *> OnHost;
    for (const KernelSurvey &Kernel : Kernels)
      if (Kernel.OnHost && findHook(Host, Hook::Site))
        OnHost.push_back(Kernel.OnHost);
    Isolated = isolateKernels(Host, OnHost);
    General = lowerGeneralCode(Host, Isolated, Persistent);
    const FunctionSet RunAsWritten = Regions.empty() ? FunctionSet() : functionsRunAsWritten(Host);
    for (const KernelSurvey &Kernel : Kernels)
      Planned.Kernels.push_back(planVersions(Kernel, Planned.FileId, RunAsWritten));
    return Planned;
  }

  void finish() {
    Constant *File = Kernels.empty() ? nullptr : fileEntry();
    for (const auto &[Kernel, Versions] : zip(Kernels, Planned.Kernels))
      routeLaunches(Kernel, Versions, File);
    for (Function *F : Isolated)
      stripHooks(*F);
    announceParallelRegions(Host);
    if (!Regions.empty())
      registerRegions();
    if (Host.getFunction("dlopen")) {
      Type *Byte = Type::getInt8Ty(Host.getContext());
      new GlobalVariable(Host, Byte, true, GlobalValue::WeakAnyLinkage, ConstantInt::get(Byte, 1),
                         "__approx_loads_libraries");
    }
  }

private:
  struct KnownRegion {
    Descriptor Compiled;
    std::string Description;
  };

  Module &Host;
  const BuildOptions &Options;
  std::map<uint64_t, KnownRegion> Regions;
  std::vector<KernelSurvey> Kernels;
  Manifest Planned;
  FunctionSet Isolated;
  DenseMap<uint64_t, uint32_t> General;
  RegionSet Persistent, InKernels;
  Constant *Saved = nullPointer(Host);

  void addRegion(const Directive &Source) {
    KnownRegion &Known =
        Regions.insert({Source.Compiled.Identity, {Source.Compiled, Source.Description.str()}})
            .first->second;
    if (Known.Compiled.Code != Source.Compiled.Code)
      std::fill_n(&Known.Description[offsetof(Descriptor, Code)], sizeof Known.Compiled.Code, 0);
  }

  Constant *text(StringRef Text) const { return constantBytes(Host, Text.str() + '\0'); }
  Constant *table(ArrayRef<Constant *> Rows) const {
    return privateConstant(Host, anonymousStruct(Host, Rows));
  }
  Constant *variable(Constant *Content) const {
    return new GlobalVariable(Host, Content->getType(), false, GlobalValue::PrivateLinkage, Content,
                              "__approx_entry");
  }

  Constant *fileEntry() const {
    return variable(structOf<FileEntry>(
        Host,
        {kernelId(Host, locatorName(Planned.FileId)), Saved,
         text(ownFolder() + "/approx-specialize"), word(Host, targetCountOf(Host)),
         Planned.Written & Idle ? idleHelperId(Host) : nullPointer(Host), nullPointer(Host)}));
  }

  Function *hostVersion(const KernelSurvey &Kernel, const KernelRequest &Request, StringRef Name) {
    Function *Made = specialize(*Kernel.OnHost, Request, Name, Persistent);
    for (Function *F : functionsRunBy(*Made))
      if (F->hasLocalLinkage())
        F->addFnAttr(FallbackAttribute);
    return Made;
  }

  Constant *kernelEntry(const KernelSurvey &Kernel, const PlannedKernel &Plan, Constant *File) {
    SmallVector<Constant *> Versions, Inside;
    for (const PlannedVersion &Version : Plan.Versions) {
      const auto Add = [&](StringRef Name, Constant *OnHost) {
        Versions.push_back(structOf<VersionEntry>(
            Host, {kernelId(Host, Name), OnHost ? OnHost : nullPointer(Host),
                   word(Host, xxh3_64bits(Name)), word(Host, uint64_t(Version.Kind)),
                   word(Host, Version.Surrounding)}));
      };
      // On the host a guard never rests, and nothing sleeps.
      if (Version.Name == Kernel.Name)
        Add(Version.Name,
            Kernel.Regions.empty() && !isSurrounded(Kernel) ? nullptr : Kernel.OnHost);
      else if (Version.Kind == VersionKind::Idling ||
               (Version.Kind == VersionKind::Written && Kernel.Written & Guard))
        Add(Version.Name, nullptr);
      else
        Add(Version.Name, hostVersion(Kernel, Plan.requestFor(Version), Version.Name));
      for (const std::string &Name : make_first_range(Version.Narrow))
        Add(Name, nullptr);
    }
    for (const auto &[Identity, Region] : Kernel.Regions) {
      Inside.push_back(structOf<KernelRegion>(
          Host, {controlBlockOf(Host, Identity), word(Host, Region.Techniques),
                 word(Host, Region.Keys), word(Host, Region.Results)}));
      InKernels.insert(Identity);
      if (Kernel.Flags & KernelEntry::IsOpen)
        General[Identity] |= Region.Techniques;
    }
    Persistent.insert(Kernel.Recursive.begin(), Kernel.Recursive.end());
    return variable(structOf<KernelEntry>(
        Host, {File, text(Kernel.Name), text(titleOf(Kernel.Name)), word(Host, Kernel.Flags),
               table(Inside), word(Host, Inside.size()), table(Versions),
               word(Host, Versions.size()), nullPointer(Host)}));
  }

  static SmallVector<CallBase *> callsUsing(Value *V) {
    SmallVector<CallBase *> Calls;
    for (User *U : V->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Calls.push_back(Call);
    return Calls;
  }

  static bool isSurrounded(const KernelSurvey &Kernel) {
    return Kernel.OnHost &&
           any_of(callsUsing(Kernel.OnHost), [](CallBase *Call) { return Mode::of(*Call).key(); });
  }

  void routeLaunches(const KernelSurvey &Kernel, const PlannedKernel &Plan, Constant *File) {
    Constant *Entry = kernelEntry(Kernel, Plan, File);
    for (CallBase *Launch : callsUsing(kernelId(Host, Kernel.Name))) {
      SmallVector<Value *> Arguments(Launch->args());
      Arguments.append({Entry, word(Host, Mode::of(*Launch).key())});
      Launch->replaceAllUsesWith(
          Emitter(Launch).call("__approx_launch", Launch->getType(), Arguments));
      Launch->eraseFromParent();
    }
    for (CallBase *Call : Kernel.OnHost ? callsUsing(Kernel.OnHost) : SmallVector<CallBase *>())
      if (const uint32_t Surrounding = Mode::of(*Call).key();
          Surrounding || !Kernel.Regions.empty())
        Call->setCalledOperand(Emitter(Call).call("__approx_host_version", Entry->getType(),
                                                  {Entry, word(Host, Surrounding)}));
  }

  void registerRegions() {
    SmallVector<Constant *> Entries;
    for (const auto &[Identity, Region] : Regions) {
      GlobalVariable *Block = controlBlockOf(Host, Identity);
      const bool NeedsEpochs = Persistent.count(Identity) ||
                               (Region.Compiled.Techniques & Guard && !InKernels.count(Identity));
      Entries.push_back(structOf<RegionEntry>(Host, {Block, constantBytes(Host, Region.Description),
                                                     word(Host, General.lookup(Identity)),
                                                     word(Host, NeedsEpochs)}));
      if (Region.Compiled.Offloaded)
        registerVariable(*Block);
    }
    Constant *Table = table(Entries), *Count = word(Host, Entries.size());
    Function *Remove = emitProcedure(Host, "__approx_unregister", [&](Emitter &Emit) {
      Emit.call("__approx_remove_regions", Emit.getVoidTy(), {Table, Count});
    });
    Function *Add = emitProcedure(Host, "__approx_register", [&](Emitter &Emit) {
      Emit.call("__approx_add_regions", Emit.getVoidTy(), {Table, Count});
      Emit.call("atexit", Emit.getInt32Ty(), Remove);
    });
    appendToGlobalCtors(Host, Add, RegistrationPriority);
  }
};

} // namespace

Manifest readManifest(const BuildOptions &OfDevice, LLVMContext &ForErrors) {
  const StringRef Path = OfDevice.text("host-ir");
  if (Path.empty())
    return {};
  LLVMContext Context;
  SMDiagnostic Fault;
  const std::unique_ptr<Module> Host = getLazyIRFileModule(Path, Fault, Context);
  if (!Host) {
    ForErrors.emitError("approx: cannot read the host's IR '" + Path + "': " + Fault.getMessage());
    return {};
  }
  if (!findHook(*Host, Hook::Site))
    return {fileIdOf(*Host), {}, {}};
  cantFail(Host->materializeAll());
  return HostFile(*Host, BuildOptions(*Host)).plan();
}

void lowerHostModule(Module &Host, const BuildOptions &Options) {
  HostFile File(Host, Options);
  File.save();
  File.plan();
  File.finish();
}

void announceParallelRegions(Module &Host) {
  for (const StringRef Fork : {openmp::ForkCall, openmp::ForkTeams})
    for (CallInst *Call : callsOf(Host, Fork))
      Emitter(Call).call("__approx_host_launch", Type::getVoidTy(Host.getContext()), {});
}

} // namespace approx
