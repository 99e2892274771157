// The memory of one region's table, network and samples, on each device and on the host.
#ifndef APPROX_RUNTIME_HOST_SURROGATEMEMORY_H
#define APPROX_RUNTIME_HOST_SURROGATEMEMORY_H

#include "Offload.h"

#include <map>
#include <string>

namespace approx::host {

class SurrogateMemory {
public:
  /// What general code is to use from now on. Empty for none.
  void setNetwork(std::string Bytes) { Network = std::move(Bytes); }
  void setRecording(bool On) { Records = On; }
  bool records() const { return Records; }

  /// Brings it up to date, while no kernel reads it. Null where there is no room.
  char *on(int Device);

  /// Leaves any samples for the tuner, and frees all.
  void release(const std::string &Label);

private:
  struct Copy {
    offload::Place Start;
    std::string Network;
  };

  std::string Network;
  bool Records = false;
  std::map<int, Copy> Copies;

  void leaveSamples(offload::Place Start, const std::string &Label) const;
};

/// Why a `memo(table)` ran exact, from its `table::Refusal`.
std::string explainRefusal(uint64_t Cause);

} // namespace approx::host

#endif
