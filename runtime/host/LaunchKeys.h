// For `idle`: sums up the arguments of a launch that may decide which memory an iteration touches.
// Those are its pointers and its integers, but for one that changes with each launch, as a step's
// number does. Reals are left out.
#ifndef APPROX_RUNTIME_HOST_LAUNCHKEYS_H
#define APPROX_RUNTIME_HOST_LAUNCHKEYS_H

#include "MappedArrays.h"

namespace approx::host {

class LaunchKeys {
public:
  using Key = std::vector<uint64_t>;

  /// Call it for each launch of one kernel.
  Key next(const offload::Maps &Listed, MappedArrays &Arrays);

private:
  struct Word {
    uint64_t Value = 0;
    bool HasChanged = false;
  };
  std::vector<Word> Latest;
};

} // namespace approx::host

#endif
