// The arrays of `storage` on one device. Every call of OpenMP's that could touch one comes here.
#ifndef APPROX_RUNTIME_HOST_DEVICESTORAGE_H
#define APPROX_RUNTIME_HOST_DEVICESTORAGE_H

#include "StoredArray.h"
#include "Variant.h"

#include <functional>
#include <set>
#include <vector>

namespace approx::host {

/// A call that touches such an array excludes all other such calls, and ends before it returns.
/// Under `nowait` it still runs in a task of its own.
class DeviceStorage {
public:
  /// Call it once the program is known to have a region with `storage`.
  static void enable();
  /// Null where there is nothing to look after. `Device` may be any `device` clause.
  static DeviceStorage *of(int64_t Device);

  static void request(const StorageRequest &Wanted);
  /// Drops what this execution asked for, but did not map.
  static void endRequests(const Site *By);
  /// Makes the region's arrays ordinary ones, since its converter is about to be unloaded. Those
  /// that started narrow cannot be, and the host converts them.
  static void forget(const Region &Owner);

  explicit DeviceStorage(int Device) : Device(Device) {}

  /// StoredTransfers.cpp.
  void transfer(offload::Transfer Call);
  struct Section {
    Range OnHost;
    int64_t Type;
  };
  /// A user-defined mapper has named it to OpenMP.
  static void noteMapperSection(Section Named);
  /// StoredLaunch.cpp. Null `Chosen` means a file that was compiled without the plugin.
  int launch(offload::Launch Call, Variant *Chosen);
  /// The host has been given this address's device copy.
  void lend(const void *HostAddress, const std::string &Cause);
  /// Each array's start on the host, in rising order, and where its latest values lie.
  using Copies = std::vector<std::pair<const void *, Range>>;
  Copies currentCopies();
  bool holdsArrayAt(const void *HostAddress);
  /// Whether this address is mapped to device memory of the program's own, which stays wide.
  void setAssociated(const void *HostAddress, bool IsAssociated);

  /// Bytes of a device's memory, or of the host's, that a copy or a clearing touches.
  struct Access {
    offload::Place Where;
    size_t Size;
    /// Both where it writes only some of the bytes.
    bool Reads, Writes;
  };
  /// Calls `Act` while the wide mappings are up to date there.
  static void around(std::initializer_list<Access> Accesses, const std::function<void()> &Act);
  /// Does a copy between the host and a part of one array. Returns false if it is no such copy.
  static bool copyWithHost(offload::Place To, offload::Place From, size_t Size);
  /// Keeps the arrays there wide, for what will touch them at a time that cannot be told.
  static void lendAll(std::initializer_list<Access> Accesses, const std::string &Cause);

private:
  class Plan;

  const int Device;
  /// `Lock` guards the members. `InUse` is taken first, and stays held while a kernel has an array.
  std::mutex InUse, Lock;
  /// By their first byte on the host, and the same by that on the device.
  std::map<const void *, StoredArray> Arrays;
  std::map<const void *, StoredArray *> ByDeviceAddress;
  /// Those whose address a kernel may have without being passed it.
  std::set<StoredArray *> Exposed;

  struct Attachment {
    /// The pointer's value on the host, and the start of what it was mapped with.
    char *Base, *Section;
  };
  /// By the host's address of the pointer.
  std::map<const void *, Attachment> Attachments;
  /// Host addresses whose device copies a library may hold, and device addresses that were handed
  /// out.
  std::set<const void *> Lent, Handed;
  std::set<const void *> Associated;
  Staging Stage;
  /// Found out on first use.
  std::optional<bool> MakesCopies, IsCpu;

  static std::optional<StorageRequest> requestFor(const offload::Maps &Listed, int Entry,
                                                  bool Takes);

  /// The array that OpenMP finds for a section, or for a pointer if the size is 0.
  StoredArray *find(const void *Start, int64_t Size);
  StoredArray *find(const offload::Maps &Listed, int Entry) {
    return Listed.isMapped(Entry) ? find(Listed.Pointers[Entry], Listed.Sizes[Entry]) : nullptr;
  }
  /// Those that overlap a part of the device's memory.
  std::vector<StoredArray *> arraysIn(Range OnDevice) const;
  void expose(StoredArray &Array, StoredArray::Reach To);
  void erase(StoredArray &Array);
  bool touches(const offload::Maps &Listed);
  void widenForMappers(const offload::Maps &Listed);
  void forgetAttachments(const offload::Maps &Listed);
  void noteAttachments(const offload::Maps &Listed);
  StoredArray *referencedBy(const offload::Maps &Listed, int Entry);
  bool makesCopies();
  StoredArray *startNarrow(const StorageRequest &Wanted, const offload::Maps &Listed, int Entry);
  void adopt(const StorageRequest &Wanted, const offload::Maps &Listed, int Entry, bool WasMapped);
  void lendLocked(const void *HostAddress, const std::string &Cause);
  void begin(const offload::Transfer &Call);
  void end(const offload::Transfer &Call);
  void update(const offload::Transfer &Call);
};

/// As `offload::copy`, where either end may lie in an array of `storage`.
inline void copyCurrent(offload::Place To, offload::Place From, size_t Size) {
  if (!DeviceStorage::copyWithHost(To, From, Size))
    DeviceStorage::around({{From, Size, true, false}, {To, Size, false, true}},
                          [&] { offload::copy(To, From, Size); });
}

} // namespace approx::host

#endif
