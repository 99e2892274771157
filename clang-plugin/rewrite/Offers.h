// `#pragma approx auto`: tries each technique's checks, and keeps those that pass. A remark says
// why each of the others fails.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_OFFERS_H
#define APPROX_CLANG_PLUGIN_REWRITE_OFFERS_H

#include "analysis/LoopNest.h"

namespace approx {

struct Offers {
  uint32_t Techniques = 0;
  /// Whether skipped iterations can be filled, and whether they must be.
  bool CanFill = false, MustFill = false;
  /// It is costly, but may have too many inputs for a table.
  bool MayHaveParts = false;
};

struct SurrogateOffers {
  uint32_t Techniques = 0;
  /// No more than a table has axes.
  bool HasFewInputs = false;
};

SurrogateOffers findSurrogates(const Directive &D, clang::Stmt *Body, Ancestors Holders,
                               bool IsIteration, const Builder &Build, Diagnostics &Diags);

/// `Nest` is null unless the directive stands above a loop.
Offers findOffers(const Directive &D, Ancestors Outside, const LoopNest *Nest, bool MayPerforate,
                  const Builder &Build, Diagnostics &Diags);

/// `Whole` is all that the directive governs, its OpenMP lines included.
bool canStore(const Directive &D, clang::Stmt *Whole, const Builder &Build, Diagnostics &Diags);

} // namespace approx

#endif
