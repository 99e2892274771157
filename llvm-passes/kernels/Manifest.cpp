#include "kernels/Manifest.h"

#include "precision/Precision.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

/// By `arithmeticKey`, whether the program launches the kernel under it as written.
std::map<uint32_t, bool> surroundingsOf(const KernelSurvey &Kernel,
                                        const FunctionSet &RunAsWritten) {
  std::map<uint32_t, bool> Found;
  if (Kernel.OnHost)
    for (const User *U : Kernel.OnHost->users())
      if (const auto *Call = dyn_cast<CallBase>(U))
        Found[Mode::of(*Call).key()] |=
            !Mode::of(*Call).Optional &&
            RunAsWritten.count(const_cast<Function *>(Call->getFunction()));
  Found.emplace(0, false);
  return Found;
}

/// A header's kernel has other versions in a file that -fapprox-config gives other clauses.
std::string regionsIdOf(const KernelSurvey &Kernel) {
  uint64_t Sum = 0;
  for (const uint64_t Identity : make_first_range(Kernel.Regions))
    Sum += Identity;
  return Sum ? "_" + utohexstr(uint32_t(Sum)) : "";
}

} // namespace

KernelRequest PlannedKernel::requestFor(const PlannedVersion &Version) const {
  KernelRequest Request = {std::nullopt, Version.Surrounding,
                           (Flags & KernelEntry::OwnsSchedule) != 0};
  if (Version.Kind != VersionKind::General)
    Request.Chosen =
        Choices{{}, Version.Kind == VersionKind::Checked, Version.Kind == VersionKind::Idling};
  return Request;
}

FunctionSet functionsRunAsWritten(Module &Host) {
  FunctionSet Called, Reached;
  const auto AddCallees = [](Function &F, FunctionSet &Into, bool WithOptional) {
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && (WithOptional || !Mode::of(I).Optional))
        for (const Use *Code : codeRunBy(*Call))
          if (auto *Callee = cast<Function>(Code->get()->stripPointerCastsAndAliases());
              Callee != &F)
            Into.insert(Callee);
  };
  for (Function &F : Host)
    AddCallees(F, Called, true);
  for (Function &F : Host)
    if (!Called.count(&F) || (F.hasAddressTaken() && !isThreadEntry(F)))
      Reached.insert(&F);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    AddCallees(*Reached[Next], Reached, false);
  return Reached;
}

PlannedKernel planVersions(const KernelSurvey &Kernel, StringRef FileId,
                           const FunctionSet &RunAsWritten) {
  PlannedKernel Planned = {Kernel.Name, Kernel.Flags, {}};
  const bool IsOpen = Kernel.Flags & KernelEntry::IsOpen;
  const auto Add = [&](VersionKind Kind, uint32_t Surrounding, bool GetsNarrowArrays) {
    constexpr const char *Suffixes[] = {"", "_approx", "_checked", "_idling", "_general"};
    const std::string Name =
        Kernel.Name + (Kind != VersionKind::Exact || Surrounding ? regionsIdOf(Kernel) : "") +
        Suffixes[int(Kind)] + Mode::ofKey(Surrounding).suffix();
    PlannedVersion &Version =
        Planned.Versions.emplace_back(PlannedVersion{Name, Kind, Surrounding, {}});
    for (const FormatGuess &Guess : GetsNarrowArrays ? Kernel.Guesses : std::set<FormatGuess>())
      Version.Narrow.emplace_back(
          (Name + "_" + FileId + "_stored" + utostr(Version.Narrow.size())).str(), Guess);
  };
  // Where `idle` steps aside, the kernel runs with its other techniques.
  const uint32_t Written = Kernel.Written & ~Idle;
  for (const auto &[Surrounding, IsWritten] : surroundingsOf(Kernel, RunAsWritten)) {
    if (!Surrounding || (!Written && (IsWritten || IsOpen)))
      Add(VersionKind::Exact, Surrounding, (!Written && IsWritten) || IsOpen);
    // Another file may call any function, with no arithmetic round it.
    for (const auto &[Kind, Techniques] : {std::pair(VersionKind::Written, Written),
                                           {VersionKind::Checked, Written & Guard},
                                           {VersionKind::Idling, Kernel.Written & Idle}})
      if (Techniques && (IsWritten || !Surrounding))
        Add(Kind, Surrounding, IsWritten);
    if (IsOpen && !Kernel.Regions.empty())
      Add(VersionKind::General, Surrounding, true);
  }
  return Planned;
}

} // namespace approx
