// A loop with `idle`. Its slots are those of the blocks that run, and two markers delimit each
// iteration for Footprints.cpp.
#include "regions/Footprints.h"
#include "regions/Lowering.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

/// The iteration's accesses must stay between its markers, so those may touch any memory.
CallInst *marker(Emitter &Emit, StringRef Name, ArrayRef<Value *> Arguments) {
  CallInst *Call = Emit.call(Name, Emit.getVoidTy(), Arguments);
  Function &Declared = *Call->getCalledFunction();
  for (const Attribute::AttrKind Kind :
       {Attribute::NoCallback, Attribute::NoUnwind, Attribute::NoSync, Attribute::NoFree,
        Attribute::WillReturn})
    Declared.addFnAttr(Kind);
  Declared.addFnAttr("llvm.assume", openmp::HarmlessAssumptions);
  return Call;
}

/// Other threads' accesses would not be seen.
bool startsThreads(Function &F) {
  return any_of(drop_begin(functionsRunBy(F)), [](Function *Run) { return isThreadEntry(*Run); });
}

} // namespace

bool skipsIdleBlocks(const LoweredSite &Site, const Module &M) {
  const Descriptor &Compiled = Site.Source.Compiled;
  return Compiled.Techniques & Idle && !Compiled.isGeneral() && isDeviceModule(M);
}

void lowerIdleSlot(CallInst *Iterate, const Region::Border &Border, const LoweredSite &Site) {
  const Items Sums(Site.ItemHooks, Reduced);
  const std::vector<Scalar> Types = Sums.types();
  Emitter Emit(Iterate);
  Value *Slot = Iterate->getArgOperand(1), *Trips = Iterate->getArgOperand(2),
        *Runs = Emit.local<Run>(Types.size()), *Totals = Emit.carriedWords(Types.size()),
        *Layout = emitLayout(Emit.module(), {}, {}, Types);
  Sums.storeRuns(Runs);
  Value *Task = Emit.ask("begin_idle_slot", {Site.Handle, Slot, Trips, Layout, Runs, Totals});
  const bool IsFollowed = !startsThreads(*Iterate->getFunction());

  Region R(Iterate, Border);
  const Region::Layer Marked = R.wrap(), Counted = R.wrap(), Whole = R.wrap();
  Emitter Ask(Whole.Before), Begin(Marked.Before), End(Marked.After);
  Ask.leaveIf(Ask.CreateICmpSLT(Task, Ask.getInt64(0)), Whole.After);
  marker(Begin, IterationBegins,
         {generic(controlBlockOf(Begin.module(), Site.Source.Compiled.Identity)), Task,
          Begin.getInt64(IsFollowed), Begin.ask("has_threshold", Site.Handle)});
  marker(End, IterationEnds, {});
  Emitter(Counted.After).run("end_idle_slot", {Site.Handle, Task, Layout, Runs, Totals});
}

} // namespace approx
