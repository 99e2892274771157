#include "Pragma.h"

#include "Marker.h"
#include "clauses/Clauses.h"

#include "clang/Lex/Pragma.h"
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

std::string spell(const Preprocessor &PP, ArrayRef<Token> Line) {
  std::string Text;
  for (const Token &T : Line.drop_back()) {
    const std::string Spelling = PP.getSpelling(T);
    const bool WouldJoin = !Text.empty() && Text.back() == ':' && Spelling[0] == ':';
    Text += (!Text.empty() && (T.hasLeadingSpace() || WouldJoin) ? " " : "") + Spelling;
  }
  return Text;
}

/// Builds the tokens that the parser sees in a directive's place.
class TokenWriter {
public:
  // As a macro's, the tokens draw no warning about their indentation.
  TokenWriter(Preprocessor &PP, SourceLocation Directive)
      : PP(PP), Own(PP.getSourceManager().createExpansionLoc(
                    PP.getSourceManager().getSpellingLoc(Directive), Directive, Directive, 1)) {}

  /// `Code` is identifiers, keywords, numbers and single punctuation marks, between spaces.
  TokenWriter &code(StringRef Code, SourceLocation At = {}) {
    for (const StringRef Word : llvm::split(Code, ' ')) {
      Token &T = start(At);
      const size_t Mark = StringRef("(){}[];,=?:").find(Word[0]);
      constexpr tok::TokenKind Marks[] = {tok::l_paren,  tok::r_paren,  tok::l_brace, tok::r_brace,
                                          tok::l_square, tok::r_square, tok::semi,    tok::comma,
                                          tok::equal,    tok::question, tok::colon};
      if (Mark != StringRef::npos) {
        T.setKind(Marks[Mark]);
      } else if (llvm::isDigit(Word[0])) {
        literal(T, tok::numeric_constant, Word);
      } else {
        T.setIdentifierInfo(PP.getIdentifierInfo(Word));
        T.setKind(T.getIdentifierInfo()->getTokenID());
        // OpenMP's parser goes by the spelling.
        if (T.is(tok::identifier))
          PP.CreateString(Word, T, T.getLocation(), T.getLocation());
      }
    }
    return *this;
  }

  TokenWriter &string(StringRef Text, SourceLocation At = {}) {
    literal(start(At), tok::string_literal, '"' + Lexer::Stringify(Text) + '"');
    return *this;
  }

  TokenWriter &copy(ArrayRef<Token> From) {
    llvm::append_range(Written, From);
    return *this;
  }

  /// Without a location it cannot be blamed for dangling.
  void writeElse() { code("else").Written.back().setLocation({}); }

  void enter() {
    auto Stream = std::make_unique<Token[]>(Written.size());
    llvm::copy(Written, Stream.get());
    PP.EnterTokenStream(std::move(Stream), Written.size(), /*DisableMacroExpansion=*/true,
                        /*IsReinject=*/false);
  }

private:
  Preprocessor &PP;
  SourceLocation Own;
  Tokens Written;

  Token &start(SourceLocation At) {
    Written.emplace_back().startToken();
    Written.back().setLocation(At.isValid() ? At : Own);
    Written.back().setLength(1);
    return Written.back();
  }

  void literal(Token &T, tok::TokenKind Kind, StringRef Spelling) {
    T.setKind(Kind);
    PP.CreateString(Spelling, T, T.getLocation(), T.getLocation());
  }
};

/// Writes one directive's marker and wrapper among the tokens that were read ahead.
class MarkerWriter {
public:
  MarkerWriter(Preprocessor &PP, TokenWriter &Out, const Tokens &Line, const Clauses &Parsed,
               unsigned Id)
      : PP(PP), Out(Out), Line(Line), Parsed(Parsed), Id(std::to_string(Id)) {}

  void write(const Lookahead &Ahead) {
    const bool IsLoop = Ahead.Found == Lookahead::Subject::Loop;
    const bool IsFunction = Ahead.Found == Lookahead::Subject::Function;
    const size_t Split = placeAmongLines(Ahead);
    const ArrayRef<OpenMPLine> Lines = Ahead.Lines;

    const bool CanWrap = IsLoop && !(Split < Lines.size() && Lines[Split].mustComeFirst());
    for (unsigned Field = 0; CanWrap && Field < field::Count; ++Field)
      if (Parsed.Operands[Field] && !isSize(field::Id(Field)) && !isLiteral(Parsed.Operands[Field]))
        Hoisted.push_back(field::Id(Field));

    writeLines(Lines.take_front(Split), false);
    if (CanWrap &&
        (!Hoisted.empty() || !Ahead.hasOpenMPLoop() || Parsed.has(Every | Storage | Auto)))
      writeWrapper();
    if (!IsLoop && !IsFunction)
      writeMarker(Form::Statement);
    Out.copy(Ahead.InnerWrappers);
    // OpenMP allows such a line only among the statements of a block.
    const bool NeedsBraces = !Lines.empty() && Lines.back().isStandalone();
    if (NeedsBraces)
      Out.code("{");
    writeLines(Lines.drop_front(Split), true);
    if (NeedsBraces)
      Out.code("}");
    Out.copy(Ahead.Head);
    if (IsLoop || IsFunction)
      writeMarker(IsLoop ? Form::Loop : Form::Function);
    if (IsFunction)
      Out.code("{ }");
    Out.copy(Ahead.Rest);
  }

private:
  Preprocessor &PP;
  TokenWriter &Out;
  const Tokens &Line;
  const Clauses &Parsed;
  std::string Id;
  std::vector<field::Id> Hoisted;

  /// How many of the OpenMP lines stay outside the directive.
  size_t placeAmongLines(const Lookahead &Ahead) const {
    const ArrayRef<OpenMPLine> Lines = Ahead.Lines;
    if (Ahead.hasOpenMPLoop() || Parsed.has(Every | Storage))
      return 0;
    // Memo state belongs to the threads that a construct starts, and nothing may precede `teams`.
    const auto StartsThreads = [](const OpenMPLine &L) {
      return L.isTargetOrTeams() || L.startsWith("parallel");
    };
    const bool IsInTarget = !Lines.empty() && Lines.front().mustComeFirst();
    if ((Parsed.has(Memo | Auto) || IsInTarget) && llvm::all_of(Lines, StartsThreads))
      return Lines.size();
    return Ahead.Position < Lines.size() && Lines[Ahead.Position].mustComeFirst() ? 0
                                                                                  : Ahead.Position;
  }

  ArrayRef<Token> tokens(Operand O) const { return ArrayRef(Line).slice(O.Begin, O.End - O.Begin); }
  std::string temporary(field::Id Field) const {
    return "__approx_" + Id + "_" + llvm::utostr(Field);
  }

  bool isLiteral(Operand O) const {
    return llvm::all_of(tokens(O), [](const Token &T) {
      return T.is(tok::numeric_constant) || tok::getPunctuatorSpelling(T.getKind());
    });
  }

  /// Sema's complaints about the conversion point at the operand.
  void writeOperand(StringRef Before, Operand O, StringRef After) {
    const SourceLocation At = Line[O.Begin].getLocation();
    Out.code(Before, At).copy(tokens(O)).code(After, At);
  }

  void writeNumber(field::Id Field) {
    writeOperand("( void ) ( double ) ( (", Parsed.Operands[Field],
                 Field == field::Condition ? ") ? 1 : 0 )" : ") )");
  }

  void writeWrapper() {
    const std::string Once = WrapperPrefix.str() + Id;
    Out.code("for ( long " + Once + " = 1");
    for (const field::Id Field : Hoisted) {
      Out.code(", " + temporary(Field) + " = (");
      writeNumber(Field);
      Out.code(", 0 )");
    }
    Out.code("; " + Once + " ; " + Once + " = 0 )");
  }

  void writeLines(ArrayRef<OpenMPLine> Lines, bool SeeTemporaries) {
    for (const OpenMPLine &L : Lines) {
      Out.copy(ArrayRef(L.Line).drop_back());
      const size_t Default = L.findClause("default");
      if (SeeTemporaries && Default && L.word(Default) != "shared")
        for (const field::Id Field : Hoisted)
          Out.code("firstprivate ( " + temporary(Field) + " )");
      Out.copy(L.Line.back());
    }
  }

  void writeItem(const ListItem &Item) {
    if (Item.List == ListKind::Keep) {
      const Token &Name = Line[Item.Base.Begin];
      Out.code("( void )").string(PP.getSpelling(Name), Name.getLocation()).code(";");
      return;
    }
    if (!Item.Length)
      return writeOperand("( void ) (", Item.Base, ") ;");
    writeOperand("( void ) (", Item.Base, Item.Start ? "[" : "[ 0 ] ) ;");
    if (Item.Start)
      Out.copy(tokens(Item.Start)).code("] ) ;", Line[Item.Start.End].getLocation());
    for (const Operand Extent : {Item.Length, Item.Stride})
      if (Extent)
        writeOperand("( void ) ( long ) (", Extent, ") ;");
  }

  void writeMarker(Form Shape) {
    const std::string Variable = MarkerVariable.str();
    Out.code("if ( ( 0 ) ) { int " + Variable + " = 0 ; ( void ) " + Variable + " ; ( void )");
    Out.string(char(Shape) + Id + " " + spell(PP, Line)).code(";");
    if (Parsed.Label)
      writeOperand("( void ) (", Parsed.Label, ") ;");
    for (unsigned Field = 0; Field < field::Count; ++Field) {
      if (!Parsed.Operands[Field])
        continue;
      if (llvm::is_contained(Hoisted, Field))
        Out.code("( void ) " + temporary(field::Id(Field)));
      else
        writeNumber(field::Id(Field));
      Out.code(";");
    }
    for (const ListItem &Item : Parsed.Items)
      writeItem(Item);
    Out.code("}").writeElse();
  }
};

/// The marker is not the user's code, and must not fail a build whose warnings are errors.
void excuseStyle(DiagnosticsEngine &Engine, SourceLocation Begin, SourceLocation End) {
  Engine.pushMappings(Begin);
  for (const char *Group :
       {"bad-function-cast", "c99-extensions", "comma", "gcc-compat", "old-style-cast",
        "reserved-identifier", "shadow-all", "unreachable-code-aggressive", "unsafe-buffer-usage"})
    Engine.setSeverityForGroup(diag::Flavor::WarningOrError, Group, diag::Severity::Ignored, Begin);
  Engine.popMappings(End);
}

class ApproxHandler : public PragmaHandler {
public:
  explicit ApproxHandler(std::shared_ptr<PragmaState> State)
      : PragmaHandler("approx"), State(std::move(State)) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer, Token &Name) override {
    const SourceLocation At = Name.getLocation();
    const Tokens Line = readLine(PP);
    excuseStyle(PP.getDiagnostics(), At, Line.back().getLocation());
    const std::optional<Clauses> Parsed = parse(PP, Line, At);
    if (!Parsed)
      return;

    const llvm::SaveAndRestore Deeper(State->Depth, State->Depth + 1);
    const Lookahead Ahead(PP, std::exchange(State->Held, {}));
    TokenWriter Out(PP, At);
    if (suits(*Parsed, Ahead, At)) {
      MarkerWriter(PP, Out, Line, *Parsed, ++State->Directives).write(Ahead);
    } else {
      Out.copy(Ahead.InnerWrappers);
      for (const OpenMPLine &L : Ahead.Lines)
        Out.copy(L.Line);
      Out.copy(Ahead.Head).copy(Ahead.Rest);
    }
    Out.enter();
  }

private:
  std::shared_ptr<PragmaState> State;

  std::optional<Clauses> parse(Preprocessor &PP, const Tokens &Line, SourceLocation At) const {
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
    } else if (State->Depth == MaxNesting) {
      State->Diags.report(At, Diag::TooDeep, llvm::utostr(MaxNesting));
    } else if (PP.getLangOpts().OpenMPOffloadMandatory) {
      State->Diags.report(At, Diag::OffloadMandatory);
    } else {
      return std::get<Clauses>(Result);
    }
    return std::nullopt;
  }

  bool suits(const Clauses &Parsed, const Lookahead &Ahead, SourceLocation At) const {
    using Subject = Lookahead::Subject;
    if (Ahead.Found == Subject::Nothing)
      return State->Diags.report(At, Diag::NoStatement);
    if (Ahead.Found == Subject::Declaration)
      return State->Diags.report(At, Diag::OnDeclaration);
    if (Ahead.Found == Subject::Function && Parsed.has(~(Arithmetic | Shield | Auto)))
      return State->Diags.report(At, Diag::OnFunction);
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

/// Takes the place of the parser's handler. It gives the parser the same tokens, but first lets a
/// directive on the next line move its wrapper above the construct.
class OpenMPHandler : public PragmaHandler {
public:
  explicit OpenMPHandler(std::shared_ptr<PragmaState> State)
      : PragmaHandler("omp"), State(std::move(State)) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer, Token &) override {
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

    Tokens Next;
    State->Held.push_back(Read);
    if (Read.isLoop() || Read.isTargetOrTeams())
      PP.Lex(Next.emplace_back());
    TokenWriter Out(PP, Introducer.Loc);
    for (const OpenMPLine &Unclaimed : std::exchange(State->Held, {}))
      Out.copy(Unclaimed.Line);
    Out.copy(Next).enter();
  }

private:
  std::shared_ptr<PragmaState> State;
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
