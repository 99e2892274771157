// Prints what OpenMPAbi.h says of the generated code, as JSON.
#include "approx/OpenMPAbi.h"

#include <iostream>
#include <nlohmann/json.hpp>

using namespace approx::openmp;

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() {
  nlohmann::json Facts;
#define FACT(Name) Facts[#Name] = Name
  FACT(AllocateShared), FACT(FreeShared), FACT(BeginSharing), FACT(GetShared);
  FACT(DataBegin), FACT(DataBases), FACT(DataTypes);
  FACT(EntrySection), FACT(ObjectSection), FACT(EnvironmentSuffixes), FACT(KernelArgumentsType);
  FACT(ForkCall), FACT(ForkTeams), FACT(ForkedRegion);
  FACT(KernelPrefix), FACT(KernelIdSuffix), FACT(OutlinedInfix), FACT(HiddenKernelParameters);
  FACT(LaunchKernel), FACT(LaunchTeams), FACT(LaunchId);
  FACT(Parallel), FACT(ParallelRegion), FACT(ParallelCaptures), FACT(FirstCapture);
  FACT(SharingSpace), FACT(SharingSpacePointer), FACT(ThreadsInBlock), FACT(VariablePrefixes);
  FACT(ForStaticInit), FACT(DistributeStaticInit), FACT(TeamLowerBound), FACT(TeamUpperBound);
  FACT(MostThreadsInEnvironment), FACT(ThreadLimitAttributes);
  using namespace static_init;
  FACT(Schedule), FACT(IsLast), FACT(Lower), FACT(Upper), FACT(Stride), FACT(Increment),
      FACT(Chunk);
  FACT(sizeof(KernelArguments)), FACT(sizeof(OffloadEntry));
  std::cout << Facts;
}
