// Addresses on a device that get their memory only when they are first needed.
#ifndef APPROX_RUNTIME_HOST_RESERVEDMEMORY_H
#define APPROX_RUNTIME_HOST_RESERVEDMEMORY_H

#include "Offload.h"

namespace approx::host {

class ReservedMemory {
public:
  /// `Neighbour` is any memory of the device, which tells its vendor. Where that cannot reserve
  /// addresses, the memory is allocated at once.
  ReservedMemory(offload::Place Neighbour, bool IsCpuDevice, size_t Size);
  ReservedMemory(const ReservedMemory &) = delete;
  ~ReservedMemory();

  /// Null where there is no room.
  offload::Place place() const { return Start; }
  /// Returns false where there is no room.
  bool back();

private:
  enum { Allocated, OfCuda, OfSystem } Kind = Allocated;
  offload::Place Start;
  size_t Size;
  int CudaDevice = -1;
  bool IsBacked = false;
};

} // namespace approx::host

#endif
