// Quantum Monte Carlo: samples a Hubbard cluster, and checks the means against exact ones.
#include "Walkers.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>
#include <cstdio>

using namespace qmc;

namespace {

struct Estimate {
  double Mean, Error;
};

/// The ratio of two sums over walkers, with the jackknife's standard error. Walkers are
/// independent, so the correlation between one walker's sweeps needs no binning.
template <class Function>
Estimate estimateRatio(const std::vector<Tally> &Tallies, double Tally::*Above, Function Below) {
  double SumAbove = 0, SumBelow = 0, Squares = 0;
  for (const Tally &T : Tallies) {
    SumAbove += T.*Above;
    SumBelow += Below(T);
  }
  const double Mean = SumAbove / SumBelow, Count = double(Tallies.size());
  for (const Tally &T : Tallies)
    Squares += std::pow((SumAbove - T.*Above) / (SumBelow - Below(T)) - Mean, 2);
  return {Mean, std::sqrt(Squares * (Count - 1) / Count)};
}

/// Prints one line of the table. The floor is for U = 0, where all samples are the same.
bool agrees(const char *Name, Estimate E, double Sliced, double Continuous) {
  constexpr double MostErrors = 4, Floor = 1e-6;
  const double Distance = (E.Mean - Sliced) / std::max(E.Error, Floor);
  const bool Passed = std::abs(Distance) <= MostErrors;
  std::printf("%s: %.7f +- %.7f, diagonalized %.7f (%+.1f errors) %s; Trotter error %+.1e\n", Name,
              E.Mean, E.Error, Sliced, Distance, Passed ? "PASS" : "FAIL", Sliced - Continuous);
  return Passed;
}

/// What rounding has done to one walker over all of its updates.
void printDrift(const Model &M, const Samples &S) {
  const Solution Fresh = solveDyson(M, S.LastFields.data());
  double Difference = 0, Total = 0;
  for (int Spin = 0; Spin < Spins; ++Spin)
    for (size_t I = 0; I < Fresh.Green[Spin].Values.size(); ++I) {
      Difference += std::abs(S.Last.Green[Spin].Values[I] - Fresh.Green[Spin].Values[I]);
      Total += std::abs(Fresh.Green[Spin].Values[I]);
    }
  std::printf("drift from Dyson's equation: relative L1 %.1e, %s sign\n", Difference / Total,
              Fresh.Sign == S.Last.Sign ? "same" : "opposite");
}

} // namespace

int main(int Argc, char **Argv) {
  long Repulsion = 400, Potential = -120, Beta = 800, Slices = 64;
  long Walkers = 2048, WarmUp = 30, Sweeps = 30, Seed = 1;
  bench::parseOptions(
      Argc, Argv, "Samples the Hubbard model on a 2 x 2 cluster by Hirsch and Fye's method.",
      {{'u', "repulsion", "U, in hundredths of the hopping", &Repulsion, 0, 1200},
       {'m', "potential", "mu, likewise; 0 is half filling", &Potential, -300, 300},
       {'b', "beta", "hopping / temperature, in hundredths", &Beta, 1, 2000},
       {'l', "slices", "slices of imaginary time, a multiple of 16", &Slices, 16, 256},
       {'w', "walkers", "independent Markov chains", &Walkers, 2, 1 << 14},
       {'e', "warm-up", "sweeps before the first measurement", &WarmUp, 1, 1 << 20},
       {'n', "sweeps", "timed sweeps, each with a measurement", &Sweeps, 1, 1 << 20},
       {'s', "seed", "which random numbers", &Seed, 0, 1 << 30}});
  bench::cuda::spinWhileWaiting();
  const Model M{double(Repulsion) / 100, double(Potential) / 100, double(Beta) / 100, int(Slices)};
  if (M.points() % TileSize != 0) {
    std::fprintf(stderr, "--slices takes a multiple of %d, not %ld\n", TileSize / Sites, Slices);
    return 2;
  }

  const Samples S = sample(M, {int(Walkers), int(WarmUp), int(Sweeps), int(Seed)});
  const auto BySign = [](const Tally &T) { return T.Sign; };
  const Estimate Sign = estimateRatio(S.Tallies, &Tally::Sign, [](const Tally &) { return 1.0; });
  const Estimate Density = estimateRatio(S.Tallies, &Tally::Density, BySign);
  const Estimate Pairs = estimateRatio(S.Tallies, &Tally::DoubleOccupancy, BySign);
  approx_output("density", &Density.Mean, 1);
  approx_output("double-occupancy", &Pairs.Mean, 1);
  approx_output("sign", &Sign.Mean, 1);

  std::printf("%ld walkers, matrices of order %d: %.3f ms a sweep\n", Walkers, M.points(),
              1e3 * S.Seconds / double(Sweeps));
  std::printf("sign: %.7f +- %.7f\n", Sign.Mean, Sign.Error);
  const auto [Continuous, Sliced] = diagonalize(M);
  bool Passed = agrees("density", Density, Sliced.Density, Continuous.Density);
  Passed &= agrees("double occupancy", Pairs, Sliced.DoubleOccupancy, Continuous.DoubleOccupancy);
  if (Repulsion == 0) {
    const Occupation Free = freeOccupation(M);
    std::printf("free electrons: density %.7f, double occupancy %.7f\n", Free.Density,
                Free.DoubleOccupancy);
  }
  printDrift(M, S);
  return Passed ? 0 : 1;
}
