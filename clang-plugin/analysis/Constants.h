// The constants that were written for double's range or digits, and lose their meaning in a narrow
// format. They are looked for in a region and in all that it calls.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_CONSTANTS_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_CONSTANTS_H

#include "analysis/Reach.h"
#include "approx/Techniques.h"
#include "ast/Diagnostics.h"

namespace approx {

struct LostConstant {
  FloatFormat Format;
  /// In the user's code: the constant, or else the call that leads to it.
  clang::SourceLocation Where;
  /// The function that holds it, if that is not the region's.
  const clang::FunctionDecl *Callee;
  /// "zero", "one" or "infinite". Empty for an epsilon.
  llvm::StringRef Becomes;

  void report(Diagnostics &Diags) const;
};

/// It sees only the templates that are instantiated.
std::vector<LostConstant> findLostConstants(clang::Stmt *Region, FormatSet Formats,
                                            bool OnlyKernels, const ShieldedMarkers &Shielded,
                                            clang::Sema &Sema);

} // namespace approx

#endif
