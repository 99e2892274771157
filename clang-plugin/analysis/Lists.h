// Decides what a technique reads, replays or rebuilds: the lists as given, checked against what the
// region does, or inferred from it.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_LISTS_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_LISTS_H

#include "analysis/Accesses.h"
#include "analysis/Structure.h"

namespace approx {

/// Each function reports what is wrong and then returns false.
class Lists {
public:
  Lists(const Directive &D, const AccessQuery &Query, Ancestors Outside, const Builder &Build,
        Diagnostics &Diags);

  /// For `memo`, `every` and the guard of either or of `precision`.
  bool addReplayed(uint32_t Techniques);
  /// For `fill`, and the guard on it. `Allowed` gets the most demanding fill that would work.
  bool addFilled(llvm::ArrayRef<const clang::VarDecl *> Counters, FillKind &Allowed);
  bool addRescaled(const clang::OMPLoopDirective *Construct);

  /// What a skipped iteration would leave undone.
  enum class Staleness { None, Fillable, Lasting };
  Staleness stalenessOf(llvm::ArrayRef<const clang::VarDecl *> Counters) const;

  const Accesses &accesses() const { return Found; }
  llvm::ArrayRef<Entry> entries() const { return Entries; }
  /// Whether a call of this function, which has no body, is taken to have no side effects.
  bool trusts(const clang::FunctionDecl &Callee) const;
  /// Whether a list was inferred, so that a callee's accesses had to be known.
  bool hasInferred() const { return Inferred; }

  // These are for a surrogate.
  struct VaryingInputs {
    int64_t Reals = 0, Integers = 0;
  };
  VaryingInputs varyingInputs() const;
  bool readsUnlisted() const { return HasUnlisted || !Found.SideEffects.empty(); }
  bool leaderUsesResults() const;

private:
  const Directive &D;
  clang::Stmt *Region;
  Ancestors Outside;
  const Builder &Build;
  Diagnostics &Diags;
  Accesses Found;
  std::vector<Entry> Entries;
  bool Inferred = false, HasUnlisted = false;

  std::string text(const clang::Expr *E) const { return sourceText(E, Build.Context); }
  bool isGiven(ListKind List) const { return D.has(List) || D.has(ListKind::InOut); }
  static bool isIn(const Item &Listed, ListKind List);
  bool covers(ListKind List, const Footprint &F) const;
  bool outlivesRegion(const Footprint &F) const;
  bool isOnlyAddedTo(const Origin &Object) const;
  /// An array that the region first overwrites and then reads, as a solver does its work space.
  bool isScratch(const Footprint &F) const;
  bool isExchange(const Footprint &F) const;
  bool varies(const Footprint &F) const;

  bool addListed(size_t Index, unsigned Roles, bool AsWritten);
  bool addInferred(const Footprint &F, unsigned Roles, llvm::StringRef List);
  bool addOutputs(uint32_t Techniques);
  bool addKeys(uint32_t Techniques);
  bool checkFittable(uint32_t Techniques);
  bool checkSideEffects(llvm::StringRef Kind, bool AllowsOpaque);
  /// The outputs are put back before a region runs again, but nothing else is.
  const Footprint *findLostUpdate(bool MayUpdate) const;
  bool checkRepeatable(bool MayUpdate);
  void warnOfStaleValues(llvm::ArrayRef<const clang::VarDecl *> Counters);
};

} // namespace approx

#endif
