#ifndef APPROX_RUNTIME_HOST_MESSAGES_H
#define APPROX_RUNTIME_HOST_MESSAGES_H

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <unistd.h>

/// Marks what programs and generated code call. All else in the runtime is hidden.
#define APPROX_EXPORT extern "C" __attribute__((visibility("default")))

namespace approx::host {

inline void warn(const std::string &Message) {
  std::fprintf(stderr, "approx: warning: %s\n", Message.c_str());
}

/// Skips the exit handlers, which would write a report of a run that did not happen.
[[noreturn]] inline void stop(const std::string &Message) {
  std::fprintf(stderr, "approx: error: %s\n", Message.c_str());
  std::fflush(nullptr);
  std::_Exit(1);
}

inline void stopAt(const std::optional<std::string> &Fault) {
  if (Fault)
    stop(*Fault);
}

/// Empty where the variable is not set.
inline std::string environment(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

/// As the usual launchers tell it, or 0. A batch system comes last, since it may only have started
/// the launcher.
inline int rankOfProcess() {
  for (const char *Name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PMI_ID",
        "PALS_RANKID", "ALPS_APP_PE", "JSM_NAMESPACE_RANK", "FLUX_TASK_RANK", "SLURM_PROCID"})
    if (const char *Rank = std::getenv(Name))
      return std::atoi(Rank);
  return 0;
}

/// For the files that each process leaves for the tools.
inline std::string processName() {
  return std::to_string(rankOfProcess()) + "-" + std::to_string(getpid());
}

} // namespace approx::host

#endif
