// What a tuning has found, and the forms in which the user gets it.
#ifndef APPROX_TOOLS_APPROX_TUNE_FINDINGS_H
#define APPROX_TOOLS_APPROX_TUNE_FINDINGS_H

#include "Settings.h"
#include "tools/trials/Controls.h"
#include "tools/trials/Statistics.h"

namespace approx::tune {

struct Findings {
  struct Attempt {
    Settings Tried;
    double Gain, Error;
    std::string Failure;
  };
  /// What the winner's choice for one label does with all others off.
  struct Part {
    double Share;
    std::optional<Attempt> Alone;
  };

  /// "speedup" or "energy saving".
  const char *GainName;
  std::string Timed;
  std::optional<Observed> Profile;
  std::optional<Controls> Tested;
  /// Of the whole tuning, and of its controls.
  double Seconds = 0, ControlSeconds = 0;
  std::vector<RegionReport> Regions;
  std::vector<Attempt> Attempts;
  std::map<std::string, Part> Parts;

  /// All off, where nothing beats the exact program.
  Settings Winner;
  std::optional<Spread> Gain;
  /// What `launch` alone gains, where it does.
  std::optional<double> GainOfShapes;
  double Error = 0;
  /// The speedups of the kernels, the device and the process, where the runs were watched.
  std::optional<std::array<double, 3>> Levels;
  /// Each other command, and the winner's error there.
  std::vector<std::pair<std::string, double>> Validations;
  /// How many finalists broke the bound on whole arrays or on another input.
  int Refused = 0;

  /// The region's directive with the winner's clauses in it, a line for each. None where it should
  /// go.
  std::vector<std::string> directivesFor(const RegionReport &Region) const;
  /// The winner, with the source's own clauses spelled out wherever a configuration can hold them.
  Settings spelledWinner() const;
  std::string verdict(const Setup &How) const;
  /// The statements that stay in double, as sentences.
  std::vector<std::string> wideStatements() const;
  /// What was gained, what was checked, and what was not.
  std::string summary(const Setup &How) const;
  void print(const Setup &How, llvm::raw_ostream &Out) const;
  /// Page.cpp.
  std::string page(const Setup &How) const;
};

} // namespace approx::tune

#endif
