// Where the exact program's time on the device goes, and what could be gained there.
#ifndef APPROX_TOOLS_TRIALS_PROFILE_H
#define APPROX_TOOLS_TRIALS_PROFILE_H

#include "Probe.h"

namespace approx {

struct ProfileRow {
  std::string Title;
  double Seconds, Share;
  int64_t Launches;
  /// "memory", "arithmetic", "latency" or "transfer".
  std::string Limit;
  /// Of the device's time, if this part took none.
  double mostGain() const { return 1 / std::max(1 - Share, 1e-3); }
};

/// From the largest, without the parts that hardly count.
std::vector<ProfileRow> profileOf(const Observed &Seen);
void printProfile(const Observed &Seen, llvm::raw_ostream &Out);

} // namespace approx

#endif
