// What differs between Clang 19 and Clang 22.
#ifndef APPROX_CLANG_PLUGIN_AST_VERSIONS_H
#define APPROX_CLANG_PLUGIN_AST_VERSIONS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtOpenMP.h"

namespace approx {

/// The items that an OpenMP clause lists.
template <class Clause> auto itemsOf(Clause *C) {
  return llvm::make_range(C->varlist_begin(), C->varlist_end());
}

/// A `loop` counts as the construct that its binding makes of it. Clang 19 has made that already.
inline clang::OpenMPDirectiveKind kindOf(const clang::OMPExecutableDirective *Construct) {
  const auto *Bind = Construct->getSingleClause<clang::OMPBindClause>();
  if (Construct->getDirectiveKind() != llvm::omp::OMPD_loop || !Bind)
    return Construct->getDirectiveKind();
  return Bind->getBindKind() == clang::OMPC_BIND_parallel ? llvm::omp::OMPD_for
         : Bind->getBindKind() == clang::OMPC_BIND_teams  ? llvm::omp::OMPD_distribute
                                                          : llvm::omp::OMPD_simd;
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
