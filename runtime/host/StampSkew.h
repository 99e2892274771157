// Chooses `idle::Stamps::Skew`. A device's arrays lie in a few clusters, at distances that differ
// from run to run, and two that share their stamps keep each other awake.
#ifndef APPROX_RUNTIME_HOST_STAMPSKEW_H
#define APPROX_RUNTIME_HOST_STAMPSKEW_H

#include "approx/Idle.h"

#include <algorithm>
#include <random>
#include <vector>

namespace approx::host {

/// How many of the arrays' bytes have the place of others.
inline uint64_t sharedBytes(const std::vector<idle::Array> &Arrays, const idle::Stamps &Table) {
  constexpr uint64_t Window = uint64_t(1) << idle::WindowShift;
  const uint64_t Size = (uint64_t(Table.GranuleMask) + 1) * idle::GranuleSize;
  std::vector<std::pair<uint64_t, uint64_t>> Pieces;
  for (const idle::Array &A : Arrays)
    for (uint64_t At = A.Begin; At < A.End;) {
      const uint64_t Place =
                         uint64_t(Table.granuleAt(At)) * idle::GranuleSize + At % idle::GranuleSize,
                     Length = std::min({A.End - At, Window - At % Window, Size - Place});
      Pieces.emplace_back(Place, Place + Length);
      At += Length;
    }
  std::sort(Pieces.begin(), Pieces.end());
  uint64_t Shared = 0, Reached = 0;
  for (const auto &[Begin, End] : Pieces) {
    Shared += std::clamp(Reached, Begin, End) - Begin;
    Reached = std::max(Reached, End);
  }
  return Shared;
}

/// The first that shares nothing, or else the best that it finds.
inline uint32_t bestSkew(const std::vector<idle::Array> &Arrays, uint32_t GranuleMask) {
  constexpr int MostTries = 256, Scales = 16;
  std::mt19937 Random;
  uint32_t Best = 0;
  uint64_t Least = sharedBytes(Arrays, {nullptr, nullptr, GranuleMask, Best});
  for (int Try = 0; Least && Try < MostTries; ++Try) {
    // A small one keeps a cluster together, and still moves one that is far away.
    const uint32_t Skew =
        (uint32_t(Random()) & GranuleMask) >> Try % Scales & -uint32_t(idle::GranulesInPage);
    if (const uint64_t Shared = sharedBytes(Arrays, {nullptr, nullptr, GranuleMask, Skew});
        Shared < Least) {
      Least = Shared;
      Best = Skew;
    }
  }
  return Best;
}

} // namespace approx::host

#endif
