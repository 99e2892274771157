// Interprets a region abstractly. A value is an expression in terms of what was known when the
// region began, so locals and parameters vanish from addresses, and a loop's counter makes a
// section of them. Accesses.cpp does statements; its two siblings do expressions and calls.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_ACCESSWALKER_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_ACCESSWALKER_H

#include "analysis/Accesses.h"

#include <map>
#include <set>

namespace approx {

class AccessWalker {
public:
  AccessWalker(const AccessQuery &Query, const Builder &Build) : Query(Query), Build(Build) {}

  Accesses run();

private:
  struct Value {
    /// Null where it is not known beforehand.
    clang::Expr *Known = nullptr;
    /// The object that an lvalue names, or that a pointer points to.
    Origin From;
    /// The footprints that become inputs if this is used as more than an address.
    llvm::SmallVector<unsigned, 2> Sources;
    llvm::SmallVector<Origin, 2> Loads;
    /// A local or a temporary: the other members describe the value that it holds.
    bool IsHeld = false;
    unsigned Size = 0;
  };

  /// The footprints that every path so far has written, and has touched at all.
  struct Flow {
    std::set<unsigned> Written, Touched;
    bool Reachable = true;

    void join(const Flow &Other);
  };

  /// A call, or the region itself.
  struct Frame {
    const clang::FunctionDecl *Callee = nullptr;
    std::optional<Value> This;
    std::vector<Value> Results;
    Flow AtExit = {{}, {}, false};
    /// Where the region's own code calls it.
    clang::Expr *Call = nullptr;
  };

  enum class Use { Load, Assign, AddTo };

  const AccessQuery &Query;
  const Builder &Build;
  Accesses Found;
  Flow Now;
  std::vector<Frame> Frames;
  /// What each local, parameter and capture stands for.
  llvm::DenseMap<const clang::ValueDecl *, Value> Bindings;
  /// For outside variables that the region assigns just once.
  llvm::DenseMap<const clang::ValueDecl *, Value> Assigned;
  llvm::DenseMap<const clang::ValueDecl *, unsigned> Changes;
  llvm::SmallPtrSet<clang::Stmt *, 8> Scanned;
  std::vector<CountedLoop> Loops;
  llvm::SmallPtrSet<const clang::VarDecl *, 8> FinishedCounters;
  llvm::SmallVector<Origin> LoopBoundLoads;
  /// The variables tested on the way to this point.
  llvm::SmallVector<Origin> Fences;
  std::map<llvm::FoldingSetNodeID, unsigned> FootprintAt;
  /// Where a `break` or `continue` takes the flow. Null means out of the region.
  Flow *LoopExit = nullptr;
  int ParallelDepth = 0;
  unsigned Steps = 0;

  void scan(clang::Stmt *Body);
  void walk(clang::Stmt *S);
  void walkBranches(const Value &Test, llvm::function_ref<void()> Then,
                    llvm::function_ref<void()> Else);
  void walkIf(clang::IfStmt *If);
  void walkLoop(clang::Stmt *Loop);
  bool walkCountedLoop(clang::ForStmt *Loop);
  void walkConstruct(clang::OMPExecutableDirective *Construct);
  void leave(Flow &To);
  void declare(clang::VarDecl *Variable);
  void bind(const clang::VarDecl *Variable, Value Initial);
  Origin aliasOf(clang::Expr *Object, const Origin &From);
  void placeItems();
  void sideEffect(const clang::Stmt *Where, std::string What,
                  const clang::FunctionDecl *Undefined = nullptr);

  Value evaluate(clang::Expr *E);
  Value evaluateName(clang::DeclRefExpr *Name);
  Value evaluateCast(clang::CastExpr *Cast);
  Value evaluateUnary(clang::UnaryOperator *Unary);
  Value evaluateBinary(clang::BinaryOperator *Binary);
  Value evaluateAssignment(clang::BinaryOperator *Assignment);
  Value evaluateChoice(clang::ConditionalOperator *Choice);
  Value evaluateMember(clang::MemberExpr *Member);
  Value combine(clang::Expr *E, llvm::ArrayRef<Value> Operands) const;
  static Value held(Value Content);
  static Value privateObject();
  Value pointerTo(Value Object);
  Value load(const Value &Object, clang::Expr *Where);
  std::optional<unsigned> record(const Value &Object, Use How, clang::Expr *Where);
  Section place(Section Inner) const;
  void consume(const Value &Used);

  Value evaluateCall(clang::CallExpr *Call);
  Value evaluateConstruction(clang::CXXConstructExpr *Construction);
  Value evaluateLibraryCall(clang::CallExpr *Call, llvm::ArrayRef<Value> Arguments, bool IsMath);
  Value enter(const clang::FunctionDecl *Callee, std::optional<Value> This,
              llvm::ArrayRef<Value> Arguments, clang::Expr *Call);
  void bindCaptures(const clang::CXXRecordDecl *Closure, const Value &This);
};

} // namespace approx

#endif
