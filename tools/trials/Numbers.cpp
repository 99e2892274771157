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
bool readWord(StringRef Word, NumberSink Found) {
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

} // namespace

bool readNumbers(StringRef Text, NumberSink Found) {
  bool HasWords = false;
  while (!(Text = Text.drop_while(isSeparator)).empty()) {
    const StringRef Word = Text.take_until(isSeparator);
    // A sentence may end after a number.
    HasWords |= !readWord(Word, Found) &&
                !(Word.size() > 1 && Word.ends_with(".") && readWord(Word.drop_back(), Found));
    Text = Text.drop_front(Word.size());
  }
  return HasWords;
}

void readTable(std::istream &File, NumberSink Found) {
  int Rows = 0;
  std::vector<double> OfHeader;
  for (std::string Line; std::getline(File, Line);) {
    StringRef Text = Line;
    Text.consume_front("\xEF\xBB\xBF");
    Text = Text.ltrim();
    if (Text.empty() || Text.front() == '#' || Text.front() == '!')
      continue;
    if (++Rows == 1) {
      if (!readNumbers(Text, [&](double Value) { OfHeader.push_back(Value); }))
        for_each(std::exchange(OfHeader, {}), Found);
      continue;
    }
    if (!OfHeader.empty() && readNumbers(Text, [](double) {}))
      for_each(OfHeader, Found);
    OfHeader.clear();
    readNumbers(Text, Found);
  }
  for_each(OfHeader, Found);
}

} // namespace approx
