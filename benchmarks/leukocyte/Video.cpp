#include "Video.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace leukocyte {
namespace {

// Cells start near the nodes of a grid. A row of it is a lane with one mean speed, so that they
// never overtake each other, however long the video.
constexpr int CellsPerLane = 6;
constexpr int CellPitch = 75;
constexpr int LanePitch = 80;
constexpr int Inset = 10;
constexpr int MaxLaneSpeed = 9;

/// The standard fixes the engine's bits but not its distributions, so these are spelled out.
class Random {
public:
  explicit Random(unsigned Seed) : Engine(Seed) {}

  float uniform(float Low, float High) { return Low + (High - Low) * (Engine() >> 8) * 0x1p-24f; }

  /// Close to a standard normal variate: the sum of four random bytes, centred and scaled.
  float noise() {
    const std::uint32_t Bits = Engine();
    const int Sum = (Bits & 255) + (Bits >> 8 & 255) + (Bits >> 16 & 255) + (Bits >> 24);
    return (Sum - 510) / 147.8f;
  }

private:
  std::mt19937 Engine;
};

/// A cell is a bright, slightly oval disc that turns as it rolls.
struct Shape {
  float Radius, Ovality, Angle, Contrast;
};

/// Rolling cells stick and slip, so each surges about its lane's speed, sways and jitters.
std::vector<Point> rollFrom(Point Start, float Speed, int Frames, Random &Rng) {
  const float Rate = Rng.uniform(0.4f, 0.9f), Phase = Rng.uniform(0, 2 * Pi);
  const float Surge = Rng.uniform(0.2f, 0.5f) * Speed / Rate, Sway = Rng.uniform(-3, 3);
  std::vector<Point> Path(Frames);
  for (int T = 0; T < Frames; ++T) {
    Path[T].X = Start.X + Speed * T + Surge * std::sin(Rate * T + Phase) + 0.3f * Rng.noise();
    Path[T].Y = Start.Y + Sway * std::sin(0.3f * T + Phase) + 0.3f * Rng.noise();
  }
  return Path;
}

/// The still background: plane waves of random direction and length.
std::vector<float> drawTissue(int Width, int Height, Random &Rng) {
  std::vector<float> Image(std::size_t(Width) * Height, 90);
  for (int Wave = 0; Wave < 12; ++Wave) {
    const float Length = Rng.uniform(15, 120), Angle = Rng.uniform(0, Pi);
    const float Phase = Rng.uniform(0, 2 * Pi), Amplitude = Length / 20;
    const float Kx = 2 * Pi / Length * std::cos(Angle), Ky = 2 * Pi / Length * std::sin(Angle);
    for (int Y = 0; Y < Height; ++Y)
      for (int X = 0; X < Width; ++X)
        Image[std::size_t(Y) * Width + X] += Amplitude * std::sin(Kx * X + Ky * Y + Phase);
  }
  return Image;
}

void drawCell(std::vector<float> &Image, int Width, const Shape &Cell, Point Centre) {
  constexpr int Reach = 20;
  const float Turn = Cell.Angle + Centre.X / Cell.Radius;
  for (int Y = int(Centre.Y) - Reach; Y <= int(Centre.Y) + Reach; ++Y)
    for (int X = int(Centre.X) - Reach; X <= int(Centre.X) + Reach; ++X) {
      const float Dx = X - Centre.X, Dy = Y - Centre.Y;
      const float Rim =
          Cell.Radius * (1 + Cell.Ovality * std::cos(2 * (std::atan2(Dy, Dx) - Turn)));
      Image[std::size_t(Y) * Width + X] +=
          Cell.Contrast / (1 + std::exp((std::hypot(Dx, Dy) - Rim) / 0.8f));
    }
}

} // namespace

Video recordVideo(int Cells, int Frames, unsigned Seed) {
  Random Rng(Seed);
  Video Result;
  Result.Width = std::min(Cells, CellsPerLane) * CellPitch + Inset + MaxLaneSpeed * Frames;
  Result.Height = (Cells + CellsPerLane - 1) / CellsPerLane * LanePitch;
  Result.Frames = Frames;

  std::vector<Shape> Shapes;
  float Speed = 0;
  for (int Cell = 0; Cell < Cells; ++Cell) {
    const int Lane = Cell / CellsPerLane, Place = Cell % CellsPerLane;
    if (Place == 0)
      Speed = Rng.uniform(4, MaxLaneSpeed);
    const Point Start{Inset + (Place + 0.5f) * CellPitch + Rng.uniform(-6, 6),
                      (Lane + 0.5f) * LanePitch + Rng.uniform(-12, 12)};
    Result.TruePaths.push_back(rollFrom(Start, Speed, Frames, Rng));
    Shapes.push_back(
        {Rng.uniform(9, 11), Rng.uniform(0, 0.06f), Rng.uniform(0, Pi), Rng.uniform(60, 100)});
  }

  const std::vector<float> Tissue = drawTissue(Result.Width, Result.Height, Rng);
  Result.Pixels.reserve(Tissue.size() * Frames);
  for (int T = 0; T < Frames; ++T) {
    std::vector<float> Image = Tissue;
    for (int Cell = 0; Cell < Cells; ++Cell)
      drawCell(Image, Result.Width, Shapes[Cell], Result.TruePaths[Cell][T]);
    for (const float Grey : Image)
      Result.Pixels.push_back(std::uint8_t(std::clamp(Grey + 5 * Rng.noise(), 0.0f, 255.0f)));
  }
  return Result;
}

} // namespace leukocyte
