// The Sedov blast wave of LULESH 2.0: the command line, the choice of time steps, and the results.
#include "Mesh.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <algorithm>
#include <approx.h>
#include <climits>
#include <cmath>
#include <cstdio>
#include <omp.h>

using namespace lulesh;

namespace {

constexpr double EndTime = 0.01;

struct Settings {
  long Size = 128, MaxSteps = INT_MAX, HourglassPeriod = 0;
};

/// The step grows by 10% to 20% or not at all, and shrinks at once.
double nextLength(double Last, StepLimits Limits) {
  double Wanted = Limits.Courant / 2;
  if (Limits.Volume < Wanted)
    Wanted = Limits.Volume * 2 / 3;
  double Growth = Wanted / Last;
  if (Growth >= 1 && Growth < 1.1)
    return Last;
  return std::min(Wanted, 1.2 * Last);
}

/// Stops at the end, and leaves no sliver for the last step.
double fitLength(double Length, double Remaining) {
  if (Remaining > Length && Remaining < 4 * Length / 3)
    return 2 * Length / 3;
  return std::min(Length, Remaining);
}

/// Returns the number of steps taken, or 0 after reporting that the mesh broke.
long simulate(Mesh &M, const Settings &Run) {
  double Time = 0, Length = 0.5 * M.Spacing / std::sqrt(2 * M.DepositedEnergy);
  long Steps = 0;
  while (Time < EndTime && Steps < Run.MaxSteps) {
    Length = fitLength(Length, EndTime - Time);
    Time += Length;
    ++Steps;

    advanceNodes(M, Length, Run.HourglassPeriod);
    StepLimits Limits = advanceElements(M, Length);
    // A negative volume makes the element's thickness, and so its crossing time, negative.
    if (Limits.Courant <= 0) {
      std::fprintf(stderr, "lulesh: an element turned inside out in step %ld\n", Steps);
      return 0;
    }
    Length = nextLength(Length, Limits);
  }
  return Steps;
}

Settings readSettings(int Argc, char **Argv) {
  Settings Run;
  // Size 400 keeps every index within an int.
  bench::parseOptions(
      Argc, Argv, "The Sedov blast wave of LULESH 2.0. With no options it runs -s 128 -i 300.",
      {{'s', "size", "elements along each edge of the cube", &Run.Size, 2, 400},
       {'i', "iterations", "stop after this many steps", &Run.MaxSteps, 1, INT_MAX},
       {'e', "every", "steps that share hourglass forces; 0 fuses them with the stress",
        &Run.HourglassPeriod, 0, 1000}});
  if (Argc == 1)
    Run.MaxSteps = 300;
  return Run;
}

} // namespace

int main(int Argc, char **Argv) {
  const Settings Run = readSettings(Argc, Argv);
  bench::cuda::spinWhileWaiting();
  Mesh M(Run.Size);

  approx_timer_start();
  double Start = omp_get_wtime();
  long Steps = simulate(M, Run);
  double Seconds = omp_get_wtime() - Start;
  approx_timer_stop();
  if (Steps == 0)
    return 1;

  double *Energy = M.Energy.get();
  approx_output("origin energy", Energy, 1);
  approx_output("energy field", Energy, M.Elements);
#pragma omp target update from(Energy[0 : 1])

  std::printf("Run completed:\n");
  std::printf("   Problem size        =  %d\n", M.Size);
  std::printf("   Iteration count     =  %ld\n", Steps);
  std::printf("   Final Origin Energy =  %12.6e\n", Energy[0]);
  std::printf("\nElapsed time         = %10.4f (s)\n", Seconds);
  std::printf("Time per step        = %10.4f (ms)\n", 1e3 * Seconds / Steps);
  return std::isfinite(Energy[0]) ? 0 : 1;
}
