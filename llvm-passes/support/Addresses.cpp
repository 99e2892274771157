#include "support/Addresses.h"

#include "support/Versions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace approx {

CellAddress::CellAddress(Value *Pointer, unsigned CellSize, const DataLayout &Layout)
    : Base(Pointer), CellSize(CellSize) {
  while (auto *Step = dyn_cast<GEPOperator>(Base->stripPointerCasts())) {
    const unsigned Width = Layout.getIndexTypeSizeInBits(Step->getType());
    OffsetTerms Own;
    APInt Fixed(Width, 0);
    const auto IsWhole = [&](const std::pair<Value *, APInt> &Term) {
      return Term.second.countr_zero() +
                 computeKnownBits(Term.first, Layout).countMinTrailingZeros() >=
             Log2_32(CellSize);
    };
    if (!Step->collectOffset(Layout, Width, Own, Fixed) || Fixed.getSExtValue() % CellSize ||
        !all_of(Own, IsWhole))
      return;
    for (const auto &[Variable, Scale] : Own)
      Terms.insert({Variable, APInt(64, 0)}).first->second += Scale.sext(64);
    Constant += Fixed.getSExtValue();
    Base = Step->getPointerOperand();
  }
}

Value *CellAddress::index(IRBuilder<> &Build) const {
  Value *Sum = Build.getInt64(0);
  for (const auto &[Variable, Scale] : reverse(Terms)) {
    const unsigned FromScale = std::min(Scale.countr_zero(), Log2_32(CellSize));
    Value *Own = Build.CreateAShr(Build.CreateSExtOrTrunc(Variable, Build.getInt64Ty()),
                                  Log2_32(CellSize) - FromScale, "", /*isExact=*/true);
    Sum = Build.CreateNSWAdd(Build.CreateNSWMul(Own, Build.getInt(Scale.ashr(FromScale))), Sum);
  }
  return Build.CreateNSWAdd(Sum, Build.getInt64(Constant / int64_t(CellSize)));
}

} // namespace approx
