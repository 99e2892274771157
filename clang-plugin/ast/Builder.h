// Makes AST nodes after Sema has finished with a function. They draw no diagnostics and capture
// nothing, so they may use only variables that the code round them already uses.
#ifndef APPROX_CLANG_PLUGIN_AST_BUILDER_H
#define APPROX_CLANG_PLUGIN_AST_BUILDER_H

#include "approx/Contract.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"

namespace approx {

/// The declarations of the hooks, made on first use.
using HookTable = llvm::DenseMap<unsigned, clang::FunctionDecl *>;

class Builder {
public:
  /// `Owner` is the function, lambda or OpenMP region that the new code stands in.
  Builder(clang::Sema &Sema, HookTable &Hooks, clang::DeclContext *Owner, clang::SourceLocation At)
      : Sema(Sema), Context(Sema.getASTContext()), Hooks(Hooks), Owner(Owner), At(At) {}

  Builder within(clang::DeclContext *Other) const { return {Sema, Hooks, Other, At}; }

  clang::DeclContext *owner() const { return Owner; }

  clang::Sema &Sema;
  clang::ASTContext &Context;

  /// Integers are `long` throughout.
  clang::Expr *integer(int64_t Value) const;
  clang::Expr *toLong(clang::Expr *Value) const { return convert(Value, Context.LongTy); }
  clang::Expr *convert(clang::Expr *Integer, clang::QualType To) const;
  /// Both operands have one type, which the result has too unless it is a truth value.
  clang::Expr *binary(clang::BinaryOperatorKind Operator, clang::Expr *Left,
                      clang::Expr *Right) const;
  clang::Expr *isTrue(clang::Expr *Value) const;
  clang::Expr *choose(clang::Expr *Condition, clang::Expr *IfTrue, clang::Expr *IfFalse) const;
  std::optional<int64_t> constant(const clang::Expr *Value) const;

  /// An operator as the source would have it, overloads included. Null if there is none.
  clang::Expr *overloaded(clang::BinaryOperatorKind Operator, clang::Expr *Left,
                          clang::Expr *Right) const;
  /// Ends the lives of the temporaries that `overloaded` made.
  clang::Expr *fullExpression(clang::Expr *Value) const;

  clang::Expr *cast(clang::Expr *Value, clang::QualType To, clang::CastKind Kind) const;
  clang::Expr *load(clang::Expr *Lvalue) const;
  /// As a `char *`.
  clang::Expr *addressOf(clang::Expr *Lvalue) const;
  /// A pointer to `As`, with that type's alignment. An implicit cast keeps that of its operand.
  clang::Expr *aligned(clang::Expr *Pointer, clang::QualType As) const;
  clang::Expr *dereference(clang::Expr *Pointer, clang::QualType As) const;
  clang::Expr *member(clang::Expr *Object, clang::FieldDecl *Field) const;
  clang::Expr *bytes(llvm::StringRef Content) const;

  clang::VarDecl *variable(llvm::StringRef Name, clang::Expr *Init) const;
  clang::Expr *use(clang::VarDecl *Variable) const;
  /// The same use, as it must be written in this builder's function or OpenMP region.
  clang::Expr *reuse(const clang::DeclRefExpr *Use) const;
  /// Whether the variable belongs to the function that this builder writes in, or to one round it.
  bool canName(const clang::ValueDecl *Variable) const;
  clang::Expr *read(clang::VarDecl *Variable) const { return load(use(Variable)); }

  clang::Expr *call(Hook Which, llvm::ArrayRef<clang::Expr *> Arguments) const;
  /// An argument that carries a struct of the contract.
  template <class T> clang::Expr *packed(const T &Value) const {
    return integer(llvm::bit_cast<int64_t>(Value));
  }

  clang::Stmt *declare(llvm::ArrayRef<clang::Decl *> Variables) const;
  clang::Stmt *block(llvm::ArrayRef<clang::Stmt *> Statements) const;
  clang::Stmt *ifElse(clang::Expr *Value, clang::Stmt *Then, clang::Stmt *Else = nullptr) const;
  clang::Stmt *breakLoop() const { return new (Context) clang::BreakStmt(At); }

private:
  HookTable &Hooks;
  clang::DeclContext *Owner;
  clang::SourceLocation At;

  clang::FunctionDecl *declareHook(Hook Which) const;
};

/// Null unless `S` is a call of a hook.
const clang::CallExpr *asHookCall(const clang::Stmt *S);

/// The lvalue as it was before `keep` marked it.
clang::Expr *withoutKeepMark(clang::Expr *E);

} // namespace approx

#endif
