#include "Energy.h"

#include <cstdint>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <optional>
#include <sstream>
#include <unistd.h>

namespace approx::host {
namespace {

/// Both libraries return 0 for success.
template <class... Parameters> bool call(void *Library, const char *Name, Parameters... Arguments) {
  void *Function = Library ? dlsym(Library, Name) : nullptr;
  return Function && reinterpret_cast<int (*)(Parameters...)>(Function)(Arguments...) == 0;
}

struct Meter {
  VisibleGpus Gpus;
  std::function<std::optional<double>(const std::string &Id)> Read;

  Meter() {
    uint32_t Count = 0;
    if (void *Nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
        call(Nvml, "nvmlInit_v2") && call(Nvml, "nvmlDeviceGetCount_v2", &Count) && Count) {
      list("CUDA_VISIBLE_DEVICES", Count);
      Read = [Nvml](const std::string &Id) {
        void *Device = nullptr;
        unsigned long long Millijoules = 0;
        const bool Found =
            std::isdigit(Id.front())
                ? call(Nvml, "nvmlDeviceGetHandleByIndex_v2", std::atoi(Id.c_str()), &Device)
                : call(Nvml, "nvmlDeviceGetHandleByUUID", Id.c_str(), &Device);
        return Found && call(Nvml, "nvmlDeviceGetTotalEnergyConsumption", Device, &Millijoules)
                   ? std::optional(1e-3 * double(Millijoules))
                   : std::nullopt;
      };
    } else if (void *Smi = dlopen("librocm_smi64.so", RTLD_LAZY);
               call(Smi, "rsmi_init", uint64_t(0)) &&
               call(Smi, "rsmi_num_monitor_devices", &Count)) {
      list("ROCR_VISIBLE_DEVICES", Count);
      Read = [Smi](const std::string &Id) {
        uint64_t Ticks = 0, Time = 0;
        float MicrojoulesPerTick = 0;
        return call(Smi, "rsmi_dev_energy_count_get", std::atoi(Id.c_str()), &Ticks,
                    &MicrojoulesPerTick, &Time)
                   ? std::optional(1e-6 * MicrojoulesPerTick * double(Ticks))
                   : std::nullopt;
      };
    }
  }

  void list(const char *Variable, uint32_t Count) {
    Gpus.Variable = Variable;
    const char *Chosen = std::getenv(Variable);
    for (uint32_t Index = 0; !Chosen && Index < Count; ++Index)
      Gpus.Ids.push_back(std::to_string(Index));
    std::istringstream Listed(Chosen ? Chosen : "");
    for (std::string Id; std::getline(Listed, Id, ',') && !Id.empty();)
      Gpus.Ids.push_back(Id);
  }

  static const Meter &get() {
    static const Meter *const Instance = new Meter;
    return *Instance;
  }
};

} // namespace

const VisibleGpus &visibleGpus() { return Meter::get().Gpus; }

EnergyReading readEnergy() {
  char Host[256] = {};
  gethostname(Host, sizeof Host - 1);
  EnergyReading Reading;
  for (const std::string &Id : visibleGpus().Ids)
    if (const std::optional<double> Joules = Meter::get().Read(Id))
      Reading[Host + (":" + Id)] = *Joules;
  return Reading;
}

EnergyReading energySince(const EnergyReading &Start) {
  EnergyReading Used;
  for (const auto &[Device, Joules] : readEnergy())
    if (const auto Before = Start.find(Device); Before != Start.end())
      Used[Device] = Joules - Before->second;
  return Used;
}

} // namespace approx::host
