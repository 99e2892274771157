// Recursive descent over spellings. Every step returns false once an error is recorded.
#include "Clauses.h"

#include <algorithm>
#include <set>

namespace approx {
namespace {

struct Keyword {
  std::string_view Name;
  int Value;

  template <class Enum>
  constexpr Keyword(std::string_view Name, Enum Value) : Name(Name), Value(int(Value)) {}
};

const std::vector<Keyword> &levels() {
  static const std::vector<Keyword> Levels = {{"thread", VoteLevel::Thread},
                                              {"warp", VoteLevel::Warp},
                                              {"team", VoteLevel::Team},
                                              {"block", VoteLevel::Team}};
  return Levels;
}

class Parser {
public:
  explicit Parser(const Spellings &Tokens) : Tokens(Tokens) {}

  std::variant<Clauses, SyntaxError> run() {
    while (At < Tokens.size()) {
      if (!clause())
        return Error;
      accept(",");
    }
    if (!finish())
      return Error;
    return Parsed;
  }

private:
  struct Rule {
    std::string_view Name;
    bool (Parser::*Arguments)();
    /// The techniques of which one must accompany the clause, and what to call them.
    uint32_t Needs = 0;
    const char *NeedsText = "";
  };
  static const std::vector<Rule> &rules();

  const Spellings &Tokens;
  size_t At = 0;
  Clauses Parsed;
  SyntaxError Error;
  std::vector<std::pair<const Rule *, size_t>> Seen;
  std::set<std::string_view> SeenOnce;

  std::string_view peek() const { return At < Tokens.size() ? Tokens[At] : std::string_view(); }
  std::string_view clauseName() const { return Seen.back().first->Name; }
  static std::string quote(std::string_view Word) { return "'" + std::string(Word) + "'"; }

  bool fail(std::string Message, std::string Replacement = "") {
    Error = {At, std::move(Message), std::move(Replacement)};
    return false;
  }

  bool failUnknown(const std::string &Message, const std::vector<std::string_view> &Names) {
    const std::string Nearest = nearestSpelling(peek(), Names);
    return fail(Nearest.empty() ? Message : Message + "; did you mean " + quote(Nearest) + "?",
                Nearest);
  }

  bool accept(std::string_view Spelling) {
    const bool Found = peek() == Spelling;
    At += Found;
    return Found;
  }

  bool expect(std::string_view Spelling) {
    return accept(Spelling) ||
           fail("expected " + quote(Spelling) + " in the " + quote(clauseName()) + " clause");
  }

  bool once(std::string_view Name) {
    return SeenOnce.insert(Name).second ||
           fail("a directive takes only one " + quote(Name) + " clause");
  }

  bool clause() {
    const std::string_view Name = peek();
    for (const char *Other : {"ml", "petrubate", "declare"})
      if (Name == Other)
        return fail(quote(Name == "declare" ? "declare tensor" : Name) + " is not supported");
    const auto Found =
        std::find_if(rules().begin(), rules().end(), [&](const Rule &R) { return R.Name == Name; });
    if (Found == rules().end()) {
      std::vector<std::string_view> Names;
      for (const Rule &R : rules())
        Names.push_back(R.Name);
      return failUnknown("unknown clause " + quote(Name), Names);
    }
    if (Found->Arguments != &Parser::list && Found->Arguments != &Parser::storage &&
        Found->Arguments != &Parser::choice && !once(Found->Name))
      return false;
    Seen.emplace_back(&*Found, At++);
    if (!Found->Arguments)
      return use(Name == "auto" ? Auto : Shield);
    return expect("(") && (this->*Found->Arguments)() && expect(")");
  }

  bool keyword(const std::vector<Keyword> &Choices, double &Value) {
    std::vector<std::string_view> Names;
    std::string Listed;
    for (const Keyword &Choice : Choices) {
      if (accept(Choice.Name)) {
        Value = Choice.Value;
        return true;
      }
      Names.push_back(Choice.Name);
      Listed += (Listed.empty()               ? ""
                 : &Choice == &Choices.back() ? " or "
                                              : ", ") +
                quote(Choice.Name);
    }
    return failUnknown("expected " + Listed + " in the " + quote(clauseName()) + " clause", Names);
  }

  /// Reads to the next `,`, `:` or closing bracket that belongs to no inner expression.
  Operand balanced() {
    const size_t Begin = At;
    for (size_t Depth = 0, Conditionals = 0; At < Tokens.size(); ++At) {
      const std::string_view Token = peek();
      if (Token == "(" || Token == "[" || Token == "{") {
        ++Depth;
      } else if (Token == ")" || Token == "]" || Token == "}") {
        if (Depth-- == 0)
          break;
      } else if (Depth == 0) {
        if (Token == "," || Token == ";" || (Token == ":" && Conditionals-- == 0))
          break;
        Conditionals += Token == "?";
      }
    }
    return {Begin, At};
  }

  bool expression(Operand &Into) {
    Into = balanced();
    return Into || fail("expected an expression in the " + quote(clauseName()) + " clause");
  }

  bool number(field::Id Field) { return expression(Parsed.Operands[Field]); }
  bool nextNumber(field::Id Field) { return expect(":") && number(Field); }

  bool use(uint32_t Technique) {
    Parsed.Techniques |= Technique;
    return true;
  }

  bool perfo() {
    if (!keyword({{"small", PerfoKind::Small},
                  {"large", PerfoKind::Large},
                  {"init", PerfoKind::Init},
                  {"fini", PerfoKind::Fini},
                  {"rand", PerfoKind::Rand},
                  {"ini", PerfoKind::Init},
                  {"sinit", PerfoKind::Init},
                  {"sfinal", PerfoKind::Fini}},
                 Parsed.Values[field::Perforation]))
      return false;
    const bool Steps = Parsed.choice<PerfoKind>(field::Perforation) <= PerfoKind::Large;
    return use(Perfo) && nextNumber(Steps ? field::Stride : field::Rate);
  }

  bool memo() {
    double Kind = 0;
    if (!keyword({{"in", MemoIn}, {"out", MemoOut}, {"table", MemoTable}, {"model", MemoModel}},
                 Kind))
      return false;
    use(uint32_t(Kind));
    if (Parsed.has(MemoTable))
      return nextNumber(field::Accuracy);
    if (Parsed.has(MemoModel))
      return expect(":") && modelFile();
    const bool HasArguments = accept(":");
    const bool NamesLevel = HasArguments && At + 1 < Tokens.size() && Tokens[At + 1] == ")" &&
                            std::any_of(levels().begin(), levels().end(),
                                        [&](const Keyword &K) { return K.Name == peek(); });
    if (!HasArguments || NamesLevel) {
      Parsed.FromEnvironment =
          1U << field::Threshold |
          (Parsed.has(MemoIn) ? 1U << field::TableSize
                              : 1U << field::History | 1U << field::Prediction);
      return !NamesLevel || (once("level") && level());
    }
    if (Parsed.has(MemoOut))
      return number(field::History) && nextNumber(field::Prediction) &&
             nextNumber(field::Threshold);
    return number(field::TableSize) && nextNumber(field::Threshold) &&
           (!accept(":") || number(field::Tables));
  }

  bool isString() const {
    return peek().size() >= 2 && peek().front() == '"' && peek().back() == '"';
  }

  bool modelFile() {
    if (!isString())
      return fail("expected the model's file, as a string literal");
    Parsed.ModelFile = {At, At + 1};
    ++At;
    return true;
  }

  bool choice() {
    Operand First;
    if (!use(Selection) || !expression(First))
      return false;
    const bool IsList = accept(":");
    Operand &Into = IsList ? Parsed.Variable : Parsed.Selected;
    if (Into || (IsList && First.End != First.Begin + 1)) {
      At = First.Begin;
      return fail(Into ? "a directive takes one 'choice' with a list, and one with a value"
                       : "'choice' takes the name of a variable");
    }
    Into = First;
    for (bool More = IsList; More; More = accept(","))
      if (Parsed.Listed.size() == MostValues)
        return fail("'choice' lists at most " + std::to_string(MostValues) + " values");
      else if (!expression(Parsed.Listed.emplace_back()))
        return false;
    return true;
  }

  bool launch() { return use(LaunchShape) && number(field::Teams) && nextNumber(field::Threads); }

  bool format(FormatSet Allowed, field::Id Field) {
    std::vector<Keyword> Choices;
    for (const FloatFormat Format : AllFormats)
      if (Allowed & bitOf(Format))
        Choices.emplace_back(FormatNames[int(Format)], Format);
    return keyword(Choices, Parsed.Values[Field]);
  }

  bool precision() { return use(Precision) && format(EveryFormat, field::Format); }

  /// A configuration need give no list.
  bool storage() {
    const bool IsRepeated = Parsed.has(Storage), OthersHaveLists = Parsed.has(ListKind::Storage);
    if (!use(Storage) || !format(EveryNarrowFormat, field::StoredAs))
      return false;
    if (IsRepeated && (!OthersHaveLists || peek() != ":"))
      return fail("a directive takes only one 'storage' clause, unless each lists its arrays");
    return !accept(":") || list();
  }

  bool only() { return keyword({{"kernels", 1}}, Parsed.Values[field::OnlyKernels]); }

  bool math() {
    double Unused = 0;
    return use(FastMath) && keyword({{"fast", 0}}, Unused);
  }

  bool fill() {
    Parsed.HasFill = true;
    return keyword({{"none", FillKind::None},
                    {"zero", FillKind::Zero},
                    {"nearest", FillKind::Nearest},
                    {"linear", FillKind::Linear}},
                   Parsed.Values[field::Fill]);
  }

  bool level() { return keyword(levels(), Parsed.Values[field::Level]); }
  bool every() { return use(Every) && number(field::Period); }
  bool idle() {
    if (!Parsed.has(Memo))
      Parsed.Values[field::Threshold] = 0;
    return use(Idle) && number(field::Period) && (!accept(":") || number(field::Threshold));
  }
  bool tolerance() { return use(Guard) && number(field::Tolerance); }
  bool grain() { return number(field::Grain); }
  bool condition() { return number(field::Condition); }

  bool label() {
    Parsed.Label.Begin = At;
    while (isString())
      ++At;
    Parsed.Label.End = At;
    return Parsed.Label ||
           fail("a label must be a string literal; run-time labels are not supported");
  }

  /// The `[` that matches the last token of `Item`, or its beginning.
  size_t lastSubscript(Operand Item) const {
    size_t Open = Item.End - 1;
    if (Tokens[Open] != "]")
      return Item.Begin;
    for (int Depth = 1; Depth && Open > Item.Begin;) {
      --Open;
      Depth += (Tokens[Open] == "]") - (Tokens[Open] == "[");
    }
    return Open;
  }

  bool section(ListItem &Item) {
    const size_t End = Item.Base.End, Open = lastSubscript(Item.Base);
    for (At = Item.Base.Begin; At < End; ++At) {
      const size_t Bracket = At;
      if (!accept("["))
        continue;
      const Operand Start = balanced();
      if (!accept(":"))
        continue;
      if (Bracket != Open || Open == Item.Base.Begin)
        return --At, fail("only the last subscript of an item can be a section");
      Item.Base.End = Open;
      Item.Start = Start;
      return expression(Item.Length) && (!accept(":") || expression(Item.Stride)) && expect("]");
    }
    At = End;
    return true;
  }

  bool list() {
    const std::string_view Name = clauseName();
    do {
      ListItem Item = {};
      Item.List = Name == "in"        ? ListKind::In
                  : Name == "out"     ? ListKind::Out
                  : Name == "inout"   ? ListKind::InOut
                  : Name == "rescale" ? ListKind::Rescale
                  : Name == "storage" ? ListKind::Storage
                  : Name == "wide"    ? ListKind::Wide
                                      : ListKind::Keep;
      if (!expression(Item.Base) || !section(Item))
        return false;
      Item.Format = Parsed.choice<FloatFormat>(field::StoredAs);
      if (Item.isName() && At != Item.Base.Begin + 1)
        return At = Item.Base.Begin, fail(quote(Name) + " takes the names of variables");
      if (Parsed.Items.size() == MaxScalars)
        return fail("a region's lists hold at most " + std::to_string(MaxScalars) + " scalars");
      Parsed.Items.push_back(Item);
    } while (accept(","));
    return true;
  }

  bool suitsAuto(const Rule &Clause) const {
    if (Clause.Name == "fill")
      return Parsed.choice<FillKind>(field::Fill) == FillKind::None;
    return Clause.Name == "auto" || Clause.Arguments == &Parser::label ||
           Clause.Arguments == &Parser::condition || Clause.Arguments == &Parser::list;
  }

  bool finish() {
    for (const auto &[Clause, Token] : Seen) {
      At = Token;
      if (Parsed.has(Shield) && Clause->Name != "exact")
        return fail("'exact' takes no other clause");
      if (Parsed.has(Selection) && Clause->Name != "choice" && Clause->Name != "label" &&
          Clause->Name != "if")
        return fail("'choice' goes only with 'label' and 'if'");
      if (Parsed.has(Auto) && !suitsAuto(*Clause))
        return fail("'auto' takes only 'label', 'if', 'fill(none)' and lists; a configuration "
                    "gives the rest");
      if (Clause->Needs && !Parsed.has(Clause->Needs | Auto))
        return fail(quote(Clause->Name) + " needs " + Clause->NeedsText + " on the same directive");
      if (Clause->Name == "idle" && Parsed.has(Perfo | AnyMemo | Every | Guard))
        return fail("of the other techniques, 'idle' goes only with 'precision', 'math', 'launch' "
                    "and 'storage'");
      if (Clause->Name == "tolerance" && Parsed.has(Every))
        return fail("'tolerance' cannot guard 'every'");
      if (Clause->Name == "tolerance" && Parsed.has(Perfo) &&
          Parsed.choice<FillKind>(field::Fill) == FillKind::None)
        return fail("'tolerance' can guard 'perfo' only with a 'fill' that rebuilds the outputs");
    }
    At = 0;
    if (!Parsed.Techniques)
      return fail("expected a technique: 'perfo', 'memo', 'every', 'idle', 'precision', 'math', "
                  "'storage', 'choice', 'launch' or 'auto'");
    const VoteLevel Level = Parsed.choice<VoteLevel>(field::Level);
    Parsed.Values[field::Grain] = Level == VoteLevel::Team   ? 256
                                  : Level == VoteLevel::Warp ? 32
                                                             : 1;
    Parsed.Values[field::Techniques] = Parsed.Techniques & ~Auto;
    return true;
  }
};

const std::vector<Parser::Rule> &Parser::rules() {
  static const std::vector<Rule> Rules = {
      {"perfo", &Parser::perfo},
      {"memo", &Parser::memo},
      {"every", &Parser::every},
      {"idle", &Parser::idle},
      {"precision", &Parser::precision},
      {"math", &Parser::math},
      {"storage", &Parser::storage},
      {"choice", &Parser::choice},
      {"launch", &Parser::launch},
      {"exact", nullptr},
      {"auto", nullptr},
      {"label", &Parser::label},
      {"if", &Parser::condition},
      {"level", &Parser::level},
      {"in", &Parser::list},
      {"out", &Parser::list},
      {"inout", &Parser::list},
      {"grain", &Parser::grain, Perfo, "'perfo'"},
      {"fill", &Parser::fill, Perfo, "'perfo'"},
      {"rescale", &Parser::list, Perfo, "'perfo'"},
      {"keep", &Parser::list, Precision, "'precision'"},
      {"wide", &Parser::list, Precision, "'precision'"},
      {"only", &Parser::only, Arithmetic, "'precision' or 'math'"},
      {"tolerance", &Parser::tolerance, Perfo | AnyMemo | Arithmetic | Every, "a technique"},
  };
  return Rules;
}

} // namespace

std::variant<Clauses, SyntaxError> parseClauses(const Spellings &Tokens) {
  return Parser(Tokens).run();
}

} // namespace approx
