// What the passes and the runtime are told of a region: its descriptor, names and numbers.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_SITEDESCRIPTION_H
#define APPROX_CLANG_PLUGIN_REWRITE_SITEDESCRIPTION_H

#include "rewrite/PlacedDirective.h"

namespace approx {

class SiteDescription {
public:
  explicit SiteDescription(const PlacedDirective &Placed)
      : Placed(Placed), D(Placed.D), File(Placed.File) {}

  /// The rewriter sets its fills.
  Descriptor Compiled = {};

  /// Call it once the directive's shape and techniques are known.
  void complete();
  /// Of the site hook, which carries all of this.
  clang::Expr *call(const Builder &In) const;
  llvm::SmallVector<const clang::StringLiteral *> wideNames() const;

private:
  const PlacedDirective &Placed;
  Directive &D;
  Unit &File;
  std::string Where, Arrays, Variables, Network;

  void describeSurrogate();
  void describeArithmetic();
  uint64_t identity() const;
};

} // namespace approx

#endif
