// Runs one command under configurations, or looks the runs up in the study.
#ifndef APPROX_TOOLS_APPROX_TUNE_RUNNER_H
#define APPROX_TOOLS_APPROX_TUNE_RUNNER_H

#include "Study.h"
#include "tools/trials/Trial.h"

namespace approx::tune {

/// Changes with the command, the content of each program that it names, and how runs are judged.
std::string fingerprintOf(const Setup &How, const Command &Program, bool Meters);

class Runner {
public:
  /// `Folder` keeps the exact outputs, for a search that resumes. `Name` sets this command's runs
  /// apart from another's in the same study.
  Runner(const Setup &How, Command Program, bool Meters, Study &Kept, std::string Folder,
         std::string Name);

  /// The run that the others are compared with. Fails if the program does.
  llvm::Expected<Record> reference();

  /// All at once, each on a GPU of its own. A run that fails gives a record that says why.
  llvm::Expected<std::vector<Record>> measure(const std::vector<RunKey> &Keys);
  /// One, which must not fail.
  llvm::Expected<Record> require(const RunKey &Key);

  /// The time that the runs have taken, those before a restart included.
  double elapsed() const { return Elapsed; }

  /// The purposes whose runs report on the regions.
  static constexpr const char *Profile = "profile", *Count = "count";

private:
  const Setup &How;
  const Command Program;
  const bool Meters;
  Study &Kept;
  const std::string Folder, Name;
  std::optional<Outputs> Exact;
  double TimeLimit, Elapsed = 0;

  llvm::Expected<Record> loadReference();
  llvm::Expected<Trial> start(const RunKey &Key, const std::string &In,
                              std::optional<size_t> Gpu) const;
  Record run(const RunKey &Key, std::optional<size_t> Gpu) const;
};

} // namespace approx::tune

#endif
