// Copies between wide reals on the host and narrow ones on a device. The host converts, so only the
// narrow bytes travel. Large copies are shared among threads, each with a page-locked buffer.
#ifndef APPROX_RUNTIME_HOST_STAGING_H
#define APPROX_RUNTIME_HOST_STAGING_H

#include "Offload.h"
#include "approx/Techniques.h"

namespace approx::host {

struct NarrowCopy {
  char *OnHost;
  offload::Place Narrow;
  int64_t Cells;
  int CellSize;
  FloatFormat Format;
  enum Direction {
    Send,
    Fetch,
    /// Leaves each of the host's values that rounds to the device's, with all its digits.
    FetchChanged
  } Way;
};

/// One thread at a time may use it.
class Staging {
public:
  void copy(const NarrowCopy &Wanted);

private:
  char *Pinned = nullptr;
};

} // namespace approx::host

#endif
