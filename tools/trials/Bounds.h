// The errors that the user accepts: one for all outputs, and others for single outputs or fields.
#ifndef APPROX_TOOLS_TRIALS_BOUNDS_H
#define APPROX_TOOLS_TRIALS_BOUNDS_H

#include "Metrics.h"

namespace approx {

struct Bound {
  double Limit = HUGE_VAL;
  /// Of the largest difference. Else of the metric, as a fraction.
  bool IsAbsolute = false;
  /// As the user wrote it.
  std::string Text;
};

struct Bounds {
  /// Takes one `--max-error`, such as "0.1%", "energy=1e-6" or "cell.speed=abs:0.01".
  llvm::Error add(llvm::StringRef Text);
  bool empty() const { return General.Text.empty() && ByName.empty(); }

  /// A field takes its array's, unless it has its own.
  const Bound &of(llvm::StringRef Output) const;
  /// The error that the output's bound is about.
  double errorOf(llvm::StringRef Output, const Errors &Found) const;

  /// The one in whose terms all errors are given to the search, and shown.
  const Bound &main() const {
    return General.Text.empty() && !ByName.empty() ? ByName.begin()->second : General;
  }
  /// An error that stands to the main bound as the output's does to its own.
  double scaled(llvm::StringRef Output, const Errors &Found) const;
  double worst(const ErrorsByOutput &Found) const;
  bool holds(double Scaled) const { return Scaled <= main().Limit; }
  /// A scaled error, such as "0.02%".
  std::string show(double Scaled) const;
  /// Such as "0.1%, and 1% for energy".
  std::string describe() const;

  Metric Judged = L1;
  Bound General;
  std::map<std::string, Bound> ByName;
};

/// Whether `Name` is the output, or a struct that it is a field of.
bool covers(llvm::StringRef Name, llvm::StringRef Output);

/// Such as "0.1%".
std::string percent(double Fraction);

} // namespace approx

#endif
