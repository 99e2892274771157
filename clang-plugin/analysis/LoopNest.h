// The wrapper, the OpenMP construct and the loops that lie between a directive and its marker.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_LOOPNEST_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_LOOPNEST_H

#include "analysis/Structure.h"
#include "ast/Builder.h"
#include "parse/Directive.h"

namespace approx {

/// Each function that takes diagnostics reports what is wrong, and then returns nothing or false.
struct LoopNest {
  static std::optional<LoopNest> find(const Directive &D, Ancestors Outside,
                                      const clang::LangOptions &Language, Diagnostics &Diags);

  /// The marker's ancestors, and its statement.
  Ancestors Outside;
  clang::Stmt *Region;
  /// Places in `Outside`.
  std::optional<size_t> Wrapper;
  llvm::SmallVector<size_t> Loops;
  clang::OMPLoopDirective *Construct = nullptr;
  /// False where Clang runs the construct as the plain loop that it is: a `loop` that binds to
  /// nothing, and all but `simd` under -fopenmp-simd.
  bool IsShared = false;

  /// The body of the last loop that counts. It holds the marker, but may hold deeper loops too.
  clang::Stmt *body() const;
  Ancestors holdersOfBody() const;
  /// All that the wrapper runs once. These need a wrapper.
  clang::Stmt *whole() const;
  Ancestors holdersOfWhole() const { return Outside.take_front(*Wrapper + 1); }

  struct Variables {
    llvm::SmallVector<const clang::VarDecl *> Counters;
    /// Declared within the nest, and so not set again when a fill looks at another iteration.
    llvm::SmallVector<clang::VarDecl *> Locals;
  };
  /// Also checks that the loops can be perforated.
  std::optional<Variables> perforatedVariables(const Directive &D, const Builder &Build,
                                               Diagnostics &Diags) const;

  /// Whether the program may rely on this loop and another giving each iteration to the same
  /// thread.
  bool mayRelyOnSchedule() const;
  /// Those that stood above the directive, and so ended up on its wrapper.
  llvm::ArrayRef<const clang::Attr *> hintsOfWrapper() const;

  /// Whether it is all of a kernel, whose threads share out the iterations. The host then sees the
  /// trip count.
  bool isKernelLoop(const Builder &Build) const;
  /// The `Descriptor` traits for the numbers of its launch that OpenMP may choose.
  uint32_t openLaunchNumbers(const Builder &Build) const;

  bool allowsEvery(const Directive &D, Diagnostics &Diags) const;
};

} // namespace approx

#endif
