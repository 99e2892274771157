// The host's half of `tolerance`: from a launch's samples to the next launch's settings.
#ifndef APPROX_RUNTIME_HOST_GUARDCONTROL_H
#define APPROX_RUNTIME_HOST_GUARDCONTROL_H

#include "approx/Contract.h"

#include <optional>

namespace approx::host {

class GuardControl {
public:
  /// Takes the sums of one launch.
  void review(const Tallies &Launch);

  /// Forgets what it has learnt about the data, when the clauses change.
  void restart();

  /// Whether the next launch may go unchecked.
  bool mayRest() const { return RestsLeft > 0; }
  void rest() { --RestsLeft; }

  /// After a review: where the samples were many, the next launch may as well draw the same ones.
  bool tryKeepingSamples(uint32_t PeriodInUse);
  bool keepsSamples() const { return KeepsSamples; }

  bool isBackedOff() const { return BackedOff; }
  uint32_t samplePeriod() const { return Period; }
  uint64_t backOffs() const { return BackOffs; }
  /// Of the approximation at the latest decision, whether or not it was in use.
  std::optional<double> estimatedError() const { return Latest; }

private:
  static constexpr uint32_t FirstPeriod = 32;

  Estimate OfFill = {}, OfVisits = {};
  int UndecidedLaunches = 0, RestsLeft = 0;
  bool BackedOff = false, KeepsSamples = false;
  uint32_t Period = FirstPeriod;
  uint64_t BackOffs = 0;
  std::optional<double> Latest;
};

} // namespace approx::host

#endif
