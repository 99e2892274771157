// The runs that test whether a measured error means anything, and what they show.
#ifndef APPROX_TOOLS_TRIALS_CONTROLS_H
#define APPROX_TOOLS_TRIALS_CONTROLS_H

#include "Trial.h"

#include <functional>

namespace approx {

/// The error of one output over the run.
struct GrowthCurve {
  std::string Output, Clock;
  /// By the number of the clock's launches. The last is the run's end.
  std::map<int64_t, double> Errors;

  /// At how many times the run's length it would pass the bound. Nothing unless it is still
  /// growing.
  std::optional<double> lengthAt(double Bound) const;
};

class Controls {
public:
  /// Runs the command once. `Purpose` names the run.
  using Runner = std::function<Measurement(const std::string &Purpose, const Experiment &)>;

  /// `Exact` is the reference run.
  Controls(const Setup &How, Measurement Exact, Runner Run);

  /// Whether a tiny change of the exact program's data breaks the bound, and how far the run moves
  /// that data.
  void testSensitivity();
  /// Whether the run changes its state by less than the bound. What skips the work would then pass.
  bool hardlyMoves() const;
  /// False if the bound holds with the region's work left out.
  bool canJudge(const RegionReport &Region);

  /// What a run must record to show all its errors: whole arrays, and checkpoints. `Approximate` is
  /// an earlier one like it.
  Probe thoroughProbe(const Measurement &Approximate) const;
  /// Takes in such a run, whose settings the user is going to hear of.
  void review(const Measurement &Thorough, const Probe &Asked, llvm::ArrayRef<std::string> Labels);

  void printGrowth(llvm::raw_ostream &Out) const;
  /// The closing sentences on what was checked, and what was not.
  std::string summary() const;

  std::vector<std::string> Warnings, Checked, Unchecked;
  std::optional<GrowthCurve> Growth;
  /// A sample of the large arrays does not show the error.
  bool NeedsWhole;

private:
  const Setup &How;
  const Measurement Exact;
  const Runner Run;
  /// By label: the error with its work left out, where that could be done.
  std::map<std::string, double> Effects;
  /// The same for all mappings, whose work is that of all kernels.
  std::optional<Measurement> WithoutKernels;
  std::optional<double> Movement;

  Measurement leaveOut(const std::string &Label);
  bool isBounded() const { return !How.Accepted.empty() && How.RunsControls; }
  const Activity *clockFor(const Measurement *Approximate) const;
  void reviewLaunches(const Measurement &Thorough);
  void reviewGrowth(const Measurement &Thorough, const Probe &Asked);
  void reviewEffects(const Measurement &Thorough, llvm::ArrayRef<std::string> Labels);
};

/// Such as "a, b and c". A long list is cut short.
std::string listOf(llvm::ArrayRef<std::string> Items, size_t Most = 6);

} // namespace approx

#endif
