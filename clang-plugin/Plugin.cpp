// The plugin's entry: it sees each function just before code generation does.
#include "Pragma.h"
#include "Rewriter.h"

#include "clang/AST/DeclFriend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/SemaConsumer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

/// Finds the markers in a declaration, outermost first, since a region's analysis reads the
/// regions inside it as they were written.
class MarkerSearch {
public:
  explicit MarkerSearch(Unit &File) : File(File) {}

  void search(Decl *D) {
    auto *Scope = dyn_cast<DeclContext>(D);
    if (D->isInvalidDecl() || D->isTemplated())
      return;
    if (auto *Function = dyn_cast<FunctionDecl>(D)) {
      if (auto *Constructor = dyn_cast<CXXConstructorDecl>(D))
        for (CXXCtorInitializer *Initializer : Constructor->inits())
          searchAlone(Initializer->getInit(), Function);
      if (Function->doesThisDeclarationHaveABody())
        searchAlone(Function->getBody(), Function);
    } else if (auto *Variable = dyn_cast<VarDecl>(D)) {
      searchAlone(Variable->getInit(), D->getDeclContext());
    } else if (auto *Field = dyn_cast<FieldDecl>(D)) {
      searchAlone(Field->getInClassInitializer(), D->getDeclContext());
    } else if (auto *Friend = dyn_cast<FriendDecl>(D); Friend && Friend->getFriendDecl()) {
      search(Friend->getFriendDecl());
    } else if (Scope) {
      for (Decl *Member : Scope->noload_decls())
        search(Member);
    }
  }

private:
  Unit &File;
  Surroundings Around = {};
  int Depth = 0;

  void searchAlone(Stmt *S, DeclContext *Owner) {
    const llvm::SaveAndRestore Alone(Around, Surroundings{{}, {}, Owner});
    bool HasErrors = false;
    forEachNode(
        S, [&](Stmt *Node) { HasErrors |= isa<Expr>(Node) && cast<Expr>(Node)->containsErrors(); });
    if (S && !HasErrors)
      searchStatement(S);
  }

  void searchStatement(Stmt *S) {
    if (auto *Lambda = dyn_cast<LambdaExpr>(S)) {
      for (Expr *Init : Lambda->capture_inits())
        if (Init)
          searchStatement(Init);
      return search(Lambda->getCallOperator());
    }
    if (auto *Declaration = dyn_cast<DeclStmt>(S))
      for (Decl *Local : Declaration->decls())
        if (isa<RecordDecl>(Local))
          search(Local);

    const bool IsMarker = isMarker(S);
    const llvm::SaveAndRestore Deeper(Depth, Depth + IsMarker);
    SmallVector<Stmt *> Children;
    forEachChild(S, [&](Stmt *Child) { Children.push_back(Child); });
    if (IsMarker && Depth > MaxNesting) {
      File.Diags.report(File.Sema.getSourceManager().getFileLoc(S->getBeginLoc()), Diag::TooDeep,
                        llvm::utostr(MaxNesting));
      return;
    }
    if (IsMarker)
      rewriteMarker(cast<IfStmt>(S), Around, File);

    Around.Statements.push_back(S);
    Around.Owners.push_back(Around.Owner);
    auto *Captured = dyn_cast<CapturedStmt>(S);
    const llvm::SaveAndRestore<DeclContext *> Inside(
        Around.Owner, Captured ? Captured->getCapturedDecl() : Around.Owner);
    for (Stmt *Child : Children)
      searchStatement(Child);
    Around.Statements.pop_back();
    Around.Owners.pop_back();
  }
};

class Consumer : public SemaConsumer {
public:
  Consumer(CompilerInstance &Compiler, FormatSet References)
      : Compiler(Compiler), References(References),
        Pragmas(std::make_shared<PragmaState>(Compiler)) {
    installPragmaHandlers(Compiler.getPreprocessor(), Pragmas);
  }

  void InitializeSema(Sema &S) override { File.emplace(S, Pragmas->Diags, References); }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      search(D);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *Function) override { search(Function); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override { search(Variable); }
  void HandleInterestingDecl(DeclGroupRef) override {}

  void HandleTranslationUnit(ASTContext &Context) override {
    File->checkOpenCalls();
    if (Context.getLangOpts().OpenMPIsTargetDevice)
      nameInputs(Context);
  }

private:
  CompilerInstance &Compiler;
  FormatSet References;
  std::shared_ptr<PragmaState> Pragmas;
  std::optional<Unit> File;

  void search(Decl *D) {
    // A template from a precompiled header may hold markers too.
    if (Pragmas->Directives || Compiler.getASTContext().getExternalSource())
      MarkerSearch(*File).search(D);
  }

  /// The passes get no options, so what they need of the command line travels in the IR.
  void nameInputs(const ASTContext &Context) const {
    std::string Lines = InputsMark + Context.getLangOpts().OMPHostIRFile + '\n';
    for (const CodeGenOptions::BitcodeFileToLink &Library :
         Compiler.getCodeGenOpts().LinkBitcodeFiles)
      if (!StringRef(Library.Filename).contains("libomptarget"))
        Lines += Library.Filename + '\n';
    Compiler.getCodeGenOpts().RecordCommandLine.insert(0, Lines + '\n');
  }
};

class Action : public PluginASTAction {
  FormatSet References = 0;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    // The job that compiles the host's IR has no source.
    if (!Compiler.hasPreprocessor())
      return std::make_unique<ASTConsumer>();
    return std::make_unique<Consumer>(Compiler, References);
  }

  /// The driver passes on each -fapprox-reference as a format's name.
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &Arguments) override {
    for (const FloatFormat Format : AllFormats)
      if (llvm::is_contained(Arguments, FormatNames[int(Format)]))
        References |= bitOf(Format);
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> Registration("approx", "#pragma approx");

} // namespace
} // namespace approx
