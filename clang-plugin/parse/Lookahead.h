// Reads the tokens after a directive, as far as it takes to know where the marker goes.
#ifndef APPROX_CLANG_PLUGIN_PARSE_LOOKAHEAD_H
#define APPROX_CLANG_PLUGIN_PARSE_LOOKAHEAD_H

#include "clang/Lex/Preprocessor.h"

#include <vector>

namespace approx {

using Tokens = std::vector<clang::Token>;

/// One `#pragma omp` line, with the annotation tokens at both ends.
struct OpenMPLine {
  Tokens Line;
  /// The opening braces between a `target` and this line.
  Tokens Braces = {};

  bool startsWith(llvm::StringRef Word) const { return word(1) == Word; }
  bool isLoop() const;
  /// `tile`, `unroll` and their kin, which make a loop that the source does not have.
  bool isTransformation() const;
  /// `target` or `teams`, alone or combined, but not a data construct.
  bool isTargetOrTeams() const;
  /// `target`, combined with nothing.
  bool isBareTarget() const;
  /// `target data` or `target enter data`.
  bool startsMapping() const;
  /// A data construct with no statement of its own.
  bool isStandalone() const;
  /// Whether OpenMP forbids, or the kernel's mode suffers from, a statement just before it.
  bool mustComeFirst() const;
  /// The index of the first token inside the clause's parentheses, or 0.
  size_t findClause(llvm::StringRef Name) const;
  llvm::StringRef word(size_t Index) const;

private:
  bool names(llvm::StringRef Word) const;
};

/// What the handler of `#pragma omp` must know of a look-ahead that is under way.
struct Claim {
  /// An OpenMP line that is lexed now belongs to the directive.
  bool TakesLines = false;
  /// It stands in the braces of a `target` that the parser has not reached.
  bool IsInTarget = false;
};

struct Lookahead {
  enum class Subject { Nothing, Declaration, Function, Loop, Statement };

  /// `Above` and then `Hints` stood just before the directive.
  Lookahead(clang::Preprocessor &PP, std::vector<OpenMPLine> Above, Tokens Hints, Claim &Claimed);

  Subject Found = Subject::Statement;
  /// The OpenMP lines round the directive, which stood before `Lines[Position]`.
  std::vector<OpenMPLine> Lines;
  size_t Position;
  /// The wrappers of the directives below, which must stay above the OpenMP lines.
  Tokens InnerWrappers;
  /// A loop's headers, or a function's up to its brace; then all else that was read.
  Tokens Head, Rest;

  bool hasOpenMPLoop() const { return !Lines.empty() && Lines.back().isLoop(); }
  /// With one, the directive governs the whole construct as a statement.
  const OpenMPLine *transformation() const;

private:
  clang::Preprocessor &PP;
  clang::Token Next;

  void take(Tokens &Into);
  void takeBalanced(Tokens &Into);
  bool takeLoopHeader(Tokens &Into);
  void takeCollapsedHeaders();
  void readConstructs(Claim &Claimed);
  bool takeBracedTeams(Claim &Claimed);
  Subject readStatementOrDeclaration();
};

} // namespace approx

#endif
