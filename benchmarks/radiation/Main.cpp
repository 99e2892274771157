// Stars ionize cloudy hydrogen, in one process or split by physics over two MPI ranks. After Sano
// et al. (2022). Rank 0 owns the gas and its diffuse light, and the last rank the direct light.
#include "Gas.h"
#include "Link.h"
#include "Transfer.h"
#include "common/Options.h"

#include <approx.h>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <future>
#include <mpi.h>
#include <optional>

using namespace radiation;

namespace {

constexpr int GasRank = 0, SourceRank = 1;

struct Problem {
  Mesh Grid;
  std::vector<Source> Sources;
  int Directions, Steps;
  unsigned Seed;
  bool MayShare, TakesTurns;
};

template <class Function> double secondsOf(Function Work) {
  const auto Begin = std::chrono::steady_clock::now();
  Work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Begin).count();
}

/// Every rank calls this. Returns the seconds that all the steps take.
template <class Function> double timeSteps(int Steps, Function Step) {
  MPI_Barrier(MPI_COMM_WORLD);
  approx_timer_start();
  const double Begin = MPI_Wtime();
  for (int Done = 0; Done < Steps; ++Done)
    Step();
  const double Seconds = MPI_Wtime() - Begin;
  approx_timer_stop();
  return Seconds;
}

/// Prints the errors, and whether they are within bounds.
bool reportRamp(RampErrors Errors, Mesh Grid) {
  const auto Report = [](const char *Name, double Error, double Bound) {
    const bool Passed = Error <= Bound;
    std::printf("%s error: %.2e (at most %.2e): %s\n", Name, Error, Bound,
                Passed ? "PASS" : "FAIL");
    return Passed;
  };
  // Direct rays integrate a ramp exactly. Diffuse rays miss the cells' centres by up to half a
  // cell. An approximate run gets 0.1% on top.
  const bool Direct = Report("direct", Errors.Direct, 1e-3);
  const bool Diffuse = Report("diffuse", Errors.Diffuse, 0.15 / Grid.Side + 1e-3);
  return Report("ionization", Errors.Ionization, 1e-9) && Direct && Diffuse;
}

/// The hash covers every bit of the three results, so that runs are easy to compare.
void reportGas(const Gas &State) {
  uint64_t Hash = 0;
  for (const Field *Result : {&State.Neutral, &State.DirectRate, &State.DiffuseRate}) {
    Result->download();
    for (int Index = 0; Index < Result->size(); ++Index) {
      uint64_t Bits;
      std::memcpy(&Bits, &(*Result)[Index], sizeof Bits);
      Hash = (Hash ^ Hash >> 32 ^ Bits) * 0x9e3779b97f4a7c15;
    }
  }
  State.Density.download();
  double Mass = 0, Atoms = 0, Direct = 0, Diffuse = 0;
  for (int Index = 0; Index < State.Grid.cells(); ++Index) {
    Mass += State.Density[Index];
    Atoms += State.Neutral[Index];
    Direct += State.Neutral[Index] * State.DirectRate[Index];
    Diffuse += State.Neutral[Index] * State.DiffuseRate[Index];
  }
  std::printf("ionized: %.6f of the mass; diffuse light: %.6f of ionizations\n", 1 - Atoms / Mass,
              Diffuse / (Direct + Diffuse));
  std::printf("hash: %016" PRIx64 "\n", Hash);
}

bool runGas(const Problem &Setup, bool Split) {
  Gas State(Setup.Grid);
  const DiffuseLight Diffuse(Setup.Grid, Setup.Directions, MaxDensity);
  std::optional<DirectLight> Direct;
  std::optional<Link> ToSources;
  if (Split)
    ToSources.emplace(Setup.Grid, SourceRank, Setup.MayShare);
  else
    Direct.emplace(Setup.Grid, Setup.Sources);

  double DiffuseSeconds = 0, DirectSeconds = 0, SendSeconds = 0;
  const auto Send = [&] { SendSeconds += secondsOf([&] { ToSources->send(State.Neutral); }); };
  const auto Receive = [&] {
    DirectSeconds += secondsOf([&] { ToSources->receive(State.DirectRate); });
  };
  const auto Step = [&] {
    // A second thread does the exchange, which so hides behind the diffuse rays.
    std::future<void> Exchange;
    std::function<void()> LendDevice;
    if (!Split) {
      DirectSeconds +=
          secondsOf([&] { Direct->computeRates(State.Neutral.data(), State.DirectRate.data()); });
    } else if (Setup.TakesTurns) {
      Exchange = std::async(std::launch::async, Send);
      LendDevice = [&] {
        Exchange.get();
        ToSources->passTurn();
        ToSources->awaitTurn();
        Exchange = std::async(std::launch::async, Receive);
      };
    } else {
      Exchange = std::async(std::launch::async, [&] {
        Send();
        Receive();
      });
    }
    DiffuseSeconds += secondsOf([&] {
      Diffuse.computeRates(State.Density.data(), State.Neutral.data(), State.DiffuseRate.data(),
                           LendDevice);
    });
    if (Split)
      Exchange.get();
    ionize(State);
  };

  // The check takes the same path as the timed steps, and warms it up.
  fillWithRamp(State);
  Step();
  const bool Passed = reportRamp(checkRamp(State, Setup.Sources), Setup.Grid);

  fillWithClouds(State, Setup.Seed);
  DiffuseSeconds = DirectSeconds = SendSeconds = 0;
  const double Seconds = timeSteps(Setup.Steps, Step);
  std::printf("time: %.1f ms (diffuse light %.1f, sending %.1f, until direct light %.1f)\n",
              1e3 * Seconds, 1e3 * DiffuseSeconds, 1e3 * SendSeconds, 1e3 * DirectSeconds);
  approx_output("neutral density", State.Neutral.data(), State.Neutral.size());
  approx_output("diffuse rate", State.DiffuseRate.data(), State.DiffuseRate.size());
  if (!Split)
    approx_output("direct rate", State.DirectRate.data(), State.DirectRate.size());
  reportGas(State);
  return Passed;
}

void runSources(const Problem &Setup) {
  const Field Neutral(Setup.Grid), Rates(Setup.Grid);
  const DirectLight Direct(Setup.Grid, Setup.Sources);
  const Link ToGas(Setup.Grid, GasRank, Setup.MayShare);
  const auto Step = [&] {
    ToGas.receive(Neutral);
    if (Setup.TakesTurns)
      ToGas.awaitTurn();
    Direct.computeRates(Neutral.data(), Rates.data());
    if (Setup.TakesTurns)
      ToGas.passTurn();
    ToGas.send(Rates);
  };
  Step(); // For the check.
  timeSteps(Setup.Steps, Step);
  approx_output("direct rate", Rates.data(), Rates.size());
}

/// Returns this rank's exit status.
int run(const Problem &Setup, int ThreadSupport) {
  int Rank, Ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
  const char *Refusal = Ranks > 2 ? "run one or two ranks"
                        : Ranks == 2 && ThreadSupport < MPI_THREAD_SERIALIZED
                            ? "two ranks need an MPI with MPI_THREAD_SERIALIZED"
                            : nullptr;
  if (Refusal) {
    if (Rank == GasRank)
      std::fprintf(stderr, "radiation: %s\n", Refusal);
    return 2;
  }

  const int Devices = omp_get_num_devices();
  if (Devices > 0)
    omp_set_default_device(Rank % Devices);
  bench::cuda::spinWhileWaiting();
  if (Rank == SourceRank) {
    runSources(Setup);
    return 0;
  }
  std::printf("mesh: %d^3, sources: %zu, directions: %d, ranks: %d, devices: %d\n", Setup.Grid.Side,
              Setup.Sources.size(), Setup.Directions, Ranks, Devices);
  return runGas(Setup, Ranks == 2) ? 0 : 1;
}

} // namespace

int main(int Argc, char **Argv) {
  long Side = 128, Sources = 16, Directions = 768, Steps = 20, Seed = 1, Messages = 0, Turns = 0;
  bench::parseOptions(
      Argc, Argv, "Ionizes hydrogen by direct and diffuse light, in one process or two MPI ranks.",
      {{'n', "size", "cells along an edge", &Side, 4, 512},
       {'p', "sources", "point sources", &Sources, 1, 4096},
       {'d', "directions", "directions of diffuse light", &Directions, 1, 4096},
       {'i', "steps", "time steps", &Steps, 1, 100000},
       {'s', "seed", "seed of the clouds and the sources", &Seed, 0, 1L << 30},
       {'m', "messages", "send fields as MPI messages, as between two machines", &Messages},
       {'t', "turns", "for ranks that share a GPU: never run their kernels at once", &Turns}});
  const Mesh Grid{static_cast<int>(Side)};
  const Problem Setup{Grid,
                      scatterSources(Grid, Sources, Seed),
                      static_cast<int>(Directions),
                      static_cast<int>(Steps),
                      static_cast<unsigned>(Seed),
                      !Messages,
                      Turns != 0};

  int ThreadSupport;
  MPI_Init_thread(&Argc, &Argv, MPI_THREAD_SERIALIZED, &ThreadSupport);
  const int Status = run(Setup, ThreadSupport);
  std::fflush(stdout);
  MPI_Finalize();
  return Status;
}
