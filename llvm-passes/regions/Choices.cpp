#include "regions/Choices.h"

#include "support/Emitter.h"
#include "support/Hooks.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace approx {
namespace {

Descriptor specialized(Descriptor Own, const RegionChoice &Choice, uint32_t Dropped) {
  Own.Techniques &= Choice.Values ? uint32_t((*Choice.Values)[field::Techniques]) : Own.Written;
  Own.Techniques &= ~Dropped;
  Own.Variable = Choice.Values ? Choice.Variable : Own.FromEnvironment;
  Own.MayCount = Choice.Counts;
  if (const auto &Values = Choice.Values) {
    Own.History = int32_t((*Values)[field::History]);
    Own.TableSize = int32_t((*Values)[field::TableSize]);
    Own.Format = FloatFormat(int((*Values)[field::Format]));
    Own.Threads = uint32_t((*Values)[field::Threads]);
    Own.Visits = visitsNeeded(Own.Techniques, Own.History, (*Values)[field::Prediction]);
  }
  return Own;
}

/// Narrows what a hook of the site asks for. Returns false if nothing is left.
bool restrict(CallInst *Call, const Descriptor &Own) {
  // A loop's hooks also count its visits, and tell the host's guard of each run of it.
  const bool KeepsLoop = Own.Techniques & (Perfo | Guard | Idle) || Own.MayCount;
  if (isHook(Call, Hook::Probe))
    return Own.Techniques & Perfo &&
           FillKind(int(unpack<double>(siteOf(Call), 1 + field::Fill))) != FillKind::None;
  if (isHook(Call, Hook::Item) || isHook(Call, Hook::Array) || isHook(Call, Hook::Mapping))
    return true;
  if (isHook(Call, Hook::Choose))
    return Own.Techniques & Selection || Own.MayCount;
  if (!isHook(Call, Hook::Enter))
    return KeepsLoop;
  auto Info = unpack<RegionInfo>(Call, 1);
  Info.Techniques &= Own.Techniques | (Own.Written & Precision);
  Call->setArgOperand(1, ConstantInt::get(Call->getType(), bit_cast<uint64_t>(Info)));
  return Info.Techniques || (Own.MayCount && Info.CountsVisits);
}

void applyChoice(CallInst *Site, const RegionChoice &Choice, uint32_t Dropped) {
  const Directive Source(Site);
  const Descriptor Own = specialized(Source.Compiled, Choice, Dropped);
  std::string Description = Source.Description.str();
  std::memcpy(Description.data(), &Own, sizeof Own);
  if (Choice.Values) {
    const StringRef Written = Source.text(DescriptorText::Network);
    Description.replace(Written.data() - Source.Description.data(), Written.size(), Choice.Network);
  }
  for (const std::string &Name : Choice.Wide)
    Description.insert(Description.size() - 1, Name + "\n");
  Site->setArgOperand(0, constantBytes(*Site->getModule(), Description));
  for (unsigned Field = 0; Choice.Values && Field < field::Count; ++Field)
    if ((field::Configurable & ~Choice.Variable) >> Field & 1)
      Site->setArgOperand(1 + Field,
                          word(*Site->getModule(), bit_cast<uint64_t>((*Choice.Values)[Field])));

  for (User *U : SmallVector<User *>(Site->users()))
    if (auto *Call = cast<CallInst>(U);
        Choice.IsLeftOut && (isHook(U, Hook::Enter) || isHook(U, Hook::Iterate)))
      settleBranch(Call, branchOf(Call, true));
    else if (!restrict(Call, Own))
      stripHook(Call);
  if (any_of(Site->users(), [](const User *U) { return !isHook(U, Hook::Item); }))
    return;
  for (User *U : SmallVector<User *>(Site->users()))
    stripHook(cast<CallInst>(U));
  stripHook(Site);
}

} // namespace

void applyChoices(Function &F, const Choices &Chosen) {
  for (CallInst *Site : hooksIn(F, Hook::Site)) {
    const auto Found = Chosen.OfRegions.find(Directive(Site).Compiled.Identity);
    applyChoice(Site, Found == Chosen.OfRegions.end() ? RegionChoice() : Found->second,
                (Chosen.Checks ? 0 : uint32_t(Guard)) | (Chosen.Idles ? 0 : uint32_t(Idle)));
  }
  EliminateUnreachableBlocks(F);
}

} // namespace approx
