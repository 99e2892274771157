#include "kernels/Survey.h"

#include "kernels/Schedule.h"
#include "precision/Precision.h"
#include "regions/Items.h"
#include "support/KernelFunctions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace approx {
namespace {

/// Whether any image gets the function from a library of the system's or of the device's.
bool isInEveryImage(const Function &F, const TargetLibraryInfoImpl &Known) {
  LibFunc Unused;
  const StringRef Name = F.getName();
  return isLibraryFunction(F) || isMathRoutine(F) || Known.getLibFunc(Name, Unused) ||
         Name.starts_with("__cxa_") || Name.starts_with("__gxx_") || Name.starts_with("__gcc_") ||
         Name.starts_with("_ZSt") ||
         is_contained({"__assert_fail", "abort", "__mulsc3", "__divsc3"}, Name);
}

/// OpenMP calls the functions that it is handed at once, and keeps no address.
bool onlyCalls(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->isIndirectCall())
    return false;
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return (Callee && isLibraryFunction(*Callee)) || all_of(I.operands(), [&](const Use &Operand) {
           return !isa<Function>(Operand->stripPointerCastsAndAliases()) ||
                  (Call && Call->isCallee(&Operand));
         });
}

bool holdsFunction(const Constant &C) {
  return isa<Function>(C) ||
         (!isa<GlobalValue>(C) && any_of(C.operand_values(), [](const Value *Part) {
           return holdsFunction(*cast<Constant>(Part));
         }));
}

bool isOpen(Function &Kernel, const TargetLibraryInfoImpl &Known) {
  return any_of(globalsReachedBy(Kernel), [&](const GlobalValue *Global) {
    if (const auto *Variable = dyn_cast<GlobalVariable>(Global))
      return Variable->isThreadLocal() || (Variable->isConstant() && Variable->hasInitializer() &&
                                           holdsFunction(*Variable->getInitializer()));
    const auto *F = dyn_cast<Function>(Global);
    if (F && (F->isDeclaration() || isLibraryFunction(*F)))
      return !isInEveryImage(*F, Known);
    return Global->isInterposable() || (F && !all_of(instructions(F), onlyCalls));
  });
}

void findRegions(KernelSurvey &Kernel) {
  for (Function *F : functionsRunBy(*Kernel.OnHost))
    for (CallInst *Site : hooksIn(*F, Hook::Site)) {
      const Descriptor Compiled = Directive(Site).Compiled;
      if (Compiled.Techniques & Shield)
        continue;
      KernelRegion &Region = Kernel.Regions[Compiled.Identity];
      const uint32_t Inside = Region.Techniques |= techniquesAt(Site);
      SmallVector<CallInst *> Listed;
      for (User *U : Site->users())
        if (isHook(U, Hook::Item))
          Listed.push_back(cast<CallInst>(U));
      Region.Keys = std::max<uint64_t>(Region.Keys, Items(Listed, Key).scalars(Key).size());
      Region.Results =
          std::max<uint64_t>(Region.Results, Items(Listed, Result).scalars(Result).size());
      Kernel.Written |= Inside & Compiled.Written;
      if (Inside & Stateful && !isThreadEntry(*F) && isRecursive(*F))
        Kernel.Recursive.push_back(Compiled.Identity);
    }
}

} // namespace

std::vector<KernelSurvey> surveyKernels(Module &Host, bool AllAreOpen) {
  const TargetLibraryInfoImpl Known{Triple(Host.getTargetTriple())};
  std::vector<KernelSurvey> Kernels;
  for (const GlobalVariable &Id : Host.globals())
    if (const StringRef Name = kernelNameOf(Id); !Name.empty())
      Kernels.push_back({Name.str(), Host.getFunction(Name)});

  const FormatGuesser AsWritten(Host);
  std::map<FloatFormat, FormatGuesser> Configured;
  for (KernelSurvey &Kernel : Kernels) {
    if (AllAreOpen || !Kernel.OnHost || isOpen(*Kernel.OnHost, Known))
      Kernel.Flags = KernelEntry::IsOpen;
    if (!Kernel.OnHost)
      continue;
    findRegions(Kernel);
    Kernel.Guesses = AsWritten.guessesFor(*Kernel.OnHost);
    for (const FloatFormat Format : AllFormats)
      if (Kernel.Flags & KernelEntry::IsOpen && isNarrow(Format))
        Kernel.Guesses.merge(
            Configured.try_emplace(Format, Host, Format).first->second.guessesFor(*Kernel.OnHost));
    const bool HasNumTeams = any_of(
        Host.getNamedGlobal("." + Kernel.Name + openmp::KernelIdSuffix)->users(),
        [](const User *U) {
          const auto *Launch = dyn_cast<CallBase>(U);
          const auto *Teams =
              Launch ? dyn_cast<ConstantInt>(Launch->getArgOperand(openmp::LaunchTeams)) : nullptr;
          return Launch && (!Teams || !Teams->isZero());
        });
    if (!HasNumTeams && !Kernel.Regions.empty())
      Kernel.Flags |= launchShapeOf(*Kernel.OnHost);
  }
  return Kernels;
}

std::string fileIdOf(const Module &Host) {
  std::string Kernels;
  for (const GlobalVariable &Id : Host.globals())
    Kernels += kernelNameOf(Id);
  return Kernels.empty() ? "" : utohexstr(xxh3_64bits(Host.getSourceFileName() + Kernels));
}

} // namespace approx
