// LavaMD: the potential and force at each particle from those in the boxes round it. This file
// makes the input, times the kernel and checks a sample of its results on the host.
#include "Model.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

using namespace lavamd;

namespace {

using Position = std::array<long double, 3>;

struct PointCharge {
  Position Place;
  long double Charge;
};

std::array<long, 3> boxCoordinates(Cube Grid, long Box) {
  return {Box % Grid.Side, Box / Grid.Side % Grid.Side, Box / Grid.Side / Grid.Side};
}

/// A particle in coordinates that count from the cube's corner.
PointCharge placeInCube(Cube Grid, long Seed, long Index) {
  const Particle Local = makeParticle(Seed, Index);
  const auto [X, Y, Z] = boxCoordinates(Grid, Index / PerBox);
  const long double Pitch = Grid.Pitch;
  return {{X * Pitch + Local.X, Y * Pitch + Local.Y, Z * Pitch + Local.Z}, Local.Charge};
}

/// Searches the layers round `Home` box by box, to share no neighbour arithmetic with the kernel.
std::vector<PointCharge> chargesAround(Cube Grid, long Seed, long Home) {
  const auto [HomeX, HomeY, HomeZ] = boxCoordinates(Grid, Home);
  const long Reach = 2L * Grid.Side * Grid.Side;
  const long End = std::min<long>(Home + Reach, Grid.boxes());
  std::vector<PointCharge> Charges;
  for (long Box = std::max(Home - Reach, 0L); Box < End; ++Box) {
    const auto [X, Y, Z] = boxCoordinates(Grid, Box);
    if (std::max({std::abs(X - HomeX), std::abs(Y - HomeY), std::abs(Z - HomeZ)}) > 1)
      continue;
    for (long I = 0; I < PerBox; ++I)
      Charges.push_back(placeInCube(Grid, Seed, Box * PerBox + I));
  }
  return Charges;
}

long double potentialAt(const Position &Place, const std::vector<PointCharge> &Charges) {
  long double Sum = 0;
  for (const PointCharge &Source : Charges) {
    long double Square = 0;
    for (int Axis = 0; Axis < 3; ++Axis)
      Square += (Place[Axis] - Source.Place[Axis]) * (Place[Axis] - Source.Place[Axis]);
    Sum += Source.Charge * std::exp(-Decay * Square);
  }
  return Sum;
}

/// Minus the potential's slope by central differences, which checks the kernel's formula too.
long double forceAt(const Position &Place, int Axis, const std::vector<PointCharge> &Charges) {
  constexpr long double Step = 0x1p-19L;
  Position Before = Place, After = Place;
  Before[Axis] -= Step;
  After[Axis] += Step;
  return (potentialAt(Before, Charges) - potentialAt(After, Charges)) / (2 * Step);
}

class RelativeL1 {
public:
  void add(long double Value, long double Reference) {
    Difference += std::abs(Value - Reference);
    Size += std::abs(Reference);
  }
  double value() const { return static_cast<double>(Difference / Size); }

private:
  long double Difference = 0, Size = 0;
};

/// Compares particles spread evenly from the first to the last with a long double reference.
void checkSample(Cube Grid, long Seed, double *Potentials, double *Forces) {
  constexpr long Samples = 32;
  RelativeL1 PotentialError, ForceError;
  for (long Sample = 0; Sample < Samples; ++Sample) {
    const long Index = Sample * (Grid.particles() - 1) / (Samples - 1);
#pragma omp target update from(Potentials[Index : 1], Forces[3 * Index : 3])
    const Position Place = placeInCube(Grid, Seed, Index).Place;
    const std::vector<PointCharge> Charges = chargesAround(Grid, Seed, Index / PerBox);
    PotentialError.add(Potentials[Index], potentialAt(Place, Charges));
    for (int Axis = 0; Axis < 3; ++Axis)
      ForceError.add(Forces[3 * Index + Axis], forceAt(Place, Axis, Charges));
  }
  std::printf("first particle: potential %.6f, force %.6f %.6f %.6f\n", Potentials[0], Forces[0],
              Forces[1], Forces[2]);
  std::printf("error of %ld particles against the host: potentials %.1e, forces %.1e\n", Samples,
              PotentialError.value(), ForceError.value());
}

} // namespace

int main(int Argc, char **Argv) {
  long Side = 64, Seed = 1, Stacked = 0;
  bench::parseOptions(
      Argc, Argv, "Potentials and forces among charged particles in a cube of boxes, 128 to a box.",
      {{'n', "boxes", "boxes along one edge of the cube", &Side, 1, 128},
       {'s', "seed", "seed of the positions and charges", &Seed, 0, 1L << 30},
       {'k', "stacked", "lay all boxes on top of each other, as Rodinia's input does", &Stacked}});
  bench::cuda::spinWhileWaiting();

  const Cube Grid{static_cast<int>(Side), Stacked ? 0.0 : 1.0};
  const long Count = Grid.particles();
  // Left uninitialized: the data lives on the device, and the host touches only the sample.
  const std::unique_ptr<Particle[]> ParticleStore(new Particle[Count]);
  const std::unique_ptr<double[]> ResultStore(new double[4 * Count]);
  Particle *Particles = ParticleStore.get();
  double *Potentials = ResultStore.get(), *Forces = Potentials + Count;

#pragma omp target data map(alloc : Particles[0 : Count], Potentials[0 : Count],                   \
                                Forces[0 : 3 * Count])
  {
#pragma omp target teams distribute parallel for
    for (long I = 0; I < Count; ++I)
      Particles[I] = makeParticle(Seed, I);

    // The warm-up: a cube of one box.
    computeFields({1, Grid.Pitch}, Particles, Potentials, Forces);

    const double Start = omp_get_wtime();
    approx_timer_start();
    computeFields(Grid, Particles, Potentials, Forces);
    approx_timer_stop();
    std::printf("%d boxes, %ld particles: %.3f ms\n", Grid.boxes(), Count,
                1e3 * (omp_get_wtime() - Start));

    approx_output("potentials", Potentials, Count);
    approx_output("forces", Forces, 3 * Count);
    checkSample(Grid, Seed, Potentials, Forces);
  }
}
