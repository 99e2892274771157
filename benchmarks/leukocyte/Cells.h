// The two stages of the analysis. Both expect the video's pixels to be mapped to the device.
#ifndef APPROX_BENCHMARKS_LEUKOCYTE_CELLS_H
#define APPROX_BENCHMARKS_LEUKOCYTE_CELLS_H

#include "Video.h"

namespace leukocyte {

struct Circle {
  Point Centre;
  float Radius;
};

/// Owns the detection's arrays on the device, which take longer to allocate than to fill.
class Detector {
public:
  struct Sample {
    /// From a circle's centre, in pixels of the row-major frame.
    int Offset;
    Point Inward;
  };

  explicit Detector(const Video &Input);
  Detector(const Detector &) = delete;
  ~Detector();

  /// Finds the cells of the first frame, to the nearest pixel, in reading order.
  std::vector<Circle> findCells();

private:
  struct Peak {
    int Pixel;
    float Radius;
  };

  const Video &Input;
  std::vector<Sample> Stencil;
  std::vector<Point> GradientImage;
  std::vector<float> ScoreImage, RadiusImage;
  std::vector<Peak> PeakList;
};

struct Tracks {
  /// By cell, then frame.
  std::vector<Point> Centres;
  /// How many sweeps each flow field took, in the same order.
  std::vector<int> Sweeps;
};

/// Follows each cell through the first `Frames` frames.
Tracks trackCells(const Video &Input, const std::vector<Circle> &Cells, int Frames);

/// The nearest index in [0, Size). `std::clamp` takes references, for which Clang would move the
/// arguments to the GPU's heap.
inline int nearestIndex(int Index, int Size) {
  return Index < 0 ? 0 : Index < Size ? Index : Size - 1;
}

/// The gradient of a frame by central differences. Beyond the border, the nearest pixel continues.
inline Point gradientAt(const std::uint8_t *Frame, int Width, int Height, int X, int Y) {
  const std::uint8_t *Row = Frame + nearestIndex(Y, Height) * Width;
  const std::uint8_t *Column = Frame + nearestIndex(X, Width);
  return {0.5f * (Row[nearestIndex(X + 1, Width)] - Row[nearestIndex(X - 1, Width)]),
          0.5f * (Column[nearestIndex(Y + 1, Height) * Width] -
                  Column[nearestIndex(Y - 1, Height) * Width])};
}

} // namespace leukocyte

#endif
