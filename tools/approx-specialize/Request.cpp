#include "Request.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace approx::specializer {
namespace {

struct RegionText {
  uint64_t Identity, Variable;
  bool Counts, IsLeftOut;
  std::vector<std::string> Wide;
  std::vector<double> Values;
  std::string Network;
};

struct ArrayText {
  std::vector<int64_t> Path;
  int Format;
};

// NOLINTBEGIN(readability-identifier-naming)
bool fromJSON(const json::Value &Text, RegionText &Into, json::Path At) {
  json::ObjectMapper Read(Text, At);
  return Read && Read.map("identity", Into.Identity) && Read.map("variable", Into.Variable) &&
         Read.map("counts", Into.Counts) && Read.map("left_out", Into.IsLeftOut) &&
         Read.map("wide", Into.Wide) && Read.map("values", Into.Values) &&
         Read.mapOptional("network", Into.Network) &&
         (Into.Values.empty() || Into.Values.size() == field::Count);
}

bool fromJSON(const json::Value &Text, ArrayText &Into, json::Path At) {
  json::ObjectMapper Read(Text, At);
  return Read && Read.map("path", Into.Path) && Read.map("format", Into.Format) &&
         isNarrow(FloatFormat(Into.Format));
}
// NOLINTEND(readability-identifier-naming)

} // namespace

Expected<Request> Request::parse(StringRef Json) {
  Expected<json::Value> Text = json::parse(Json);
  if (!Text)
    return Text.takeError();
  json::Path::Root Root("request");
  json::ObjectMapper Read(*Text, Root);
  Request Asked;
  Choices &Chosen = Asked.Code.Chosen.emplace();
  uint64_t Surrounding = 0;
  std::vector<RegionText> Regions;
  std::vector<ArrayText> Arrays;
  if (!Read || !Read.map("kernel", Asked.Kernel) || !Read.map("surrounding", Surrounding) ||
      !Read.map("walks", Asked.Code.Walks) || !Read.map("checks", Chosen.Checks) ||
      !Read.map("idles", Chosen.Idles) || !Read.map("regions", Regions) ||
      !Read.map("arrays", Arrays))
    return Root.getError();

  Asked.Code.Surrounding = Surrounding;
  for (const RegionText &Region : Regions) {
    RegionChoice &Choice = Chosen.OfRegions[Region.Identity] = {
        std::nullopt,  field::Set(Region.Variable), Region.Counts, Region.IsLeftOut, Region.Wide,
        Region.Network};
    if (!Region.Values.empty())
      copy(Region.Values, Choice.Values.emplace().begin());
  }
  for (const ArrayText &Array : Arrays)
    Asked.Formats[Array.Path] = FloatFormat(Array.Format);
  return Asked;
}

} // namespace approx::specializer
