// What the regions of one file share, and the checks that must wait for its end.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_UNIT_H
#define APPROX_CLANG_PLUGIN_REWRITE_UNIT_H

#include "analysis/Accesses.h"

namespace approx {

struct Unit {
  Unit(clang::Sema &Sema, Diagnostics &Diags, FormatSet References, const Configuration &Configured)
      : Sema(Sema), Diags(Diags), References(References), Configured(Configured) {}

  clang::Sema &Sema;
  Diagnostics &Diags;
  /// The wide formats that every `precision` offers beside its own.
  FormatSet References;
  /// From -fapprox-config.
  const Configuration &Configured;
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

  /// A region with a narrow `precision`, whose callees may be defined further down too.
  struct NarrowRegion {
    clang::Stmt *Marker, *Body;
    FloatFormat Format;
    bool OnDevice, OnlyKernels;
    llvm::SmallVector<const clang::StringLiteral *> Wide;
  };
  std::vector<NarrowRegion> NarrowRegions;
  /// The markers of those that an outer `precision` does not enter.
  llvm::SmallPtrSet<const clang::Stmt *, 8> HaveOwnFormat;
  llvm::StringMap<uint64_t> FileDigests;
  /// The constructs whose arrays the runtime is told of.
  llvm::SmallPtrSet<const clang::Stmt *, 8> Described;

  /// At the end of the file.
  void checkOpenCalls();
  void checkNarrowRegions();
};

} // namespace approx

#endif
