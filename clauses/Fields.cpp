#include "Clauses.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace approx {
namespace {

struct FieldInfo {
  const char *Text;
  double Default, Least, Most;
  bool Whole;
};

constexpr FieldInfo Fields[] = {
#define APPROX_FIELD(Name, ...) {__VA_ARGS__},
#include "approx/Fields.def"
};

std::string print(double Value) {
  char Text[32];
  std::snprintf(Text, sizeof Text, "%.10g", Value);
  return Text;
}

} // namespace

Clauses::Clauses() {
  for (unsigned I = 0; I < field::Count; ++I)
    Values[I] = Fields[I].Default;
}

bool Clauses::has(ListKind List) const {
  return std::any_of(Items.begin(), Items.end(),
                     [&](const ListItem &Item) { return Item.List == List; });
}

std::string describeRange(field::Id Field) {
  const FieldInfo &Info = Fields[Field];
  const std::string Start =
      Info.Text + std::string(" must be a ") + (Info.Whole ? "whole number" : "number");
  if (Info.Most > 0x1p60)
    return Start + " of at least " + print(Info.Least);
  return Start + " from " + print(Info.Least) + " to " + print(Info.Most);
}

std::optional<std::string> checkRange(field::Id Field, double Value) {
  if (field::inRange(Field, Value) && (!Fields[Field].Whole || Value == std::floor(Value)))
    return std::nullopt;
  return describeRange(Field) + ", not " + print(Value);
}

std::vector<std::string> techniqueNames(uint32_t Techniques) {
  constexpr std::pair<Technique, const char *> All[] = {
      {Perfo, "perfo"},     {MemoOut, "memo(out)"},   {MemoIn, "memo(in)"},
      {Every, "every"},     {Precision, "precision"}, {FastMath, "math(fast)"},
      {Storage, "storage"}, {Guard, "tolerance"},     {Shield, "exact"},
      {Auto, "auto"}};
  std::vector<std::string> Names;
  for (const auto &[Bit, Name] : All)
    if (Techniques & Bit)
      Names.emplace_back(Name);
  return Names;
}

int32_t visitsNeeded(uint32_t Techniques, double History, double Prediction) {
  if (Techniques & MemoOut)
    return int32_t(std::min(2 * (History + Prediction), 0x1p30));
  // Enough to fill a table and gain from it, or to spread the guard's checks over all threads.
  return Techniques & MemoIn ? 64 : Techniques & (Guard | Every) ? 16 : 1;
}

} // namespace approx
