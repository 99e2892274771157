// The options that say how a program is run and judged, which both tools share.
#ifndef APPROX_TOOLS_TRIALS_SETUP_H
#define APPROX_TOOLS_TRIALS_SETUP_H

#include "Bounds.h"

#include "llvm/Support/CommandLine.h"

namespace approx {

using Command = std::vector<std::string>;

enum class Timing { ByProgram, Kernels, Device, Process };

struct Setup {
  Command Program;
  /// What stands before each command, such as `srun -n 4`.
  Command Launcher;
  std::vector<std::string> OutputPatterns, OutputFiles;
  std::vector<std::string> IgnoredOutputs;
  /// What a good run prints.
  std::vector<std::string> ExpectedPatterns;
  std::string TimePattern;
  Timing Timed;
  std::vector<int> GoodStatuses;
  Bounds Accepted;
  bool RunsControls;
  /// In seconds, or 0.
  double TimeLimit;
  unsigned Runs;
};

/// The exit statuses of both tools.
enum Status { Passed, OverBound, Failed };

/// For a tool's own options.
llvm::cl::OptionCategory &optionCategory();

llvm::Expected<Setup> parseCommandLine(int Argc, char **Argv, const char *Overview);

/// Such as "90", "90s", "5m" or "1.5h", in seconds.
llvm::Expected<double> parseDuration(llvm::StringRef Option, llvm::StringRef Text);

/// For use before the work, whose result would else be lost.
llvm::Error checkWritable(const std::string &Path);
/// Whether the path names a pipe, a terminal or the like.
bool isSpecialFile(llvm::StringRef Path);
/// A plain file is replaced at once or not at all. A link stays a link.
llvm::Error writeWhole(llvm::StringRef Path, llvm::StringRef Content);

/// Splits at spaces, with a shell's quotes but none of its expansions.
Command splitCommand(llvm::StringRef Text);
/// What a shell would read back as the same words.
std::string quoteCommand(const Command &Words);

} // namespace approx

#endif
