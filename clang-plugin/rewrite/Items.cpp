#include "rewrite/Items.h"

#include "analysis/Structure.h"

#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace approx {
namespace {

Stmt *itemHook(ItemInfo Info, Expr *Site, Expr *Address, const Extent &Along,
               const Builder &Build) {
  if (!Address)
    Address = Build.cast(Build.integer(0), Site->getType(), CK_NullToPointer);
  return Build.call(Hook::Item, {Site, Build.packed(Info), Address, Along.Count, Along.Stride});
}

ScalarType scalarTypeOf(QualType Type) {
  return Type->isBFloat16Type()                     ? ScalarType::BFloat16
         : Type->isRealFloatingType()               ? ScalarType::Real
         : Type->isSignedIntegerOrEnumerationType() ? ScalarType::Signed
                                                    : ScalarType::Unsigned;
}

class ItemWriter {
public:
  ItemWriter(Room Available, Expr *Site, const Builder &Build, Diagnostics &Diags,
             SmallVectorImpl<Stmt *> &Into)
      : Available(Available), Site(Site), Build(Build), Context(Build.Context), Diags(Diags),
        Into(Into) {}

  bool write(const Entry &E) {
    Current = &E;
    return writeObject(Build.addressOf(E.Place.Start), E.Place.Start->getType(), E.Place.Extents);
  }

private:
  using Extents = SmallVector<Extent, 2>;

  Room Available;
  Expr *Site;
  const Builder &Build;
  ASTContext &Context;
  Diagnostics &Diags;
  SmallVectorImpl<Stmt *> &Into;
  const Entry *Current = nullptr;
  int64_t Scalars = 0;

  bool fail(Diag Which, StringRef Argument = "") {
    return Diags.report(Current->Spelling->getBeginLoc(), Which, Argument);
  }

  int64_t sizeOf(QualType Type) const { return Context.getTypeSizeInChars(Type).getQuantity(); }

  Expr *advance(Expr *Address, Expr *Bytes) const { return Build.binary(BO_Add, Address, Bytes); }

  bool writeRepeated(Expr *Address, QualType Element, int64_t Count, Extents Around) {
    Around.insert(Around.begin(), {Build.integer(Count), Build.integer(sizeOf(Element))});
    return writeObject(Address, Element, Around);
  }

  bool writeObject(Expr *Address, QualType Type, const Extents &Around) {
    if (const auto *Array = Context.getAsConstantArrayType(Type))
      return writeRepeated(Address, Array->getElementType(), Array->getZExtSize(), Around);
    if (const auto *Complex = Type->getAs<ComplexType>())
      return writeRepeated(Address, Complex->getElementType(), 2, Around);
    if (const auto *Vector = Type->getAs<VectorType>())
      return writeRepeated(Address, Vector->getElementType(), Vector->getNumElements(), Around);
    if (const RecordDecl *Record = Type->getAsRecordDecl();
        Record && Record->isCompleteDefinition() && !Record->isUnion() &&
        Type.isTriviallyCopyableType(Context))
      return writeRecord(Address, Record, Around);

    const bool IsReal = Type->isRealFloatingType();
    if ((!IsReal && !Type->isIntegralOrEnumerationType() && !Type->isPointerType()) ||
        sizeOf(Type) > 8)
      return fail(Diag::UnsupportedType, Type.getAsString(Context.getPrintingPolicy()));
    const bool IsChoice = Type->isBooleanType() || Type->isEnumeralType();
    const bool Discrete = Type->isPointerType() || (IsChoice && Current->Roles & (Key | Filled));
    return writeScalars(
        Address, {uint8_t(Current->Roles), scalarTypeOf(Type), uint8_t(sizeOf(Type)), Discrete, 0},
        Around);
  }

  bool writeRecord(Expr *Address, const RecordDecl *Record, const Extents &Around) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    const auto At = [&](CharUnits Offset) {
      return advance(Address, Build.integer(Offset.getQuantity()));
    };
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (!writeObject(At(Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())),
                         Base.getType(), Around))
          return false;
    for (const FieldDecl *Field : Record->fields()) {
      if (Field->isBitField())
        return fail(Diag::UnsupportedType, "a bit-field");
      if (!writeObject(
              At(Context.toCharUnitsFromBits(Layout.getFieldOffset(Field->getFieldIndex()))),
              Field->getType(), Around))
        return false;
    }
    return true;
  }

  /// A run has one dimension: the one of unknown or of greatest length. The others are spelled out.
  bool writeScalars(Expr *Address, ItemInfo Info, Extents Around) {
    const auto Length = [&](const Extent &E) {
      return Build.constant(E.Count).value_or(INT64_MAX);
    };
    if (llvm::any_of(Around, [&](const Extent &E) { return Length(E) <= 0; }))
      return true;
    if (Around.empty())
      Around.push_back({Build.integer(1), Build.integer(Info.Size)});
    Extent *Longest =
        llvm::max_element(Around, [&](auto &A, auto &B) { return Length(A) < Length(B); });
    const Extent Along = *Longest;
    Around.erase(Longest);

    if (Available == Room::Unlimited) {
      for (const Extent &Outer : Around)
        Into.push_back(
            itemHook({Result, ScalarType::Address, 8, true, -1}, Site, nullptr, Outer, Build));
      Info.Count = -1;
      Into.push_back(itemHook(Info, Site, Address, Along, Build));
      return true;
    }
    if (Around.empty()) {
      const bool IsKnown = Length(Along) != INT64_MAX;
      Scalars += IsKnown ? std::min<int64_t>(Length(Along), MaxScalars + 1) : 1;
      if (Scalars > MaxScalars)
        return fail(Diag::TooManyScalars, llvm::utostr(MaxScalars));
      Info.Count = IsKnown ? int32_t(Length(Along)) : -1;
      Into.push_back(itemHook(Info, Site, Address, Along, Build));
      return true;
    }
    const Extent Outer = Around.pop_back_val();
    if (Length(Outer) == INT64_MAX)
      return fail(Diag::CannotPlace, sourceText(Current->Spelling, Context));
    Around.push_back(Along);
    for (int64_t I = 0; I < Length(Outer); ++I)
      if (!writeScalars(advance(Address, Build.binary(BO_Mul, Build.integer(I), Outer.Stride)),
                        Info, Around))
        return false;
    return true;
  }
};

} // namespace

bool writeItems(ArrayRef<Entry> Entries, Room Available, Expr *Site, const Builder &Build,
                Diagnostics &Diags, SmallVectorImpl<Stmt *> &Into) {
  ItemWriter Writer(Available, Site, Build, Diags, Into);
  return llvm::all_of(Entries, [&](const Entry &E) { return Writer.write(E); });
}

Stmt *writeReduction(const IdleLoop::Reduction &Sum, Expr *Site, const Builder &Build) {
  const QualType Type = Sum.Variable->getType();
  return itemHook({Reduced, scalarTypeOf(Type),
                   uint8_t(Build.Context.getTypeSizeInChars(Type).getQuantity()),
                   Type->isBooleanType(), 1},
                  Site, Build.addressOf(Sum.Variable),
                  {Build.integer(1), Build.integer(int64_t(Sum.Combines))}, Build);
}

Stmt *writeTripCount(Expr *Count, Expr *Site, const Builder &Build) {
  return itemHook({Result, ScalarType::Length, 8, true, -1}, Site, nullptr,
                  {Count, Build.integer(0)}, Build);
}

} // namespace approx
