#include "Numbers.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>
#include <vector>

using namespace llvm;

namespace approx {
namespace {

bool isSeparator(char C) {
  return !isDigit(C) && (isSpace(C) || StringRef(",;:=|()[]{}\"'%").contains(C));
}

bool isSign(char C) { return C == '+' || C == '-'; }

/// Takes a number from the word's front, with Fortran's exponents: 1.0D+03, and 1.0-100.
bool takeNumber(StringRef &Word, double &Value) {
  StringRef Rest = Word.drop_front(Word.starts_with("+"));
  const auto Parse = [&](StringRef Text) {
    const auto [End, Fault] = std::from_chars(Text.begin(), Text.end(), Value);
    if (Fault == std::errc::result_out_of_range)
      Value = std::strtod(std::string(Text.begin(), End).c_str(), nullptr);
    return size_t(End - Text.begin());
  };
  const StringRef Mantissa = Rest.take_front(Parse(Rest));
  Rest = Rest.drop_front(Mantissa.size());
  const bool HasLetter = Rest.size() > 1 && StringRef("DdQq").contains(Rest.front());
  const bool LostLetter = Rest.size() == 4 && isSign(Rest.front()) && Mantissa.contains('.') &&
                          all_of(Rest.drop_front(), isDigit);
  if (!Mantissa.empty() && (HasLetter || LostLetter)) {
    const SmallString<48> Rewritten({Mantissa, "e", Rest.drop_front(HasLetter)});
    const size_t Taken = Parse(Rewritten) - Mantissa.size();
    Rest = Rest.drop_front(Taken ? Taken - LostLetter : 0);
  }
  Word = Rest;
  return !Mantissa.empty();
}

/// Fixed-width columns may run together, as in 1.5-2.5. A date may not.
bool readWord(StringRef Word, function_ref<void(double)> Found) {
  // Fortran prints stars for what does not fit its field.
  if (Word.size() > 2 && Word.front() == '*' && Word.find_first_not_of('*') == StringRef::npos)
    return Found(NAN), true;
  SmallVector<double, 2> Values;
  for (StringRef Rest = Word; !Rest.empty();)
    if (!takeNumber(Rest, Values.emplace_back()) ||
        (!Rest.empty() && !(isSign(Rest.front()) && Word.contains('.'))))
      return false;
  for_each(Values, Found);
  return true;
}

/// Returns the words that are no numbers.
std::string readWords(StringRef Text, function_ref<void(double)> Found) {
  std::string Others;
  while (!(Text = Text.drop_while(isSeparator)).empty()) {
    const StringRef Word = Text.take_until(isSeparator);
    // A sentence may end after a number.
    if (!readWord(Word, Found) &&
        !(Word.size() > 1 && Word.ends_with(".") && readWord(Word.drop_back(), Found)))
      (Others += Others.empty() ? "" : " ") += Word;
    Text = Text.drop_front(Word.size());
  }
  return Others;
}

/// A column such as 0,05 is read as two numbers, as is 0,5. So its other reading is passed over
/// too.
std::string decimalCommasIn(StringRef Text) {
  std::string Readings;
  if (!Text.contains(',') || Text.contains('.') ||
      Text.trim().find_first_of("; \t") == StringRef::npos)
    return Readings;
  for (StringRef Column; !(std::tie(Column, Text) = getToken(Text, "; \t\r\n"), Column).empty();)
    if (const auto [Whole, Fraction] = Column.split(',');
        !Fraction.empty() && !Fraction.contains(',') && isDigit(Fraction.front()) &&
        !Whole.empty() && isDigit(Whole.back()))
      Readings += (" " + Whole + "." + Fraction).str();
  return Readings;
}

/// A line, or a piece of a very long one that ends between two words. False at the file's end.
bool readLine(std::istream &File, std::string &Line) {
  constexpr size_t LongestPiece = 1 << 20;
  Line.clear();
  std::streambuf &Bytes = *File.rdbuf();
  for (int C; (C = Bytes.sbumpc()) != EOF; Line += char(C))
    if (C == '\n' ||
        (Line.size() >= LongestPiece && (isSeparator(char(C)) || Line.size() >= 2 * LongestPiece)))
      return true;
  return !Line.empty();
}

} // namespace

void readNumbers(StringRef Text, const TextSink &Found) {
  if (const std::string Others = readWords(Text, Found.Number) + decimalCommasIn(Text);
      !Others.empty())
    Found.PassedOver(Others);
}

void readTable(std::istream &File, const TextSink &Found) {
  constexpr size_t LongestHeader = 32;
  // A title's date would swamp the table below it. Without a table, such lines are the data.
  std::vector<std::string> Header;
  bool IsAtTop = true;
  const auto EndHeader = [&](bool HasTable) {
    for (const std::string &Line : std::exchange(Header, {}))
      HasTable ? Found.PassedOver(Line) : readNumbers(Line, Found);
    IsAtTop = false;
  };
  for (std::string Line; readLine(File, Line);) {
    StringRef Text = Line;
    Text.consume_front("\xEF\xBB\xBF");
    Text = Text.trim();
    if (Text.empty())
      continue;
    const bool HasWords = IsAtTop && !readWords(Text, [](double) {}).empty();
    if (isComment(Text)) {
      Found.PassedOver(Text);
    } else if (HasWords && Header.size() < LongestHeader) {
      Header.push_back(Text.str());
    } else {
      EndHeader(!HasWords);
      readNumbers(Text, Found);
    }
  }
  EndHeader(false);
}

std::optional<double> differenceOf(StringRef Exact, StringRef Approximate) {
  const std::string Texts[] = {Exact.str(), Approximate.str()};
  char *One = const_cast<char *>(Texts[0].c_str()), *Other = const_cast<char *>(Texts[1].c_str());
  const auto StartsNumber = [](const char *At) { return isDigit(At[isSign(*At)]); };
  double Worst = 0;
  while (*One || *Other) {
    if (StartsNumber(One) && StartsNumber(Other)) {
      const double Own = std::strtod(One, &One), Theirs = std::strtod(Other, &Other);
      Worst = std::max(Worst, Own == Theirs ? 0 : std::fabs((Theirs - Own) / Own));
    } else if (*One++ != *Other++) {
      return std::nullopt;
    }
  }
  return Worst;
}

} // namespace approx
