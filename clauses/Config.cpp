#include "Config.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <utility>

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include "Toml.h"

namespace approx {
namespace {

constexpr size_t MostDotsInLine = 1000;
constexpr int64_t ConfigVersion = 1;

Fault parseNumber(const std::string &Origin, const std::string &Text, field::Id Field,
                  double &Value) {
  const char *End = Text.data() + Text.size();
  const auto [Stop, Error] = std::from_chars(Text.data(), End, Value);
  if (Error != std::errc() || Stop != End)
    return Origin + ": " + describeRange(Field) + ", not '" + Text + "'";
  if (const Fault OutOfRange = checkRange(Field, Value))
    return Origin + ": " + *OutOfRange;
  return std::nullopt;
}

} // namespace

std::string withoutSpaces(std::string Text) {
  Text.erase(std::remove(Text.begin(), Text.end(), ' '), Text.end());
  return Text;
}

Fault parseOverride(std::string Origin, std::string Text, Override &Result,
                    const std::string &Folder) {
  Result = {std::move(Origin), std::move(Text), {}};
  const Spellings Tokens = tokenize(Result.Text);
  if (Tokens == Spellings{"off"})
    return std::nullopt;

  const auto Parsed = parseClauses(Tokens);
  if (const auto *Error = std::get_if<SyntaxError>(&Parsed))
    return Result.Origin + ": " + Error->Message;
  Clauses &C = Result.Parsed = std::get<Clauses>(Parsed);
  const auto IsFixed = [](const ListItem &Item) { return Item.List < ListKind::Wide; };
  if (C.Label || C.Operands[field::Condition] ||
      std::any_of(C.Items.begin(), C.Items.end(), IsFixed))
    return Result.Origin + ": 'label', 'if' and the lists stay as the source has them";
  if (C.Variable)
    return Result.Origin + ": a configuration gives one of the listed values, as in 'choice(64)'";
  Result.Selected = textOf(C.Selected, Tokens);
  if (const std::string Name = fromLiteral(textOf(C.ModelFile, Tokens)); !Name.empty())
    if (const Fault Failed = Result.Model.read(std::filesystem::path(Folder) / Name))
      return Result.Origin + ": " + *Failed;
  for (const ListItem &Item : C.Items) {
    const std::string Name = textOf(Item.Base, Tokens);
    if (Item.List == ListKind::Wide)
      Result.Wide.push_back(Name);
    else if (!Result.Arrays.emplace(Name, Item.Format).second)
      return Result.Origin + ": 'storage' names '" + Name + "' twice";
  }
  for (unsigned Field = 0; Field < field::Count; ++Field) {
    std::string Number;
    for (size_t I = C.Operands[Field].Begin; I < C.Operands[Field].End; ++I) {
      // Signs are tokens of their own. Any other two tokens must not run into one number.
      const bool Joins = Number.empty() || std::strchr("+-", Number.back()) || Tokens[I] == "+" ||
                         Tokens[I] == "-";
      Number += (Joins ? "" : " ") + Tokens[I];
    }
    if (Number.empty())
      continue;
    if (Fault Failed = parseNumber(Result.Origin, Number, field::Id(Field), C.Values[Field]))
      return Failed;
  }
  field::Set Unnumbered = C.FromEnvironment;
  return readEnvironment(Unnumbered, C.Values.data());
}

Fault readConfigFile(const std::string &Path, Configuration &Into) {
  std::string Text;
  const Fault Failed = readSmallFile(Path, "configuration", Text);
  return Failed ? Failed : parseConfig(Path, Text, Into);
}

Fault parseConfig(const std::string &Path, std::string_view Text, Configuration &Into) {
  // toml++ recurses once for each dot of a key.
  size_t Row = 1, Dots = 0;
  for (const char C : Text) {
    Row += C == '\n';
    Dots = C == '\n' ? 0 : Dots + (C == '.');
    if (Dots > MostDotsInLine)
      return Path + ":" + std::to_string(Row) + ": a line holds at most " +
             std::to_string(MostDotsInLine) + " dots";
  }
  const toml::parse_result Document = toml::parse(Text);
  const auto Line = [&](const toml::source_region &Source) {
    return Path + ":" + std::to_string(Source.begin.line) + ": ";
  };
  if (!Document)
    return Line(Document.error().source()) + std::string(Document.error().description());

  for (const auto &[Key, Value] : Document.table()) {
    const std::string Label(Key.str());
    const std::string Origin = Line(Key.source()) + "label '" + Label + "'";
    if (Label == "version" && Value.is_integer()) {
      if (Value.value<int64_t>() != ConfigVersion)
        return Line(Key.source()) + "this release reads configurations of version 1 only";
    } else if (Value.is_string()) {
      if (Fault Failed = parseOverride(Origin, Value.as_string()->get(), Into[Label],
                                       std::filesystem::path(Path).parent_path()))
        return Failed;
    } else {
      return Origin + ": the value must be a string, such as \"perfo(large:4)\" or \"off\"" +
             (Value.is_table() ? "; a label with a dot in it needs quotes" : "");
    }
  }
  return std::nullopt;
}

Fault checkOffered(const Override &Wanted, const Descriptor &Offered, const std::string &Where) {
  const auto Refuse = [&](const std::string &What) {
    return Wanted.Origin + ": " + What + " is not compiled into the region at " + Where;
  };
  const Clauses &C = Wanted.Parsed;
  for (const std::string &Name : techniqueNames(C.Techniques & ~Offered.Techniques))
    return Refuse("'" + Name + "'");
  const auto Format = C.choice<FloatFormat>(field::Format);
  if (C.has(Precision) && !(Offered.Formats & bitOf(Format)))
    return Refuse(isNarrow(Format)
                      ? "that precision"
                      : std::string("that precision, which needs -fapprox-reference=") +
                            FormatNames[int(Format)] + ",");
  if (C.has(Storage) && !(Offered.StorageFormats & bitOf(C.choice<FloatFormat>(field::StoredAs))))
    return Refuse("that storage format");
  if (C.has(Perfo) && C.choice<FillKind>(field::Fill) < Offered.LeastFill)
    return Refuse("perforation without a fill, which would leave stale values,");
  if (C.choice<FillKind>(field::Fill) > Offered.Fill)
    return Refuse("that fill");
  if (C.has(MemoOut) && C.Values[field::History] > Offered.History)
    return Refuse("a history of more than " + std::to_string(Offered.History));
  if (C.has(MemoIn) && C.Values[field::TableSize] > Offered.TableSize)
    return Refuse("a table of more than " + std::to_string(Offered.TableSize));
  for (const auto &[Field, Trait] : {std::pair(field::Teams, Descriptor::HasOpenTeams),
                                     {field::Threads, Descriptor::HasOpenThreads}})
    if (C.Values[Field] != 0 && !(Offered.Traits & Trait))
      return Wanted.Origin + ": the source at " + Where + " sets the number of " +
             (Field == field::Teams ? "teams" : "threads") + " itself; give 0 for it";
  return std::nullopt;
}

Fault findValue(const std::string &Wanted, const ValueList &Listed, double &Index) {
  const std::string Digits = Wanted == "true" ? "1" : Wanted == "false" ? "0" : Wanted;
  const auto NumberOf = [](const std::string &Text) {
    double Number = 0;
    const auto [Stop, Error] = std::from_chars(Text.data(), Text.data() + Text.size(), Number);
    return Error == std::errc() && !*Stop ? Number : __builtin_nan("");
  };
  // The source may have written the number as a float.
  const double Number = NumberOf(Digits);
  for (const double Same : {Number, double(float(Number))})
    for (size_t I = 0; I < Listed.size(); ++I)
      if (Listed[I].second == Wanted ||
          ((Same == Number || Listed[I].second.back() == 'f') && NumberOf(Listed[I].first) == Same))
        return Index = double(I), std::nullopt;
  std::string All;
  for (const auto &[Own, Spelling] : Listed)
    All += (All.empty() ? "" : ", ") + Spelling;
  return "'" + Wanted + "' is not among the values of the choice, which are " + All;
}

Fault readEnvironment(field::Set &Fields, double *Values) {
  constexpr std::pair<const char *, field::Id> Variables[] = {
      {"HISTORY_SIZE", field::History}, {"PREDICTION_SIZE", field::Prediction},
      {"TABLE_SIZE", field::TableSize}, {"THRESHOLD", field::Threshold},
      {"PERFO_STEP", field::Stride},    {"PERFO_RATE", field::Rate}};
  const field::Set Wanted = std::exchange(Fields, 0);
  for (const auto &[Name, Field] : Variables) {
    const char *Text = Wanted >> Field & 1 ? std::getenv(Name) : nullptr;
    if (!Text || !*Text)
      continue;
    if (Fault Failed = parseNumber(Name, Text, Field, Values[Field]))
      return Failed;
    Fields |= 1U << Field;
  }
  return std::nullopt;
}

} // namespace approx
