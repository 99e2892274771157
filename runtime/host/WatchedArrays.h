// The results of a program that names none: what it copies back from a device, and the state that
// its kernels advance there.
#ifndef APPROX_RUNTIME_HOST_WATCHEDARRAYS_H
#define APPROX_RUNTIME_HOST_WATCHEDARRAYS_H

#include "ArrayRecord.h"
#include "Offload.h"

#include <functional>
#include <map>
#include <mutex>

namespace approx::host {

class WatchedArrays {
public:
  /// `Description` is as include/approx/Records.h says, for what the next construct lists at
  /// `Start`.
  void describe(const char *Description, const void *Start);

  /// Calls `Act`, with the names of the arrays that the construct lists.
  void aroundTransfer(int Device, const offload::Transfer &Call,
                      const std::function<void(const std::string &)> &Act);

  // Memory from `omp_target_alloc`, and `omp_target_memcpy`.
  void noteAllocation(offload::Place Start, size_t Size);
  /// Before a launch.
  void nameAllocations(int Device, const offload::Maps &Listed);
  void aroundCopy(offload::Place To, offload::Place From, size_t Size,
                  const std::function<void()> &Act);
  /// Before the memory is freed.
  void noteRelease(offload::Place Start);

  /// The size of those that a launch is given.
  int64_t bytesIn(int Device, const offload::Maps &Listed);

  /// Records a sample of all that is mapped to the device.
  void checkpoint(int Device, uint32_t Launch);
  /// Changes its reals by about this much. Returns how many.
  int64_t perturb(int Device, double Relative);
  /// Records the state that is still mapped.
  void finish();

private:
  struct Layout {
    std::string Text, Name;
    int64_t ElementSize;
    /// The offset and the size of each.
    std::vector<std::pair<int64_t, int>> Reals;
  };
  struct Array {
    const Layout *Element;
    offload::Range OnHost;
    int Device;
    /// Addresses differ from run to run, and this order does not.
    uint64_t Number;
    openmp::References Uses = {};
    bool WasCopiedIn = false, WasChanged = false, IsWanted = false;
    /// It comes from `omp_target_alloc`, so `OnHost` holds the device's own addresses.
    bool IsAllocated = false;
    /// Of its recorded bytes on the device, after the last copy. Only a reference run has it.
    std::optional<uint64_t> Digest = {};
  };
  using Blocks = std::vector<std::pair<int64_t, int64_t>>;

  /// Stays held during a construct, so that an array's record follows its copies.
  std::mutex Lock;
  std::map<const char *, Layout> Layouts;
  const Layout Unnamed = {"", "", 1, {}};
  std::map<const void *, const Layout *> Described;
  /// By the device, and the first byte on the host.
  std::map<std::pair<int, const char *>, Array> Mapped;
  uint64_t Watched = 0;
  bool OnlySamples = false;
  ArrayFile File;
  /// By the name, the place on the host, and whether it is the state on the device.
  std::map<std::tuple<std::string, const char *, int64_t, bool>, ArrayFile::Record> Records;

  Array *holderOf(int Device, offload::Range Part);
  Array *allocationAt(offload::Place Start, size_t Size);
  void name(Array &Own, const Layout *Element);
  Array *watch(int Device, const offload::Maps &Listed, int Entry);
  Blocks blocksOf(const Array &Own) const;
  uint32_t flagsOf(const Array &Own, bool OnDevice, bool IsChanged) const;
  void read(const Array &Own, const std::function<bool(int64_t, std::vector<char> &)> &Use) const;
  uint64_t digestOf(const Array &Own) const;
  const ArrayFile::Record &recordOf(const Array &Own, bool OnDevice);
  void recordCopy(Array &Own, offload::Range Part, const char *Copy);
  void recordState(const Array &Own, const ArrayFile::Record &Into, uint32_t Launch);
  void noteChange(Array &Own);
  void noteAgreement(Array &Own, bool WasSent, bool IsWhole);
};

} // namespace approx::host

#endif
