// Rewrites a function's hooks as if the chosen clauses stood in the source, and drops the hooks of
// all else. What is lowered afterwards cannot tell a configured region from a written one.
#ifndef APPROX_LLVM_PASSES_REGIONS_CHOICES_H
#define APPROX_LLVM_PASSES_REGIONS_CHOICES_H

#include "approx/Contract.h"

#include "llvm/IR/Function.h"

#include <array>
#include <map>

namespace approx {

struct RegionChoice {
  /// Without them, the clauses are the source's.
  std::optional<std::array<double, field::Count>> Values;
  /// These are read from the control block instead. For a size, `Values` has the most.
  field::Set Variable = 0;
  bool Counts = false;
  /// For the tools' control: the region's statement does not run.
  bool IsLeftOut = false;
  /// Beside those that the source's `wide` names.
  std::vector<std::string> Wide = {};
  /// As `DescriptorText::Network`.
  std::string Network = "";
};

struct Choices {
  /// By identity. A region that is not there is as written.
  std::map<uint64_t, RegionChoice> OfRegions;
  /// Whether the guards stay, and whether `idle` does.
  bool Checks = false, Idles = false;
};

void applyChoices(llvm::Function &F, const Choices &Chosen);

} // namespace approx

#endif
