#include "Probe.h"

#include "Outputs.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace approx {

static bool fromJSON(const json::Value &From, Activity::Region &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  return Fields && Fields.map("label", Into.Label) && Fields.map("identity", Into.Identity) &&
         Fields.map("techniques", Into.Techniques);
}

static json::Value toJSON(const Activity::Region &Own) {
  return json::Object{
      {"label", Own.Label}, {"identity", Own.Identity}, {"techniques", Own.Techniques}};
}

static bool fromJSON(const json::Value &From, Activity::Binding &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  return Fields && Fields.map("path", Into.Path) && Fields.map("label", Into.Label) &&
         Fields.map("array", Into.Array) && Fields.map("bytes", Into.Bytes);
}

static json::Value toJSON(const Activity::Binding &Own) {
  return json::Object{
      {"path", Own.Path}, {"label", Own.Label}, {"array", Own.Array}, {"bytes", Own.Bytes}};
}

static bool fromJSON(const json::Value &From, Activity &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  return Fields && Fields.map("name", Into.Name) && Fields.map("title", Into.Title) &&
         Fields.map("kernel", Into.IsKernel) && Fields.map("seconds", Into.Seconds) &&
         Fields.map("bytes", Into.Bytes) && Fields.map("launches", Into.Launches) &&
         Fields.map("flags", Into.Flags) && Fields.map("saved", Into.Saved) &&
         Fields.map("specializer", Into.Specializer) && Fields.map("regions", Into.Regions) &&
         Fields.map("bindings", Into.Bindings);
}

static json::Value toJSON(const Activity &Own) {
  return json::Object{
      {"name", Own.Name},       {"title", Own.Title},      {"kernel", Own.IsKernel},
      {"seconds", Own.Seconds}, {"bytes", Own.Bytes},      {"launches", Own.Launches},
      {"flags", Own.Flags},     {"saved", Own.Saved},      {"specializer", Own.Specializer},
      {"regions", Own.Regions}, {"bindings", Own.Bindings}};
}

bool fromJSON(const json::Value &From, Observed &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  return Fields && Fields.map("parts", Into.Parts) &&
         Fields.map("device_clock", Into.HasDeviceClock) &&
         Fields.map("left_out", Into.HasLeftOut) && Fields.map("paused", Into.Paused) &&
         Fields.mapOptional("only_repeats", Into.OnlyRepeats) &&
         Fields.map("bandwidth", Into.Bandwidth) && Fields.map("perturbed", Into.Perturbed);
}

json::Value toJSON(const Observed &Seen) {
  return json::Object{{"parts", Seen.Parts},
                      {"device_clock", Seen.HasDeviceClock},
                      {"left_out", Seen.HasLeftOut},
                      {"paused", Seen.Paused},
                      {"only_repeats", Seen.OnlyRepeats},
                      {"bandwidth", Seen.Bandwidth},
                      {"perturbed", Seen.Perturbed}};
}

static void addTo(Observed &Sum, const Observed &Own) {
  for (const Activity &Part : Own.Parts) {
    const auto Same = find_if(Sum.Parts, [&](const Activity &Other) {
      return Other.Name == Part.Name && Other.IsKernel == Part.IsKernel;
    });
    if (Same == Sum.Parts.end()) {
      Sum.Parts.push_back(Part);
      continue;
    }
    Same->Seconds += Part.Seconds;
    Same->Bytes += Part.Bytes;
    Same->Launches += Part.Launches;
  }
  Sum.HasDeviceClock |= Own.HasDeviceClock;
  Sum.OnlyRepeats |= Own.OnlyRepeats;
  Sum.Paused += Own.Paused;
  Sum.Bandwidth = std::max(Sum.Bandwidth, Own.Bandwidth);
}

Expected<std::optional<Observed>> Observed::read(StringRef Folder) {
  std::map<int64_t, Observed> Ranks;
  Observed Any;
  for (const std::string &Path : filesIn(Folder, ".observed")) {
    const auto File = MemoryBuffer::getFile(Path);
    Expected<json::Value> Text =
        File ? json::parse((*File)->getBuffer()) : errorCodeToError(File.getError());
    if (!Text)
      return createFileError(Path, Text.takeError());
    Observed Own;
    if (json::Path::Root Where("summary"); !fromJSON(*Text, Own, Where))
      return createFileError(Path, Where.getError());
    addTo(Ranks[Text->getAsObject()->getInteger("rank").value_or(0)], Own);
    Any.HasLeftOut |= Own.HasLeftOut;
    Any.Perturbed += Own.Perturbed;
  }
  if (Ranks.empty())
    return std::nullopt;
  addTo(Any, max_element(Ranks, [](const auto &A, const auto &B) {
               return A.second.seconds(true) < B.second.seconds(true);
             })->second);
  return Any;
}

double Observed::seconds(bool WithTransfers) const {
  double Sum = 0;
  for (const Activity &Part : Parts)
    Sum += Part.IsKernel || WithTransfers ? Part.Seconds : 0;
  return Sum;
}

double Observed::secondsOf(StringRef Label) const {
  double Sum = 0;
  for (const Activity &Part : Parts)
    if (any_of(Part.Regions, [&](const Activity::Region &Inside) { return Inside.Label == Label; }))
      Sum += Part.Seconds;
  return Sum;
}

int64_t Observed::launchesOf(StringRef Kernel) const {
  const auto Found =
      find_if(Parts, [&](const Activity &Part) { return Part.IsKernel && Part.Name == Kernel; });
  return Found == Parts.end() ? 0 : Found->Launches;
}

std::string Probe::text(bool IsReference) const {
  return formatv("{0}", json::Value(json::Object{{"watch", Watches},
                                                 {"whole", RecordsWhole},
                                                 {"reference", IsReference},
                                                 {"export", Exports},
                                                 {"leave_out", LeftOut},
                                                 {"clock", Clock},
                                                 {"checkpoints", Checkpoints},
                                                 {"perturbation", Perturbation}}));
}

} // namespace approx
