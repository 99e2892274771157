// Turns each marker into the hooks of include/approx/Hooks.def, before Clang generates code.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_REWRITER_H
#define APPROX_CLANG_PLUGIN_REWRITE_REWRITER_H

#include "analysis/Accesses.h"
#include "analysis/Structure.h"

namespace approx {

/// What the regions of one file share.
struct Unit {
  Unit(clang::Sema &Sema, Diagnostics &Diags, FormatSet References)
      : Sema(Sema), Diags(Diags), References(References) {}

  clang::Sema &Sema;
  Diagnostics &Diags;
  /// The wide formats that every `precision` offers beside its own.
  FormatSet References;
  HookTable Hooks;
  uint32_t Instances = 0;
  llvm::SmallPtrSet<const clang::Stmt *, 8> PerforatedLoops;

  /// A call whose function may still be defined further down the file.
  struct OpenCall {
    SideEffect Call;
    const char *RegionKind;
    bool ListsWereInferred;
  };
  std::vector<OpenCall> OpenCalls;

  /// The regions with a narrow `precision`, whose callees may be defined further down too.
  std::vector<std::pair<clang::Stmt *, FloatFormat>> NarrowRegions;
  /// The markers of those that an outer `precision` does not enter.
  llvm::SmallPtrSet<const clang::Stmt *, 8> HaveOwnFormat;
  llvm::StringMap<uint64_t> FileDigests;

  /// At the end of the file.
  void checkOpenCalls();
  void checkConstants();
};

/// A marker's ancestors, and for each the function, lambda or OpenMP region that it stands in.
struct Surroundings {
  llvm::SmallVector<clang::Stmt *> Statements;
  llvm::SmallVector<clang::DeclContext *> Owners;
  clang::DeclContext *Owner;
};

void rewriteMarker(clang::IfStmt *Marker, const Surroundings &Around, Unit &File);

} // namespace approx

#endif
