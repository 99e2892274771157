// K-means on planted clusters. See docs/benchmarks/kmeans.md.
#include "Lloyd.h"
#include "Planted.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <omp.h>

using namespace kmeans;

namespace {

/// The distance between planted centres, in deviations of the noise. The clusters overlap.
constexpr float Separation = 4;

void printHistory(const std::vector<Iteration> &History) {
  std::puts("iteration   labelled      moved        ms");
  int Number = 0;
  for (const Iteration &Step : History)
    std::printf("%9d %10d %10d %9.3f\n", ++Number, Step.Labelled, Step.Moved, 1e3 * Step.Seconds);
}

void printNumbering(const Numbering &Numbers) {
  std::printf("clusters found in the order:");
  for (const Label Number : Numbers)
    std::printf(" %d", Number);
  std::puts("");
}

void printIterationCounts(const Clustering &Result, int Count) {
  int Full = 0;
  for (const Iteration &Step : Result.History)
    Full += Step.Labelled == Count;
  const int Total = static_cast<int>(Result.History.size());
  std::printf("iterations: %d (%d on a sample, %d on all points), %s\n", Total, Total - Full, Full,
              Result.Converged ? "converged" : "not converged");
}

bool checkRecovery(const Recovery &Measured, int Count) {
  // The mean of a finite cluster misses its centre by about this much. Overlap between clusters
  // adds a bias that no number of points removes. A missed cluster is off by 2 or so.
  const double Noise = std::sqrt(static_cast<double>(NumFeatures) * NumClusters / Count);
  const bool Passed =
      Measured.CentreError <= 0.25 + 2 * Noise && Measured.Agreement >= 0.98 - Noise / 5;
  std::printf("planted centres: matched within %.3f\n", Measured.CentreError);
  std::printf("planted labels: %.2f%% agree\n", 100 * Measured.Agreement);
  std::printf("check: %s\n", Passed ? "passed" : "FAILED");
  return Passed;
}

} // namespace

int main(int Argc, char **Argv) {
  long NumPoints = 6553600;
  long Seed = 1;
  long Tolerance = 1000;
  long MaxIterations = 500;
  long Samples = 0;
  long Verbose = 0;
  bench::parseOptions(
      Argc, Argv, "Finds 10 planted clusters among points with 34 features, by K-means.",
      {{'n', "points", "number of points", &NumPoints, 10000, 1 << 28},
       {'s', "seed", "seed of the input", &Seed, 0, 1 << 30},
       {'t', "tolerance", "stop at this many moved labels in a million", &Tolerance, 0, 100000},
       {'i', "iterations", "most iterations", &MaxIterations, 1, 100000},
       {'p', "perfo", "steer the centres by a sample until it settles", &Samples},
       {'v', "verbose", "print every iteration", &Verbose}});
  bench::cuda::spinWhileWaiting();

  const int Count = static_cast<int>(NumPoints);
  const int Padded = paddedCount(Count);
  const std::size_t NumValues = static_cast<std::size_t>(Padded) * NumFeatures;
  // Only the device copies are used, so the host's pages are left untouched.
  const std::unique_ptr<float[]> FeatureStorage(new float[NumValues]);
  const std::unique_ptr<Label[]> LabelStorage(new Label[Padded]);
  float *Features = FeatureStorage.get();
  Label *Labels = LabelStorage.get();
#pragma approx storage(half : Features) label("features")
#pragma omp target enter data map(alloc : Features[0 : NumValues], Labels[0 : Padded])

  const Centres Planted = plantCentres(Seed, Separation);
  scatterPoints(Seed, Planted, Features, Padded);

  const double MovedShare = 1e-6 * static_cast<double>(Tolerance);
  cluster(Features, Labels, Count, {MovedShare, 1}, Samples); // Warm-up.

  const double Start = omp_get_wtime();
  approx_timer_start();
  Clustering Result =
      cluster(Features, Labels, Count, {MovedShare, static_cast<int>(MaxIterations)}, Samples);
  approx_timer_stop();
  const double Seconds = omp_get_wtime() - Start;

  // Two runs can find the same clusters in a different order, which must not count as an error.
  const Numbering Numbers = matchClusters(Planted, Result.Means);
  renumber(Numbers, Result.Means, Labels, Count);
  approx_output("labels", Labels, Count);
  const Recovery Measured = measureRecovery(Planted, Result.Means, Features, Labels, Count);
#pragma omp target exit data map(delete : Features[0 : NumValues], Labels[0 : Padded])

  if (Verbose) {
    printHistory(Result.History);
    printNumbering(Numbers);
  }
  printIterationCounts(Result, Count);
  std::printf("time: %.3f ms\n", 1e3 * Seconds);
  return checkRecovery(Measured, Count) && Result.Converged ? 0 : 1;
}
