// Under -frounding-math and its kin, Clang writes each operation as an intrinsic. An approximated
// one has no exact rounding to keep.
#include "precision/Precision.h"
#include "support/Versions.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace approx {
namespace {

Value *replaceWithPlain(ConstrainedFPIntrinsic &Strict) {
  IRBuilder<> Build(&Strict);
  const SmallVector<Value *> Operands(Strict.arg_begin(),
                                      Strict.arg_begin() + Strict.getNonMetadataArgCount());
  unsigned Opcode = 0;
  switch (Strict.getIntrinsicID()) {
#define INSTRUCTION(Name, Count, Rounds, Id)                                                       \
  case Intrinsic::Id: /* NOLINT(bugprone-branch-clone) */                                          \
    Opcode = Instruction::Name;                                                                    \
    break;
#define FUNCTION(...)
#include "llvm/IR/ConstrainedOps.def"
  }
  const StringRef Name = Intrinsic::getBaseName(Strict.getIntrinsicID()).rsplit('.').second;
  Value *Plain = nullptr;
  if (const auto *Compare = dyn_cast<ConstrainedFPCmpIntrinsic>(&Strict))
    Plain = Build.CreateFCmp(Compare->getPredicate(), Operands[0], Operands[1]);
  else if (Instruction::isCast(Opcode))
    Plain = Build.CreateCast(Instruction::CastOps(Opcode), Operands[0], Strict.getType());
  else if (Opcode)
    Plain = Build.CreateNAryOp(Opcode, Operands);
  else
    Plain =
        Build.CreateIntrinsic(Strict.getType(), intrinsicNamed(("llvm." + Name).str()), Operands);
  Strict.replaceAllUsesWith(Plain);
  return Plain;
}

} // namespace

void relaxOperations(Module &M) {
  for (Function &F : M)
    for (User *U :
         F.isConstrainedFPIntrinsic() ? SmallVector<User *>(F.users()) : SmallVector<User *>()) {
      auto *Strict = cast<ConstrainedFPIntrinsic>(U);
      if (!Mode::of(*Strict).changesArithmetic())
        continue;
      if (auto *Plain = dyn_cast<Instruction>(replaceWithPlain(*Strict)))
        Plain->copyMetadata(*Strict);
      Strict->eraseFromParent();
    }
}

} // namespace approx
