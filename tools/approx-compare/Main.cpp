// approx-compare: runs a program with approximation off and on, and prints what it gains and loses.
#include "Comparison.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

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
  Comparer(const Setup &How, std::string Folder) : How(How), Folder(std::move(Folder)) {}

  Expected<Comparison> compare() {
    // Counting visits takes time, so it is done in the run that warms up.
    if (Error Fault =
            take(run(true, true), [&](Trial &Done) { Found.Regions = std::move(Done.Regions); }))
      return Fault;
    if (Error Fault = ReferencePath.empty()
                          ? Error::success()
                          : take(run(true, false, {{"APPROX_CONFIG", ReferencePath}}),
                                 [&](Trial &Done) { Reference = std::move(Done.Results); }))
      return Fault;
    while (Found.On.Seconds.size() < How.Runs)
      if (Error Fault = addRun(Found.Off.Seconds.size() > Found.On.Seconds.size()))
        return Fault;
    if (Found.On.Errors.empty() && (!How.BoundText.empty() || Reference))
      return createStringError(NoOutputs);
    return std::move(Found);
  }

private:
  const Setup &How;
  TemporaryFolder Folder;
  int Started = 0;
  Comparison Found = {};
  std::optional<Outputs> Exact, Reference;

  static Error take(Expected<Trial> Done, function_ref<void(Trial &)> Use) {
    if (Done)
      Use(*Done);
    return Done.takeError();
  }

  /// The run's files are mapped, and so outlast their folder.
  Expected<Trial> run(bool Approximates, bool Reports,
                      std::map<std::string, std::string> Environment = {}) {
    const TemporaryFolder Own(Folder.Path + "/" + std::to_string(++Started));
    Expected<Trial> Done =
        Trial::run(How, {How.Program, Own.Path, Approximates, std::move(Environment), Reports,
                         !Reports, false, How.TimeLimit});
    if (!Done)
      return createStringError("with APPROX=" + Twine(Approximates ? "on" : "off") + ", " +
                               toString(Done.takeError()));
    return Done;
  }

  Error addRun(bool Approximates) {
    Expected<Trial> Done = run(Approximates, false);
    if (!Done)
      return Done.takeError();
    Comparison::Side &Side = Approximates ? Found.On : Found.Off;
    Found.Timed = Done->Timed;
    Side.Seconds.push_back(Done->Seconds);
    if (Done->Joules)
      Side.Joules.push_back(*Done->Joules);
    if (Error Fault =
            Reference ? keepWorst(Side.FromReference, *Reference, Done->Results) : Error::success())
      return Fault;
    if (Exact)
      return keepWorst(Side.Errors, *Exact, Done->Results);
    Exact = std::move(Done->Results);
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
  if (!JsonPath.empty())
    OrExit(writeWhole(JsonPath, formatv("{0:2}\n", Found.toJson(How)).str()));
  return Found.faults(How).empty() ? Passed : OverBound;
}
