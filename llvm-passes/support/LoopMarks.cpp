#include "support/LoopMarks.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace approx {
namespace {

bool isQuiet(const DiagnosticInfo &Info) {
  const auto *Failure = dyn_cast<DiagnosticInfoOptimizationFailure>(&Info);
  const auto *Header = Failure ? dyn_cast_or_null<BasicBlock>(Failure->getCodeRegion()) : nullptr;
  return Header && any_of(predecessors(Header), [](const BasicBlock *Latch) {
           return findOptionMDForLoopID(Latch->getTerminator()->getMetadata(LLVMContext::MD_loop),
                                        QuietLoop);
         });
}

struct QuietLoopFilter : DiagnosticHandler {
  explicit QuietLoopFilter(std::unique_ptr<DiagnosticHandler> Next) : Next(std::move(Next)) {}

  std::unique_ptr<DiagnosticHandler> Next;

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    return isQuiet(Info) || Next->handleDiagnostics(Info);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Next->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override { return Next->isAnyRemarkEnabled(); }
};

} // namespace

void markLoops(ArrayRef<BasicBlock *> Blocks, StringRef Mark) {
  DenseMap<MDNode *, MDNode *> Marked;
  for (BasicBlock *Block : Blocks) {
    MDNode *Hints = Block->getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (!Hints || findOptionMDForLoopID(Hints, Mark))
      continue;
    LLVMContext &Context = Block->getContext();
    MDNode *&New = Marked[Hints];
    if (!New)
      New = makePostTransformationMetadata(Context, Hints, {},
                                           MDNode::get(Context, MDString::get(Context, Mark)));
    Block->getTerminator()->setMetadata(LLVMContext::MD_loop, New);
  }
}

void markLoops(Function &F, StringRef Mark) {
  markLoops(SmallVector<BasicBlock *>(make_pointer_range(F)), Mark);
}

void filterLoopWarnings(LLVMContext &Context) {
  Context.setDiagnosticHandler(std::make_unique<QuietLoopFilter>(Context.getDiagnosticHandler()));
}

} // namespace approx
