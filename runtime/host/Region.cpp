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

Region::Region(const RegionEntry &Entry) : Own(Entry.Region), Roams(Entry.Roams) {
  std::memcpy(&Compiled, Entry.Description, sizeof Compiled);
  const char *Text = Entry.Description + sizeof Compiled;
  for (std::string *Part : {&Label, &Location, &Written, &Arrays}) {
    *Part = Text;
    Text += Part->size() + 1;
  }
  // A GPU's shared memory may still hold the state of an earlier process. The guard's samples
  // depend only on the low 24 bits, and so repeat from run to run.
  Own->In.Epoch = Roams ? (uint64_t(std::random_device()()) | 1) << 24 : 0;
}

uint32_t Region::chosen() const {
  return Own->In.Enabled ? uint32_t(valueOf(field::Techniques, isAuto() ? 0 : Compiled.Techniques))
                         : 0;
}

bool Region::perforatesLeanly() const {
  return isEven(PerfoKind(int(valueOf(field::Perforation, 0))),
                int64_t(valueOf(field::Grain, 1))) &&
         (Compiled.LeastFill != FillKind::None ||
          FillKind(int(valueOf(field::Fill, 0))) == FillKind::None);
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
  Orders &In = Own->In;
  In.Enabled = Enabled;
  In.Counting = Counting;
  In.Overridden = 0;
  In.Visits = isAuto() ? 1 : Compiled.Visits;

  Override FromEnvironment = {"HISTORY_SIZE or TABLE_SIZE", Written, {}};
  if (Replacement) {
    In.Overridden = ~(1U << field::Condition);
  } else if (Compiled.FromEnvironment) {
    const bool SetsMemo = Compiled.FromEnvironment >> field::Threshold & 1;
    FromEnvironment.Parsed.Techniques = SetsMemo ? Compiled.Techniques & Memo : 0;
    In.Overridden = readEnvironment(Compiled.FromEnvironment, FromEnvironment.Parsed.Values.data());
  }
  const Override &Source = Replacement ? *Replacement : FromEnvironment;
  if (In.Overridden) {
    checkCompiledIn(Source, Compiled, Location);
    std::copy(Source.Parsed.Values.begin(), Source.Parsed.Values.end(), In.Values);
    if (Source.Parsed.Techniques)
      In.Visits = visitsNeeded(Source.Parsed.Techniques, In.Values[field::History],
                               In.Values[field::Prediction]);
  }
  if (Source.Text != ClausesInForce)
    Control.restart();
  ClausesInForce = Source.Text;
  StoredAs = chosen() & Storage ? FloatFormat(int(valueOf(field::StoredAs, int(Compiled.StoredAs))))
                                : FloatFormat::AsWritten;
  passOnGuardDecision();
}

void Region::passOnGuardDecision() {
  Own->In.BackedOff = Control.isBackedOff();
  Own->In.SamplePeriod = Control.samplePeriod();
  ++Revision;
}

void Region::advanceEpoch() {
  ++Own->In.Epoch;
  ++Revision;
}

bool Region::isCurrentOn(int Device) const {
  const auto Found = Twins.find(Device);
  return !Compiled.Offloaded || (Found != Twins.end() && Found->second.Revision == Revision);
}

void Region::sendOrders(int Device) {
  if (isCurrentOn(Device))
    return;
  Twin &To = Twins[Device];
  if (!To.Where.Address)
    To.Where = offload::findGlobal(Device, Own);
  To = {To.Where, Revision};
  const Slot Fresh = {Own->In, {}};
  if (To.Where.Address)
    offload::copy(To.Where, offload::onHost(&Fresh), offsetof(Slot, Out.Visits));
}

Tallies Region::readTallies(const Twin &From) const {
  Tallies Found = {};
  if (From.Where.Address)
    offload::copy(offload::onHost(&Found), From.Where + offsetof(Slot, Out), sizeof Found);
  return Found;
}

void Region::reviewLaunch(int Device) {
  Tallies Launch = Own->Out;
  if (Device == offload::Host) {
    Own->Out.OfFill = Own->Out.OfVisits = {};
  } else {
    Twin &From = Twins[Device];
    Launch = readTallies(From);
    takeNew(Launch.OfFill, From.OfFill);
    takeNew(Launch.OfVisits, From.OfVisits);
  }
  // The host and a roaming region hear of launches that never reach the region.
  if ((Roams || Device == offload::Host) && !Launch.OfFill.Samples && !Launch.OfVisits.Samples)
    return;
  Control.review(Launch);
  if (Roams || Own->In.BackedOff || !Control.tryKeepingSamples(Own->In.SamplePeriod))
    passOnGuardDecision();
}

void Region::retire() {
  if (isGuarded())
    reviewLaunch(offload::Host);
  std::vector<Tallies> All = {Own->Out};
  for (const auto &[Device, Where] : Twins)
    All.push_back(readTallies(Where));
  uint64_t BadField = 0;
  for (const Tallies &T : All) {
    Visits += T.Visits;
    Approximated += T.Approximated;
    BadField = std::max(BadField, T.BadField);
  }
  if (BadField)
    warn(
        "region '" + Label + "' at " + Location +
        " ran exact where an argument was out of range: " + describeRange(field::Id(BadField - 1)));
  Own = nullptr;
}

} // namespace approx::host
