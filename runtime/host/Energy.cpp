#include "Energy.h"

#include "VendorLibrary.h"

#include <cstdint>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <optional>
#include <sstream>
#include <unistd.h>

namespace approx::host {
namespace {

/// A GPU's name and its energy so far.
using Reading = std::optional<std::pair<std::string, double>>;

/// NVML counts all of a machine's GPUs by their places on the bus, but CUDA only the visible ones,
/// and by default from the fastest. So CUDA's driver is asked where each one is.
Reading readNvidia(void *Nvml, int Ordinal, const std::string &Id) {
  static void *const Cuda = dlopen("libcuda.so.1", RTLD_LAZY);
  void *Device = nullptr;
  int Handle = 0;
  char Bus[32] = {}, Uuid[96] = {};
  const bool Found =
      call(Cuda, "cuInit", 0U)
          ? call(Cuda, "cuDeviceGet", &Handle, Ordinal) &&
                call(Cuda, "cuDeviceGetPCIBusId", +Bus, int(sizeof Bus), Handle) &&
                call(Nvml, "nvmlDeviceGetHandleByPciBusId_v2", +Bus, &Device)
      : std::isdigit(Id.front())
          ? call(Nvml, "nvmlDeviceGetHandleByIndex_v2", std::atoi(Id.c_str()), &Device)
          : call(Nvml, "nvmlDeviceGetHandleByUUID", Id.c_str(), &Device);
  unsigned long long Millijoules = 0;
  if (!Found || !call(Nvml, "nvmlDeviceGetTotalEnergyConsumption", Device, &Millijoules))
    return std::nullopt;
  // Under Slurm's cgroups, each rank's GPU is its number 0.
  const bool HasUuid = call(Nvml, "nvmlDeviceGetUUID", Device, +Uuid, unsigned(sizeof Uuid));
  return std::pair(HasUuid ? Uuid : Id, 1e-3 * double(Millijoules));
}

/// `Id` is an index, or "GPU-" and a unique id in hexadecimal.
Reading readAmd(void *Smi, uint32_t Count, const std::string &Id) {
  uint32_t Index = std::atoi(Id.c_str());
  uint64_t Unique = 0, Bus = 0, Ticks = 0, Time = 0;
  if (Id.rfind("GPU-", 0) == 0)
    while (Index < Count && !(call(Smi, "rsmi_dev_unique_id_get", Index, &Unique) &&
                              Unique == std::strtoull(Id.c_str() + 4, nullptr, 16)))
      ++Index;
  float MicrojoulesPerTick = 0;
  if (Index >= Count ||
      !call(Smi, "rsmi_dev_energy_count_get", Index, &Ticks, &MicrojoulesPerTick, &Time))
    return std::nullopt;
  const bool HasBus = call(Smi, "rsmi_dev_pci_id_get", Index, &Bus);
  return std::pair(HasBus ? "bus " + std::to_string(Bus) : Id,
                   1e-6 * MicrojoulesPerTick * double(Ticks));
}

struct Meter {
  VisibleGpus Gpus;
  std::function<Reading(int Ordinal, const std::string &Id)> Read;

  Meter() {
    uint32_t Count = 0;
    if (void *Nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
        call(Nvml, "nvmlInit_v2") && call(Nvml, "nvmlDeviceGetCount_v2", &Count) && Count) {
      list("CUDA_VISIBLE_DEVICES", Count);
      Read = [Nvml](int Ordinal, const std::string &Id) { return readNvidia(Nvml, Ordinal, Id); };
    } else if (void *Smi = dlopen("librocm_smi64.so", RTLD_LAZY);
               call(Smi, "rsmi_init", uint64_t(0)) &&
               call(Smi, "rsmi_num_monitor_devices", &Count)) {
      list("ROCR_VISIBLE_DEVICES", Count);
      Read = [Smi, Count](int, const std::string &Id) { return readAmd(Smi, Count, Id); };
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
  EnergyReading All;
  int Ordinal = 0;
  for (const std::string &Id : visibleGpus().Ids)
    if (const Reading One = Meter::get().Read(Ordinal++, Id))
      All[Host + (":" + One->first)] = One->second;
  return All;
}

EnergyReading energySince(const EnergyReading &Start) {
  EnergyReading Used;
  for (const auto &[Device, Joules] : readEnergy())
    if (const auto Before = Start.find(Device); Before != Start.end())
      Used[Device] = Joules - Before->second;
  return Used;
}

} // namespace approx::host
