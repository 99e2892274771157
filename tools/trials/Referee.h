// Runs one command, and judges each run against an exact one that recorded the same things.
#ifndef APPROX_TOOLS_TRIALS_REFEREE_H
#define APPROX_TOOLS_TRIALS_REFEREE_H

#include "Trial.h"

#include <mutex>
#include <set>

namespace approx {

class Referee {
public:
  /// `Folder` keeps the exact runs' outputs, for a later tool that goes on where this one ended.
  Referee(const Setup &How, Command Program, std::string Folder)
      : TimeLimit(How.TimeLimit), How(How), Program(std::move(Program)), Folder(std::move(Folder)) {
  }

  /// Makes the exact run that runs with this probe are compared with. Fails if the program does.
  llvm::Expected<Measurement> makeReference(const Probe &Asked, bool Meters = false,
                                            bool IsQuiet = true);
  /// Whether that run's outputs are at hand.
  bool hasReference(const Probe &Asked);

  /// Needs the reference. A run that fails says why. Several threads may call it at once.
  Measurement judge(Experiment Wanted,
                    llvm::function_ref<void(Trial &, const std::string &Folder)> Inspect = {});

  /// In seconds, or 0.
  double TimeLimit;
  /// Else the first reference has shown that every run must be watched.
  bool NamesOutputs = true;

private:
  const Setup &How;
  const Command Program;
  const std::string Folder;
  std::mutex Lock;
  /// By their folders.
  std::map<std::string, Outputs> References;
  /// The outputs and their lines of text that differ between exact runs too. Found on first need.
  std::optional<std::set<std::pair<std::string, size_t>>> Volatile;

  std::string folderOf(const Probe &Asked) const;
  std::string newFolder() const;
  void compare(const Outputs &Exact, Trial &Done);
  void compareText(const Outputs &Exact, Trial &Done);
  bool isVolatile(const Outputs &Exact, const std::string &Output, size_t Line);
};

/// Fails unless there are outputs, and each name in the options is one of them.
llvm::Error checkOutputs(const Setup &How, const Measurement &Exact);

} // namespace approx

#endif
