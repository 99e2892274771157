// Runs one command under configurations, or looks the runs up in the study.
#ifndef APPROX_TOOLS_APPROX_TUNE_RUNNER_H
#define APPROX_TOOLS_APPROX_TUNE_RUNNER_H

#include "Study.h"
#include "tools/trials/Referee.h"

namespace approx::tune {

/// Changes with the command, its input, the content of each program that it names, and how runs are
/// judged.
std::string fingerprintOf(const Setup &How, const Command &Program, bool Meters);

struct Job {
  /// An empty configuration means an exact run.
  Job(std::string Purpose, std::string Configuration, int Repeat = 0, Probe Asked = {});
  Job(std::string Purpose, Experiment Wanted);
  /// One that is run for its report's visits, and may well fail.
  static Job counting(std::string Configuration);

  RunKey Key;
  Experiment Wanted;
  /// For a control, which may well fail.
  bool ExpectsFailure = false;
  /// It is run for the samples that it leaves in the folder, which the study does not keep.
  bool LeavesSamples = false;
};

class Runner {
public:
  /// `Folder` keeps the exact outputs and the saved IR, for a search that resumes. `Name` sets this
  /// command's runs apart from another's in the same study.
  Runner(const Setup &How, Command Program, bool Meters, Study &Kept, std::string Folder,
         std::string Name);

  /// The first exact run, which records as this probe asks. Fails if the program does.
  llvm::Expected<Measurement> reference(const Probe &Asked = {});

  /// All at once, each on a GPU of its own. A run that fails says why.
  llvm::Expected<std::vector<Measurement>> measure(const std::vector<Job> &Jobs);
  /// One, which must not fail.
  llvm::Expected<Measurement> require(const Job &Wanted);

  /// The time that the runs have taken, those before a restart included.
  double elapsed() const { return Elapsed; }

  const Command Program;
  const std::string Folder;

private:
  const Setup &How;
  const bool Meters;
  Study &Kept;
  const std::string Name;
  Referee Judge;
  double Elapsed = 0;
  /// The failures that this tuning has seen for itself, by purpose, configuration and repeat.
  std::set<std::tuple<std::string, std::string, int>> Failed;

  RunKey storedKey(const RunKey &Key, const Probe &Asked) const;
  llvm::Expected<Measurement> makeReference(const Probe &Asked);
  bool canReuse(const RunKey &Stored, const Job &Wanted, const Measurement &Known) const;
  Measurement run(Job Wanted, std::optional<size_t> Gpu);
};

} // namespace approx::tune

#endif
