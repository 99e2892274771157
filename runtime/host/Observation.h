// What the tools ask of a run, in APPROX_OBSERVE. tools/trials/Probe.cpp writes it.
#ifndef APPROX_RUNTIME_HOST_OBSERVATION_H
#define APPROX_RUNTIME_HOST_OBSERVATION_H

#include <cstdint>
#include <set>
#include <string>

namespace approx::host {

struct Observation {
  static const Observation &get();
  Observation();

  /// Whether a tool started the process.
  bool IsAsked = false;
  /// Kernels and transfers are timed, and the mapped arrays recorded. All below needs this.
  bool Watches = false;
  /// Else only a sample of each large array is recorded.
  bool RecordsWhole = false;
  /// It is the run that others are compared with, so it notes which arrays the kernels change.
  bool IsReference = false;
  /// The saved IR is written out, with the arrays that each kernel is given.
  bool Exports = false;
  /// The label of the region whose work is left out.
  std::string LeftOut;
  /// The kernel whose launches measure the run's progress, and those after which the arrays are
  /// recorded.
  std::string Clock;
  std::set<uint64_t> Checkpoints;
  /// The relative change to the reals on the device, as that kernel is first launched.
  double Perturbation = 0;
};

/// In the folder that the tools read.
void leaveFile(const std::string &Name, const std::string &Content);

} // namespace approx::host

#endif
