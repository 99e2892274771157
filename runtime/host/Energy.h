// The energy counters of this machine's GPUs, by NVML or ROCm SMI, whichever can be loaded.
#ifndef APPROX_RUNTIME_HOST_ENERGY_H
#define APPROX_RUNTIME_HOST_ENERGY_H

#include <map>
#include <string>
#include <vector>

namespace approx::host {

/// In joules, for each GPU that the process may use, by a name that is unique in a cluster.
using EnergyReading = std::map<std::string, double>;

EnergyReading readEnergy();
EnergyReading energySince(const EnergyReading &Start);

/// The GPUs that the process may use, and the variable that would narrow the choice.
struct VisibleGpus {
  const char *Variable = nullptr;
  std::vector<std::string> Ids;
};
const VisibleGpus &visibleGpus();

} // namespace approx::host

#endif
