#include "Region.h"

#include "Messages.h"
#include "Observation.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <sstream>
#include <utility>

namespace approx::host {
namespace {

/// Leaves in `Total` what it has gained since `Seen`.
void takeNew(Estimate &Total, Estimate &Seen) {
  const Estimate Old = std::exchange(Seen, Total);
  Total = {Total.Error - Old.Error, Total.Magnitude - Old.Magnitude, Total.Samples - Old.Samples};
}

/// Each line's first word, and its rest.
std::vector<std::pair<std::string, std::string>> pairsIn(const std::string &Text) {
  std::vector<std::pair<std::string, std::string>> Pairs;
  std::istringstream Lines(Text);
  for (std::string First, Rest; std::getline(Lines, First, ' ') && std::getline(Lines, Rest);)
    Pairs.emplace_back(First, Rest);
  return Pairs;
}

} // namespace

Region::Region(const RegionEntry &Entry) : Own(Entry.Block) {
  std::memcpy(&Compiled, Entry.Description, sizeof Compiled);
  std::string Texts[size_t(DescriptorText::Count)];
  const char *Next = Entry.Description + sizeof Compiled;
  for (std::string &Text : Texts)
    Next += (Text = Next).size() + 1;
  Label = Texts[size_t(DescriptorText::Label)];
  Location = Texts[size_t(DescriptorText::Location)];
  Written = Texts[size_t(DescriptorText::Clauses)];
  for (const auto &[CellSize, Name] : pairsIn(Texts[size_t(DescriptorText::Arrays)]))
    Arrays.push_back({Name, std::stoi(CellSize)});
  Variables = pairsIn(Texts[size_t(DescriptorText::Variables)]);
  Listed = pairsIn(Texts[size_t(DescriptorText::Values)]);
  WrittenNetwork = bytesOf(Texts[size_t(DescriptorText::Network)]);
  StoredAs = std::vector<std::atomic<FloatFormat>>(Arrays.size());
}

void Region::merge(const RegionEntry &Entry) {
  General |= Entry.General;
  if (std::memcmp(&Compiled.Code, Entry.Description + offsetof(Descriptor, Code),
                  sizeof Compiled.Code))
    Compiled.Code = 0;
  // A GPU's shared memory may still hold the state of an earlier process. The guard's samples
  // depend only on the low 24 bits, and so repeat from run to run.
  if (Entry.NeedsEpochs && !std::exchange(NeedsEpochs, true))
    Own->In.Epoch = (uint64_t(std::random_device()()) | 1) << 24;
}

uint32_t Region::chosen() const {
  return Own->In.Enabled ? uint32_t(valueOf(field::Techniques, Compiled.Written)) : 0;
}

/// A specialized kernel has its network built in.
bool Region::usesMemory() const {
  return chosen() & MemoTable ||
         (chosen() & MemoModel && (General & MemoModel || Fitted.records()));
}

void Region::chooseModel(const Override *Replacement) {
  const bool IsNamed = Replacement && Replacement->Parsed.has(MemoModel);
  Fitted.setRecording(IsNamed && Replacement->Model.Path.empty());
  if (Fitted.records() && !Observation::get().IsAsked)
    stop(Replacement->Origin + ": 'memo(model)' needs a file, which approx-tune writes");
  if (const Fault Unfit = IsNamed && !Fitted.records()
                              ? Replacement->Model.checkFits(Label, Compiled.Code)
                              : Fault())
    stop(Replacement->Origin + ": " + *Unfit);
  Fitted.setNetwork(Replacement ? Replacement->Model.Network : WrittenNetwork);
  Network = Replacement ? hexOf(Replacement->Model.Network) : "";
  if (usesMemory())
    Own->In.Memory = Fitted.on(offload::Host);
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

void Region::countWidening(ArrayInfo Stored, const std::string &Cause) {
  const std::lock_guard Held(CountsLock);
  ++Widenings[{Arrays[Stored.Index].Name, Cause}];
}

void Region::countLaunch(double Taken) {
  const std::lock_guard Held(CountsLock);
  ++Launches;
  Seconds += Taken;
}

Fault Region::checkNames(const Override &Wanted) const {
  const auto Refuse = [&](const std::string &What, const std::string &Name,
                          const std::vector<std::string_view> &Known) {
    const std::string Nearest = nearestSpelling(Name, Known);
    return Wanted.Origin + ": the region at " + Location + " has no " + What + " '" + Name + "'" +
           (Nearest.empty() ? "" : "; did you mean '" + Nearest + "'?");
  };
  std::vector<std::string_view> Names;
  for (const Array &Own : Arrays)
    Names.push_back(Own.Name);
  for (const auto &[Name, Format] : Wanted.Arrays)
    if (std::none_of(Arrays.begin(), Arrays.end(), [&, &Name = Name](const Array &Own) {
          return withoutSpaces(Own.Name) == Name;
        }))
      return Refuse("array", Name, Names);
  if (!Wanted.Wide.empty() && (hasGeneralArithmetic() || !isAuto()))
    return Wanted.Origin + ": 'wide' is not compiled into the region at " + Location +
           "; build with -fapprox-config";
  Names.clear();
  for (const auto &[Name, Place] : Variables)
    Names.push_back(Name);
  for (const std::string &Name : Wanted.Wide)
    if (!std::count(Names.begin(), Names.end(), Name))
      return Refuse("computed variable", Name, Names);
  return std::nullopt;
}

/// What the compiler would have said, had the clause stood in the source.
void Region::warnOfArithmetic(const Clauses &Wanted) {
  const auto Warn = [&](const std::string &Why) {
    if (note(Why))
      warn("region '" + Label + "' at " + Location + ": " + Why);
  };
  const auto Format = Wanted.choice<FloatFormat>(field::Format);
  if (Compiled.LossyFormats & bitOf(Format))
    Warn(std::string("it has a constant that was written for double, and loses its meaning in '") +
         FormatNames[int(Format)] + "'; the compiler shows which once the clause is in the source");
  if (Compiled.Traits & Descriptor::SteersHost && isNarrow(Format) &&
      Wanted.Values[field::OnlyKernels] == 0)
    Warn("'precision' narrows a host loop's condition or a timer; add 'only(kernels)' to narrow "
         "just the kernels");
}

void Region::chooseFormats(const Override *Replacement) {
  for (size_t I = 0; I < Arrays.size(); ++I) {
    FloatFormat Format = FloatFormat::AsWritten;
    if (Replacement && chosen() & Storage && Replacement->Arrays.empty())
      Format = Replacement->Parsed.choice<FloatFormat>(field::StoredAs);
    else if (const std::string Name = withoutSpaces(Arrays[I].Name);
             Replacement && chosen() & Storage && Replacement->Arrays.count(Name))
      Format = Replacement->Arrays.at(Name);
    StoredAs[I] = Format;
  }
  IsStoredAsWritten = !Replacement && chosen() & Storage;
}

void Region::leaveOut() {
  IsLeftOut = true;
  Override Least;
  const bool HasOnlyEvery = General & Every && !(Compiled.Techniques & ~General & ~Auto);
  stopAt(parseOverride("",
                       General & Perfo ? "perfo(fini:1) fill(none)"
                       : HasOnlyEvery  ? "every(1073741824)"
                                       : "off",
                       Least));
  // The runtime skips the launches that then have an arithmetic round them.
  if (General & Arithmetic && !(General & Perfo) && Compiled.Traits & Descriptor::LaunchesKernels) {
    Least.Parsed.Values[field::Techniques] = Compiled.Techniques & Arithmetic;
    Least.Parsed.Values[field::Format] = Compiled.Formats ? __builtin_ctz(Compiled.Formats) : 0;
    Least.Parsed.Values[field::OnlyKernels] = 1;
  }
  configure(true, false, nullptr);
  IsReplaced = true;
  IsStoredAsWritten = false;
  Own->In.Overridden = field::Configurable;
  std::copy(Least.Parsed.Values.begin(), Least.Parsed.Values.end(), Own->In.Values);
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
    stopAt(checkNames(*Replacement));
  } else if ((In.Overridden = Compiled.FromEnvironment)) {
    const bool SetsMemo = Compiled.FromEnvironment >> field::Threshold & 1;
    FromEnvironment.Parsed.Techniques = SetsMemo ? Compiled.Techniques & Memo : 0;
    stopAt(readEnvironment(In.Overridden, FromEnvironment.Parsed.Values.data()));
    if (In.Overridden)
      stopAt(checkOffered(FromEnvironment, Compiled, Location));
  }
  const Override &Source = IsReplaced ? *Replacement : FromEnvironment;
  std::copy(Source.Parsed.Values.begin(), Source.Parsed.Values.end(), In.Values);
  if (const Fault Unlisted = Source.Parsed.has(Selection)
                                 ? findValue(Source.Selected, Listed, In.Values[field::Selected])
                                 : Fault())
    stop(Source.Origin + ": " + *Unlisted);
  if (In.Overridden && (IsReplaced || Source.Parsed.Techniques))
    In.Visits = visitsNeeded(Source.Parsed.Techniques, In.Values[field::History],
                             In.Values[field::Prediction]);
  if (Enabled && Source.Parsed.has(Precision))
    warnOfArithmetic(Source.Parsed);
  Wide = Source.Wide;
  ++Decisions;
  if (Source.Text != ClausesInForce)
    Control.restart();
  ClausesInForce = Source.Text;
  chooseFormats(Replacement);
  chooseModel(Replacement);
  passOnGuardDecision();
}

void Region::passOnGuardDecision() {
  Decisions += std::exchange(Own->In.BackedOff, Control.isBackedOff()) != Control.isBackedOff();
  Own->In.SamplePeriod = Control.samplePeriod();
  ++Revision;
}

void Region::advanceEpoch(uint64_t Trips) {
  Own->In.Trips = Trips;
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
         (Found->second.Decisions != Decisions || usesMemory() ||
          (NeedsEpochs && chosen() & (Memo | Every)));
}

void Region::beginReading(int Device) {
  DeviceBlock &To = OnDevices[Device];
  if (To.Readers++ || isCurrentOn(Device))
    return;
  To = {To.Where.Address ? To.Where : offload::findGlobal(Device, Own), Revision, Decisions,
        To.Readers};
  ControlBlock Fresh = {Own->In, {}, {}};
  Fresh.In.Memory = usesMemory() ? Fitted.on(Device) : nullptr;
  if (usesMemory() && !Fresh.In.Memory)
    note("the device has no room for a table or a model, so the region ran exact");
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
  if (chosen() & MemoModel && !Fitted.records() && Approximated < Visits / 2)
    note(
        "most visits ran exact, since the model is missing or their inputs are unlike its samples");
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
    Tables += T.Tables;
    Evaluations += T.Evaluations;
    if (T.Refusal)
      note(explainRefusal(T.Refusal));
  }
  if (chosen() & MemoTable && Visits && !Tables && Notes.empty())
    note(explainRefusal(table::TooFewVisits));
  Fitted.release(Label);
  noteSlowness();
  if (BadField)
    warn(
        "region '" + Label + "' at " + Location +
        " ran exact where an argument was out of range: " + describeRange(field::Id(BadField - 1)));
  Own = nullptr;
}

} // namespace approx::host
