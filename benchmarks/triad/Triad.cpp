// McCalpin's triad, a = b + s c, on arrays that stay on the device.
#include "common/Bandwidth.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>
#include <cmath>
#include <cstdio>
#include <memory>
#include <omp.h>

namespace {

/// A thread loads all its elements before it stores one, to keep enough bytes in flight.
constexpr long Warp = 32, PerThread = 8, Tile = Warp * PerThread, TeamSize = 256;
constexpr double Factor = 0.7;

/// Scattered over [1, 2).
double valueAt(long Index, double Slope) {
  const double Turns = Slope * double(Index);
  return 1 + (Turns - std::floor(Turns));
}

double first(long Index) { return valueAt(Index, 0.6180339887498949); }
double second(long Index) { return valueAt(Index, 0.4142135623730951); }

void triad(long Count, double *A, const double *B, const double *C) {
  const long Threads = Count / PerThread;
#pragma omp target teams distribute parallel for num_teams((Threads - 1) / TeamSize + 1)           \
    thread_limit(TeamSize)
  for (long Thread = 0; Thread < Threads; ++Thread) {
    const long Start = Thread / Warp * Tile + Thread % Warp;
    double Sums[PerThread];
    for (long K = 0; K < PerThread; ++K)
      Sums[K] = B[Start + K * Warp] + Factor * C[Start + K * Warp];
    for (long K = 0; K < PerThread; ++K)
      A[Start + K * Warp] = Sums[K];
  }
}

} // namespace

int main(int Argc, char **Argv) {
  long Count = 1L << 28, Launches = 50, Half = 0, BFloat = 0;
  bench::parseOptions(
      Argc, Argv, "Streams a = b + s c over three arrays on the device.",
      {{'n', "elements", "in each array, rounded up to whole tiles", &Count, 1, 1L << 32},
       {'l', "launches", "timed triads", &Launches, 1, 1 << 20},
       {'f', "half", "store the arrays as half, not float", &Half},
       {'b', "bfloat16", "store them as bfloat16", &BFloat}});
  bench::cuda::spinWhileWaiting();
  Count = (Count + Tile - 1) / Tile * Tile;
  const double Copy = bench::copyBandwidth(Count * sizeof(double));

  // The host touches only the sample's pages.
  const std::unique_ptr<double[]> All(new double[3 * Count]);
  double *A = All.get(), *B = A + Count, *C = B + Count;
  if (BFloat) { // NOLINT(bugprone-branch-clone): the directive differs
#pragma approx storage(bfloat16 : A, B, C) label("bfloat16")
#pragma omp target enter data map(alloc : A[0 : Count], B[0 : Count], C[0 : Count])
  } else if (Half) {
#pragma approx storage(half : A, B, C) label("half")
#pragma omp target enter data map(alloc : A[0 : Count], B[0 : Count], C[0 : Count])
  } else {
#pragma approx storage(float : A, B, C) label("float")
#pragma omp target enter data map(alloc : A[0 : Count], B[0 : Count], C[0 : Count])
  }
#pragma omp target teams distribute parallel for
  for (long I = 0; I < Count; ++I) {
    B[I] = first(I);
    C[I] = second(I);
  }

  triad(Count, A, B, C);
  approx_timer_start();
  const double Start = omp_get_wtime();
  for (long I = 0; I < Launches; ++I)
    triad(Count, A, B, C);
  const double Seconds = (omp_get_wtime() - Start) / double(Launches);
  approx_timer_stop();

  const long Sample = std::min(Count, 1L << 20), Offset = Count - Sample;
  approx_output("sample", A + Offset, Sample);
#pragma omp target update from(A[Offset : Sample])
  double Worst = 0;
  for (long I = Offset; I < Count; ++I)
    if (const double Error = std::abs(A[I] - first(I) - Factor * second(I)); !(Error <= Worst))
      Worst = Error;
#pragma omp target exit data map(delete : A[0 : Count], B[0 : Count], C[0 : Count])

  const double Rate = 3.0 * sizeof(double) * double(Count) / Seconds;
  std::printf("%.4f ms a launch: %.0f GB/s of doubles, %.0f%% of a copy's %.0f GB/s\n",
              1e3 * Seconds, 1e-9 * Rate, 100 * Rate / Copy, 1e-9 * Copy);
  std::printf("largest error in the sample: %.1e\n", Worst);
}
