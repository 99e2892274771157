// One array of `storage` on one device: its wide mapping, its narrow shadow, and which is current.
#ifndef APPROX_RUNTIME_HOST_STOREDARRAY_H
#define APPROX_RUNTIME_HOST_STOREDARRAY_H

#include "Region.h"
#include "approx/NarrowArrays.h"

namespace approx::host {

using offload::Range;

/// What a directive asks for, before the array is mapped.
struct StorageRequest {
  Region *Owner;
  /// The execution of the directive.
  const Site *By;
  const void *Start;
  ElementLayout Element;
  void *Converter;
};

class StoredArray {
public:
  /// Who may hold its wide address, beside the parameters of a launch.
  enum Reach {
    Parameters,
    /// Pointers on the device that OpenMP attached.
    Attached,
    /// Any of the device's memory.
    Device,
    /// A library on the host, which may use it at any time. The array stays wide.
    Everyone
  };

  StoredArray(const StorageRequest &Asked, Range OnHost, char *HostBase, offload::Place Wide)
      : Asked(Asked), OnHost(OnHost), OnDevice(Wide.Address, OnHost.size()), HostBase(HostBase),
        Shadow{Wide.Device} {}
  StoredArray(const StoredArray &) = delete;
  ~StoredArray() { offload::release(Shadow); }

  const StorageRequest Asked;
  const Range OnHost, OnDevice;
  /// The program's pointer, which a section may start after.
  char *const HostBase;
  Reach Known = Parameters;

  /// What its directive, as configured now, wants. `AsWritten` where that is no narrower.
  FloatFormat format() const;
  bool hasOnlyReals() const { return Asked.Element.Period == 1; }
  bool isWideCurrent() const { return WideCurrent; }

  /// Fails if the device has no room for one.
  bool allocateShadow();
  /// Before a kernel uses the shadow.
  void useNarrow(bool Writes);
  /// Before code that cannot use the shadow. The report names `Cause`.
  void useWide(bool Writes, const std::string &Cause);
  uint64_t tagged(const char *WideAddress) const;

  /// Round a copy from or to a part of the wide mapping, given by its device addresses.
  void beforeRead(Range Part);
  void beforeWrite(Range Part);
  void afterWrite(Range Part);
  /// Widens a part of the shadow into the host's array, once the mapping is gone.
  void copyToHost(Range HostPart) const;

  Range toDevice(Range HostPart) const {
    return {OnDevice.Begin + (HostPart.Begin - OnHost.Begin), HostPart.size()};
  }

private:
  offload::Place Shadow;
  FloatFormat Held = FloatFormat::AsWritten;
  bool WideCurrent = true, NarrowCurrent = false;

  /// All cells that the part touches.
  std::pair<int64_t, int64_t> cellsOf(Range Part) const;
  void convert(Range Part, bool Widens) const;
};

} // namespace approx::host

#endif
