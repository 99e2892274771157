#include "rewrite/Parts.h"

#include "analysis/Workload.h"
#include "approx/Surrogates.h"
#include "rewrite/Offers.h"

#include "llvm/Support/Path.h"

#include <filesystem>

using namespace clang;

namespace approx {
namespace {

class PartSearch {
public:
  PartSearch(const Directive &Whole, Ancestors Holders, bool Searches, const Builder &Build,
             Unit &File)
      : Whole(Whole), Holders(Holders), Searches(Searches), Build(Build), File(File) {}

  /// Another directive's statements are its own, and an OpenMP construct's belong to other threads.
  void search(Stmt *S) {
    if (isa<Expr, DeclStmt, OMPExecutableDirective>(S) || isMarker(S) || isWrapper(S) ||
        (Searches && costOf(S, File.Sema) < LeastSurrogateCost))
      return;
    Holders.push_back(S);
    for (Stmt *&Child : S->children())
      if (Child && !(isa<CompoundStmt>(S) && tryToMark(Child)))
        search(Child);
    Holders.pop_back();
  }

private:
  const Directive &Whole;
  SmallVector<Stmt *> Holders;
  const bool Searches;
  const Builder &Build;
  Unit &File;

  bool tryToMark(Stmt *&S) {
    const SourceLocation At = S->getBeginLoc();
    if (!isa<Expr, CompoundStmt, ForStmt, WhileStmt, DoStmt, IfStmt>(S) || !At.isFileID() ||
        holdsDirective(S) || !startsLine(At))
      return false;
    const auto Wanted = File.Configured.find(
        llvm::sys::path::filename(placeOf(At, Build.Context.getSourceManager())).str());
    if (Wanted != File.Configured.end() && Wanted->second.Parsed.has(Surrogate))
      return S = markerFor(S, &Wanted->second);
    if (!Searches || costOf(S, File.Sema) < LeastSurrogateCost)
      return false;
    IfStmt *Marker = markerFor(S, nullptr);
    const std::optional<Directive> Part = Directive::read(Marker, Build.Context, File.Diags);
    const SurrogateOffers Found = findSurrogates(*Part, S, Holders, false, Build, File.Diags);
    if (!(Found.Techniques & MemoTable) || !Found.HasFewInputs)
      return false;
    return S = Marker;
  }

  static bool holdsDirective(Stmt *S) {
    bool Found = false;
    forEachNode(S, [&](Stmt *Node) { Found |= isMarker(Node); });
    return Found;
  }

  /// Only then could a patch put a directive above it.
  bool startsLine(SourceLocation At) const {
    const SourceManager &Sources = Build.Context.getSourceManager();
    const unsigned Before = Sources.getSpellingColumnNumber(At) - 1;
    return StringRef(Sources.getCharacterData(At) - Before, Before).trim().empty();
  }

  /// As parse/MarkerWriter.cpp would have written it.
  IfStmt *markerFor(Stmt *S, const Override *Wanted) const {
    const Builder Here(File.Sema, File.Hooks, Build.owner(), S->getBeginLoc());
    const auto Operand = [&](Expr *Value) {
      ASTContext &Context = Here.Context;
      return CStyleCastExpr::Create(Context, Context.VoidTy, VK_PRValue, CK_ToVoid, Value, nullptr,
                                    {}, Context.getTrivialTypeSourceInfo(Context.VoidTy), {}, {});
    };
    const std::string Clauses =
        !Wanted ? "auto"
        : Wanted->Parsed.has(MemoTable)
            ? "memo(table:" +
                  textOf(Wanted->Parsed.Operands[field::Accuracy], tokenize(Wanted->Text)) + ")"
            : "memo(model:" + toLiteral(std::filesystem::absolute(Wanted->Model.Path).string()) +
                  ")";
    SmallVector<Stmt *> Operands = {
        Here.declare(Here.variable(MarkerVariable, Here.integer(0))), Here.block({}),
        Operand(Here.bytes(std::string{char(Form::Statement), char(ClauseSource::Written), '2'} +
                           Whole.Id + "_ " + Clauses))};
    if (Wanted && Wanted->Parsed.has(MemoTable))
      Operands.push_back(Operand(FloatingLiteral::Create(
          Here.Context, llvm::APFloat(Wanted->Parsed.Values[field::Accuracy]), true,
          Here.Context.DoubleTy, S->getBeginLoc())));
    return cast<IfStmt>(Here.ifElse(Here.integer(0), Here.block(Operands), S));
  }
};

} // namespace

void markParts(const Directive &Whole, Stmt *Body, Ancestors Holders, bool Searches,
               const Builder &Build, Unit &File) {
  if (Searches || !File.Configured.empty())
    PartSearch(Whole, Holders, Searches, Build, File).search(Body);
}

} // namespace approx
