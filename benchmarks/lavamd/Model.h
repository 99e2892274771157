// The system of LavaMD: a cube of boxes, each holding the same number of charged particles.
#ifndef APPROX_BENCHMARKS_LAVAMD_MODEL_H
#define APPROX_BENCHMARKS_LAVAMD_MODEL_H

#include <cstdint>

namespace lavamd {

constexpr int PerBox = 128;

/// A charge q at distance r adds q exp(-Decay r^2) to the potential. This is 2 alpha^2 for the
/// original's alpha of 0.5.
constexpr double Decay = 0.5;

/// Coordinates count from the corner of the particle's own box, in box edges, so a distance is as
/// accurate at the far end of the cube as near the origin.
struct alignas(32) Particle {
  double X, Y, Z, Charge;
};

struct Cube {
  /// Boxes along one edge. Box (x, y, z) has the number (z Side + y) Side + x.
  int Side;
  /// From one box's corner to the next: 1, or 0 to lay all boxes on top of each other.
  double Pitch;

  int boxes() const { return Side * Side * Side; }
  long particles() const { return long{boxes()} * PerBox; }
};

/// The Counter-th number in [0, 1) of a SplitMix64 stream.
inline double uniform(uint64_t Seed, uint64_t Counter) {
  uint64_t Bits = Seed + (Counter + 1) * 0x9e3779b97f4a7c15;
  Bits = (Bits ^ (Bits >> 30)) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ (Bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>((Bits ^ (Bits >> 31)) >> 11) * 0x1p-53;
}

/// A function of the index alone: the device makes its own input, and the host remakes only the
/// particles that its check needs.
inline Particle makeParticle(long Seed, long Index) {
  return {uniform(Seed, 4 * Index), uniform(Seed, 4 * Index + 1), uniform(Seed, 4 * Index + 2),
          0.1 + 0.9 * uniform(Seed, 4 * Index + 3)};
}

/// Gives each particle the potential, and the force on a unit charge, from every particle of its
/// own box and of the up to 26 that touch it. `Forces` holds x, y and z for each particle. All
/// three arrays must be mapped to the device.
void computeFields(Cube Grid, const Particle *Particles, double *Potentials, double *Forces);

} // namespace lavamd

#endif
