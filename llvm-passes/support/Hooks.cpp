#include "support/Hooks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace approx {
namespace {

constexpr StringLiteral Symbols[] = {
#define APPROX_HOOK(Name, Symbol, ...) Symbol,
#include "approx/Hooks.def"
};

/// Also erases what was computed only for its arguments.
void eraseWithOperands(CallInst *Call) {
  SmallVector<WeakTrackingVH> Operands(Call->arg_begin(), Call->arg_end());
  Call->eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
}

} // namespace

bool isHook(const Value *V, Hook Which) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledOperand()->getName() == Symbols[int(Which)];
}

Function *findHook(const Module &M, Hook Which) { return M.getFunction(Symbols[int(Which)]); }

SmallVector<CallInst *> hooksIn(const Module &M, Hook Which) {
  return callsOf(M, Symbols[int(Which)]);
}

SmallVector<CallInst *> hooksIn(Function &F, Hook Which) {
  SmallVector<CallInst *> Found;
  if (const Function *Callee = findHook(*F.getParent(), Which))
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledOperand() == Callee)
        Found.push_back(Call);
  return Found;
}

Directive::Directive(const CallInst *Site) {
  getConstantStringInfo(Site->getArgOperand(0), Description, /*TrimAtNul=*/false);
  std::memcpy(&Compiled, Description.data(), sizeof Compiled);
}

StringRef Directive::text(DescriptorText Which) const {
  SmallVector<StringRef> Texts;
  Description.drop_front(sizeof Compiled).split(Texts, '\0');
  return Texts[size_t(Which)];
}

SmallVector<StringRef> Directive::list(DescriptorText Which) const {
  SmallVector<StringRef> Items;
  text(Which).split(Items, '\n', -1, /*KeepEmpty=*/false);
  return Items;
}

uint32_t techniquesAt(const CallInst *Site) {
  uint32_t Applied = 0;
  for (const User *U : Site->users())
    if (isHook(U, Hook::Enter))
      Applied |= unpack<RegionInfo>(cast<CallInst>(U), 1).Techniques;
    else if (isHook(U, Hook::Iterate))
      Applied |= Directive(Site).Compiled.Techniques & (Perfo | Guard | Idle);
    else if (isHook(U, Hook::Choose))
      Applied |= Selection;
  return Applied;
}

SmallVector<LoadInst *> copiesOf(Value *V) {
  SmallVector<LoadInst *> Copies;
  for (size_t Next = 0; V; V = Next < Copies.size() ? Copies[Next++] : nullptr)
    for (User *U : V->users())
      if (auto *Store = dyn_cast<StoreInst>(U);
          Store && Store->getValueOperand() == V &&
          isa<AllocaInst>(Store->getPointerOperand()->stripPointerCasts()))
        for (User *Reader : Store->getPointerOperand()->users())
          if (auto *Load = dyn_cast<LoadInst>(Reader); Load && !is_contained(Copies, Load))
            Copies.push_back(Load);
  return Copies;
}

void connectSites(Module &M) {
  for (User *Site : findHook(M, Hook::Site)->users()) {
    for (LoadInst *Copy : copiesOf(Site)) {
      Copy->replaceAllUsesWith(Site);
      Copy->eraseFromParent();
    }
    for (User *U : make_early_inc_range(Site->users()))
      if (auto *Store = dyn_cast<StoreInst>(U))
        Store->eraseFromParent();
  }
}

BasicBlock *branchOf(CallInst *Call, bool Result) {
  return Call->getParent()->getTerminator()->getSuccessor(!Result);
}

void settleBranch(CallInst *Call, BasicBlock *Target) {
  auto *Branch = cast<BranchInst>(Call->getParent()->getTerminator());
  Value *Test = Branch->getCondition();
  ReplaceInstWithInst(Branch, BranchInst::Create(Target));
  RecursivelyDeleteTriviallyDeadInstructions(Test);
  replaceCall(Call, ConstantInt::get(Call->getType(), 0));
}

void replaceCall(CallInst *Call, Value *Result) {
  Call->replaceAllUsesWith(Result);
  eraseWithOperands(Call);
}

void stripHook(CallInst *Call) {
  const auto IsOneOf = [&](std::initializer_list<Hook> Hooks) {
    return any_of(Hooks, [&](Hook Which) { return isHook(Call, Which); });
  };
  if (IsOneOf({Hook::Enter, Hook::Probe, Hook::Iterate, Hook::Never}))
    return settleBranch(Call, branchOf(Call, false));
  if (isHook(Call, Hook::Any))
    return replaceCall(Call, ConstantInt::get(Call->getType(), 1));
  if (isHook(Call, Hook::Choose))
    return replaceCall(Call, ConstantInt::getSigned(Call->getType(), -1));
  if (!IsOneOf({Hook::Count, Hook::Last, Hook::Index}))
    return eraseWithOperands(Call);
  // Even a conversion there and back can lead the optimizer another way.
  auto *Widened = dyn_cast<CastInst>(Call->getArgOperand(1));
  for (User *U : make_early_inc_range(Call->users()))
    if (Widened && isa<TruncInst>(U) && U->getType() == Widened->getSrcTy()) {
      U->replaceAllUsesWith(Widened->getOperand(0));
      cast<Instruction>(U)->eraseFromParent();
    }
  replaceCall(Call, Call->getArgOperand(1));
}

void stripHooks(Function &F) {
  for (const Hook Which :
       {Hook::Enter, Hook::Probe, Hook::Iterate, Hook::Never, Hook::Count, Hook::Last, Hook::Index,
        Hook::Any, Hook::Choose, Hook::Item, Hook::Array, Hook::Mapping, Hook::Site})
    for (CallInst *Call : hooksIn(F, Which))
      stripHook(Call);
  EliminateUnreachableBlocks(F);
}

FunctionSet functionsWithRegions(const Module &M) {
  FunctionSet Found;
  // The latest use comes first.
  const SmallVector<CallInst *> Sites = hooksIn(M, Hook::Site);
  for (CallInst *Site : reverse(Sites))
    Found.insert(Site->getFunction());
  return Found;
}

} // namespace approx
