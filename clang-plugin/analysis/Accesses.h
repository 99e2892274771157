// What a region reads and writes outside itself, through all the functions that it calls.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_ACCESSES_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_ACCESSES_H

#include "analysis/Places.h"
#include "parse/Directive.h"

namespace approx {

/// Which object an lvalue lies in, by name.
struct Origin {
  /// The variable and the members on the way, without subscripts.
  llvm::SmallVector<const clang::ValueDecl *, 3> Path;
  /// How many pointers are followed.
  int Depth = 0;
  /// It lives and dies inside the region.
  bool Private = false;

  /// Whether one may be a part of the other.
  bool overlaps(const Origin &Other) const;
  /// The variable, if the object lies in the variable itself.
  const clang::VarDecl *variable() const;
};

/// All accesses to one place.
struct Footprint {
  /// The first access, and the one to blame for the place's being written.
  clang::Expr *Where, *WhereWritten = nullptr;
  Origin From;
  /// Null where it cannot be told before the region runs.
  Section Place;
  /// What is loaded to find the place.
  llvm::SmallVector<Origin> Address;
  /// Its value from before the region is used, other than to form an address.
  bool IsInput = false;
  bool IsLoaded = false, IsAssigned = false, IsAddedTo = false;
  bool IsWrittenOnAllPaths = false;
  /// Only a test on its own address leads to it, so elsewhere it may be out of bounds.
  bool IsFenced = false;
  /// It is touched by a call of a library, not by code of the user's.
  bool IsInLibrary = false;

  bool isWritten() const { return IsAssigned || IsAddedTo; }
  bool isIncrement() const { return IsAddedTo && !IsAssigned && !IsLoaded; }
};

struct SideEffect {
  static constexpr const char *Atomic = "an atomic";

  clang::SourceLocation Where;
  std::string What;
  /// Set for a call of a function that has no body so far. It may yet get one.
  const clang::FunctionDecl *Undefined = nullptr;
};

/// A list item, as the analysis sees it.
struct ListedPlace {
  Origin From;
  /// In terms of what is known before the region, or null.
  Section Place;
  /// For an item under a local pointer or reference: what that was first set to.
  Origin Alias;
  bool IsAlias = false;
};

struct Accesses {
  std::vector<Footprint> Footprints;
  std::vector<SideEffect> SideEffects;
  /// One for each of the directive's items.
  std::vector<ListedPlace> Listed;
  /// A barrier of the team that runs the region.
  clang::SourceLocation Barrier;
  clang::SourceLocation Launch;
  /// Of the first loop, if it is a counted one.
  clang::Expr *Trips = nullptr;
};

struct AccessQuery {
  clang::Stmt *Region;
  /// Its items are placed where its marker stands, which may be inside the region's loops.
  const Directive *Subject = nullptr;
  /// Declared before the region, but to be looked through as if inside it.
  llvm::ArrayRef<clang::VarDecl *> Locals = {};
};

Accesses findAccesses(const AccessQuery &Query, const Builder &Build);

/// The item as written, for use where its marker stands.
Section sectionOf(const Item &Listed, const Builder &Build);

} // namespace approx

#endif
