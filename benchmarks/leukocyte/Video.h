// A synthetic recording of white blood cells that roll along the wall of a vessel.
#ifndef APPROX_BENCHMARKS_LEUKOCYTE_VIDEO_H
#define APPROX_BENCHMARKS_LEUKOCYTE_VIDEO_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace leukocyte {

constexpr float Pi = 3.14159265358979f;

/// A position in pixels. The blood flows towards greater X.
struct Point {
  float X, Y;
};

struct Video {
  int Width, Height, Frames;
  /// Grey levels, by frame, then row, then column.
  std::vector<std::uint8_t> Pixels;
  /// Where each cell was drawn, by cell, then frame. Only the final check reads this.
  std::vector<std::vector<Point>> TruePaths;

  const std::uint8_t *frame(int Index) const {
    return Pixels.data() + std::size_t(Index) * Width * Height;
  }
};

/// Draws the cells over uneven tissue and adds sensor noise. The frames grow to hold all the paths:
/// 36 cells and 20 frames take 640 x 480 pixels.
Video recordVideo(int Cells, int Frames, unsigned Seed);

} // namespace leukocyte

#endif
