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
#define APPROX_FIELD(Name, Type, Readers, Text, Default, Least, Most)                              \
  {Text, Default, Least, double(Most), !std::is_floating_point_v<Type>},
#include "approx/Techniques.def"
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
#define APPROX_TECHNIQUE(Name, Clause) {Name, Clause},
#include "approx/Techniques.def"
  };
  std::vector<std::string> Names;
  for (const auto &[Bit, Name] : All)
    if (Techniques & Bit)
      Names.emplace_back(Name);
  return Names;
}

} // namespace approx
