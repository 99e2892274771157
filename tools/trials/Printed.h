// What a program prints or writes as text, as outputs and as a time. Memory stays bounded.
#ifndef APPROX_TOOLS_TRIALS_PRINTED_H
#define APPROX_TOOLS_TRIALS_PRINTED_H

#include "Setup.h"

namespace approx {

/// Turns the numbers of `--output-regex` and `--output-file` into the records that `approx_output`
/// would have left in the folder, and checks `--expect`. Standard output is in the folder's
/// `stdout`.
llvm::Error recordPrinted(const Setup &How, const std::string &Folder);

struct PrintedTime {
  double Value;
  /// It had a unit. Else only its ratios mean anything.
  bool IsInSeconds;
};
llvm::Expected<PrintedTime> readPrintedTime(const Setup &How, const std::string &Folder);

} // namespace approx

#endif
