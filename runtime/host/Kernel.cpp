#include "Kernel.h"

#include "Messages.h"

#include <algorithm>
#include <utility>

namespace approx::host {
namespace {

/// A program with two phases gets a kernel for each. A third value makes the number a variable.
constexpr size_t MostConstantValues = 2;

/// The tuner tries many values of these, and asks for one kernel that takes them all.
field::Set alwaysVariable() {
  static const std::string Numbers = environment("APPROX_NUMBERS");
  if (!Numbers.empty() && Numbers != "constant" && Numbers != "variable")
    stop("APPROX_NUMBERS must be 'constant' or 'variable', not '" + Numbers + "'");
  return Numbers == "variable" ? TunedNumbers : 0;
}

} // namespace

bool Kernel::isBuilt(VersionKind Kind, uint32_t Surrounding) const {
  return std::any_of(Entry.Versions, Entry.Versions + Entry.VersionCount,
                     [&](const VersionEntry &Version) {
                       return Version.Kind == Kind && Version.Surrounding == Surrounding;
                     });
}

Region *Kernel::regionOf(const ControlBlock *Block) const {
  for (size_t I = 0; I < Regions.size(); ++I)
    if (Entry.Regions[I].Block == Block)
      return Regions[I];
  return nullptr;
}

RegionChoice Kernel::choiceFor(size_t Index, uint32_t Techniques) {
  const Region &R = *Regions[Index];
  // Counting would have every kernel of a program under -fapprox-auto compiled, to say that none is
  // approximated.
  RegionChoice Own = {R.compiled().Identity,
                      R.settings().Counting && (Techniques || R.chosen() & Idle ||
                                                !(R.compiled().Traits & Descriptor::IsImplicit)),
                      R.isLeftOut()};
  if (!R.isReplaced() && R.settings().Enabled)
    return Own;
  field::Set Varying = alwaysVariable();
  for (unsigned Field = 0; Field < field::Count; ++Field) {
    std::set<double> &Earlier = Seen[Index][Field];
    if (field::ReadersOf[Field] & Techniques && field::Numbers >> Field & 1 &&
        Earlier.size() <= MostConstantValues)
      Earlier.insert(R.settings().Values[Field]);
    Varying |= field::Set(Earlier.size() > MostConstantValues) << Field;
  }
  Own.replaceClauses(Techniques, R.settings().Values, Varying, R.wide(), R.network());
  return Own;
}

void Kernel::noteSlowness(size_t Index, uint32_t Techniques) const {
  Region &R = *Regions[Index];
  const KernelRegion &Lists = Entry.Regions[Index];
  const auto Words =
      int64_t(Techniques & MemoIn ? R.valueOf(field::TableSize, R.compiled().TableSize) *
                                        double(Lists.Keys + Lists.Results)
              : Techniques & MemoOut
                  ? R.valueOf(field::History, R.compiled().History) * double(Lists.Results)
                  : 0);
  if (Words <= MostUnrolledWords)
    return;
  const std::string Why = "each thread keeps " + std::to_string(Words) +
                          " values for 'memo', and only " + std::to_string(MostUnrolledWords) +
                          " fit its registers. On a GPU that can be a hundred times slower than "
                          "the exact code; shorten the lists or the table";
  if (R.note(Why))
    warn("region '" + R.label() + "' at " + R.location() + ": " + Why);
}

Variant &Kernel::variantFor(const Key &Wanted, Variant *Substitute) {
  if (const auto Known = Variants.find(Wanted); Known != Variants.end())
    return Known->second;
  const auto &[Choices, Surrounding, Checks, Idles, Built] = Wanted;
  const KernelRequest Request = {
      Entry.Name, Surrounding, (Entry.Flags & KernelEntry::OwnsSchedule) != 0,
      Checks,     Idles,       Choices};
  return Variants.try_emplace(Wanted, Entry, Variant::Recipe{Built, Request, Substitute})
      .first->second;
}

Kernel::Choice Kernel::choose(uint32_t Surrounding, bool OnHost, bool WantsIdle) {
  Choice Made = {nullptr, {}, false, 1, false, false};
  std::vector<RegionChoice> Choices;
  bool Approximates = false, AsWritten = true, Counts = false, MayRest = !OnHost,
       HasWritten = false;
  const bool IsRegistered = std::count(Regions.begin(), Regions.end(), nullptr) == 0;
  for (size_t I = 0; IsRegistered && I < Regions.size(); ++I) {
    Region &R = *Regions[I];
    const uint32_t Inside = Entry.Regions[I].Techniques & ~(WantsIdle ? 0 : uint32_t(Idle)),
                   Techniques = R.isLeftOut() ? 0 : R.chosen() & Inside,
                   Written = R.compiled().Written & Inside;
    const RegionChoice &Own = Choices.emplace_back(choiceFor(I, Techniques));
    noteSlowness(I, Techniques);
    Approximates |= Techniques || Own.IsLeftOut;
    HasWritten |= Written != 0;
    AsWritten &= !Own.IsLeftOut && (Own.Values.empty() || (!Techniques && !Written));
    Counts |= Own.Counts;
    Made.ReadsSettings |=
        Own.Variable || (Techniques && (R.compiled().FromEnvironment || R.needsEpochs()));
    Made.Idles |= (Techniques & Idle) != 0;
    Made.Perforates |= (Techniques & Perfo) != 0;
    if (Techniques & LaunchShape) {
      Made.Teams = uint32_t(R.valueOf(field::Teams, R.compiled().Teams));
      Made.Threads = uint32_t(R.valueOf(field::Threads, R.compiled().Threads));
    }
    if (Techniques & Guard) {
      Made.Checked.push_back(&R);
      MayRest &= R.guard().mayRest();
    }
  }
  if (MayRest)
    for (Region *R : std::exchange(Made.Checked, {}))
      R->guard().rest();
  const bool Checks = !Made.Checked.empty();
  Made.ReadsSettings |= Checks;
  for (size_t I = 0; I < Choices.size(); ++I)
    if (Regions[I]->chosen() & Entry.Regions[I].Techniques &
        (Checks ? Stateful : Stateful & ~Guard))
      Made.Visits = std::max(Made.Visits, Regions[I]->settings().Visits);

  // The variant that the build made, if it made one with these clauses.
  const VersionKind Kind = !Approximates ? VersionKind::Exact
                           : Made.Idles  ? VersionKind::Idling
                           : Checks      ? VersionKind::Checked
                                         : VersionKind::Written;
  Variant *Built = nullptr;
  if ((AsWritten || !Approximates) && isBuilt(Kind, Surrounding))
    Built = &variantFor({!Approximates && HasWritten ? Choices : std::vector<RegionChoice>(),
                         Surrounding, Checks, Made.Idles, Kind});
  if (Built && !Counts) {
    Made.Chosen = Built;
  } else if (Entry.Flags & KernelEntry::IsOpen) {
    Made.Chosen = &variantFor({{}, Surrounding, false, false, VersionKind::General});
    Made.Idles = false;
    Made.ReadsSettings = true;
  } else {
    Made.Chosen = &variantFor({Choices, Surrounding, Checks, Made.Idles, std::nullopt}, Built);
  }
  return Made;
}

} // namespace approx::host
