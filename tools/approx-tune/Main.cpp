// approx-tune: from an error bound to the best configuration, with one binary.
#include "Models.h"
#include "Patch.h"
#include "Tuner.h"
#include "runtime/host/Energy.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace approx;
using namespace approx::tune;

namespace {

const cl::cat Own(optionCategory());

cl::opt<std::string> OutputPath("o", cl::init("tuned.toml"), cl::value_desc("file"),
                                cl::desc("The configuration to write (default tuned.toml)"), Own);
cl::opt<std::string> Budget("budget", cl::init("5m"), cl::value_desc("time"),
                            cl::desc("How long to take (default 5m)"), Own);
cl::opt<unsigned> MostTrials("max-trials", cl::value_desc("n"),
                             cl::desc("End the search after this many trials"), Own);
cl::opt<bool> SavesEnergy("energy", cl::desc("Search for the least energy, not the least time"),
                          Own);
cl::list<std::string>
    Validations("validate", cl::value_desc("command"),
                cl::desc("The bound must hold for this command too; may be repeated"), Own);
cl::opt<std::string> StudyPath("study", cl::value_desc("file"),
                               cl::desc("Where the runs are kept (default: -o, ending in .study)"),
                               Own);
cl::opt<std::string> PagePath("html", cl::value_desc("file"),
                              cl::desc("Write the results as a web page too"), Own);
cl::opt<std::string> PatchPath("patch", cl::value_desc("file"),
                               cl::desc("Write the winning directives as a patch of the source"),
                               Own);
cl::opt<std::string> SourceRoot("source-root", cl::init("."), cl::value_desc("folder"),
                                cl::desc("Where that patch is to be applied (default: here)"), Own);
cl::opt<unsigned> Jobs("jobs", cl::init(1), cl::value_desc("n"),
                       cl::desc("Trials at once, each on a GPU of its own"), Own);
cl::opt<unsigned> Seed("seed", cl::init(1), cl::value_desc("n"),
                       cl::desc("For the order of the search's last stage"), Own);
cl::list<std::string> Without("without", cl::CommaSeparated, cl::value_desc("every,memo"),
                              cl::desc("Techniques to leave out"), Own);

Error checkOptions(const Setup &How) {
  if (How.Accepted.empty())
    return createStringError("give the error that you accept, such as --max-error 0.1%");
  if (any_of(Validations, [](StringRef Text) { return splitCommand(Text).empty(); }))
    return createStringError("--validate needs a command");
  for (const std::string &Name : Without)
    if (!is_contained({"perfo", "memo", "every", "idle", "precision", "math", "storage", "choice",
                       "launch", "table", "model"},
                      StringRef(Name)))
      return createStringError("--without takes perfo, memo, table, model, every, idle, precision, "
                               "math, storage, choice or launch, not '" +
                               Name + "'");
  if (Jobs == 0)
    return createStringError("--jobs must be at least 1");
  if (Jobs > 1 && !How.OutputFiles.empty())
    return createStringError("with --jobs, the runs would overwrite each other's --output-file");
  if (const size_t Gpus = Jobs > 1 && How.Launcher.empty() ? host::visibleGpus().Ids.size() : 0;
      Gpus && Jobs > Gpus)
    return createStringError(
        "--jobs " + Twine(Jobs) +
        " needs as many GPUs, since runs that share one spoil each other's times; there are " +
        Twine(Gpus));
  if (!sys::fs::is_directory(SourceRoot))
    return createStringError("--source-root: there is no folder '" + SourceRoot + "'");
  for (const std::string &Path : {PagePath.getValue(), PatchPath.getValue()})
    if (Error Fault = Path.empty() ? Error::success() : checkWritable(Path))
      return Fault;
  return checkWritable(OutputPath);
}

} // namespace

int main(int Argc, char **Argv) {
  const ExitOnError OrExit("approx-tune: error: ", Failed);
  const Setup How =
      OrExit(parseCommandLine(Argc, Argv, "finds the best configuration within an error bound\n"));
  OrExit(checkOptions(How));
  const Goal Wanted = {
      SavesEnergy, OrExit(parseDuration("--budget", Budget)), MostTrials, Jobs, Seed, Without};

  SmallString<128> Path(!StudyPath.empty()          ? StudyPath.getValue()
                        : isSpecialFile(OutputPath) ? "tuned"
                                                    : OutputPath.getValue());
  if (StudyPath.empty())
    sys::path::replace_extension(Path, "study");
  const std::string Subject = fingerprintOf(How, How.Program, SavesEnergy);
  const std::unique_ptr<Study> Kept = OrExit(Study::open(Path.str().str(), Subject));
  if (Kept->OwnRuns)
    errs() << "resuming with the " << Kept->OwnRuns << " runs in '" << Path << "'\n";
  else if (Kept->OtherRuns)
    errs() << "the program or the command has changed, so the " << Kept->OtherRuns << " runs in '"
           << Path << "' are kept but not used\n";

  // Beside the study, where the other machines of a cluster can see it too.
  sys::fs::make_absolute(Path);
  const std::string Folder = (Path + ".runs").str();
  Runner First(How, How.Program, SavesEnergy, *Kept, Folder + "/" + Subject, "");
  std::list<Runner> Others;
  for (const std::string &Text : Validations) {
    const std::string Name = "second-" + fingerprintOf(How, splitCommand(Text), false) + "-";
    Others.emplace_back(How, splitCommand(Text), false, *Kept, Folder + "/" + Name, Name);
  }

  Findings Found = Tuner(How, Wanted, First, Others, OrExit).run();
  OrExit(keepModels(Found.Winner, OutputPath));
  // The configuration and its models may then move together.
  tune::Settings Spelled = Found.spelledWinner();
  for (auto &[Label, Clauses] : Spelled)
    Clauses = withModelPath(Clauses, [](StringRef Own) { return sys::path::filename(Own).str(); });
  OrExit(writeWhole(OutputPath, configurationOf(Spelled)));
  if (!PagePath.empty())
    OrExit(writeWhole(PagePath, Found.page(How)));
  Found.print(How, outs());
  outs() << "To use the settings: APPROX_CONFIG=" << quoteCommand({OutputPath}) << '\n';
  for (const std::string &Warning : Found.Tested->Warnings)
    outs() << "warning: " << Warning << '\n';
  outs() << Found.summary(How);
  outs().flush();
  // Last, since the study lets a second try with another --source-root start from here.
  if (!PatchPath.empty())
    OrExit(writeWhole(PatchPath, OrExit(patchOf(Found, SourceRoot))));
  sys::fs::remove_directories(Folder);
  return Passed;
}
