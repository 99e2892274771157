// The host's record of one directive, and of its twins on the devices.
#ifndef APPROX_RUNTIME_HOST_REGION_H
#define APPROX_RUNTIME_HOST_REGION_H

#include "Config.h"
#include "GuardControl.h"
#include "Offload.h"

#include <atomic>
#include <mutex>

namespace approx::host {

class Region {
public:
  explicit Region(const RegionEntry &Entry);

  const std::string &label() const { return Label; }
  const std::string &location() const { return Location; }
  /// Those of `storage`, as a list.
  const std::string &arrays() const { return Arrays; }
  /// Those in force.
  const std::string &clauses() const { return ClausesInForce; }
  const Descriptor &compiled() const { return Compiled; }
  const GuardControl &guard() const { return Control; }
  GuardControl &guard() { return Control; }
  uint64_t visits() const { return Visits; }
  uint64_t approximated() const { return Approximated; }

  /// Any thread may call these at any time.
  FloatFormat storedAs() const { return StoredAs; }
  void countWidening(const std::string &Cause);
  void countLaunch(double Taken);
  /// These are for the report.
  const std::map<std::string, uint64_t> &widenings() const { return Widenings; }
  uint64_t launches() const { return Launches; }
  double seconds() const { return Seconds; }

  /// These need a region that is not retired.
  const Orders &orders() const { return Own->In; }
  /// The techniques in force.
  uint32_t chosen() const;
  FloatFormat format() const {
    return FloatFormat(int(valueOf(field::Format, int(Compiled.Format))));
  }
  bool approximates() const { return chosen(); }
  bool isAuto() const { return Compiled.Techniques & Auto; }
  bool isGuarded() const { return Compiled.Techniques & Guard; }
  bool perforates() const { return chosen() & Perfo; }
  /// What it chooses of perforation is in the lean kernels.
  bool perforatesLeanly() const;
  bool roams() const { return Roams; }

  /// Null `Replacement` means the clauses in the source.
  void configure(bool Enabled, bool Counting, const Override *Replacement);

  /// Starts a new launch: state from earlier ones is void, and the guard draws new samples.
  void advanceEpoch();

  bool keepsSamples() const { return Control.keepsSamples(); }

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
  bool Roams;
  std::string Label, Location, Written, Arrays, ClausesInForce;
  GuardControl Control;
  uint64_t Revision = 0;
  std::map<int, Twin> Twins;
  uint64_t Visits = 0, Approximated = 0;

  std::atomic<FloatFormat> StoredAs = FloatFormat::AsWritten;

  std::mutex CountsLock;
  std::map<std::string, uint64_t> Widenings;
  uint64_t Launches = 0;
  double Seconds = 0;

  double valueOf(field::Id Field, double AsWritten) const {
    return Own->In.Overridden >> Field & 1 ? Own->In.Values[Field] : AsWritten;
  }
  Tallies readTallies(const Twin &From) const;
  void passOnGuardDecision();
};

} // namespace approx::host

#endif
