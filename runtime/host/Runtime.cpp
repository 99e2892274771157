#include "Runtime.h"

#include "Messages.h"
#include "ProcessWide.h"
#include "Report.h"
#include "Storage.h"

#include <algorithm>
#include <utility>

namespace approx::host {
namespace {

bool readSwitch() {
  const std::string Value = environment("APPROX");
  if (!Value.empty() && Value != "on" && Value != "off")
    stop("APPROX must be 'on' or 'off', not '" + Value + "'");
  return Value != "off";
}

} // namespace

Runtime &Runtime::get() {
  static auto *const Instance =
      static_cast<Runtime *>(processWide(Shared::Runtime, []() -> void * { return new Runtime; }));
  return *Instance;
}

Runtime::Runtime() : Allowed(readSwitch()) {
  if (const std::string Path = environment("APPROX_CONFIG"); !Path.empty())
    Overrides = readConfigFile(Path);
  if (const std::string Path = environment("APPROX_REPORT"); !Path.empty())
    ReportPath = reserveReport(Path);
  std::atexit([] { get().finish(); });
}

void Runtime::configure(Region &R) {
  const auto Found = Overrides.find(R.label());
  const bool On = Allowed && Enabled;
  R.configure(On, On && !ReportPath.empty(), Found == Overrides.end() ? nullptr : &Found->second);
  CurrentDevices.clear();
}

void Runtime::add(const RegionEntry *Entries, size_t Count) {
  const std::lock_guard Held(Lock);
  for (const RegionEntry *Entry = Entries; Entry != Entries + Count; ++Entry) {
    Loaded &Known = Live[Entry->Region];
    if (Known.Users++)
      continue;
    Known.Record = &Regions.emplace_back(*Entry);
    configure(*Known.Record);
    if (Allowed && Known.Record->compiled().Techniques & Storage)
      DeviceStorage::enable();
    if (Known.Record->isGuarded() || Known.Record->roams())
      Watched.push_back(Known.Record);
  }
}

void Runtime::remove(const RegionEntry *Entries, size_t Count) {
  const std::lock_guard Held(Lock);
  for (const RegionEntry *Entry = Entries; Entry != Entries + Count; ++Entry) {
    if (const auto Known = Live.find(Entry->Region);
        Known != Live.end() && --Known->second.Users == 0)
      retire(Entry->Region);
  }
}

void Runtime::retire(const Slot *Own) {
  Region *Record = Live.at(Own).Record;
  if (Record->compiled().Techniques & Storage)
    DeviceStorage::forget(*Record);
  Record->retire();
  Watched.erase(std::remove(Watched.begin(), Watched.end(), Record), Watched.end());
  Live.erase(Own);
}

Region *Runtime::find(const Slot *Own) {
  const std::lock_guard Held(Lock);
  const auto Found = Live.find(Own);
  return Found == Live.end() ? nullptr : Found->second.Record;
}

void Runtime::requireLabel(const std::string &Label, const std::string &Origin) const {
  std::vector<std::string_view> Labels;
  for (const Region &R : Regions) {
    if (R.label() == Label)
      return;
    Labels.push_back(R.label());
  }
  const std::string Nearest = nearestSpelling(Label, Labels);
  stop(Origin + ": the program has no such region" +
       (Nearest.empty() ? "" : "; did you mean '" + Nearest + "'?"));
}

void Runtime::checkLabels() {
  const std::lock_guard Held(Lock);
  for (const auto &[Label, Wanted] : Overrides)
    requireLabel(Label, Wanted.Origin);
}

void Runtime::setEnabled(bool On) {
  const std::lock_guard Held(Lock);
  if (std::exchange(Enabled, On) == On)
    return;
  for (const auto &[Key, Known] : Live)
    configure(*Known.Record);
}

void Runtime::setClauses(const std::string &Label, const char *Text) {
  const std::lock_guard Held(Lock);
  // Under -fno-approx no label exists, and the call must still be harmless.
  if (Regions.empty())
    return;
  const std::string Origin = "approx_set: label '" + Label + "'";
  requireLabel(Label, Origin);
  if (Text)
    Overrides.insert_or_assign(Label, parseOverride(Origin, Text));
  else
    Overrides.erase(Label);
  for (const auto &[Key, Known] : Live)
    if (Known.Record->label() == Label)
      configure(*Known.Record);
}

void Runtime::beginHostLaunch() {
  if (!Allowed || offload::inParallel())
    return;
  const std::lock_guard Held(Lock);
  for (Region *R : Watched) {
    if (R->isGuarded())
      R->reviewLaunch(offload::Host);
    R->advanceEpoch();
  }
}

void Runtime::finish() {
  // A program that loads libraries could not be checked at its start.
  if (!Regions.empty())
    checkLabels();
  // Those of libraries that end after the one whose runtime this is.
  while (!ReportPath.empty() && !Live.empty())
    retire(Live.begin()->first);
  if (!ReportPath.empty())
    writeReport(ReportPath, Regions);
}

} // namespace approx::host
