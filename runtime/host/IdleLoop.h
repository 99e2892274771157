// The host's side of one loop with `idle`: when it skips, and when it steps aside.
#ifndef APPROX_RUNTIME_HOST_IDLELOOP_H
#define APPROX_RUNTIME_HOST_IDLELOOP_H

#include "ChangeMap.h"
#include "LaunchKeys.h"
#include "Region.h"

namespace approx::host {

/// The directive's numbers for one launch.
struct IdleRequest {
  ControlBlock *Block = nullptr;
  uint32_t Period = 0;
  double Threshold = 0;
};

/// The lock of its `ChangeMap` guards it.
class IdleLoop {
public:
  IdleLoop(ChangeMap &Changes, Region &Owner, int64_t Trips)
      : Changes(Changes), Owner(Owner), Trips(Trips) {}

  bool skips() const { return Skips; }
  /// Begins a launch. Returns whether it should skip.
  bool prepare(const IdleRequest &Wanted, const offload::Maps &Listed);

  /// Round a launch that skips. Its kernel takes the words that `plan` returns.
  std::vector<uint64_t> plan(const IdleRequest &Wanted);
  /// How many teams of this size the launch should have.
  uint64_t teamsOf(uint32_t Threads) const;
  void scanAndReview();
  /// Round one that does not.
  void beginProbe();
  void endProbe(double Threshold);

private:
  ChangeMap &Changes;
  Region &Owner;
  const int64_t Trips;
  LaunchKeys Keys;
  uint64_t Launches = 0;

  /// While it stands aside.
  uint64_t NextProbe = 1, Pause = 0;
  std::vector<std::vector<uint64_t>> Before;

  /// While it skips. The `idle::Loop` and its tables.
  bool Skips = false;
  DeviceBuffer Memory;
  uint32_t Generation = 0, Capacity = 512, NextReview = 0;
  uint64_t ExpectedSlots = 0, TeamsAtOnce = 0;
  idle::Round Latest = {};
  /// This launch's key. For each key, its bit and its last launch.
  LaunchKeys::Key Key;
  std::map<LaunchKeys::Key, std::pair<uint32_t, uint32_t>> Known;
  uint32_t SettlesFrom = 0;

  bool start(ControlBlock *Block);
  void takeKey();
  void review(const idle::Loop &Own);
  void stepAside(const std::string &Why);
};

} // namespace approx::host

#endif
