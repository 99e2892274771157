// The one object that knows every region of the process, and what the user asked of each.
#ifndef APPROX_RUNTIME_HOST_RUNTIME_H
#define APPROX_RUNTIME_HOST_RUNTIME_H

#include "Region.h"
#include "approx/Storage.h"

#include <atomic>
#include <list>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace approx::host {

class Runtime {
public:
  /// Reads the environment on first use.
  static Runtime &get();

  void add(const RegionEntry *Entries, size_t Count);
  void remove(const RegionEntry *Entries, size_t Count);

  /// Null before the region is registered, as in an early constructor.
  Region *find(const Slot *Own);

  /// Stops the program if the configuration names a region that it does not have.
  void checkLabels();

  void setEnabled(bool On);
  void setClauses(const std::string &Label, const char *Text);

  /// Null `Kernel` means one with no region of its own file.
  int launch(const KernelEntry *Kernel, const NarrowKernels *Narrow, offload::Launch Request);

  /// A parallel region, or a loop round a region, is about to start on the host.
  void beginHostLaunch();

private:
  Runtime();

  /// Guards all below. Taken after `Launches`.
  std::mutex Lock;
  /// Shared by running kernels, whose orders must not change under them.
  std::shared_mutex Launches;

  const bool Allowed;
  bool Enabled = true;
  std::string ReportPath;
  std::map<std::string, Override> Overrides;
  std::list<Region> Regions;

  struct Loaded {
    Region *Record;
    /// Object files that share the region, through a header.
    int Users;
  };
  std::unordered_map<const Slot *, Loaded> Live;
  /// The live regions that are guarded or roam.
  std::vector<Region *> Watched;
  /// The devices that hold every region's current orders.
  std::vector<int> CurrentDevices;

  void configure(Region &R);
  void retire(const Slot *Own);
  void requireLabel(const std::string &Label, const std::string &Origin) const;
  /// Returns the regions whose guards check this launch.
  std::vector<Region *> chooseVersion(const KernelEntry &Kernel, offload::Launch &Request);
  int launchOnDevice(int Device, const KernelEntry *Kernel, const NarrowKernels *Narrow,
                     offload::Launch Request);
  void sendOrders(int Device, const std::vector<Region *> &Advancing);
  void finish();
};

} // namespace approx::host

#endif
