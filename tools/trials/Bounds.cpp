#include "Bounds.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace approx {

Error Bounds::add(StringRef Text) {
  const size_t Equals = Text.rfind('=');
  StringRef Number = Text.substr(Equals + 1);
  Bound Own = {0, false, Number.str()};
  Own.IsAbsolute = Number.consume_front("abs:");
  const double Scale = !Own.IsAbsolute && Number.consume_back("%") ? 0.01 : 1;
  if (Number.getAsDouble(Own.Limit) || !(Own.Limit >= 0) || Equals == 0)
    return createStringError(
        "--max-error takes a number such as 0.1% or 1e-3, not '" + Text +
        "'; abs:1e-6 is an absolute bound, and NAME=1% one for a single output");
  Own.Limit *= Scale;
  (Equals == StringRef::npos ? General : ByName[Text.take_front(Equals).str()]) = Own;
  return Error::success();
}

bool covers(StringRef Name, StringRef Output) {
  return Output.consume_front(Name) && (Output.empty() || Output.front() == '.');
}

const Bound &Bounds::of(StringRef Output) const {
  // A field's name sorts after its array's.
  for (const auto &[Name, Own] : reverse(ByName))
    if (covers(Name, Output))
      return Own;
  return General;
}

double Bounds::errorOf(StringRef Output, const Errors &Found) const {
  return Found[of(Output).IsAbsolute ? Absolute : Judged];
}

double Bounds::scaled(StringRef Output, const Errors &Found) const {
  const double Error = errorOf(Output, Found), Limit = of(Output).Limit;
  if (Limit == main().Limit)
    return Error;
  if (Limit > 0 && main().Limit > 0)
    return std::isinf(Limit) ? 0 : Error / Limit * main().Limit;
  return Error <= Limit ? 0 : main().Limit + Error;
}

double Bounds::worst(const ErrorsByOutput &Found) const {
  double Worst = 0;
  for (const auto &[Name, Own] : Found)
    Worst = std::max(Worst, scaled(Name, Own));
  return Worst;
}

std::string Bounds::show(double Scaled) const {
  return main().IsAbsolute ? formatv("{0}", format("%.3g", Scaled)).str() : percent(Scaled);
}

std::string Bounds::describe() const {
  std::string Text = General.Text;
  for (const auto &[Name, Own] : ByName)
    Text += (Text.empty() ? "" : ", and ") + Own.Text + " for '" + Name + "'";
  return Text;
}

std::string percent(double Fraction) { return formatv("{0}", format("%.3g%%", 100 * Fraction)); }

} // namespace approx
