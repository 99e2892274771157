#include "parse/MarkerWriter.h"

using namespace clang;

namespace approx {
namespace {

class MarkerWriter {
public:
  MarkerWriter(Preprocessor &PP, TokenWriter &Out, const ParsedLine &Directive, unsigned Id)
      : PP(PP), Out(Out), Line(Directive.Line), Parsed(Directive.Parsed), Source(Directive.Source),
        IsImplicit(Directive.IsImplicit), Id(std::to_string(Id)) {}

  void write(const Lookahead &Ahead) {
    const bool IsLoop = Ahead.Found == Lookahead::Subject::Loop;
    const bool IsFunction = Ahead.Found == Lookahead::Subject::Function;
    const size_t Split = placeAmongLines(Ahead);
    const ArrayRef<OpenMPLine> Lines = Ahead.Lines;

    // Its `storage` is for the construct, and all else for the statement inside.
    const bool WrapsKernel = !IsLoop && Parsed.has(Storage | Auto) && Split == Lines.size() &&
                             Split && Lines.front().startsWith("target");
    const bool CanWrap =
        WrapsKernel || (IsLoop && !(Split < Lines.size() && Lines[Split].mustComeFirst()));
    for (unsigned Field = 0; CanWrap && Field < field::Count; ++Field)
      if (Parsed.Operands[Field] && !isSize(field::Id(Field)) && !isLiteral(Parsed.Operands[Field]))
        Hoisted.push_back(field::Id(Field));

    if (WrapsKernel)
      writeWrapper();
    writeLines(Lines.take_front(Split), WrapsKernel);
    if (IsLoop && CanWrap &&
        (!Hoisted.empty() || !Ahead.hasOpenMPLoop() ||
         Parsed.has(Every | Idle | Storage | LaunchShape | Auto)))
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

  void write(const Definition &Below) {
    const std::string Pick = "__approx_pick_" + Id;
    const ArrayRef<Token> Name = tokens(Parsed.Variable), Exact = Below.Initializer;
    Out.code("long " + Pick + " = - 1 ;");
    writeMarker(Form::Statement);
    Out.code(Pick + " = - 1 ;").copy({Below.All.data(), Exact.begin()}).code("(");
    const auto Converted = [&](ArrayRef<Token> Value) {
      Out.code("( __typeof__ (")
          .copy(Below.IsDeduced ? Exact : Name)
          .code(") ) (")
          .copy(Value)
          .code(")");
    };
    for (const auto &[Index, Value] : llvm::enumerate(Parsed.Listed)) {
      Out.code(Pick + " == " + llvm::utostr(Index) + " ?");
      Converted(tokens(Value));
      Out.code(":");
    }
    Converted(Exact);
    Out.code(")").copy({Exact.end(), Below.All.data() + Below.All.size()});
    // Sema then says if the variable is no number, or if a value does not suit it.
    Out.code("if ( ( 0 ) ) { __typeof__ (").copy(Name).code(") __approx_values [ ] = {");
    for (const Operand Value : Parsed.Listed)
      Out.copy(tokens(Value)).code(",");
    Out.code("} ;");
    Out.code("( void ) ( double ) __approx_values [ 0 ] ;", Name.front().getLocation()).code("}");
  }

private:
  Preprocessor &PP;
  TokenWriter &Out;
  const Tokens &Line;
  const Clauses &Parsed;
  ClauseSource Source;
  bool IsImplicit;
  std::string Id;
  std::vector<field::Id> Hoisted;

  /// How many of the OpenMP lines stay outside the directive.
  size_t placeAmongLines(const Lookahead &Ahead) const {
    const ArrayRef<OpenMPLine> Lines = Ahead.Lines;
    const bool IsForKernel =
        !Lines.empty() && Lines.front().startsWith("target") &&
        (Ahead.Found != Lookahead::Subject::Loop || !Parsed.has(Storage)) &&
        (IsImplicit || Parsed.Values[field::OnlyKernels] != 0 || Parsed.has(ListKind::Wide));
    if (Ahead.hasOpenMPLoop() || Ahead.transformation() || Parsed.has(Every) ||
        (Parsed.has(Storage) && !IsForKernel))
      return 0;
    // Memo state belongs to the threads that a construct starts, and nothing may precede `teams`.
    const auto StartsThreads = [](const OpenMPLine &L) {
      return L.isTargetOrTeams() || L.startsWith("parallel");
    };
    const bool IsInTarget = !Lines.empty() && Lines.front().mustComeFirst();
    if ((Parsed.has(AnyMemo | Auto) || IsInTarget || IsForKernel) &&
        llvm::all_of(Lines, StartsThreads))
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
      Out.copy(L.Braces).copy(ArrayRef(L.Line).drop_back());
      const size_t Default = L.findClause("default");
      if (SeeTemporaries && Default && L.word(Default) != "shared")
        for (const field::Id Field : Hoisted)
          Out.code("firstprivate ( " + temporary(Field) + " )");
      Out.copy(L.Line.back());
    }
  }

  void writeItem(const ListItem &Item) {
    if (Item.isName()) {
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
    Out.string(std::string{char(Shape), char(Source), IsImplicit ? '1' : '0'} + Id + " " +
               spell(PP, Line))
        .code(";");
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
    for (const Operand Value : Parsed.Listed)
      writeOperand("( void ) ( double ) (", Value, ") ;");
    Out.code("}").writeElse();
  }
};

} // namespace

std::string spell(const Preprocessor &PP, ArrayRef<Token> Line) {
  std::string Text;
  for (const Token &T : Line.drop_back()) {
    const std::string Spelling = PP.getSpelling(T);
    const bool WouldJoin = !Text.empty() && Text.back() == ':' && Spelling[0] == ':';
    Text += (!Text.empty() && (T.hasLeadingSpace() || WouldJoin) ? " " : "") + Spelling;
  }
  return Text;
}

void writeMarker(Preprocessor &PP, TokenWriter &Out, const ParsedLine &Directive, unsigned Id,
                 const Lookahead &Ahead) {
  MarkerWriter(PP, Out, Directive, Id).write(Ahead);
}

void writeChoice(Preprocessor &PP, TokenWriter &Out, const ParsedLine &Directive, unsigned Id,
                 const Definition &Below) {
  MarkerWriter(PP, Out, Directive, Id).write(Below);
}

} // namespace approx
