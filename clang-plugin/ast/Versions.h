// The calls that Clang 19 and Clang 22 spell differently.
#ifndef APPROX_CLANG_PLUGIN_AST_VERSIONS_H
#define APPROX_CLANG_PLUGIN_AST_VERSIONS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

namespace approx {

/// The items that an OpenMP clause lists.
template <class Clause> auto itemsOf(Clause *C) {
  return llvm::make_range(C->varlist_begin(), C->varlist_end());
}

inline unsigned bitWidthOf(const clang::FieldDecl *Field) {
#if APPROX_LLVM == 19
  return Field->getBitWidthValue(Field->getASTContext());
#else
  return Field->getBitWidthValue();
#endif
}

/// Gives a declaration this symbol, unmangled.
inline clang::Attr *symbolAttribute(clang::ASTContext &Context, llvm::StringRef Symbol) {
#if APPROX_LLVM == 19
  return clang::AsmLabelAttr::CreateImplicit(Context, Symbol, /*IsLiteralLabel=*/false);
#else
  return clang::AsmLabelAttr::CreateImplicit(Context, Symbol);
#endif
}

} // namespace approx

#endif
