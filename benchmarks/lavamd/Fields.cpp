// The kernel. Each thread keeps a few particles of one box in registers. A warp's threads all read
// the same source at once, so loads are broadcasts from the cache and no barrier is needed.
#include "Model.h"

#include <cmath>

// Define this on the command line to try other techniques on the same region.
#ifndef LAVAMD_CLAUSES
#define LAVAMD_CLAUSES precision(float) math(fast)
#endif

namespace lavamd {
namespace {

constexpr int PerThread = 4;
constexpr int ThreadsPerBox = PerBox / PerThread;
constexpr int TeamSize = 128;

struct Point {
  double X, Y, Z;
};

/// Sums over sources of w = q exp(-Decay r^2), and of w times the vector from the source.
struct Field {
  double Potential, X, Y, Z;
};

bool within(int Coordinate, int Side) { return Coordinate >= 0 && Coordinate < Side; }

} // namespace

void computeFields(Cube Grid, const Particle *Particles, double *Potentials, double *Forces) {
  const int Side = Grid.Side;
  const double Pitch = Grid.Pitch;
  const int Threads = Grid.boxes() * ThreadsPerBox;
  // One iteration for each thread, whose visits come from the loop over neighbours.
#pragma omp target teams distribute parallel for num_teams((Threads + TeamSize - 1) / TeamSize)    \
    thread_limit(TeamSize) schedule(static)
  for (int Thread = 0; Thread < Threads; ++Thread) {
    const int Box = Thread / ThreadsPerBox;
    const int BoxX = Box % Side, BoxY = Box / Side % Side, BoxZ = Box / Side / Side;
    const long First = long{Box} * PerBox + Thread % ThreadsPerBox;

    Field Totals[PerThread] = {};
    for (int Neighbour = 0; Neighbour < 27; ++Neighbour) {
      const int StepX = Neighbour % 3 - 1, StepY = Neighbour / 3 % 3 - 1, StepZ = Neighbour / 9 - 1;
      if (!within(BoxX + StepX, Side) || !within(BoxY + StepY, Side) || !within(BoxZ + StepZ, Side))
        continue;
      const long Other = Box + (StepZ * Side + StepY) * Side + StepX;
      const Particle *Sources = Particles + Other * PerBox;

      // Counted from the neighbour's corner, as its own particles are.
      Point Targets[PerThread];
      for (long T = 0; T < PerThread; ++T) {
        const Particle &Own = Particles[First + T * ThreadsPerBox];
        Targets[T] = {Own.X - StepX * Pitch, Own.Y - StepY * Pitch, Own.Z - StepZ * Pitch};
      }

      Field Fields[PerThread];
#pragma approx LAVAMD_CLAUSES out(Fields) label("box")
      {
        Field Sums[PerThread] = {};
#pragma unroll 2
        for (int S = 0; S < PerBox; ++S) {
          for (int T = 0; T < PerThread; ++T) {
            const double X = Targets[T].X - Sources[S].X;
            const double Y = Targets[T].Y - Sources[S].Y;
            const double Z = Targets[T].Z - Sources[S].Z;
            const double Weight = Sources[S].Charge * std::exp(-Decay * (X * X + Y * Y + Z * Z));
            Sums[T].Potential += Weight;
            Sums[T].X += Weight * X;
            Sums[T].Y += Weight * Y;
            Sums[T].Z += Weight * Z;
          }
        }
        for (int T = 0; T < PerThread; ++T)
          Fields[T] = Sums[T];
      }

      for (int T = 0; T < PerThread; ++T) {
        Totals[T].Potential += Fields[T].Potential;
        Totals[T].X += Fields[T].X;
        Totals[T].Y += Fields[T].Y;
        Totals[T].Z += Fields[T].Z;
      }
    }

    for (long T = 0; T < PerThread; ++T) {
      const long Index = First + T * ThreadsPerBox;
      Potentials[Index] = Totals[T].Potential;
      Forces[3 * Index] = 2 * Decay * Totals[T].X;
      Forces[3 * Index + 1] = 2 * Decay * Totals[T].Y;
      Forces[3 * Index + 2] = 2 * Decay * Totals[T].Z;
    }
  }
}

} // namespace lavamd
