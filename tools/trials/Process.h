// Runs a command, and answers for every process that it starts. LLVM's own way knows only the
// first.
#ifndef APPROX_TOOLS_TRIALS_PROCESS_H
#define APPROX_TOOLS_TRIALS_PROCESS_H

#include "Setup.h"

namespace approx {

struct ProcessEnd {
  /// As a shell gives it: 128 more than the signal's number, for one that a signal ended.
  int Status;
  int Signal;
  bool TimedOut;
  /// Until its last worker ended.
  double Seconds;
};

/// An empty path leaves a stream as the tool's own. At the time limit, or if the tool dies, all the
/// processes are stopped.
llvm::Expected<ProcessEnd> runProcess(const Command &Words,
                                      const std::vector<std::string> &Environment,
                                      const std::string &OutputPath, const std::string &ErrorPath,
                                      double TimeLimit);

} // namespace approx

#endif
