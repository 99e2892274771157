// Leukocyte: finds the white blood cells in a video's first frame and follows them through the
// rest. See docs/benchmarks/leukocyte.md.
#include "Cells.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <omp.h>

using namespace leukocyte;

namespace {

/// A cell is followed if it is always within this many pixels of where it was drawn. Its radius is
/// about 10, and it moves 2 to 14 in a frame.
constexpr float MaxMiss = 1;

float distance(Point A, Point B) { return std::hypot(A.X - B.X, A.Y - B.Y); }

/// Absolute positions are hundreds of pixels, which makes any relative error look small. Movement
/// since the first frame and since the previous one are the harder measures.
void nameOutputs(const std::vector<Point> &Centres, int Frames) {
  std::vector<float> Positions, Displacements, Steps;
  for (std::size_t I = 0; I < Centres.size(); ++I) {
    Positions.insert(Positions.end(), {Centres[I].X, Centres[I].Y});
    if (I % Frames == 0)
      continue;
    const Point First = Centres[I - I % Frames], Previous = Centres[I - 1];
    Displacements.insert(Displacements.end(), {Centres[I].X - First.X, Centres[I].Y - First.Y});
    Steps.insert(Steps.end(), {Centres[I].X - Previous.X, Centres[I].Y - Previous.Y});
  }
  approx_output("positions", Positions.data(), Positions.size());
  approx_output("displacements", Displacements.data(), Displacements.size());
  approx_output("steps", Steps.data(), Steps.size());
}

/// Compares each drawn path with the track that starts nearest to it.
bool checkPaths(const Video &Input, const std::vector<Point> &Centres) {
  const std::size_t Frames = Input.Frames, Cells = Input.TruePaths.size();
  if (Centres.size() != Cells * Frames)
    return false;
  std::size_t Followed = 0;
  double Sum = 0;
  float Worst = 0;
  for (const std::vector<Point> &Path : Input.TruePaths) {
    std::size_t Track = 0;
    for (std::size_t Other = 0; Other < Centres.size(); Other += Frames)
      if (distance(Centres[Other], Path[0]) < distance(Centres[Track], Path[0]))
        Track = Other;
    bool Near = true;
    for (std::size_t T = 0; T < Frames; ++T) {
      const float Miss = distance(Centres[Track + T], Path[T]);
      Near &= Miss <= MaxMiss;
      Sum += Miss;
      Worst = std::max(Worst, Miss);
    }
    Followed += Near;
  }
  std::printf("followed: %zu of %zu\n", Followed, Cells);
  std::printf("distance from the drawn paths: mean %.3f, worst %.3f pixels\n", Sum / Centres.size(),
              Worst);
  return Followed == Cells;
}

} // namespace

int main(int Argc, char **Argv) {
  long CellCount = 36, Frames = 20, Seed = 1, Print = 0;
  bench::parseOptions(Argc, Argv, "Detects and tracks rolling leukocytes in a generated video.",
                      {{'c', "cells", "cells in the video", &CellCount, 1, 1200},
                       {'f', "frames", "frames in the video", &Frames, 2, 100},
                       {'s', "seed", "seed of the video", &Seed, 0, 1000000000},
                       {'p', "print", "print each cell's centre in each frame", &Print}});
  bench::cuda::spinWhileWaiting();

  const Video Input = recordVideo(int(CellCount), int(Frames), unsigned(Seed));
  std::printf("video: %d frames of %d x %d, %ld cells\n", Input.Frames, Input.Width, Input.Height,
              CellCount);

  std::vector<Circle> Cells;
  Tracks Result;
  double Start, Detected, Tracked;
  [[maybe_unused]] const std::uint8_t *Pixels = Input.Pixels.data();
#pragma omp target data map(to : Pixels[0 : Input.Pixels.size()])
  {
    Detector Detection(Input);
    // Warm-up: the first launch of each kernel loads it.
    trackCells(Input, Detection.findCells(), 1);

    approx_timer_start();
    Start = omp_get_wtime();
    Cells = Detection.findCells();
    Detected = omp_get_wtime();
    Result = trackCells(Input, Cells, Input.Frames);
    Tracked = omp_get_wtime();
    approx_timer_stop();
  }
  nameOutputs(Result.Centres, Input.Frames);

  if (Print)
    for (std::size_t I = 0; I < Result.Centres.size(); ++I)
      std::printf("cell %zu frame %zu: %.4f %.4f\n", I / Frames, I % Frames, Result.Centres[I].X,
                  Result.Centres[I].Y);
  std::printf("detected: %zu\n", Cells.size());
  if (!Cells.empty())
    std::printf("sweeps for each field: %.1f\n",
                std::accumulate(Result.Sweeps.begin(), Result.Sweeps.end(), 0.0) /
                    Result.Sweeps.size());
  std::printf("time: %.3f ms (detection %.3f, tracking %.3f)\n", 1e3 * (Tracked - Start),
              1e3 * (Detected - Start), 1e3 * (Tracked - Detected));
  const bool Passed = checkPaths(Input, Result.Centres);
  std::printf("check: %s\n", Passed ? "passed" : "FAILED");
  return Passed ? 0 : 1;
}
