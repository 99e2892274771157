#include "Region.h"

#include "Messages.h"

#include <cstring>
#include <random>
#include <utility>

namespace approx::host {
namespace {

/// Leaves in `Total` what it has gained since `Seen`.
void takeNew(Estimate &Total, Estimate &Seen) {
  const Estimate Old = std::exchange(Seen, Total);
  Total = {Total.Error - Old.Error, Total.Magnitude - Old.Magnitude, Total.Samples - Old.Samples};
}

} // namespace

Region::Region(const RegionEntry &Entry) : Own(Entry.Block) {
  std::memcpy(&Compiled, Entry.Description, sizeof Compiled);
  const char *Text = Entry.Description + sizeof Compiled;
  for (std::string *Part : {&Label, &Location, &Written, &Arrays}) {
    *Part = Text;
    Text += Part->size() + 1;
  }
}

void Region::merge(const RegionEntry &Entry) {
  General |= Entry.General;
  // A GPU's shared memory may still hold the state of an earlier process. The guard's samples
  // depend only on the low 24 bits, and so repeat from run to run.
  if (Entry.NeedsEpochs && !std::exchange(NeedsEpochs, true))
    Own->In.Epoch = (uint64_t(std::random_device()()) | 1) << 24;
}

uint32_t Region::chosen() const {
  return Own->In.Enabled ? uint32_t(valueOf(field::Techniques, Compiled.Written)) : 0;
}

/// General code has its formats and its sizes built in. A kernel is specialized for any.
Descriptor Region::offered() const {
  Descriptor Wider = Compiled;
  Wider.StorageFormats = EveryNarrowFormat;
  if (!(General & Precision))
    Wider.Formats = EveryFormat;
  if (!(General & Memo))
    Wider.History = Wider.TableSize = INT32_MAX;
  return Wider;
}

bool Region::note(const std::string &Why) {
  const std::lock_guard Held(CountsLock);
  return Notes.insert(Why).second;
}

void Region::countWidening(const std::string &Cause) {
  const std::lock_guard Held(CountsLock);
  ++Widenings[Cause];
}

void Region::countLaunch(double Taken) {
  const std::lock_guard Held(CountsLock);
  ++Launches;
  Seconds += Taken;
}

void Region::configure(bool Enabled, bool Counting, const Override *Replacement) {
  Settings &In = Own->In;
  In.Enabled = Enabled;
  In.Counting = Counting;
  In.Overridden = 0;
  In.Visits = Compiled.Visits;

  Override FromEnvironment = {"HISTORY_SIZE or TABLE_SIZE", Written, {}};
  IsReplaced = Replacement;
  if (IsReplaced) {
    In.Overridden = field::Configurable;
    stopAt(checkOffered(*Replacement, offered(), Location));
  } else if ((In.Overridden = Compiled.FromEnvironment)) {
    const bool SetsMemo = Compiled.FromEnvironment >> field::Threshold & 1;
    FromEnvironment.Parsed.Techniques = SetsMemo ? Compiled.Techniques & Memo : 0;
    stopAt(readEnvironment(In.Overridden, FromEnvironment.Parsed.Values.data()));
    if (In.Overridden)
      stopAt(checkOffered(FromEnvironment, Compiled, Location));
  }
  const Override &Source = IsReplaced ? *Replacement : FromEnvironment;
  std::copy(Source.Parsed.Values.begin(), Source.Parsed.Values.end(), In.Values);
  if (In.Overridden && (IsReplaced || Source.Parsed.Techniques))
    In.Visits = visitsNeeded(Source.Parsed.Techniques, In.Values[field::History],
                             In.Values[field::Prediction]);
  if (const auto Format = Source.Parsed.choice<FloatFormat>(field::Format);
      Enabled && Source.Parsed.has(Precision) && Compiled.LossyFormats & bitOf(Format)) {
    const std::string Why =
        std::string("it has a constant that was written for double, and loses its meaning in '") +
        FormatNames[int(Format)] + "'; the compiler shows which once the clause is in the source";
    if (note(Why))
      warn("region '" + Label + "' at " + Location + ": " + Why);
  }
  ++Decisions;
  if (Source.Text != ClausesInForce)
    Control.restart();
  ClausesInForce = Source.Text;
  StoredAs = chosen() & Storage ? FloatFormat(int(valueOf(field::StoredAs, int(Compiled.StoredAs))))
                                : FloatFormat::AsWritten;
  passOnGuardDecision();
}

void Region::passOnGuardDecision() {
  Decisions += std::exchange(Own->In.BackedOff, Control.isBackedOff()) != Control.isBackedOff();
  Own->In.SamplePeriod = Control.samplePeriod();
  ++Revision;
}

void Region::advanceEpoch() {
  ++Own->In.Epoch;
  ++Revision;
}

bool Region::isCurrentOn(int Device) const {
  const auto Found = OnDevices.find(Device);
  return !Compiled.Offloaded || (Found != OnDevices.end() && Found->second.Revision == Revision);
}

bool Region::mustWaitOn(int Device) const {
  const auto Found = OnDevices.find(Device);
  // Two launches that shared an epoch would share their threads' state.
  return Compiled.Offloaded && Found != OnDevices.end() && Found->second.Readers &&
         (Found->second.Decisions != Decisions || (NeedsEpochs && chosen() & (Memo | Every)));
}

void Region::beginReading(int Device) {
  DeviceBlock &To = OnDevices[Device];
  if (To.Readers++ || isCurrentOn(Device))
    return;
  To = {To.Where.Address ? To.Where : offload::findGlobal(Device, Own), Revision, Decisions,
        To.Readers};
  const ControlBlock Fresh = {Own->In, {}};
  if (To.Where.Address)
    offload::copy(To.Where, offload::onHost(&Fresh), offsetof(ControlBlock, Out.Visits));
}

Tallies Region::readTallies(int Device) {
  offload::Place &Where = OnDevices[Device].Where;
  if (!Where.Address && Compiled.Offloaded)
    Where = offload::findGlobal(Device, Own);
  Tallies Found = {};
  if (Where.Address)
    offload::copy(offload::onHost(&Found), Where + offsetof(ControlBlock, Out), sizeof Found);
  return Found;
}

void Region::reviewLaunch(int Device) {
  Tallies Launch = Own->Out;
  if (Device == offload::Host) {
    Own->Out.OfFill = Own->Out.OfVisits = {};
  } else {
    DeviceBlock &From = OnDevices[Device];
    Launch = readTallies(Device);
    takeNew(Launch.OfFill, From.OfFill);
    takeNew(Launch.OfVisits, From.OfVisits);
  }
  // The host, and a region that needs epochs, hear of launches that never reach the region.
  if ((NeedsEpochs || Device == offload::Host) && !Launch.OfFill.Samples &&
      !Launch.OfVisits.Samples)
    return;
  Control.review(Launch);
  if (NeedsEpochs || Own->In.BackedOff || !Control.tryKeepingSamples(Own->In.SamplePeriod))
    passOnGuardDecision();
}

void Region::noteSlowness() {
  constexpr uint64_t ManyVisits = 1000, RarestReplay = 20;
  const auto Kind = PerfoKind(int(valueOf(field::Perforation, 0)));
  if (chosen() & Memo && Visits >= ManyVisits && Approximated < Visits / RarestReplay)
    note(
        "fewer than one visit in twenty is replayed, so 'memo' only adds its look-ups to the time");
  if (chosen() & Perfo && (Kind == PerfoKind::Init || Kind == PerfoKind::Fini) &&
      FillKind(int(valueOf(field::Fill, 0))) > FillKind::Zero)
    note("one thread fills the whole gap of 'init' or 'fini', which is slow on a GPU");
  if (Control.isBackedOff())
    note("the guard has backed off, and the region is then slower than with approximation off");
}

void Region::retire() {
  if (isGuarded())
    reviewLaunch(offload::Host);
  std::vector<Tallies> All = {Own->Out};
  for (const auto &[Device, Block] : OnDevices)
    All.push_back(readTallies(Device));
  uint64_t BadField = 0;
  for (const Tallies &T : All) {
    Visits += T.Visits;
    Approximated += T.Approximated;
    BadField = std::max(BadField, T.BadField);
  }
  noteSlowness();
  if (BadField)
    warn(
        "region '" + Label + "' at " + Location +
        " ran exact where an argument was out of range: " + describeRange(field::Id(BadField - 1)));
  Own = nullptr;
}

} // namespace approx::host
