#include "Config.h"

#include "Messages.h"

#include <cerrno>
#include <charconv>
#include <cstring>

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include "Toml.h"

namespace approx::host {
namespace {

constexpr size_t MaxConfigSize = size_t(1) << 20;
constexpr size_t MostDotsInLine = 1000;
constexpr int64_t ConfigVersion = 1;

double parseNumber(const std::string &Origin, const std::string &Text, field::Id Field) {
  double Value = 0;
  const char *End = Text.data() + Text.size();
  const auto [Stop, Error] = std::from_chars(Text.data(), End, Value);
  if (Error != std::errc() || Stop != End)
    stop(Origin + ": " + describeRange(Field) + ", not '" + Text + "'");
  if (const auto Fault = checkRange(Field, Value))
    stop(Origin + ": " + *Fault);
  return Value;
}

std::string readWholeFile(const std::string &Path) {
  std::string Text(MaxConfigSize + 1, '\0');
  std::FILE *File = std::fopen(Path.c_str(), "rb");
  if (File)
    Text.resize(std::fread(Text.data(), 1, Text.size(), File));
  if (!File || std::ferror(File))
    stop("cannot read the configuration '" + Path + "': " + std::strerror(errno));
  std::fclose(File);
  if (Text.size() > MaxConfigSize)
    stop(Path + ": a configuration holds at most 1 MiB");
  return Text;
}

} // namespace

Override parseOverride(std::string Origin, std::string Text) {
  Override Result = {std::move(Origin), std::move(Text), {}};
  const Spellings Tokens = tokenize(Result.Text);
  if (Tokens == Spellings{"off"})
    return Result;

  const auto Parsed = parseClauses(Tokens);
  if (const auto *Error = std::get_if<SyntaxError>(&Parsed))
    stop(Result.Origin + ": " + Error->Message);
  Clauses &C = Result.Parsed = std::get<Clauses>(Parsed);
  if (C.Label || C.Operands[field::Condition] || !C.Items.empty())
    stop(Result.Origin + ": 'label', 'if' and the lists stay as the source has them");
  for (unsigned Field = 0; Field < field::Count; ++Field) {
    std::string Number;
    for (size_t I = C.Operands[Field].Begin; I < C.Operands[Field].End; ++I) {
      // Signs are tokens of their own. Any other two tokens must not run into one number.
      const bool Joins = Number.empty() || std::strchr("+-", Number.back()) || Tokens[I] == "+" ||
                         Tokens[I] == "-";
      Number += (Joins ? "" : " ") + Tokens[I];
    }
    if (!Number.empty())
      C.Values[Field] = parseNumber(Result.Origin, Number, field::Id(Field));
  }
  readEnvironment(C.FromEnvironment, C.Values.data());
  return Result;
}

std::map<std::string, Override> readConfigFile(const std::string &Path) {
  return parseConfig(Path, readWholeFile(Path));
}

std::map<std::string, Override> parseConfig(const std::string &Path, std::string_view Text) {
  // toml++ recurses once for each dot of a key.
  size_t Row = 1, Dots = 0;
  for (const char C : Text) {
    Row += C == '\n';
    Dots = C == '\n' ? 0 : Dots + (C == '.');
    if (Dots > MostDotsInLine)
      stop(Path + ":" + std::to_string(Row) + ": a line holds at most " +
           std::to_string(MostDotsInLine) + " dots");
  }
  const toml::parse_result Document = toml::parse(Text);
  const auto Line = [&](const toml::source_region &Source) {
    return Path + ":" + std::to_string(Source.begin.line) + ": ";
  };
  if (!Document)
    stop(Line(Document.error().source()) + std::string(Document.error().description()));

  std::map<std::string, Override> Overrides;
  for (const auto &[Key, Value] : Document.table()) {
    const std::string Label(Key.str());
    const std::string Origin = Line(Key.source()) + "label '" + Label + "'";
    if (Label == "version" && Value.is_integer()) {
      if (Value.value<int64_t>() != ConfigVersion)
        stop(Line(Key.source()) + "this release reads configurations of version 1 only");
    } else if (Value.is_string()) {
      Overrides.emplace(Label, parseOverride(Origin, Value.as_string()->get()));
    } else {
      stop(Origin + ": the value must be a string, such as \"perfo(large:4)\" or \"off\"" +
           (Value.is_table() ? "; a label with a dot in it needs quotes" : ""));
    }
  }
  return Overrides;
}

void checkCompiledIn(const Override &Wanted, const Descriptor &Compiled, const std::string &Where) {
  const auto Refuse = [&](const std::string &What) {
    stop(Wanted.Origin + ": " + What + " is not compiled into the region at " + Where);
  };
  const Clauses &C = Wanted.Parsed;
  for (const std::string &Name : techniqueNames(C.Techniques & ~Compiled.Techniques))
    Refuse("'" + Name + "'");
  const auto Format = C.choice<FloatFormat>(field::Format);
  if (C.has(Precision) && !(Compiled.Formats & bitOf(Format)))
    Refuse(Format < FloatFormat::DoubleDouble
               ? "that precision"
               : std::string("that precision, which needs -fapprox-reference=") +
                     FormatNames[int(Format)] + ",");
  if (C.has(Storage) && !(Compiled.StorageFormats & bitOf(C.choice<FloatFormat>(field::StoredAs))))
    Refuse("that storage format");
  if (C.has(Perfo) && C.choice<FillKind>(field::Fill) < Compiled.LeastFill)
    Refuse("perforation without a fill, which would leave stale values,");
  if (C.choice<FillKind>(field::Fill) > Compiled.Fill)
    Refuse("that fill");
  if (C.has(MemoOut) && C.Values[field::History] > Compiled.History)
    Refuse("a history of more than " + std::to_string(Compiled.History));
  if (C.has(MemoIn) && C.Values[field::TableSize] > Compiled.TableSize)
    Refuse("a table of more than " + std::to_string(Compiled.TableSize));
}

uint32_t readEnvironment(uint32_t Wanted, double *Values) {
  constexpr std::pair<const char *, field::Id> Variables[] = {
      {"HISTORY_SIZE", field::History}, {"PREDICTION_SIZE", field::Prediction},
      {"TABLE_SIZE", field::TableSize}, {"THRESHOLD", field::Threshold},
      {"PERFO_STEP", field::Stride},    {"PERFO_RATE", field::Rate}};
  uint32_t Found = 0;
  for (const auto &[Name, Field] : Variables) {
    const std::string Text = Wanted >> Field & 1 ? environment(Name) : "";
    if (Text.empty())
      continue;
    Values[Field] = parseNumber(Name, Text, Field);
    Found |= 1U << Field;
  }
  return Found;
}

} // namespace approx::host
