#include "Reports.h"

#include "Outputs.h"

using namespace llvm;

namespace approx {

bool fromJSON(const json::Value &From, RegionReport &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  if (const json::Object *Offers = Fields ? From.getAsObject()->getObject("offers") : nullptr)
    Into.Offers = *Offers;
  if (const json::Object *Arrays =
          Fields ? From.getAsObject()->getObject("widened_arrays") : nullptr)
    for (const auto &[Name, Causes] : *Arrays)
      if (Causes.getAsObject() && !Causes.getAsObject()->empty())
        Into.WidenedArrays[Name.str()] = Causes.getAsObject()->begin()->first.str();
  // A program of an earlier release reports only the first five.
  return Fields && Fields.map("label", Into.Label) && Fields.map("location", Into.Location) &&
         Fields.map("clauses", Into.Clauses) && Fields.map("visits", Into.Visits) &&
         Fields.map("approximated", Into.Approximated) &&
         Fields.mapOptional("launches", Into.Launches) &&
         Fields.mapOptional("seconds", Into.Seconds) &&
         Fields.mapOptional("widened_by", Into.WidenedBy);
}

json::Value toJSON(const RegionReport &Region) {
  json::Object WidenedBy, WidenedArrays;
  for (const auto &[Name, Cause] : Region.WidenedArrays)
    WidenedArrays[Name] = json::Object{{Cause, Region.WidenedBy.at(Cause)}};
  for (const auto &[Cause, Count] : Region.WidenedBy)
    WidenedBy[Cause] = Count;
  return json::Object{{"label", Region.Label},
                      {"location", Region.Location},
                      {"clauses", Region.Clauses},
                      {"visits", Region.Visits},
                      {"approximated", Region.Approximated},
                      {"launches", Region.Launches},
                      {"seconds", Region.Seconds},
                      {"widened_by", std::move(WidenedBy)},
                      {"widened_arrays", std::move(WidenedArrays)},
                      {"offers", json::Object(Region.Offers)}};
}

std::pair<int64_t, int64_t> visitsOf(ArrayRef<RegionReport> Regions, StringRef Label) {
  int64_t Visits = 0, Approximated = 0;
  for (const RegionReport &Region : Regions)
    if (Region.Label == Label) {
      Visits += Region.Visits;
      Approximated += Region.Approximated;
    }
  return {Visits, Approximated};
}

Expected<std::vector<RegionReport>> readReports(StringRef Folder, bool &IsPartial) {
  const std::vector<std::string> Paths = filesIn(Folder, ".json");
  if (Paths.empty())
    return createStringError("the program wrote no report; was it built with approx-clang?");
  std::vector<RegionReport> Pooled;
  for (const std::string &Path : Paths) {
    const auto File = MemoryBuffer::getFile(Path);
    if (!File)
      return createFileError(Path, File.getError());
    // A process that ends by _exit leaves its report empty.
    IsPartial |= !(*File)->getBufferSize();
    Expected<json::Value> Report =
        json::parse((*File)->getBufferSize() ? (*File)->getBuffer() : R"({"regions": []})");
    if (!Report)
      return createFileError(Path, Report.takeError());
    std::vector<RegionReport> Own;
    json::Path::Root Where("report");
    if (json::ObjectMapper Top(*Report, Where); !Top || !Top.map("regions", Own))
      return createFileError(Path, Where.getError());

    for (const RegionReport &Region : Own) {
      const auto Same = find_if(Pooled, [&](const RegionReport &Other) {
        return Other.Label == Region.Label && Other.Location == Region.Location &&
               Other.Clauses == Region.Clauses;
      });
      if (Same == Pooled.end()) {
        Pooled.push_back(Region);
        continue;
      }
      Same->Visits += Region.Visits;
      Same->Approximated += Region.Approximated;
      Same->Launches += Region.Launches;
      Same->WidenedArrays.insert(Region.WidenedArrays.begin(), Region.WidenedArrays.end());
      Same->Seconds = std::max(Same->Seconds, Region.Seconds);
      for (const auto &[Cause, Count] : Region.WidenedBy)
        Same->WidenedBy[Cause] += Count;
    }
  }
  return Pooled;
}

json::Value jsonNumber(std::optional<double> Value) {
  return Value && std::isfinite(*Value) ? json::Value(*Value) : nullptr;
}

std::string jsonText(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

} // namespace approx
