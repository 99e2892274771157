// The host's record of one directive, and of its twins on the devices.
#ifndef APPROX_RUNTIME_HOST_REGION_H
#define APPROX_RUNTIME_HOST_REGION_H

#include "Config.h"
#include "GuardControl.h"
#include "Offload.h"

namespace approx::host {

class Region {
public:
  explicit Region(const RegionEntry &Entry);

  const std::string &label() const { return Label; }
  const std::string &location() const { return Location; }
  /// Those in force.
  const std::string &clauses() const { return ClausesInForce; }
  const GuardControl &guard() const { return Control; }
  GuardControl &guard() { return Control; }
  uint64_t visits() const { return Visits; }
  uint64_t approximated() const { return Approximated; }

  /// These need a region that is not retired.
  const Orders &orders() const { return Own->In; }
  bool approximates() const;
  bool isGuarded() const { return Compiled.Techniques & Guard; }
  bool perforates() const { return Compiled.Techniques & Perfo; }
  bool roams() const { return Roams; }

  /// Null `Replacement` means the clauses in the source.
  void configure(bool Enabled, bool Counting, const Override *Replacement);

  /// Starts a new launch: state from earlier ones is void, and the guard draws new samples.
  void advanceEpoch();

  /// Whether the last samples were so many that the next launch may as well draw the same ones.
  bool keepsSamples() const { return KeepsSamples; }

  bool isCurrentOn(int Device) const;
  /// No kernel may be running on the device.
  void sendOrders(int Device);

  /// Lets the guard decide on what was sampled since the last call.
  void reviewLaunch(int Device);

  /// Gathers the counts for the last time: the region's code is about to be unloaded.
  void retire();

private:
  struct Twin {
    offload::Place Where;
    uint64_t Revision = 0;
    /// Its sums at the last review. Sending orders clears them.
    Estimate OfFill = {}, OfVisits = {};
  };

  Slot *Own;
  Descriptor Compiled;
  bool Roams, KeepsSamples = false;
  std::string Label, Location, Written, ClausesInForce;
  GuardControl Control;
  uint64_t Revision = 0;
  std::map<int, Twin> Twins;
  uint64_t Visits = 0, Approximated = 0;

  Tallies readTallies(const Twin &From) const;
  void passOnGuardDecision();
};

} // namespace approx::host

#endif
