#include "Runtime.h"

#include "ChangeMap.h"
#include "DeviceStorage.h"
#include "Mappings.h"
#include "Messages.h"
#include "Observer.h"
#include "ProcessWide.h"
#include "Report.h"

#include <algorithm>
#include <pthread.h>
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

Runtime &Runtime::get() { return processWide<Shared::Runtime, Runtime>(); }

Runtime::Runtime() : Allowed(readSwitch()) {
  if (const std::string Path = environment("APPROX_CONFIG"); !Path.empty())
    stopAt(readConfigFile(Path, Overrides));
  if (const std::string Path = environment("APPROX_REPORT"); !Path.empty())
    ReportPath = reserveReport(Path);
  std::atexit([] { get().finish(); });
  pthread_atfork(nullptr, nullptr, [] { get().startAfresh(); });
}

/// A forked worker reports its own visits, in a file of its own.
void Runtime::startAfresh() {
  if (ReportPath.empty() || !Observation::get().IsAsked)
    return;
  ReportPath = reserveReport(environment("APPROX_REPORT"));
  for (const auto &[Key, Known] : Live)
    Known.Record->clearCounts();
}

void Runtime::configure(Region &R) {
  const auto Found = Overrides.find(R.label());
  // The tools' control leaves one region's work out of the exact program.
  const std::string &LeftOut = Observation::get().LeftOut;
  if (Observer *Watching = Observer::ifEnabled();
      Watching && !LeftOut.empty() && LeftOut == R.label()) {
    R.leaveOut();
    if (R.chosen() & (Perfo | Every))
      Watching->noteLeftOut();
    return;
  }
  const bool On = Allowed && Enabled && LeftOut.empty();
  R.configure(On, On && !ReportPath.empty(), Found == Overrides.end() ? nullptr : &Found->second);
}

void Runtime::add(const RegionEntry *Entries, size_t Count) {
  const std::lock_guard Held(Lock);
  for (const RegionEntry *Entry = Entries; Entry != Entries + Count; ++Entry) {
    Loaded &Known = Live[Entry->Block];
    if (!Known.Users++)
      Known.Record = &Regions.emplace_back(*Entry);
    Region &R = *Known.Record;
    R.merge(*Entry);
    configure(R);
    if (Allowed && R.compiled().Techniques & Storage)
      DeviceStorage::enable();
    if (Allowed && R.compiled().Techniques & Every)
      Mappings::enable();
    if (Allowed && R.compiled().Techniques & Idle)
      ChangeMap::enable();
    if (R.isGuarded() || R.needsEpochs() || R.compiled().Techniques & MemoTable)
      Watched.insert(&R);
    if (R.isCallable() && R.compiled().Offloaded)
      Callable.insert(&R);
  }
}

void Runtime::remove(const RegionEntry *Entries, size_t Count) {
  const std::lock_guard Held(Lock);
  for (const RegionEntry *Entry = Entries; Entry != Entries + Count; ++Entry) {
    if (const auto Known = Live.find(Entry->Block);
        Known != Live.end() && --Known->second.Users == 0)
      retire(Entry->Block);
  }
}

void Runtime::retire(const ControlBlock *Own) {
  Region *Record = Live.at(Own).Record;
  if (Record->compiled().Techniques & Storage)
    DeviceStorage::forget(*Record);
  Record->retire();
  Watched.erase(Record);
  Callable.erase(Record);
  Live.erase(Own);
}

Region *Runtime::find(const ControlBlock *Own) {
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
    stopAt(parseOverride(Origin, Text, Overrides[Label]));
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
    if (R->isGuarded() || R->needsEpochs())
      R->advanceEpoch();
  }
}

void Runtime::finish() {
  Finished = true;
  Observer::finish();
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
