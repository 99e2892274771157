#include "rewrite/Descriptions.h"

#include "approx/Records.h"
#include "ast/Traversal.h"
#include "rewrite/ArrayHooks.h"

#include "clang/AST/RecordLayout.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace clang;

namespace approx {
namespace {

/// The numbers in one element, as include/approx/Records.h describes them.
class FieldScan {
public:
  explicit FieldScan(const ASTContext &Context) : Context(Context) {}

  llvm::json::Array Fields;

  void scan(QualType T, int64_t Offset, const std::string &Name) {
    constexpr size_t MostFields = 256;
    if (T->isIncompleteType() || !T->isConstantSizeType())
      return;
    QualType Scalar = Context.getBaseElementType(T);
    if (const RecordDecl *Record = Scalar->getAsRecordDecl()) {
      const size_t Before = Fields.size();
      for (int64_t At = 0; At < sizeOf(T) && !Record->isUnion() && Fields.size() < MostFields &&
                           (!At || Fields.size() > Before);
           At += sizeOf(Scalar))
        scanRecord(Record, Offset + At, Name);
      return;
    }
    if (const auto *Complex = Scalar->getAs<ComplexType>())
      Scalar = Complex->getElementType();
    else if (const auto *Vector = Scalar->getAs<VectorType>())
      Scalar = Vector->getElementType();
    const bool IsReal = Scalar->isSpecificBuiltinType(BuiltinType::Double) ||
                        Scalar->isSpecificBuiltinType(BuiltinType::Float);
    if ((!IsReal && !Scalar->isIntegralOrEnumerationType()) || sizeOf(Scalar) > 8 || !sizeOf(T))
      return;
    const RecordType Type = IsReal                                       ? RecordType::Real
                            : Scalar->isSignedIntegerOrEnumerationType() ? RecordType::Signed
                                                                         : RecordType::Unsigned;
    Fields.push_back(llvm::json::Object{{"name", Name},
                                        {"offset", Offset},
                                        {"type", int(Type)},
                                        {"size", sizeOf(Scalar)},
                                        {"count", sizeOf(T) / sizeOf(Scalar)}});
  }

  int64_t sizeOf(QualType T) const { return Context.getTypeSizeInChars(T).getQuantity(); }

private:
  const ASTContext &Context;

  void scanRecord(const RecordDecl *Record, int64_t Offset, const std::string &Name) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (!Base.isVirtual())
          scan(Base.getType(),
               Offset +
                   Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl()).getQuantity(),
               Name);
    for (const FieldDecl *Field : Record->fields())
      if (!Field->isBitField())
        // The members of std::complex and std::array mean nothing to the user.
        scan(Field->getType(), Offset + int64_t(Layout.getFieldOffset(Field->getFieldIndex())) / 8,
             Record->isInStdNamespace() || !Field->getIdentifier()
                 ? Name
                 : Name + "." + Field->getNameAsString());
  }
};

/// Null if the item holds no numbers. A device pointer stands for what it points to.
Stmt *describe(Expr *Mapped, bool IsDevicePointer, const Builder &Build) {
  if (!isNameable(Mapped, Build))
    return nullptr;
  Expr *First = firstElement(Mapped, Build);
  if (const QualType Type = First->getType(); IsDevicePointer && Type->isPointerType()) {
    if (Type->getPointeeType()->isIncompleteType() || Type->isFunctionPointerType())
      return nullptr;
    First = Build.dereference(Build.load(First), Type->getPointeeType());
  }

  const QualType Element = Build.Context.getBaseElementType(First->getType());
  FieldScan Scan(Build.Context);
  Scan.scan(Element, 0, "");
  if (Scan.Fields.empty())
    return nullptr;
  const llvm::json::Value Description = llvm::json::Object{{"name", nameOf(Mapped, Build.Context)},
                                                           {"size", Scan.sizeOf(Element)},
                                                           {"fields", std::move(Scan.Fields)}};
  return Build.call(Hook::Describe,
                    {Build.bytes(llvm::formatv("{0}", Description).str()), Build.addressOf(First)});
}

/// The statement to put in the place of `S`.
Stmt *withDescriptions(Stmt *S, DeclContext *Owner, Unit &File) {
  auto *Construct = dyn_cast<OMPExecutableDirective>(S);
  if (!Construct ||
      !(isKernelConstruct(S) ||
        isOpenMPTargetDataManagementDirective(Construct->getDirectiveKind())) ||
      !File.Described.insert(S).second)
    return S;
  const Builder Build(File.Sema, File.Hooks, Owner, S->getBeginLoc());
  SmallVector<Stmt *> Parts;
  for (const auto &List :
       {listedIn<OMPMapClause>(Construct), listedIn<OMPToClause>(Construct),
        listedIn<OMPFromClause>(Construct), listedIn<OMPHasDeviceAddrClause>(Construct)})
    for (Expr *Mapped : List)
      if (Stmt *Call = describe(Mapped, false, Build))
        Parts.push_back(Call);
  for (Expr *Pointer : listedIn<OMPIsDevicePtrClause>(Construct))
    if (Stmt *Call = describe(Pointer, true, Build))
      Parts.push_back(Call);

  Parts.push_back(S);
  return Parts.size() == 1 ? S : Build.block(Parts);
}

} // namespace

void describeMappings(Stmt *Body, DeclContext *Owner, Unit &File) {
  if (File.Sema.getLangOpts().OpenMPIsTargetDevice ||
      File.Sema.getLangOpts().OMPTargetTriples.empty())
    return;
  // A lambda is a function of its own, and a kernel maps nothing.
  if (isa<Expr>(Body) || isKernelConstruct(Body))
    return;
  if (auto *Captured = dyn_cast<CapturedStmt>(Body)) {
    CapturedDecl *Inside = Captured->getCapturedDecl();
    Stmt *Held = Captured->getCapturedStmt();
    describeMappings(Held, Inside, File);
    // Code generation takes a statement from either place. The other copy follows the captures.
    Stmt *&Stored = *Captured->children().end();
    Inside->setBody(Stored = withDescriptions(Held, Inside, File));
    return;
  }
  auto *Construct = dyn_cast<OMPExecutableDirective>(Body);
  if (Construct && Construct->isStandaloneDirective())
    return;
  for (Stmt *&Child : Body->children())
    if (Child) {
      describeMappings(Child, Owner, File);
      if (isa<OMPExecutableDirective>(Child))
        Child = withDescriptions(Child, Owner, File);
    }
}

} // namespace approx
