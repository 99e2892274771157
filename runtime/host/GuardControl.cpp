#include "GuardControl.h"

#include <algorithm>
#include <limits>

namespace approx::host {
namespace {

/// With fewer, a decision waits for one more launch.
constexpr uint64_t EnoughSamples = 32;
/// A region comes back only well inside its bound, so that it does not flap on the edge.
constexpr double ReturnMargin = 0.8;

/// A region far inside its bound, by ample samples, is checked in one launch of three. That is as
/// seldom as lets it back off within three.
constexpr int LongestRest = 2;
constexpr uint64_t AmpleSamples = 256;

void accumulate(Estimate &Total, const Estimate &Part) {
  Total.Error += Part.Error;
  Total.Magnitude += Part.Magnitude;
  Total.Samples += Part.Samples;
}

double relativeError(const Estimate &E) {
  return E.Error == 0 ? 0 : std::min(E.Error / E.Magnitude, std::numeric_limits<double>::max() / 2);
}

/// Large launches get about 4096 samples. Small ones get 128, if that is at most 1 visit in 4.
uint32_t periodFor(uint64_t Visits) {
  return std::clamp<uint64_t>(std::max(Visits / 4096, std::min<uint64_t>(Visits / 128, 32)), 4,
                              4096);
}

} // namespace

bool GuardControl::tryKeepingSamples(uint32_t PeriodInUse) {
  KeepsSamples = mayRest() && Period < 2 * PeriodInUse && PeriodInUse < 2 * Period;
  if (KeepsSamples)
    Period = PeriodInUse;
  return KeepsSamples;
}

void GuardControl::review(const Tallies &Launch) {
  KeepsSamples = false;
  const uint64_t Samples = std::max(Launch.OfFill.Samples, Launch.OfVisits.Samples);
  Period = periodFor(std::max<uint64_t>(Samples, 1) * Period);
  accumulate(OfFill, Launch.OfFill);
  accumulate(OfVisits, Launch.OfVisits);
  const uint64_t Gathered = std::max(OfFill.Samples, OfVisits.Samples);
  if (Gathered == 0 || (Gathered < EnoughSamples && ++UndecidedLaunches < 2))
    return;

  Latest = relativeError(OfFill) + relativeError(OfVisits);
  const bool WasBackedOff = BackedOff;
  BackedOff = *Latest > Launch.Tolerance * (BackedOff ? ReturnMargin : 1);
  BackOffs += BackedOff && !WasBackedOff;
  RestsLeft = Samples >= AmpleSamples && *Latest <= Launch.Tolerance / 2 ? LongestRest : 0;
  OfFill = OfVisits = {};
  UndecidedLaunches = 0;
}

void GuardControl::restart() {
  const uint64_t Kept = BackOffs;
  *this = {};
  BackOffs = Kept;
}

} // namespace approx::host
