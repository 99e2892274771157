// For `idle`: keeps one device's `idle::Changes` in step with its arrays, and runs the helper
// kernel.
#ifndef APPROX_RUNTIME_HOST_CHANGEMAP_H
#define APPROX_RUNTIME_HOST_CHANGEMAP_H

#include "DeviceStorage.h"
#include "MappedArrays.h"
#include "SpecializedKernel.h"
#include "approx/Idle.h"

#include <atomic>
#include <mutex>
#include <optional>

namespace approx::host {

/// A block of a device's memory.
class DeviceBuffer {
public:
  DeviceBuffer() = default;
  DeviceBuffer(const DeviceBuffer &) = delete;
  ~DeviceBuffer() { reset(); }

  /// Fails if there is no room.
  bool allocate(int Device, size_t Size);
  void reset();
  explicit operator bool() const { return Where.Address; }
  template <class T> T *at(size_t Offset) const {
    return reinterpret_cast<T *>(Where.Address + Offset);
  }

  offload::Place Where;
};

class ChangeMap {
public:
  /// Call it once the program is known to have a region that offers `idle`.
  static void enable();
  /// Null where there is nothing to look after. `Device` may be any `device` clause.
  static ChangeMap *of(int64_t Device);

  explicit ChangeMap(int Device) : Device(Device), Arrays(Device) {}

  const int Device;
  /// Guards all below. A launch under `idle` holds it from its plan to its scan.
  std::mutex Lock;
  MappedArrays Arrays;
  /// Until a launch has asked for `idle`, no other launch need be noted.
  std::atomic<bool> IsUsed = false;

  /// Finds a helper kernel, in this file or by specializing. Says why not, or nothing.
  std::string prepare(FileEntry &File);

  /// Some words of each array that has at least this many bytes.
  std::vector<std::vector<uint64_t>> sample(int64_t LeastSize);

  /// Stamps what has changed of all that `Arrays` has noted, but for the small arrays. Fails if
  /// there is no room.
  bool scanWritten(double Threshold);
  /// Whether a kernel's plan can scan it.
  bool isSmall(const MappedArrays::Array &Own) const;
  /// Whether a small array may have been written. The caller's plan must then scan them.
  bool takeSmallWrites();
  /// After a launch that left marks.
  void scanMarked(uint32_t Mark);
  /// When an array of some footprint last went away.
  uint32_t forgottenAt() const { return ForgottenAt; }
  /// Changes when all that was recorded is void.
  uint32_t generation() const { return Generation; }

  uint32_t tick() { return ++Clock; }
  idle::Changes *onDevice() const { return Header.at<idle::Changes>(0); }
  void clear(char *Address, size_t Size);

private:
  struct Row {
    idle::Array Own;
    uint64_t Serial;
    MappedArrays::Array *Noted;
  };

  void *Helper = nullptr;
  std::optional<SpecializedKernel> Specialized;
  /// The `idle::Changes`, its arrays and the probe's samples; and its other tables.
  DeviceBuffer Header, Tables;
  idle::Changes Sent = {};
  /// As on the device, but for `Contents`, which may lag.
  std::vector<Row> Rows;
  /// What they were made from.
  std::pair<uint64_t, size_t> Revision;
  DeviceStorage::Copies StoredCopies;
  uint32_t Clock = 0, ForgottenAt = 0, Generation = 0;

  void run(idle::Job Job, int64_t Threads, const void *Address, std::array<uint64_t, 3> Numbers);
  void runOn(idle::Job Job, const Row *Own, uint64_t Begin, uint64_t End);
  std::vector<Row> currentRows();
  void updateRows();
  void receive();
  void send();
  uint64_t granulesToCover() const;
  bool allocateTables();
};

} // namespace approx::host

#endif
