#include "rewrite/SiteDescription.h"

#include "analysis/Constants.h"
#include "analysis/Lists.h"
#include "analysis/Reals.h"
#include "analysis/Workload.h"
#include "rewrite/ArrayHooks.h"
#include "rewrite/Models.h"
#include "rewrite/Offers.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace approx {

void SiteDescription::complete() {
  Where = placeOf(D.Location, Placed.Build.Context.getSourceManager());
  if (D.Name.empty())
    D.Name = llvm::sys::path::filename(Where);
  const auto Size = [&](field::Id Field) {
    return D.FromEnvironment >> Field & 1 ? EnvironmentSizeRoom : int32_t(D.Values[Field]);
  };
  // A run of unknown length gets a launch that suits the longer ones.
  const double Prediction = D.Numbers[field::Prediction].Value ? 62 : D.Values[field::Prediction];
  const LangOptions &Language = Placed.Build.Context.getLangOpts();
  const auto Choices = [&](uint32_t Technique, FloatFormat Written) -> FormatSet {
    return !D.has(Technique) ? 0 : D.has(Auto) ? EveryNarrowFormat : bitOf(Written);
  };
  if (D.has(Storage))
    Arrays = storedArrayNames(D, Placed.whole(), Placed.buildWhole());
  Compiled.Techniques = D.Techniques;
  Compiled.History = Size(field::History);
  Compiled.TableSize = Size(field::TableSize);
  Compiled.Visits = visitsNeeded(D.Techniques, D.Values[field::History], Prediction);
  Compiled.Format = D.choice<FloatFormat>(field::Format);
  Compiled.StoredAs = D.choice<FloatFormat>(field::StoredAs);
  Compiled.Formats = Choices(Precision, Compiled.Format) | (D.has(Precision) ? File.References : 0);
  Compiled.StorageFormats = Choices(Storage, Compiled.StoredAs);
  Compiled.FromEnvironment = D.FromEnvironment;
  Compiled.Offloaded = Language.OpenMPIsTargetDevice || !Language.OMPTargetTriples.empty();
  Compiled.Written =
      D.has(Auto) || D.Source == ClauseSource::TurnedOff || (D.has(Selection) && !D.Selected)
          ? 0
          : D.Techniques;
  if (D.Source == ClauseSource::TurnedOff) {
    D.Values[field::Techniques] = 0;
    D.Text = "off";
  }
  Compiled.Variable = field::Configurable;
  Compiled.MayCount = true;
  Compiled.Identity = identity();
  const bool IsKernelStatement =
      Placed.KernelWrapper ||
      (Placed.Nest && !Placed.Nest->Construct && *Placed.Nest->Wrapper > 0 &&
       isa<CapturedStmt>(Placed.Outside[*Placed.Nest->Wrapper - 1]));
  Compiled.Traits =
      (D.IsImplicit ? uint32_t(Descriptor::IsImplicit) : 0) |
      (IsKernelStatement ? uint32_t(Descriptor::IsKernelStatement) : 0) |
      (Placed.Idling && !Placed.Idling->Reductions.empty() ? uint32_t(Descriptor::Reduces) : 0);
  if (D.IsPart)
    Compiled.Traits |= Descriptor::IsPart;
  if (D.has(LaunchShape))
    Compiled.Traits |= Placed.Nest->openLaunchNumbers(Placed.Build);
  Compiled.Teams = uint32_t(D.Values[field::Teams]);
  Compiled.Threads = uint32_t(D.Values[field::Threads]);
  if (D.has(Arithmetic))
    describeArithmetic();
  if (D.has(Surrogate))
    describeSurrogate();
}

/// The site hook may be written before the items, so this looks at the lists apart.
void SiteDescription::describeSurrogate() {
  const bool Iterates = Placed.Nest && (Placed.Nest->Construct || (D.has(Perfo) && !D.has(Auto)));
  Stmt *Body = Iterates                              ? Placed.Nest->body()
               : Placed.Nest && Placed.Nest->Wrapper ? Placed.Nest->whole()
                                                     : Placed.Region;
  Compiled.Cost = costOf(Body, File.Sema);
  Compiled.Code = digestOf(Body, File.Sema);
  Lists Listed(D, {Body, &D},
               Iterates                ? Placed.Nest->holdersOfBody()
               : Body == Placed.Region ? Placed.Outside
                                       : Placed.Nest->holdersOfWhole(),
               Placed.Build, Placed.Diags);
  if (!Listed.addReplayed(D.Techniques & Surrogate))
    return;
  if (Listed.readsUnlisted())
    Compiled.Traits |= Descriptor::ReadsUnlisted;
  if (Listed.accesses().Barrier.isValid() && Listed.leaderUsesResults())
    Compiled.Traits |= Descriptor::LeaderUsesResults;
  if (Compiled.Written & MemoModel)
    Network = readNetwork(D, Compiled.Code, File);
}

void SiteDescription::describeArithmetic() {
  Stmt *Body = Placed.Nest ? Placed.Nest->body() : Placed.Region;
  if (Placed.Nest && !Placed.Nest->Construct && !D.has(Perfo))
    Body = Placed.whole();
  const RealsSurvey Reals = surveyReals(Body, {File.HaveOwnFormat, D.Marker}, File.Sema,
                                        D.has(Auto) ? Templates::Instantiate : Templates::PassOver);
  const bool OnHost = !runsOnDevice(Placed.Outside, Placed.Around.Owner);
  Compiled.WidestReal = Reals.IsIncomplete ? sizeof(long double) : Reals.WidestReal;
  if (OnHost && (Reals.LaunchesKernels || Reals.IsIncomplete))
    Compiled.Traits |= Descriptor::LaunchesKernels;
  if (!D.has(Auto))
    return;
  if (OnHost && (!Reals.Timers.empty() || (Reals.LaunchesKernels && !Reals.RealLoops.empty())))
    Compiled.Traits |= Descriptor::SteersHost;
  for (const auto &[Name, Statement] : Reals.Computed)
    if (Statement.isValid() && !OnHost)
      Variables +=
          (Name + " " + placeOf(Statement, Placed.Build.Context.getSourceManager()) + "\n").str();
  for (const LostConstant &Lost :
       findLostConstants(Placed.Region, Compiled.Formats, /*OnlyKernels=*/false,
                         {File.HaveOwnFormat, D.Marker}, File.Sema))
    Compiled.LossyFormats |= bitOf(Lost.Format);
}

SmallVector<const StringLiteral *> SiteDescription::wideNames() const {
  SmallVector<const StringLiteral *> Names;
  for (const Item &Listed : D.Lists)
    if (Listed.List == ListKind::Wide)
      Names.push_back(cast<StringLiteral>(Listed.Start));
  return Names;
}

/// A header's path may be spelled in many ways, so its content stands for it. That is the
/// original's content: the host and a device each have their own preprocessed file.
uint64_t SiteDescription::identity() const {
  const SourceManager &Sources = Placed.Build.Context.getSourceManager();
  const PresumedLoc At = Sources.getPresumedLoc(D.Location);
  uint64_t &Digest = File.FileDigests[At.getFilename()];
  if (!Digest && At.getFileID().isValid()) {
    Digest = llvm::xxh3_64bits(Sources.getBufferData(At.getFileID()));
  } else if (!Digest) {
    const auto Original = Sources.getFileManager().getBufferForFile(At.getFilename());
    Digest = llvm::xxh3_64bits(Original ? (*Original)->getBuffer() : At.getFilename());
  }
  return llvm::xxh3_64bits(llvm::formatv("{0} {1} {2} {3} {4} {5} {6} {7}", Digest, At.getColumn(),
                                         llvm::sys::path::filename(Where), D.Name, D.Text, Arrays,
                                         Compiled.History, Compiled.TableSize)
                               .str());
}

Expr *SiteDescription::call(const Builder &In) const {
  std::string Bytes(reinterpret_cast<const char *>(&Compiled), sizeof Compiled);
  Bytes += D.Name + '\0' + Where + '\0' + D.Text + '\0' + Arrays + '\0' + Variables + '\0';
  for (const auto &[Number, Spelling] : D.Options)
    Bytes += Number + ' ' + Spelling + '\n';
  Bytes += '\0' + Network + '\0';
  for (const StringLiteral *Name : wideNames())
    Bytes += (Name->getString() + "\n").str();
  SmallVector<Expr *> Arguments = {In.bytes(Bytes)};
  for (const auto &[Constant, Given] : llvm::zip(D.Values, D.Numbers))
    Arguments.push_back(Given.Temporary ? In.read(Given.Temporary)
                        : Given.Value   ? In.call(Hook::Number, Given.Value)
                                        : In.packed(Constant));
  return In.call(Hook::Site, Arguments);
}

} // namespace approx
