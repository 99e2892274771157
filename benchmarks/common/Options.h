// The command line of a benchmark: whole numbers within bounds, and switches.
#ifndef APPROX_BENCHMARKS_OPTIONS_H
#define APPROX_BENCHMARKS_OPTIONS_H

#include <vector>

namespace bench {

struct Option {
  char Letter;
  const char *Name;
  const char *Help;
  /// Holds the default on entry.
  long *Value;
  /// Equal bounds make a switch, which takes no argument and sets the value to 1.
  long Min = 0;
  long Max = 0;
};

/// Fills in the options' values. Ends the program after `--help` or a bad argument.
void parseOptions(int Argc, char **Argv, const char *About, const std::vector<Option> &Options);

} // namespace bench

#endif
