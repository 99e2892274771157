#include "parse/Directive.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace clang;

namespace approx {
namespace {

Expr *underVoidCast(Stmt *S) {
  return cast<CastExpr>(cast<Expr>(S)->IgnoreImplicit()->IgnoreParens())->getSubExpr();
}

/// A wrapper's variable starts as `((void)number, 0)`.
Expr *numberOf(VarDecl *Temporary) {
  Expr *Init = Temporary->getInit()->IgnoreImplicit()->IgnoreParenImpCasts();
  return underVoidCast(cast<BinaryOperator>(Init)->getLHS());
}

/// Whether the number is just the call by which HPAC's programs get this field.
bool readsEnvironment(const Expr *Value, field::Id Field) {
  const auto *Call = dyn_cast<CallExpr>(Value->IgnoreParenCasts());
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() &&
         ((Field == field::Stride && Callee->getName() == "approx_rt_get_step") ||
          (Field == field::Rate && Callee->getName() == "approx_rt_get_percentage"));
}

/// The first two statements declare and use the marker's variable. The third is its text.
Stmt **statementsOf(IfStmt *Marker) {
  return cast<CompoundStmt>(Marker->getThen())->body_begin() + 2;
}

const StringLiteral *stringIn(Stmt *S) {
  return cast<StringLiteral>(underVoidCast(S)->IgnoreParenImpCasts());
}

/// Sema leaves out an operand that it has refused, and has said why.
bool isIntact(IfStmt *Marker, const Clauses &Written) {
  size_t Expected = 1 + bool(Written.Label) + Written.Listed.size() +
                    llvm::count_if(Written.Operands, [](Operand O) { return bool(O); });
  for (const ListItem &Item : Written.Items)
    Expected += 1 + bool(Item.Length) + bool(Item.Stride);
  const ArrayRef<Stmt *> Operands(statementsOf(Marker),
                                  cast<CompoundStmt>(Marker->getThen())->body_end());
  return Operands.size() == Expected && llvm::all_of(Operands, [](Stmt *S) {
           auto *E = dyn_cast<Expr>(S);
           if (!E || E->containsErrors() || !isa<CastExpr>(E->IgnoreImplicit()->IgnoreParens()))
             return false;
           auto *Use = dyn_cast<DeclRefExpr>(underVoidCast(S)->IgnoreParenImpCasts());
           auto *Variable = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
           const bool IsTemporary = Variable && Variable->getIdentifier() &&
                                    Variable->getName().starts_with("__approx_");
           return !IsTemporary || (Variable->hasInit() && !Variable->getInit()->containsErrors());
         });
}

} // namespace

std::string placeOf(SourceLocation Directive, const SourceManager &Sources) {
  const PresumedLoc At = Sources.getPresumedLoc(Directive);
  SmallString<128> Path(At.getFilename());
  llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return (Path + ":" + Twine(At.getLine())).str();
}

std::string modelPathOf(StringRef Literal, SourceLocation Directive, const SourceManager &Sources) {
  const std::filesystem::path Source = Sources.getPresumedLoc(Directive).getFilename();
  return Source.parent_path() / fromLiteral(Literal);
}

Clauses clausesOf(IfStmt *Marker) {
  const StringRef Text = stringIn(*statementsOf(Marker))->getString().split(' ').second;
  return std::get<Clauses>(parseClauses(tokenize(Text)));
}

bool Directive::ownsWrapper(const Stmt *S) const { return isWrapperOf(S, Id); }

std::optional<Directive> Directive::read(IfStmt *Marker, ASTContext &Context, Diagnostics &Diags) {
  Stmt **Cursor = statementsOf(Marker);
  const auto NextOperand = [&] { return underVoidCast(*Cursor++); };
  const auto NextString = [&] { return stringIn(*Cursor++); };

  const auto [Header, Text] = NextString()->getString().split(' ');
  Directive D = {
      clausesOf(Marker),
      Marker,
      Form(Header[0]),
      ClauseSource(Header[1]),
      Header[2] != '0',
      Header[2] == '2',
      Header.drop_front(3).str(),
      Text.str(),
      "",
      Header[2] == '2'
          ? Marker->getIfLoc()
          : Context.getSourceManager().getImmediateExpansionRange(Marker->getIfLoc()).getBegin(),
      {},
      {}};
  if (!isIntact(Marker, D))
    return std::nullopt;
  bool Valid = true;
  if (D.Label) {
    const StringLiteral *Label = NextString();
    D.Name = Label->getString();
    if (D.Name.empty() || Label->getString().contains('\0'))
      Valid = Diags.report(Label->getBeginLoc(), Diag::EmptyLabel);
  }

  for (unsigned Field = 0; Field < field::Count; ++Field) {
    if (!D.Operands[Field])
      continue;
    Number &N = D.Numbers[Field];
    N.Value = NextOperand();
    if (auto *Use = dyn_cast<DeclRefExpr>(N.Value->IgnoreParenImpCasts())) {
      N.Temporary = cast<VarDecl>(Use->getDecl());
      N.TemporaryUse = Use;
      N.Value = numberOf(N.Temporary);
    }
    const auto Drop = [&] {
      if (N.Temporary)
        N.Temporary->setInit(
            IntegerLiteral::Create(Context, llvm::APInt(64, 0), Context.LongTy, D.Location));
      N = {};
    };
    llvm::APFloat Constant(0.0);
    if (N.Value->EvaluateAsFloat(Constant, Context)) {
      D.Values[Field] = Constant.convertToDouble();
      if (const auto Fault = checkRange(field::Id(Field), D.Values[Field]))
        Valid = Diags.report(N.Value->getBeginLoc(), Diag::BadClause, *Fault);
      Drop();
    } else if (readsEnvironment(N.Value, field::Id(Field))) {
      // A kernel cannot call the host's runtime, which sends it the value instead.
      D.Values[Field] = Field == field::Stride ? DefaultEnvironmentStep : 0;
      D.FromEnvironment |= 1U << Field;
      Drop();
    } else if (isSize(field::Id(Field))) {
      Valid = Diags.report(N.Value->getBeginLoc(), Diag::SizeNotConstant);
    } else if (D.Shape == Form::Loop && !N.Temporary && N.Value->HasSideEffects(Context)) {
      Valid = Diags.report(N.Value->getBeginLoc(), Diag::NumberHasEffects);
    }
  }

  for (const ListItem &Written : D.Items) {
    Item &Read = D.Lists.emplace_back(Item{Written.List, NextOperand()->IgnoreParenImpCasts()});
    Read.Format = Written.Format;
    Read.Length = Written.Length ? NextOperand() : nullptr;
    Read.Stride = Written.Stride ? NextOperand() : nullptr;
    if (!Read.Start->isLValue() || Read.Start->getObjectKind() != OK_Ordinary)
      Valid = Diags.report(Read.Start->getBeginLoc(), Diag::NotAnLvalue);
  }

  const Spellings Words = tokenize(D.Text);
  for (const Operand Written : D.Listed) {
    Expr *Value = NextOperand();
    if (llvm::APFloat Constant(0.0); Value->EvaluateAsFloat(Constant, Context))
      D.Options.emplace_back(llvm::formatv("{0:e17}", Constant.convertToDouble()),
                             textOf(Written, Words));
    else
      Valid = Diags.report(Value->getBeginLoc(), Diag::ValueNotConstant);
  }
  if (const Fault Unlisted = Valid && D.Selected ? findValue(textOf(D.Selected, Words), D.Options,
                                                             D.Values[field::Selected])
                                                 : Fault())
    Valid = Diags.report(D.Location, Diag::BadClause, *Unlisted);
  if (D.ModelFile)
    D.ModelPath = modelPathOf(textOf(D.ModelFile, Words), D.Location, Context.getSourceManager());
  return Valid ? std::optional(D) : std::nullopt;
}

} // namespace approx
