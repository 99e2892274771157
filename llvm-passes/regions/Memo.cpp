// `memo`, `every` and `tolerance`: each is a layer that may skip the region, or run it again.
#include "regions/Lowering.h"
#include "regions/RuntimeKernels.h"

using namespace llvm;

namespace approx {

ListedRegion::ListedRegion(CallInst *Enter, const LoweredSite &Site, StateHomes &Homes)
    : Site(Site), Info(unpack<RegionInfo>(Enter, 1)), Listed(Site.ItemHooks, Key | Result) {
  if (!(Info.Techniques & Stateful))
    return;
  Runs = Emitter(Enter).local<Run>(Listed.size());
  Listed.storeRuns(Runs);

  const bool OnDevice = isDeviceModule(*Enter->getModule());
  if (Info.Techniques & MemoOut)
    Tables.push_back({MemoOut, {}, Listed.scalars(Result)});
  if (Info.Techniques & MemoIn)
    Tables.push_back({MemoIn, Listed.scalars(Key), Listed.scalars(Result)});
  // The plugin gives sections of several dimensions only to code that it takes for the host's.
  if (Tables.empty() && Info.Techniques & Every && OnDevice &&
      !Listed.hasType(ScalarType::Address) && !Listed.hasType(ScalarType::Length))
    Tables.push_back({Every, Listed.addresses(), Listed.scalars(Result)});
  uint64_t Words = 0;
  for (const Table &T : Tables)
    Words = std::max(Words, wordsOf(T));
  if (!Tables.empty() || Info.Techniques & Guard)
    Remembered = Homes.stateOf(Enter, Site.Handle, Words);
}

uint64_t ListedRegion::wordsOf(const Table &T) const {
  const Descriptor &Compiled = Site.Source.Compiled;
  const int64_t Rows = T.Kind == MemoOut  ? Compiled.History
                       : T.Kind == MemoIn ? Compiled.TableSize
                                          : 1;
  return Rows * (T.Keys.size() + T.Results.size());
}

Constant *ListedRegion::layout(Module &M, ArrayRef<Scalar> Keys, ArrayRef<Scalar> Results) const {
  const Descriptor &Compiled = Site.Source.Compiled;
  return emitLayout(M, {0, 0, Compiled.History, Compiled.TableSize, Info.Arrival}, Keys, Results);
}

void ListedRegion::addTable(Region &R, const Table &T) const {
  const Region::Layer Around = R.wrap();
  Emitter Before(Around.Before);
  const size_t Row = T.Keys.size() + T.Results.size();
  const bool IsLarge = int64_t(wordsOf(T)) > MostUnrolledWords;
  const SmallVector<Value *> Arguments = {Site.Handle,
                                          Before.getInt64(T.Kind),
                                          layout(Before.module(), T.Keys, T.Results),
                                          Runs,
                                          Remembered.Header,
                                          Remembered.Words,
                                          Before.carriedWords(Row),
                                          Before.carriedWords(Row),
                                          Before.local<MemoVisit>()};
  Before.leaveIf(Before.ask("memo_begin", Arguments, IsLarge), Around.After);
  Emitter(Around.After).run("memo_end", Arguments, IsLarge);
}

void ListedRegion::addGuard(Region &R) const {
  const Region::Layer Around = R.wrap();
  Emitter Before(Around.Before), After(Around.After);
  const std::vector<Scalar> Results = Listed.scalars(Result);
  const bool IsLarge = int64_t(Results.size()) > MostUnrolledWords / 2;
  const SmallVector<Value *> Arguments = {
      Site.Handle,       layout(Before.module(), {}, Results), Runs,
      Remembered.Header, Before.carriedWords(Results.size()),  Before.carriedWords(Results.size())};
  Before.run("guard_begin", Arguments, IsLarge);
  After.leaveIf(After.ask("guard_end", Arguments, IsLarge), Around.Inside);
}

void ListedRegion::addHostEvery(Region &R) const {
  const Region::Layer Around = R.wrap();
  Emitter Before(Around.Before), After(Around.After);
  Module &M = Before.module();
  // Its address names the statement's state. Inlined copies of the statement share it.
  const std::string Name = "__approx_every_" + std::to_string(Info.Instance);
  Constant *Token = M.getOrInsertGlobal(Name, Before.getInt8Ty(), [&] {
    return new GlobalVariable(M, Before.getInt8Ty(), false, GlobalValue::InternalLinkage,
                              Before.getInt8(0), Name);
  });
  // A kernel's host version has no device to copy on.
  const Descriptor &Compiled = Site.Source.Compiled;
  Constant *Copier =
      Compiled.Offloaded && Compiled.isGeneral() ? stridedCopierId(M) : nullPointer(M);
  const SmallVector<Value *> Arguments = {Site.Handle, Token, layout(M, {}, Listed.types()), Runs,
                                          Copier};
  Before.leaveIf(Before.call("__approx_every_begin", Before.getInt64Ty(), Arguments), Around.After);
  After.call("__approx_every_end", After.getVoidTy(), Arguments);
}

void ListedRegion::addLayers(Region &R) const {
  for (const Table &T : Tables)
    addTable(R, T);
  if (Info.Techniques & Guard)
    addGuard(R);
  if (Info.Techniques & Every && !isDeviceModule(*R.blocks().front()->getModule()))
    addHostEvery(R);
}

} // namespace approx
