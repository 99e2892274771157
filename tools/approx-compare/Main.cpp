// approx-compare: runs a program with approximation off and on, and prints what it gains and loses.
#include "Comparison.h"
#include "tools/trials/Referee.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace approx;

namespace {

cl::opt<std::string> JsonPath("json", cl::value_desc("file"),
                              cl::desc("Write the results as JSON too"), cl::cat(optionCategory()));
cl::opt<std::string>
    ReferencePath("reference", cl::value_desc("config"),
                  cl::desc("Also give both sides' errors against a run with this configuration"),
                  cl::cat(optionCategory()));

class Comparer {
public:
  Comparer(const Setup &How, std::string Path)
      : How(How), Folder(std::move(Path)), Judge(How, How.Program, Folder.Path) {}

  Expected<Comparison> compare() {
    // These two also warm up. Counting visits and watching take time, so neither is timed.
    Expected<Measurement> Exact = Judge.makeReference({}, false, /*IsQuiet=*/false);
    if (!Exact)
      return Exact.takeError();
    if (Error Fault = How.Accepted.empty() && ReferencePath.empty() ? Error::success()
                                                                    : checkOutputs(How, *Exact))
      return Fault;
    Expected<Measurement> Counted =
        run({true, {}, {true}, /*Reports=*/true, false, /*IsQuiet=*/false});
    if (!Counted)
      return Counted.takeError();
    Found.Regions = Counted->Regions;
    if (Error Fault = runControls(*Exact, *Counted))
      return Fault;
    if (Error Fault =
            ReferencePath.empty()
                ? Error::success()
                : run({true, {}, {}, false, false, false, {{"APPROX_CONFIG", ReferencePath}}},
                      [&](Trial &, const std::string &In) {
                        Widest = expectedToOptional(Outputs::read(In));
                      })
                      .takeError())
      return Fault;
    while (Found.On.Seconds.size() < How.Runs)
      if (Error Fault = addRun(Found.Off.Seconds.size() > Found.On.Seconds.size()))
        return Fault;
    return std::move(Found);
  }

private:
  const Setup &How;
  const TemporaryFolder Folder;
  Referee Judge;
  Comparison Found = {};
  /// Of `--reference`.
  std::optional<Outputs> Widest;

  Expected<Measurement> run(const Experiment &Wanted,
                            function_ref<void(Trial &, const std::string &)> Inspect = {}) {
    Measurement Done = Judge.judge(Wanted, Inspect);
    if (!Done.Failure.empty() && (!Done.IsLasting || Done.Timed.empty()))
      return createStringError("with APPROX=" + Twine(Wanted.Approximates ? "on" : "off") + ", " +
                               Done.Failure);
    if (Wanted.Approximates && Wanted.Environment.empty() && Found.Failure.empty())
      Found.Failure = Done.Failure;
    return Done;
  }

  Error runControls(const Measurement &Exact, const Measurement &Counted) {
    Controls &Tested =
        Found.Tested.emplace(How, Exact, [&](const std::string &, const Experiment &Wanted) {
          // Without its work, a program may wait for ever to converge.
          const SaveAndRestore Limited(Judge.TimeLimit, How.TimeLimit || !How.Launcher.empty()
                                                            ? How.TimeLimit
                                                            : 4 * Exact.Wall + 5);
          return Judge.judge(Wanted);
        });
    Tested.testSensitivity();
    std::vector<std::string> Labels;
    for (const RegionReport &Region : Found.Regions)
      if (isActive(Region) && Region.Visits && !is_contained(Labels, Region.Label)) {
        Labels.push_back(Region.Label);
        Tested.canJudge(Region);
        if (StringRef(Region.Clauses).contains("every") && Region.Approximated &&
            Counted.Error == 0 && !Counted.Errors.empty())
          Tested.Warnings.push_back("the launches that '" + Region.Label +
                                    "' skips may only repeat one another, which is no gain");
      }

    const Probe Asked = Tested.thoroughProbe(Counted);
    const bool IsNew = Asked.RecordsWhole || !Asked.Checkpoints.empty();
    if (Error Fault = IsNew ? Judge.makeReference(Asked).takeError() : Error::success())
      return Fault;
    Expected<Measurement> Thorough = IsNew ? run({true, {}, Asked}) : Counted;
    if (!Thorough)
      return Thorough.takeError();
    Tested.review(*Thorough, Asked, Labels);
    Tested.Unchecked.emplace_back("other inputs");
    Found.On.Errors = Thorough->Errors;
    return Error::success();
  }

  Error addRun(bool Approximates) {
    Comparison::Side &Side = Approximates ? Found.On : Found.Off;
    std::string Mismatch;
    Expected<Measurement> Done = run(
        {Approximates, {}, {}, false, /*Meters=*/true, /*IsQuiet=*/false},
        [&](Trial &Own, const std::string &) {
          Expected<ErrorsByOutput> Errors =
              Widest ? compareOutputs(*Widest, Own.Results, How.IgnoredOutputs) : ErrorsByOutput();
          if (Errors)
            keepWorst(Side.FromReference, *Errors);
          Mismatch = toString(Errors.takeError());
        });
    if (!Done || !Mismatch.empty())
      return Done ? createStringError(Mismatch) : Done.takeError();
    Found.Timed = Done->Timed;
    Found.IsInSeconds = Done->IsInSeconds;
    Side.Seconds.push_back(Done->Seconds);
    if (Done->Joules)
      Side.Joules.push_back(*Done->Joules);
    if (const std::optional<Observed> &Seen = Done->Seen; Seen && Seen->seconds(false) > 0)
      for (const auto &[Level, Seconds] :
           zip(Side.Levels,
               std::array{Seen->seconds(false), Seen->seconds(true), Done->ProcessSeconds}))
        Level.push_back(Seconds);
    // A sample's error is no better known than the whole's.
    if (!Done->IsSampled || !Approximates)
      keepWorst(Side.Errors, Done->Errors);
    return Error::success();
  }
};

} // namespace

int main(int Argc, char **Argv) {
  const ExitOnError OrExit("approx-compare: error: ", Failed);
  const Setup How =
      OrExit(parseCommandLine(Argc, Argv, "runs a program with approximation off and on\n"));
  if (!JsonPath.empty())
    OrExit(checkWritable(JsonPath));
  // Other machines may share the working folder, but not the temporary one.
  SmallString<128> Prefix(How.Launcher.empty() ? "approx-compare" : ".approx-compare"), Folder;
  if (!How.Launcher.empty())
    sys::fs::make_absolute(Prefix);
  if (const std::error_code Fault = sys::fs::createUniqueDirectory(Prefix, Folder))
    OrExit(createFileError(Prefix, Fault));

  Expected<Comparison> Outcome = Comparer(How, Folder.str().str()).compare();
  const Comparison Found = OrExit(std::move(Outcome));
  Found.print(How, outs());
  outs().flush();
  if (!JsonPath.empty())
    OrExit(writeWhole(JsonPath, formatv("{0:2}\n", Found.toJson(How)).str()));
  return Found.faults(How).empty() ? Passed : OverBound;
}
