#include "rewrite/ArrayHooks.h"

#include "analysis/Structure.h"
#include "approx/NarrowArrays.h"

#include "clang/AST/ExprOpenMP.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace approx {
namespace {

/// Where the scalars of an element lie.
class ElementScan {
public:
  ElementScan(QualType Element, const ASTContext &Context) : Context(Context) {
    if (Element->isIncompleteType() || !Element.isTriviallyCopyableType(Context))
      return;
    Size = sizeOf(Element);
    scan(Element, 0);
  }

  std::optional<ElementLayout> layout() const {
    int64_t Cell = 0;
    for (const Span &Part : Parts)
      Cell = std::max(Cell, Part.RealSize);
    if (!Cell || Size % Cell)
      return std::nullopt;
    const int64_t Cells = Size / Cell;
    // Padding may be converted with the reals.
    ElementLayout Layout = {uint8_t(Cell), 1, (uint64_t(1) << ElementLayout::MostCells) - 1};
    for (const Span &Part : Parts) {
      if (Part.RealSize == Cell && Part.Offset % Cell == 0)
        continue;
      if (Part.RealSize == Cell || Cells > ElementLayout::MostCells)
        return std::nullopt;
      Layout.Period = Cells;
      for (int64_t At = Part.Offset / Cell; At * Cell < Part.Offset + Part.Size; ++At)
        Layout.Reals &= ~(uint64_t(1) << At);
    }
    return Layout;
  }

private:
  struct Span {
    int64_t Offset, Size;
    /// 0 unless it is made of floats or doubles.
    int64_t RealSize;
  };

  const ASTContext &Context;
  int64_t Size = 0;
  SmallVector<Span> Parts;

  int64_t sizeOf(QualType T) const { return Context.getTypeSizeInChars(T).getQuantity(); }

  void scan(QualType T, int64_t Offset) {
    QualType Scalar = Context.getBaseElementType(T);
    const RecordDecl *Record = Scalar->getAsRecordDecl();
    if (Record && !Record->isUnion()) {
      for (int64_t At = 0; At < sizeOf(T); At += sizeOf(Scalar))
        scanRecord(Record, Offset + At);
      return;
    }
    if (const auto *Complex = Scalar->getAs<ComplexType>())
      Scalar = Complex->getElementType();
    else if (const auto *Vector = Scalar->getAs<VectorType>())
      Scalar = Vector->getElementType();
    const bool IsReal = Scalar->isSpecificBuiltinType(BuiltinType::Double) ||
                        Scalar->isSpecificBuiltinType(BuiltinType::Float);
    Parts.push_back({Offset, sizeOf(T), IsReal ? sizeOf(Scalar) : 0});
  }

  void scanRecord(const RecordDecl *Record, int64_t Offset) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        scan(Base.getType(),
             Offset +
                 Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl()).getQuantity());
    for (const FieldDecl *Field : Record->fields()) {
      const auto Bit = int64_t(Layout.getFieldOffset(Field->getFieldIndex()));
      if (Field->isBitField())
        Parts.push_back({Offset + Bit / 8, (Bit % 8 + bitWidthOf(Field) + 7) / 8, 0});
      else
        scan(Field->getType(), Offset + Bit / 8);
    }
  }
};

bool namesSameObject(const Expr *A, const Expr *B, const ASTContext &Context) {
  A = A->IgnoreParenImpCasts();
  B = B->IgnoreParenImpCasts();
  const auto *MemberA = dyn_cast<MemberExpr>(A), *MemberB = dyn_cast<MemberExpr>(B);
  if (MemberA && MemberB)
    return MemberA->getMemberDecl() == MemberB->getMemberDecl() &&
           namesSameObject(MemberA->getBase(), MemberB->getBase(), Context);
  if (isa<CXXThisExpr>(A) && isa<CXXThisExpr>(B))
    return true;
  llvm::FoldingSetNodeID OfA, OfB;
  A->Profile(OfA, Context, /*Canonical=*/true);
  B->Profile(OfB, Context, /*Canonical=*/true);
  return OfA == OfB;
}

bool isArray(const Expr *Mapped) {
  return isa<ArraySectionExpr>(Mapped->IgnoreParens()) || Mapped->getType()->isArrayType() ||
         Mapped->getType()->isRecordType();
}

/// Nothing if the array holds no reals that can be narrowed.
std::optional<ElementLayout> layoutOf(Expr *Mapped, const Builder &Build) {
  return ElementScan(Build.Context.getBaseElementType(firstElement(Mapped, Build)->getType()),
                     Build.Context)
      .layout();
}

SmallVector<Expr *> offeredArrays(const OMPExecutableDirective *Construct, const Builder &Build) {
  SmallVector<Expr *> Mapped = listedIn<OMPMapClause>(Construct);
  llvm::erase_if(Mapped, [&](Expr *E) {
    return !isArray(E) || E->getType()->isRecordType() || !isNameable(E, Build) ||
           !layoutOf(E, Build);
  });
  return Mapped;
}

const Expr *arrayNamedBy(const Item &Listed) {
  const auto *Element = Listed.Length ? dyn_cast<ArraySubscriptExpr>(Listed.Start) : nullptr;
  return Element ? Element->getBase() : Listed.Start;
}

struct StoredArray {
  /// As the directive names it, and as the construct does. The second is null if it does not.
  const Expr *Named;
  Expr *Mapped;
  FloatFormat Format;
};

SmallVector<StoredArray> storedArrays(const Directive &D, const OMPExecutableDirective *Construct,
                                      const Builder &Build) {
  SmallVector<StoredArray> Stored;
  for (Expr *Mapped : D.storesAll() ? offeredArrays(Construct, Build) : SmallVector<Expr *>())
    Stored.push_back({Mapped, Mapped, D.choice<FloatFormat>(field::StoredAs)});
  const SmallVector<Expr *> Mapped = listedIn<OMPMapClause>(Construct);
  for (const Item &Listed : D.Lists) {
    if (Listed.List != ListKind::Storage)
      continue;
    const Expr *Named = arrayNamedBy(Listed);
    const auto *Found = llvm::find_if(Mapped, [&](Expr *E) {
      return isArray(E) && namesSameObject(withoutSections(E), Named, Build.Context);
    });
    Stored.push_back({Named, Found == Mapped.end() ? nullptr : *Found, Listed.Format});
  }
  return Stored;
}

} // namespace

Expr *withoutSections(Expr *E) {
  auto *Section = dyn_cast<ArraySectionExpr>(E->IgnoreParenImpCasts());
  return Section ? withoutSections(Section->getBase()) : E->IgnoreParenImpCasts();
}

Expr *firstElement(Expr *Mapped, const Builder &Build) {
  auto *Section = dyn_cast<ArraySectionExpr>(Mapped->IgnoreParens());
  // An implicit clause lists the use inside the construct.
  if (auto *Use = dyn_cast<DeclRefExpr>(Mapped); Use && isa<VarDecl>(Use->getDecl()))
    return Build.reuse(Use);
  if (!Section)
    return Mapped;
  Expr *Base = firstElement(Section->getBase(), Build);
  if (Base->isGLValue())
    Base = Build.Sema.DefaultFunctionArrayLvalueConversion(Base).get();
  if (Expr *Lower = Section->getLowerBound())
    Base = Build.binary(BO_Add, Base, Build.toLong(Lower));
  return Build.dereference(Base, Base->getType()->getPointeeType());
}

std::string nameOf(Expr *Mapped, const ASTContext &Context) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  withoutSections(Mapped)->printPretty(Out, nullptr, Policy);
  return Name;
}

bool isNameable(Expr *Mapped, const Builder &Build) {
  bool IsPlain = !isa<OMPArrayShapingExpr, CXXThisExpr>(withoutSections(Mapped));
  for (Expr *Part = Mapped->IgnoreParenImpCasts(); auto *Section = dyn_cast<ArraySectionExpr>(Part);
       Part = Section->getBase()->IgnoreParenImpCasts())
    IsPlain &=
        !Section->getLowerBound() || !Section->getLowerBound()->HasSideEffects(Build.Context);
  forEachNode(withoutSections(Mapped), [&](Stmt *Node) {
    // An iterator of the clause, and what Sema stands in for a member, exist only inside the
    // construct.
    const VarDecl *Named = isa<DeclRefExpr>(Node) ? variableOf(cast<Expr>(Node)) : nullptr;
    IsPlain &= !isa<ArraySectionExpr>(Node) && !(Named && Named->isImplicit());
  });
  return IsPlain && withoutSections(Mapped)->isGLValue() &&
         withoutSections(Mapped)->getObjectKind() == OK_Ordinary &&
         !withoutSections(Mapped)->HasSideEffects(Build.Context);
}

OMPExecutableDirective *mappingConstruct(Stmt *Region) {
  if (isWrapper(Region))
    return mappingConstruct(cast<ForStmt>(Region)->getBody());
  if (isMarker(Region))
    return mappingConstruct(cast<IfStmt>(Region)->getElse());
  if (auto *Block = dyn_cast<CompoundStmt>(Region); Block && Block->size() == 1)
    return mappingConstruct(Block->body_front());
  auto *Construct = dyn_cast<OMPExecutableDirective>(Region);
  const bool Maps =
      Construct && (isOpenMPTargetExecutionDirective(Construct->getDirectiveKind()) ||
                    isa<OMPTargetDataDirective, OMPTargetEnterDataDirective>(Construct));
  return Maps ? Construct : nullptr;
}

std::string storedArrayNames(const Directive &D, Stmt *Region, const Builder &Build) {
  std::string Lines;
  if (const OMPExecutableDirective *Construct = mappingConstruct(Region))
    for (const StoredArray &Array : storedArrays(D, Construct, Build))
      if (const auto Layout = Array.Mapped ? layoutOf(Array.Mapped, Build) : std::nullopt)
        Lines += llvm::utostr(Layout->CellSize) + " " + nameOf(Array.Mapped, Build.Context) + "\n";
  return Lines;
}

bool writeStoredArrays(const Directive &D, Stmt *Region, Expr *Site, const Builder &Build,
                       Diagnostics &Diags, SmallVectorImpl<Stmt *> &Into) {
  const OMPExecutableDirective *Construct = mappingConstruct(Region);
  if (!Construct)
    return Diags.report(D.Location, Diag::StorageNeedsConstruct);
  const SmallVector<StoredArray> Stored = storedArrays(D, Construct, Build);
  if (Stored.empty())
    return Diags.report(D.Location, Diag::StorageNeedsList);
  for (const auto &[Index, Array] : llvm::enumerate(Stored)) {
    const auto Layout = Array.Mapped ? layoutOf(Array.Mapped, Build) : std::nullopt;
    if (!Layout)
      return Diags.report(Array.Named->getBeginLoc(),
                          Array.Mapped ? Diag::NotStorable : Diag::NotMapped,
                          sourceText(Array.Named, Build.Context));
    Into.push_back(
        Build.call(Hook::Array,
                   {Site, Build.packed(*Layout), Build.addressOf(firstElement(Array.Mapped, Build)),
                    Build.packed(ArrayInfo{uint32_t(Index), Array.Format})}));
  }
  Expr *Waits = Build.integer(!Construct->getSingleClause<OMPNowaitClause>());
  Into.push_back(Build.call(Hook::Mapping, {Site, Waits}));
  return true;
}

} // namespace approx
