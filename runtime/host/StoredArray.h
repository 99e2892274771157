// One array of `storage` on one device: its wide mapping, its narrow shadow, and which is current.
#ifndef APPROX_RUNTIME_HOST_STOREDARRAY_H
#define APPROX_RUNTIME_HOST_STOREDARRAY_H

#include "Region.h"
#include "ReservedMemory.h"
#include "Staging.h"
#include "approx/NarrowArrays.h"

#include <memory>

namespace approx::host {

using offload::Range;
using offload::rangeOf;

/// What a directive asks for, before the array is mapped.
struct StorageRequest {
  Region *Owner;
  /// The execution of the directive.
  const Site *By;
  const void *Start;
  ElementLayout Element;
  ArrayInfo Listed;
  void *Converter;

  /// What its directive, as configured now, wants. `AsWritten` where that is no narrower.
  FloatFormat format() const;
  const std::string &name() const { return Owner->arrays()[Listed.Index].Name; }
  void countWidening(const std::string &Cause) const { Owner->countWidening(Listed, Cause); }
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

  /// An array that OpenMP has mapped.
  StoredArray(const StorageRequest &Asked, Range OnHost, char *HostBase, offload::Place Wide,
              Staging &Stage)
      : Asked(Asked), OnHost(OnHost), OnDevice(Wide.Address, OnHost.size()), HostBase(HostBase),
        Stage(Stage), Shadow{Wide.Device} {}
  /// One that starts narrow. Its wide addresses are associated with the host's, and have no memory
  /// yet.
  StoredArray(const StorageRequest &Asked, Range OnHost, std::unique_ptr<ReservedMemory> Wide,
              offload::Place Shadow, FloatFormat Held, Staging &Stage);
  StoredArray(const StoredArray &) = delete;
  ~StoredArray();

  static size_t shadowSize(int64_t Cells, FloatFormat Format);

  const StorageRequest Asked;
  const Range OnHost, OnDevice;
  /// The program's pointer, which a section may start after.
  char *const HostBase;
  Reach Known = Parameters;
  /// Only for one that started narrow.
  openmp::References Uses;

  bool startedNarrow() const { return Reserved != nullptr; }
  FloatFormat format() const { return Asked.format(); }
  bool hasOnlyReals() const { return Asked.Element.Period == 1; }
  bool isWideCurrent() const { return WideCurrent; }

  /// The shadow, unless only the wide mapping is current.
  Range currentCopy() const {
    return NarrowCurrent ? Range(Shadow.Address, cellsOf(OnDevice).second * sizeOf(Held))
                         : OnDevice;
  }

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
  /// Copy between the host's memory and a part, by way of whichever copy is current.
  void copyIn(Range Part, const char *From);
  void copyOut(Range Part, char *To);
  /// Widens the shadow's reals into the host's array, once the mapping is gone.
  void copyRealsToHost(Range HostPart) const;

  Range toDevice(Range HostPart) const {
    return {OnDevice.Begin + (HostPart.Begin - OnHost.Begin), HostPart.size()};
  }

private:
  Staging &Stage;
  std::unique_ptr<ReservedMemory> Reserved;
  offload::Place Shadow;
  FloatFormat Held = FloatFormat::AsWritten;
  bool WideCurrent = true, NarrowCurrent = false;
  /// The shadow is the only copy, and holds nothing but the host's array, rounded.
  bool IsUnwritten = false;

  offload::Place wide(Range Part);
  bool travelsNarrow(Range Part) const;
  void stage(Range Part, char *OnHost, NarrowCopy::Direction Way) const;
  void widenFromHost();
  /// All cells that the part touches.
  std::pair<int64_t, int64_t> cellsOf(Range Part) const;
  void convert(Range Part, bool Widens);
};

} // namespace approx::host

#endif
