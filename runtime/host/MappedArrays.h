// For `idle`: the arrays that stay on one device, and which of their bytes a transfer or a
// kernel may have written unseen.
#ifndef APPROX_RUNTIME_HOST_MAPPEDARRAYS_H
#define APPROX_RUNTIME_HOST_MAPPEDARRAYS_H

#include "Offload.h"
#include "SavedFile.h"

#include <map>
#include <vector>

namespace approx::host {

using offload::Range;

class MappedArrays {
public:
  struct Array {
    Range OnHost;
    char *OnDevice;
    /// Tells it from an earlier one at the same address.
    uint64_t Serial;
    /// A part of `OnHost`.
    Range Written = OnHost;
    /// A library may write it at any time.
    bool IsLent = false;
    /// A `declare target` variable, which a kernel may write without naming it.
    bool IsDeclared = false;

    /// By `omp_target_alloc`, so that the program has no other address for it.
    bool isAllocated() const { return IsLent && OnHost.Begin == OnDevice; }
  };

  explicit MappedArrays(int Device);

  /// Call it before OpenMP does the work, and give the answer to `noteTransfer` afterwards.
  std::vector<bool> whichAreNew(const offload::Transfer &Call) const;
  void noteTransfer(const offload::Transfer &Call, const std::vector<bool> &AreNew);
  /// Null `Ran` is a kernel of which nothing is known.
  void noteLaunch(const offload::Maps &Listed, const KernelVersion *Ran);
  void noteAllocation(Range OnDevice);
  void noteWrite(Range Part);
  void noteWriteOnDevice(Range Part);
  void noteAllWritten();
  /// By an address of either memory.
  void lend(const void *Address);

  /// The array that OpenMP finds for an entry, or null.
  Array *find(const offload::Maps &Listed, int Entry);
  std::map<const char *, Array> &all() { return Arrays; }
  /// Changes when an array comes or goes.
  std::pair<uint64_t, size_t> revision() const { return {Serials, Arrays.size()}; }

private:
  const int Device;
  std::map<const char *, Array> Arrays;
  /// The program's pointers to sections that start after them.
  std::map<const char *, const char *> Bases;
  /// Keys of `Arrays`, of which some may be gone.
  std::map<const char *, const char *> ByDeviceAddress;
  uint64_t Serials = 0;
  /// `use_device_ptr` has given the program an address that it only passes to OpenMP.
  bool HasGivenAddresses = false;

  Array *holderOf(const void *Address);
  Array *holderOnDevice(const void *Address);
  Array *pointedToBy(const void *HostAddress);
  Array &insert(Range OnHost, char *OnDevice);
  void add(Range OnHost, const char *Base);
  void noteCopies(const offload::Maps &Listed, bool CopiesAll);
};

} // namespace approx::host

#endif
