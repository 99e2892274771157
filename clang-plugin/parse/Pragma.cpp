#include "parse/Pragma.h"

#include "parse/ConfiguredLine.h"
#include "parse/Directive.h"

#include "clang/Lex/Pragma.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

/// Ends with the `eod` token.
Tokens readLine(Preprocessor &PP) {
  Tokens Line;
  do
    PP.Lex(Line.emplace_back());
  while (!Line.back().isOneOf(tok::eod, tok::eof));
  return Line;
}

/// The marker is not the user's code, and must not fail a build whose warnings are errors.
void excuseStyle(DiagnosticsEngine &Engine, SourceLocation Begin, SourceLocation End) {
  Engine.pushMappings(Begin);
  for (const char *Group :
       {"bad-function-cast", "c99-extensions", "comma", "declaration-after-statement", "gcc-compat",
        "ignored-qualifiers", "language-extension-token", "old-style-cast", "reserved-identifier",
        "shadow-all", "unreachable-code-aggressive", "unsafe-buffer-usage"})
    Engine.setSeverityForGroup(diag::Flavor::WarningOrError, Group, diag::Severity::Ignored, Begin);
  Engine.popMappings(End);
}

/// Reads what follows a directive, and gives the parser its marker.
class DirectiveReader {
public:
  DirectiveReader(PragmaState &State, bool IsImplicit) : State(&State), IsImplicit(IsImplicit) {}

  void read(Preprocessor &PP, const Tokens &Line, SourceLocation At) {
    std::optional<ParsedLine> Directive = parse(PP, Line, At, ClauseSource::Written);
    const Override *Wanted =
        Directive ? findOverride(State->Configured, *Directive, At, PP) : nullptr;
    if (Wanted && Wanted->Parsed.Techniques &&
        Wanted->Parsed.has(Selection) != Directive->Parsed.has(Selection))
      State->Diags.report(At, Diag::BadClause,
                          Wanted->Origin + ": 'choice' can replace only a 'choice'");
    else if (Wanted && Wanted->Parsed.Techniques)
      Directive =
          parse(PP, configuredLine(*Directive, *Wanted, At, PP), At, ClauseSource::Configured);
    else if (Wanted)
      Directive->Source = ClauseSource::TurnedOff;
    if (!Directive)
      return;
    if (Directive->Parsed.has(Selection))
      return readChoice(PP, *Directive, At);
    // As `__has_include` does, this puts the model among the dependencies.
    if (const Operand Name = Directive->Parsed.ModelFile; Name && PP.getPPCallbacks()) {
      const std::string Path =
          modelPathOf(PP.getSpelling(Directive->Line[Name.Begin]), At, PP.getSourceManager());
      PP.getPPCallbacks()->HasInclude(At, Path, false, PP.getFileManager().getOptionalFileRef(Path),
                                      SrcMgr::C_User);
    }

    const llvm::SaveAndRestore Deeper(State->Depth, State->Depth + 1);
    const Lookahead Ahead(PP, std::exchange(State->Held, {}), std::exchange(State->HeldHints, {}),
                          State->Claimed);
    TokenWriter Out(PP, At);
    const auto Suits = [&] { return suits(Directive->Parsed, Ahead, At, PP.getLangOpts()); };
    if (IsImplicit && Directive->Parsed.has(Auto) ? State->Diags.attempt("anything", Suits)
                                                  : Suits()) {
      writeMarker(PP, Out, *Directive, ++State->Directives, Ahead);
    } else {
      Out.copy(Ahead.InnerWrappers);
      for (const OpenMPLine &L : Ahead.Lines)
        Out.copy(L.Braces).copy(L.Line);
      Out.copy(Ahead.Head).copy(Ahead.Rest);
    }
    Out.enter();
  }

private:
  PragmaState *State;
  bool IsImplicit;

  void readChoice(Preprocessor &PP, const ParsedLine &Directive, SourceLocation At) const {
    const Token &Name = Directive.Line[Directive.Parsed.Variable.Begin];
    const bool IsAtFileScope =
        !State->Depth && State->Sema && State->Sema->CurContext->isFileContext();
    const Definition Below(PP, Name.getIdentifierInfo());
    TokenWriter Out(PP, At);
    if (Below.Initializer.empty() || IsAtFileScope) {
      State->Diags.report(At, Diag::ChoiceNeedsDefinition, PP.getSpelling(Name));
      Out.copy(Below.All);
    } else {
      writeChoice(PP, Out, Directive, ++State->Directives, Below);
    }
    Out.enter();
  }

  std::optional<ParsedLine> parse(Preprocessor &PP, const Tokens &Line, SourceLocation At,
                                  ClauseSource Source) const {
    Spellings Words;
    for (const Token &T : ArrayRef(Line).drop_back())
      Words.push_back(T.isAnnotation() ? ";" : PP.getSpelling(T));
    const auto Result = parseClauses(Words);
    if (const auto *Error = std::get_if<SyntaxError>(&Result)) {
      const SourceLocation Where = Words.empty() ? At : Line[Error->Token].getLocation();
      State->Diags.report(Where, Diag::BadClause, Error->Message, "",
                          Error->Replacement.empty()
                              ? FixItHint()
                              : FixItHint::CreateReplacement(Where, Error->Replacement));
    } else if (const Clauses &Own = std::get<Clauses>(Result);
               Own.has(Selection) && !Own.Variable) {
      State->Diags.report(At, Diag::BadClause,
                          "'choice' needs a variable and its values, as in 'choice(n: 16, 32)'");
    } else if (State->Depth == MaxNesting) {
      State->Diags.report(At, Diag::TooDeep, llvm::utostr(MaxNesting));
    } else if (PP.getLangOpts().OpenMPOffloadMandatory) {
      State->Diags.report(At, Diag::OffloadMandatory);
    } else {
      return ParsedLine{Line, std::get<Clauses>(Result), Source, IsImplicit};
    }
    return std::nullopt;
  }

  bool suits(const Clauses &Parsed, const Lookahead &Ahead, SourceLocation At,
             const LangOptions &Language) const {
    using Subject = Lookahead::Subject;
    if (Ahead.Found == Subject::Nothing)
      return State->Diags.report(At, Diag::NoStatement);
    if (Ahead.Found == Subject::Declaration)
      return State->Diags.report(At, Diag::OnDeclaration);
    if (Ahead.Found == Subject::Function && Parsed.has(~(Arithmetic | Shield | Auto)))
      return State->Diags.report(At, Diag::OnFunction);
    if (const OpenMPLine *Transformation = Ahead.transformation();
        Transformation && Parsed.has(Perfo))
      return State->Diags.report(At, Diag::CannotPerforate,
                                 ("'omp " + Transformation->word(1) + "'").str());
    if (Parsed.has(Idle) && (!Ahead.hasOpenMPLoop() || Ahead.Found != Subject::Loop))
      return State->Diags.report(At, Diag::IdleNeedsKernel);
    if (Parsed.has(LaunchShape) && (!Ahead.hasOpenMPLoop() || Ahead.Found != Subject::Loop))
      return State->Diags.report(At, Diag::LaunchNotOpen);
    if (Language.OpenMPIRBuilder && Ahead.hasOpenMPLoop())
      return State->Diags.report(At, Diag::IrBuilder);
    if (Ahead.Found != Subject::Loop && Parsed.has(Perfo))
      return State->Diags.report(Ahead.Rest.empty() ? At : Ahead.Rest.front().getLocation(),
                                 Diag::NeedsLoop);
    // Sema would not get as far as the rewriter: `scan` must stand directly in the loop's body.
    for (const Token &T : Ahead.hasOpenMPLoop() ? Ahead.Lines.back().Line : Tokens())
      if (T.is(tok::identifier) && T.getIdentifierInfo()->isStr("inscan"))
        return State->Diags.report(T.getLocation(), Diag::OnScan);
    return true;
  }
};

class ApproxHandler : public PragmaHandler {
public:
  explicit ApproxHandler(std::shared_ptr<PragmaState> State)
      : PragmaHandler("approx"), State(std::move(State)) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer, Token &Name) override {
    const Tokens Line = readLine(PP);
    excuseStyle(PP.getDiagnostics(), Name.getLocation(), Line.back().getLocation());
    DirectiveReader(*State, /*IsImplicit=*/false).read(PP, Line, Name.getLocation());
  }

private:
  std::shared_ptr<PragmaState> State;
};

/// Takes the place of the parser's handler. It gives the parser the same tokens, but first lets a
/// directive on the next line move its wrapper above the construct.
class OpenMPHandler : public PragmaHandler {
public:
  explicit OpenMPHandler(std::shared_ptr<PragmaState> State)
      : PragmaHandler("omp"), State(std::move(State)) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer, Token &Name) override {
    OpenMPLine Read = {readLine(PP)};
    const auto Annotation = [](tok::TokenKind Kind, SourceLocation At) {
      Token T;
      T.startToken();
      T.setKind(Kind);
      T.setLocation(At);
      return T;
    };
    Read.Line.back() = Annotation(tok::annot_pragma_openmp_end, Read.Line.back().getLocation());
    Read.Line.insert(Read.Line.begin(), Annotation(tok::annot_pragma_openmp, Introducer.Loc));

    State->HasTargetConstructs |= Read.startsWith("target");
    const bool GetsDirective = needsDirective(Read, PP.getSourceManager());
    // The lines below a kernel's first one are part of it.
    const llvm::SaveAndRestore Own(State->Claimed.TakesLines,
                                   State->Claimed.TakesLines || GetsDirective ||
                                       (State->Claimed.IsInTarget && Read.startsWith("teams")));
    const unsigned Earlier = State->Directives;
    Tokens Next;
    State->Held.push_back(Read);
    if (Read.isLoop() || Read.isTargetOrTeams() || Read.isTransformation())
      for (PP.Lex(Next.emplace_back()); Next.back().is(tok::annot_pragma_loop_hint);
           PP.Lex(Next.back()))
        State->HeldHints.push_back(Next.back());
    TokenWriter Out(PP, Introducer.Loc);
    for (const OpenMPLine &Unclaimed : std::exchange(State->Held, {}))
      Out.copy(Unclaimed.Line);
    Out.copy(std::exchange(State->HeldHints, {})).copy(Next).enter();
    if (!GetsDirective || State->Directives != Earlier)
      return;
    const SourceLocation At = Name.getLocation();
    excuseStyle(PP.getDiagnostics(), At, Read.Line.back().getLocation());
    Token End;
    End.startToken();
    End.setKind(tok::eod);
    End.setLocation(At);
    DirectiveReader(*State, /*IsImplicit=*/true)
        .read(PP, TokenWriter(PP, At).word("auto").copy(End).written(), At);
  }

private:
  std::shared_ptr<PragmaState> State;

  /// Under -fapprox-auto: a kernel, a mapping, or a shared loop inside a kernel.
  bool needsDirective(const OpenMPLine &Line, const SourceManager &Sources) const {
    if (!State->AddsDirectives || State->Claimed.TakesLines || !State->Held.empty() ||
        Sources.isInSystemHeader(Line.Line.front().getLocation()))
      return false;
    if (Line.startsWith("target"))
      return Line.isTargetOrTeams() || Line.startsMapping();
    if (!Line.isLoop() || Line.startsWith("simd"))
      return false;
    if (State->Claimed.IsInTarget)
      return !Line.startsWith("teams");
    return State->Sema && State->Sema->OpenMP().isInOpenMPTargetExecutionDirective();
  }
};

/// The parser adds its handlers after the plugin is set up, so the exchange waits for a pragma.
class OpenMPExchange : public PPCallbacks {
public:
  OpenMPExchange(Preprocessor &PP, std::shared_ptr<PragmaState> State)
      : PP(PP), State(std::move(State)) {}

  void PragmaDirective(SourceLocation, PragmaIntroducerKind) override {
    if (!State)
      return;
    auto *Handler = new OpenMPHandler(std::exchange(State, nullptr));
    PP.RemovePragmaHandler(Handler);
    PP.AddPragmaHandler(Handler);
  }

private:
  Preprocessor &PP;
  std::shared_ptr<PragmaState> State;
};

/// Where Clang only preprocesses, the directive is printed back with its macros expanded.
class EchoHandler : public PragmaHandler {
public:
  EchoHandler() : PragmaHandler("approx") {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer, Token &Name) override {
    const std::string Text = "approx " + spell(PP, readLine(PP));
    const bool IsLine = Introducer.Kind == PIK_HashPragma;
    Token Echo;
    Echo.startToken();
    Echo.setKind(tok::unknown);
    Echo.setFlag(IsLine ? Token::StartOfLine : Token::LeadingSpace);
    const SourceLocation At = IsLine ? Introducer.Loc : Name.getLocation();
    PP.CreateString(IsLine ? "#pragma " + Text + "\n"
                           : " _Pragma(\"" + Lexer::Stringify(Text) + "\") ",
                    Echo, At, At);
    TokenWriter(PP, At).copy(Echo).enter();
  }
};

const PragmaHandlerRegistry::Add<EchoHandler> EchoRegistration("approx", "#pragma approx");

} // namespace

void installPragmaHandlers(Preprocessor &PP, const std::shared_ptr<PragmaState> &State) {
  // Removal goes by name.
  auto *Handler = new ApproxHandler(State);
  PP.RemovePragmaHandler(Handler);
  PP.AddPragmaHandler(Handler);
  if (PP.getLangOpts().OpenMP)
    PP.addPPCallbacks(std::make_unique<OpenMPExchange>(PP, State));
}

} // namespace approx
