#include "storage/FormatGuesses.h"

#include "support/Hooks.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

constexpr size_t MostGuesses = 8;
constexpr int DeepestCaller = 8;

/// Looks through offsets, and through the local variables that are set only once.
const Value *originOf(const Value *Pointer) {
  for (int Step = 0; Step < 32; ++Step) {
    Pointer = getUnderlyingObject(Pointer, 0);
    const auto *Load = dyn_cast<LoadInst>(Pointer);
    const auto *Variable = Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()) : nullptr;
    SmallVector<const Value *, 2> Stored;
    if (Variable)
      for (const User *U : Variable->users())
        if (const auto *Store = dyn_cast<StoreInst>(U);
            Store && Store->getPointerOperand() == Variable)
          Stored.push_back(Store->getValueOperand());
    if (Stored.size() != 1)
      break;
    Pointer = Stored.front();
  }
  return Pointer;
}

SmallVector<const CallBase *> callersOf(const Function &F) {
  SmallVector<const CallBase *> Calls;
  for (const Use &U : F.uses())
    if (const auto *Call = dyn_cast<CallBase>(U.getUser());
        Call && Call->isCallee(&U) && Call->arg_size() >= F.arg_size())
      Calls.push_back(Call);
    else if (const auto *Alias = dyn_cast<GlobalAlias>(U.getUser()))
      for (const User *By : Alias->users())
        if (isa<CallBase>(By) && cast<CallBase>(By)->getCalledOperand() == Alias)
          Calls.push_back(cast<CallBase>(By));
  return Calls;
}

} // namespace

std::vector<FloatFormat> FormatGuess::formatsOf(const PointerFlow &Flow) const {
  std::vector<FloatFormat> Formats;
  for (const auto &[Use, Name] : zip(Flow.Roots, Flow.Names)) {
    std::optional<FloatFormat> Format = Use.Holder < 0 && size_t(Use.Place) < Parameters.size()
                                            ? Parameters[Use.Place]
                                            : std::nullopt;
    for (const StringRef Spelling : {Name, Name.rtrim("0123456789")})
      if (const auto Listed = Names.find(Spelling.str()); !Format && Listed != Names.end())
        Format = Listed->second;
    Formats.push_back(Format && Use.canBe(*Format) ? *Format : FloatFormat::AsWritten);
  }
  return Formats;
}

FormatGuesser::Holder FormatGuesser::holderAt(const Value *Address) {
  const auto *Member = dyn_cast<GEPOperator>(Address);
  if (Member && Member->getSourceElementType()->isStructTy() && Member->getNumIndices() == 2)
    return {Member->getSourceElementType(),
            cast<ConstantInt>(Member->getOperand(2))->getSExtValue()};
  return {originOf(Address), -1};
}

FormatGuesser::Holder FormatGuesser::holderOf(const Value *Pointer) {
  const Value *Origin = originOf(Pointer);
  const auto *Load = dyn_cast<LoadInst>(Origin);
  return Load ? holderAt(Load->getPointerOperand()) : Holder(Origin, -2);
}

FormatGuesser::FormatGuesser(const Module &Host, FloatFormat Configured) {
  SmallVector<std::pair<const Value *, FloatFormat>> Listed;
  for (const CallInst *Array : hooksIn(Host, Hook::Array)) {
    const Directive Source(siteOf(Array));
    const auto Info = unpack<ArrayInfo>(Array, 3);
    const FloatFormat Format = Source.Compiled.StorageFormats & bitOf(Configured) ? Configured
                               : Source.Compiled.Written & Storage                ? Info.Written
                                                                   : FloatFormat::AsWritten;
    if (!isNarrow(Format))
      continue;
    Listed.emplace_back(Array->getArgOperand(2), Format);
    const StringRef Name = Source.list(DescriptorText::Arrays)[Info.Index];
    Names[Name.substr(Name.find_last_of(" .>:") + 1).str()] = Format;
  }
  if (Listed.empty())
    return;

  const auto Connect = [&](Holder To, const Value *From) {
    Sources.emplace(To, From);
    Destinations.emplace(holderOf(From), To);
  };
  for (const Function &F : Host)
    for (const Instruction &I : instructions(F)) {
      const auto *Store = dyn_cast<StoreInst>(&I);
      const auto *Return = dyn_cast<ReturnInst>(&I);
      if (Store && Store->getValueOperand()->getType()->isPointerTy())
        Connect(holderAt(Store->getPointerOperand()), Store->getValueOperand());
      else if (Return && F.getReturnType()->isPointerTy() && !F.hasLinkOnceLinkage())
        for (const CallBase *Call : callersOf(F))
          Connect(holderOf(Call), Return->getReturnValue());
      else if (isa<PHINode, SelectInst>(I) && I.getType()->isPointerTy())
        for (const Value *Choice : drop_begin(I.operand_values(), isa<SelectInst>(I)))
          Connect(holderOf(&I), Choice);
    }
  for (const auto &[Pointer, Format] : Listed)
    markNarrow(Pointer, Format);

  // Wherever a narrow array's address is copied to, it is still narrow.
  for (SmallVector<Holder> Pending(make_first_range(Narrow)); !Pending.empty();) {
    const Holder From = Pending.pop_back_val();
    for (const Holder &To : make_second_range(make_range(Destinations.equal_range(From))))
      if (const FormatSet More = Narrow[From] & ~Narrow[To]) {
        Narrow[To] |= More;
        Pending.push_back(To);
      }
  }
}

/// Also marks where the address came from, since the mapping may outlast the directive's function.
void FormatGuesser::markNarrow(const Value *Pointer, FloatFormat Format) {
  const Holder Own = holderOf(Pointer);
  if (std::exchange(Narrow[Own], Narrow[Own] | bitOf(Format)) & bitOf(Format))
    return;
  if (const auto *Parameter = dyn_cast<Argument>(originOf(Pointer)))
    for (const CallBase *Call : callersOf(*Parameter->getParent()))
      markNarrow(Call->getArgOperand(Parameter->getArgNo()), Format);
  for (const Value *Source : make_second_range(make_range(Sources.equal_range(Own))))
    if (!isa<ConstantData>(Source))
      markNarrow(Source, Format);
}

/// Each caller may pass its own mix of arrays, so a function's parameters are settled together, for
/// one call at a time. A pointer that is settled is null.
void FormatGuesser::collect(std::vector<const Value *> Pointers, Formats Known, int Depth,
                            std::set<Formats> &Into) const {
  std::vector<FormatSet> Possible(Pointers.size());
  const Function *Callee = nullptr;
  for (const auto &[Pointer, Format, Own] : zip(Pointers, Known, Possible)) {
    if (!Pointer)
      continue;
    const Value *Origin = originOf(Pointer);
    const auto Found = Narrow.find(holderOf(Origin));
    Own = Found == Narrow.end() ? 0 : Found->second;
    Pointer = Own ? nullptr : dyn_cast<Argument>(Origin);
    if (Pointer)
      Callee = cast<Argument>(Pointer)->getParent();
    else if (!Own && (isa<AllocaInst, GlobalVariable>(Origin) || isNoAliasCall(Origin)))
      Format = FloatFormat::AsWritten;
  }
  // An array that is listed more than once takes each of its formats in turn.
  do {
    for (const auto &[Format, Own] : zip(Known, Possible))
      if (Own) {
        Format = FloatFormat(countr_zero(Own));
        Own &= Own - 1;
      }
    const auto Calls =
        Callee && Depth < DeepestCaller ? callersOf(*Callee) : SmallVector<const CallBase *>();
    if (Calls.empty() && Into.size() < MostGuesses)
      Into.insert(Known);
    for (const CallBase *Call : Calls) {
      std::vector<const Value *> Passed = Pointers;
      for (const Value *&Pointer : Passed)
        Pointer = Pointer ? Call->getArgOperand(cast<Argument>(Pointer)->getArgNo()) : nullptr;
      if (Into.size() < MostGuesses)
        collect(Passed, Known, Depth + 1 + Calls.size() / 4, Into);
    }
  } while (any_of(Possible, [](FormatSet Left) { return Left; }));
}

std::set<FormatGuess> FormatGuesser::guessesFor(const Function &HostVersion) const {
  std::set<Formats> Mixes;
  for (const CallBase *Call :
       Names.empty() ? SmallVector<const CallBase *>() : callersOf(HostVersion)) {
    std::vector<const Value *> Pointers;
    for (const Value *Argument : Call->args())
      Pointers.push_back(Argument->getType()->isPointerTy() ? Argument : nullptr);
    collect(Pointers, Formats(Pointers.size()), 0, Mixes);
  }
  std::set<FormatGuess> Guesses;
  for (const Formats &Mix : Mixes)
    Guesses.insert({Mix, Names});
  return Guesses;
}

} // namespace approx
