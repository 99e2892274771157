// The host's record of one directive, and of its control blocks on the devices.
#ifndef APPROX_RUNTIME_HOST_REGION_H
#define APPROX_RUNTIME_HOST_REGION_H

#include "GuardControl.h"
#include "Offload.h"
#include "SurrogateMemory.h"
#include "approx/Kernels.h"
#include "clauses/Config.h"

#include <atomic>
#include <mutex>
#include <set>

namespace approx::host {

class Region {
public:
  explicit Region(const RegionEntry &Entry);

  /// Takes in what another file that includes the directive says of it.
  void merge(const RegionEntry &Entry);

  const std::string &label() const { return Label; }
  const std::string &location() const { return Location; }
  struct Array {
    std::string Name;
    int CellSize;
  };
  /// Those of `storage`.
  const std::vector<Array> &arrays() const { return Arrays; }
  /// Those that `wide` could name, each with its place.
  const std::vector<std::pair<std::string, std::string>> &variables() const { return Variables; }
  /// Those that a configuration's `wide` names.
  const std::vector<std::string> &wide() const { return Wide; }
  /// Those that a `choice` lists.
  const ValueList &values() const { return Listed; }
  /// That of a configuration's model, in hexadecimal.
  const std::string &network() const { return Network; }
  /// Those in force.
  const std::string &clauses() const { return ClausesInForce; }
  const Descriptor &compiled() const { return Compiled; }
  const GuardControl &guard() const { return Control; }
  GuardControl &guard() { return Control; }
  uint64_t visits() const { return Visits; }
  uint64_t approximated() const { return Approximated; }
  uint64_t tables() const { return Tables; }
  uint64_t evaluations() const { return Evaluations; }

  /// Any thread may call these at any time.
  FloatFormat storedAs(ArrayInfo Stored) const {
    return IsStoredAsWritten ? Stored.Written : StoredAs[Stored.Index].load();
  }
  void countWidening(ArrayInfo Stored, const std::string &Cause);
  void countLaunch(double Taken);
  /// Says why the region may be slow. Returns false if that was said before.
  bool note(const std::string &Why);

  /// These are for the report.
  /// By the array's name and the cause.
  using WideningCounts = std::map<std::pair<std::string, std::string>, uint64_t>;
  const WideningCounts &widenings() const { return Widenings; }
  const std::set<std::string> &notes() const { return Notes; }
  uint64_t launches() const { return Launches; }
  double seconds() const { return Seconds; }

  /// These need a region that is not retired.
  const Settings &settings() const { return Own->In; }
  /// The techniques in force.
  uint32_t chosen() const;
  /// Whether other clauses than the source's are in force. `settings` then has every field.
  bool isReplaced() const { return IsReplaced; }
  double valueOf(field::Id Field, double AsWritten) const {
    return Own->In.Overridden >> Field & 1 ? Own->In.Values[Field] : AsWritten;
  }
  bool approximates() const { return chosen(); }
  bool isAuto() const { return Compiled.Techniques & Auto; }
  bool isGuarded() const { return Compiled.Techniques & Guard; }
  bool needsEpochs() const { return NeedsEpochs || usesMemory(); }
  /// Whether an open kernel of any file may run it.
  bool isCallable() const { return General & ~(Storage | Idle); }

  bool hasGeneralArithmetic() const { return General & Precision; }

  /// Null `Replacement` means the clauses in the source.
  void configure(bool Enabled, bool Counting, const Override *Replacement);

  /// For the tools' control: does as little of the region's work as its code allows. In a kernel
  /// that is none.
  void leaveOut();
  bool isLeftOut() const { return IsLeftOut; }

  /// Starts a new launch: state from earlier ones is void, and the guard draws new samples.
  void advanceEpoch(uint64_t Trips = 0);

  bool keepsSamples() const { return Control.keepsSamples() && !usesMemory(); }

  /// Running kernels read the settings. Those that matter to a kernel's result must wait for them.
  bool mustWaitOn(int Device) const;
  /// Brings the device's settings up to date, unless a kernel is reading them.
  void beginReading(int Device);
  void endReading(int Device) { --OnDevices[Device].Readers; }
  bool isCurrentOn(int Device) const;
  /// The device's control block may get tallies.
  void visit(int Device) { OnDevices[Device]; }

  /// Lets the guard decide on what was sampled since the last call.
  void reviewLaunch(int Device);

  void clearCounts() {
    Own->Out = {};
    Launches = 0;
    Seconds = 0;
  }
  /// Gathers the counts for the last time: the region's code is about to be unloaded.
  void retire();

private:
  struct DeviceBlock {
    offload::Place Where;
    uint64_t Revision = 0, Decisions = 0;
    int Readers = 0;
    /// Its sums at the last review. Sending settings clears them.
    Estimate OfFill = {}, OfVisits = {};
  };

  ControlBlock *Own;
  Descriptor Compiled;
  uint32_t General = 0;
  bool NeedsEpochs = false, IsReplaced = false, IsLeftOut = false;
  std::string Label, Location, Written, ClausesInForce;
  std::vector<Array> Arrays;
  std::vector<std::pair<std::string, std::string>> Variables;
  std::vector<std::string> Wide;
  ValueList Listed;
  std::string WrittenNetwork, Network;
  SurrogateMemory Fitted;
  GuardControl Control;
  /// Count all changes of the settings, and those beyond the guard's choice of samples.
  uint64_t Revision = 0, Decisions = 0;
  std::map<int, DeviceBlock> OnDevices;
  uint64_t Visits = 0, Approximated = 0, Tables = 0, Evaluations = 0;

  std::atomic<bool> IsStoredAsWritten = false;
  /// Else, for each array.
  std::vector<std::atomic<FloatFormat>> StoredAs;

  std::mutex CountsLock;
  WideningCounts Widenings;
  std::set<std::string> Notes;
  uint64_t Launches = 0;
  double Seconds = 0;

  Descriptor offered() const;
  bool usesMemory() const;
  void chooseModel(const Override *Replacement);
  Fault checkNames(const Override &Wanted) const;
  void warnOfArithmetic(const Clauses &Wanted);
  void chooseFormats(const Override *Replacement);
  Tallies readTallies(int Device);
  void passOnGuardDecision();
  void noteSlowness();
};

} // namespace approx::host

#endif
