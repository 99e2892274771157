// The plugin's entry: it sees each function just before code generation does.
#include "approx/BuildId.h"
#include "parse/Pragma.h"
#include "rewrite/Descriptions.h"
#include "rewrite/Rewriter.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/SemaConsumer.h"
#include "llvm/Support/Path.h"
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
    if (!S || HasErrors)
      return;
    searchStatement(S);
    describeMappings(S, Owner, File);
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

/// What the driver passes on of its own options.
struct PluginOptions {
  FormatSet References = 0;
  bool AddsDirectives = false;
  std::string ConfigPath;
  std::vector<std::string> Warnings;
};

/// A specialized kernel cannot reach another image's constant memory.
bool putsVariableInConstantMemory(const Decl *D) {
  if (const auto *Scope = dyn_cast<DeclContext>(D);
      Scope && isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, RecordDecl>(D))
    return llvm::any_of(Scope->noload_decls(), putsVariableInConstantMemory);
  const auto *Allocated = D->getAttr<OMPAllocateDeclAttr>();
  return Allocated && Allocated->getAllocatorType() == OMPAllocateDeclAttr::OMPConstMemAlloc;
}

class Consumer : public SemaConsumer {
public:
  Consumer(CompilerInstance &Compiler, const PluginOptions &Options)
      : Compiler(Compiler), References(Options.References),
        Pragmas(std::make_shared<PragmaState>(Compiler, Options.Warnings)) {
    if (const Fault Failed = Options.ConfigPath.empty()
                                 ? Fault()
                                 : readConfigFile(Options.ConfigPath, Pragmas->Configured))
      Pragmas->Diags.report({}, Diag::BadClause, *Failed);
    Pragmas->AddsDirectives = Options.AddsDirectives;
    installPragmaHandlers(Compiler.getPreprocessor(), Pragmas);
  }

  void InitializeSema(Sema &S) override {
    Pragmas->Sema = &S;
    File.emplace(S, Pragmas->Diags, References, Pragmas->Configured);
  }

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
    File->checkNarrowRegions();
    if (Context.getLangOpts().OpenMPIsTargetDevice ||
        !Context.getLangOpts().OMPTargetTriples.empty())
      recordOptions(Context);
  }

private:
  CompilerInstance &Compiler;
  FormatSet References;
  std::shared_ptr<PragmaState> Pragmas;
  std::optional<Unit> File;

  void search(Decl *D) {
    // A template from a precompiled header may hold markers too.
    if (Pragmas->Directives || Pragmas->HasTargetConstructs ||
        Compiler.getASTContext().getExternalSource())
      MarkerSearch(*File).search(D);
  }

  /// For llvm-passes/support/BuildOptions.h.
  void recordOptions(const ASTContext &Context) const {
    CodeGenOptions &Generating = Compiler.getCodeGenOpts();
    std::string Lines = OptionsMark;
    const auto Add = [&](StringRef Name, const Twine &Value) {
      Lines += (Name + "=" + Value + "\n").str();
    };
    Add("build", BuildId);
    Add("clang", getClangFullVersion());
    // The resources are in lib/clang/19.
    SmallString<128> Root(Compiler.getHeaderSearchOpts().ResourceDir + "/../../..");
    llvm::sys::path::remove_dots(Root, /*remove_dot_dot=*/true);
    Add("llvm", Root);
    Add("host-ir", Context.getLangOpts().OMPHostIRFile);
    for (const CodeGenOptions::BitcodeFileToLink &Library : Generating.LinkBitcodeFiles)
      if (!StringRef(Library.Filename).contains("libomptarget"))
        Add("library", Library.Filename);
    for (const auto &[Name, Value] : std::initializer_list<std::pair<StringRef, unsigned>>{
             {"level", unsigned(Generating.OptimizationLevel)},
             {"size", unsigned(Generating.OptimizeSize)},
             {"unroll", unsigned(Generating.UnrollLoops)},
             {"vectorize-loops", unsigned(Generating.VectorizeLoop)},
             {"vectorize-slp", unsigned(Generating.VectorizeSLP)},
             {"fuse", Context.getLangOpts().getDefaultFPContractMode() == LangOptions::FPM_Fast},
             {"constant-memory", putsVariableInConstantMemory(Context.getTranslationUnitDecl())}})
      Add(Name, Twine(Value));
    Generating.RecordCommandLine.insert(0, Lines + '\n');
  }
};

class Action : public PluginASTAction {
  PluginOptions Options;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    // The job that compiles the host's IR has no source.
    if (!Compiler.hasPreprocessor())
      return std::make_unique<ASTConsumer>();
    return std::make_unique<Consumer>(Compiler, Options);
  }

  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &Arguments) override {
    for (StringRef Argument : Arguments) {
      const auto *Reference = llvm::find(FormatNames, Argument);
      if (Reference != std::end(FormatNames))
        Options.References |= bitOf(FloatFormat(Reference - FormatNames));
      else if (Argument == "auto")
        Options.AddsDirectives = true;
      else if (Argument.consume_front("config="))
        Options.ConfigPath = Argument;
      else if (Argument.consume_front("W"))
        Options.Warnings.push_back(Argument.str());
    }
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> Registration("approx", "#pragma approx");

} // namespace
} // namespace approx
