// The one object that knows every region of the process, and what the user asked of each.
#ifndef APPROX_RUNTIME_HOST_RUNTIME_H
#define APPROX_RUNTIME_HOST_RUNTIME_H

#include "Kernel.h"

#include <condition_variable>
#include <list>
#include <mutex>
#include <unordered_map>

namespace approx::host {

class Runtime {
public:
  /// Reads the environment on first use.
  static Runtime &get();
  Runtime();

  void add(const RegionEntry *Entries, size_t Count);
  void remove(const RegionEntry *Entries, size_t Count);

  /// Null before the region is registered, as in an early constructor.
  Region *find(const ControlBlock *Own);

  /// Stops the program if the configuration names a region that it does not have.
  void checkLabels();

  void setEnabled(bool On);
  void setClauses(const std::string &Label, const char *Text);

  /// Null `Entry` means a kernel that approx-clang did not compile.
  int launch(KernelEntry *Entry, uint32_t Surrounding, offload::Launch Request);
  /// The function to call where the kernel could not be launched.
  void *hostVersion(KernelEntry &Entry, uint32_t Surrounding);

  /// The program is ending, and its devices may be gone.
  bool hasFinished() const { return Finished; }

  /// A parallel region, or a loop round a region, is about to start on the host.
  void beginHostLaunch();

private:
  std::atomic<bool> Finished = false;
  /// Guards all below.
  std::mutex Lock;
  /// A kernel that was reading settings has ended.
  std::condition_variable ReaderEnded;

  const bool Allowed;
  bool Enabled = true;
  std::string ReportPath;
  Configuration Overrides;
  std::list<Region> Regions;

  struct Loaded {
    Region *Record;
    /// Object files that share the region, through a header.
    int Users;
  };
  std::unordered_map<const ControlBlock *, Loaded> Live;
  /// Of the live regions: those that are guarded or may need epochs, and those that open kernels
  /// may call.
  std::set<Region *> Watched, Callable;

  void startAfresh();
  void configure(Region &R);
  void retire(const ControlBlock *Own);
  void requireLabel(const std::string &Label, const std::string &Origin) const;
  Kernel &kernelOf(KernelEntry &Entry);
  int launchTimed(KernelEntry *Entry, uint32_t Surrounding, offload::Launch Request);
  bool leavesOut(const KernelEntry *Entry, uint32_t Surrounding);
  int launchOnDevice(int Device, KernelEntry *Entry, uint32_t Surrounding, offload::Launch Request);
  void finish();
};

} // namespace approx::host

#endif
