#include "storage/NarrowKernels.h"

#include "storage/StoredAccesses.h"
#include "support/Emitter.h"
#include "support/LoopMarks.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace approx {
namespace {

/// A tagged pointer is no address, so nothing may load through it ahead of time.
void forgetDereferenceable(Function &F) {
  AttributeMask Claims;
  Claims.addAttribute(Attribute::Dereferenceable).addAttribute(Attribute::DereferenceableOrNull);
  F.removeRetAttrs(Claims);
  // A member is looked up in a table.
  F.removeFnAttr(Attribute::Memory);
  for (Argument &Parameter : F.args())
    Parameter.removeAttrs(Claims);
  for (Instruction &I : instructions(F)) {
    I.setMetadata(LLVMContext::MD_dereferenceable, nullptr);
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      Call->removeRetAttrs(Claims);
      for (unsigned Position = 0; Position < Call->arg_size(); ++Position)
        Call->removeParamAttrs(Position, Claims);
    }
  }
}

GlobalVariable *defineMembers(Module &M, size_t Count) {
  Type *Table = ArrayType::get(Type::getInt64Ty(M.getContext()), Count * sizeof(Retarget) / 8);
  auto *Variable = new GlobalVariable(M, Table, false, GlobalValue::InternalLinkage,
                                      Constant::getNullValue(Table), "__approx_member_table");
  Variable->setAlignment(Align(8));
  Variable->setExternallyInitialized(true);
  return Variable;
}

} // namespace

KernelPointers::KernelPointers(Function &Kernel) : Closure(Kernel), Flow(Closure.Code) {}

SummarizedKernel KernelPointers::copyNarrow(std::unique_ptr<Function> Reserved,
                                            ArrayRef<FloatFormat> Formats) const {
  SummarizedKernel Made = summary();
  for (const auto &[Use, Format] : zip_equal(Made.Pointers, Formats))
    Use.Format = Use.canBe(Format) ? Format : FloatFormat::AsWritten;
  if (any_of(Made.Pointers,
             [](const PointerUse &Use) { return Use.Holder >= 0 && isNarrow(Use.Format); }))
    Made.Members = defineMembers(*Made.Kernel->getParent(), Formats.size());

  FunctionSet Changed;
  for (const Use *Pointer : make_first_range(Flow.Accesses))
    Changed.insert(cast<Instruction>(Pointer->getUser())->getFunction());
  for (Instruction *Load : make_first_range(Flow.MemberLoads))
    Changed.insert(Load->getFunction());
  KernelClosure Original = Closure;
  Original.keepPathsTo(Changed);

  ValueToValueMapTy Copies;
  const FunctionSet Functions = Original.copy(std::move(Reserved), Copies);
  Made.Kernel = Functions.front();
  for (Function *F : Functions) {
    forgetDereferenceable(*F);
    markLoops(*F, QuietLoop);
  }
  decodeAccesses(Flow, Made.Pointers, Copies, Made.Members ? generic(Made.Members) : nullptr);
  return Made;
}

} // namespace approx
