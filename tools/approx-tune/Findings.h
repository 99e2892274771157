// What a tuning has found, and the forms in which the user gets it.
#ifndef APPROX_TOOLS_APPROX_TUNE_FINDINGS_H
#define APPROX_TOOLS_APPROX_TUNE_FINDINGS_H

#include "tools/trials/Trial.h"

namespace approx::tune {

/// The clauses for each label, "off", or `AsWritten`.
using Settings = std::map<std::string, std::string>;

/// The text of a file for APPROX_CONFIG.
std::string configurationOf(const Settings &Chosen);
/// On one line, without the regions that are off.
std::string summaryOf(const Settings &Chosen);
/// Such as "0.1%".
std::string percent(double Fraction);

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
  std::vector<RegionReport> Regions;
  std::vector<Attempt> Attempts;
  std::map<std::string, Part> Parts;

  /// All off, where nothing beats the exact program.
  Settings Winner;
  std::optional<Spread> Gain;
  double Error = 0;
  std::optional<double> ValidatedError;

  /// The region's directive with the winner's clauses in it, or empty where it should go.
  std::string directiveFor(const RegionReport &Region) const;
  std::string verdict(const Setup &How) const;
  void print(const Setup &How, llvm::raw_ostream &Out) const;
  /// Page.cpp.
  std::string page(const Setup &How) const;
};

} // namespace approx::tune

#endif
