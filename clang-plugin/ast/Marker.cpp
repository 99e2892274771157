#include "ast/Marker.h"

#include "clang/AST/Decl.h"

using namespace clang;

namespace approx {
namespace {

StringRef firstDeclaredName(const Stmt *S) {
  const auto *Declaration = dyn_cast_or_null<DeclStmt>(S);
  const auto *Variable = Declaration ? dyn_cast<VarDecl>(*Declaration->decl_begin()) : nullptr;
  return Variable && Variable->getIdentifier() ? Variable->getName() : "";
}

} // namespace

bool isMarker(const Stmt *S) {
  const auto *If = dyn_cast_or_null<IfStmt>(S);
  const auto *Operands = If ? dyn_cast<CompoundStmt>(If->getThen()) : nullptr;
  return Operands && !Operands->body_empty() &&
         firstDeclaredName(Operands->body_front()) == MarkerVariable;
}

bool isWrapper(const Stmt *S) {
  const auto *Loop = dyn_cast_or_null<ForStmt>(S);
  return Loop && firstDeclaredName(Loop->getInit()).starts_with(WrapperPrefix);
}

bool isWrapperOf(const Stmt *S, StringRef Id) {
  return isWrapper(S) &&
         firstDeclaredName(cast<ForStmt>(S)->getInit()) == (WrapperPrefix + Id).str();
}

} // namespace approx
