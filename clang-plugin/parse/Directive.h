// A directive, read back from its marker once Sema is done with it.
#ifndef APPROX_CLANG_PLUGIN_PARSE_DIRECTIVE_H
#define APPROX_CLANG_PLUGIN_PARSE_DIRECTIVE_H

#include "ast/Diagnostics.h"
#include "ast/Marker.h"
#include "clauses/Config.h"

#include "clang/AST/Expr.h"

namespace approx {

struct Item {
  ListKind List;
  /// A section's first element. For `keep` and `wide`, the name as a string.
  clang::Expr *Start;
  clang::Expr *Length = nullptr;
  /// In elements.
  clang::Expr *Stride = nullptr;
  /// For `storage`.
  FloatFormat Format = FloatFormat::AsWritten;
};

struct Number {
  /// Null where the value is the constant in `Clauses::Values`.
  clang::Expr *Value = nullptr;
  /// The wrapper's variable, and a use of it from inside the loop.
  clang::VarDecl *Temporary = nullptr;
  clang::Expr *TemporaryUse = nullptr;
};

struct Directive : Clauses {
  clang::IfStmt *Marker;
  Form Shape;
  ClauseSource Source;
  bool IsImplicit, IsPart;
  std::string Id, Text, Name;
  clang::SourceLocation Location;
  std::array<Number, field::Count> Numbers;
  std::vector<Item> Lists;
  /// Those that a `choice` lists.
  ValueList Options = {};
  std::string ModelPath = "";

  /// Reports what is wrong, and then returns nothing.
  static std::optional<Directive> read(clang::IfStmt *Marker, clang::ASTContext &Context,
                                       Diagnostics &Diags);

  FillKind fill() const { return choice<FillKind>(field::Fill); }
  /// Whether `storage` means all the arrays that the construct maps.
  bool storesAll() const {
    return has(Auto) || (Source == ClauseSource::Configured && !has(ListKind::Storage));
  }
  bool ownsWrapper(const clang::Stmt *S) const;
};

/// Such as "src/solver.cpp:80". Its last part is the label of a directive that has none.
std::string placeOf(clang::SourceLocation Directive, const clang::SourceManager &Sources);

/// A model's file, from the folder of the source that names it.
std::string modelPathOf(llvm::StringRef Literal, clang::SourceLocation Directive,
                        const clang::SourceManager &Sources);

Clauses clausesOf(clang::IfStmt *Marker);

} // namespace approx

#endif
