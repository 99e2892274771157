// Detection by the gradient inverse coefficient of variation (GICOV). On a circle that lies on a
// cell's rim, the image's gradient points inward everywhere and with much the same strength, so its
// mean over its deviation is high. Cells are the local maxima of that score.
#include "Cells.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace leukocyte {
namespace {

constexpr int Circles = 7;
constexpr int SamplesPerCircle = 150;
constexpr float SmallestRadius = 7;
/// No circle reaches this far, and no two cells are this close.
constexpr int Margin = 14;
constexpr float MinScore = 2;

struct Sample {
  /// From the circle's centre, in pixels of the row-major frame.
  int Offset;
  Point Inward;
};

struct Peak {
  int Pixel;
  float Radius;
};

std::vector<Sample> sampleCircles(int Width) {
  std::vector<Sample> Samples;
  for (int C = 0; C < Circles; ++C)
    for (int S = 0; S < SamplesPerCircle; ++S) {
      const float Angle = 2 * Pi * S / SamplesPerCircle, Radius = SmallestRadius + C;
      const float Cos = std::cos(Angle), Sin = std::sin(Angle);
      Samples.push_back(
          {int(std::lround(Radius * Sin) * Width + std::lround(Radius * Cos)), {-Cos, -Sin}});
    }
  return Samples;
}

float scoreCircle(const Point *GradientAtCentre, const Sample *Samples) {
  float Sum = 0, Squares = 0;
  for (int S = 0; S < SamplesPerCircle; ++S) {
    const Point Gradient = GradientAtCentre[Samples[S].Offset];
    const float Inward = Gradient.X * Samples[S].Inward.X + Gradient.Y * Samples[S].Inward.Y;
    Sum += Inward;
    Squares += Inward * Inward;
  }
  const float Mean = Sum / SamplesPerCircle;
  const float Variance = (Squares - Sum * Mean) / (SamplesPerCircle - 1);
  return Variance > 0 ? Mean / std::sqrt(Variance) : 0;
}

/// Of two equal scores the first in reading order wins, so a cell is never found twice.
bool isLocalMaximum(const float *ScoreAtCentre, int Width) {
  bool Beaten = false;
  for (int Dy = -Margin; Dy <= Margin; ++Dy)
    for (int Dx = -Margin; Dx <= Margin; ++Dx) {
      const int Offset = Dy * Width + Dx;
      const float Other = ScoreAtCentre[Offset];
      Beaten |= Offset < 0 ? Other >= *ScoreAtCentre : Other > *ScoreAtCentre;
    }
  return !Beaten;
}

} // namespace

std::vector<Circle> detectCells(const Video &Input) {
  const int Width = Input.Width, Height = Input.Height, Area = Width * Height;
  const std::uint8_t *Frame = Input.frame(0);
  const std::vector<Sample> Stencil = sampleCircles(Width);
  const Sample *Samples = Stencil.data();

  // Maxima lie more than a margin apart, which bounds their number.
  const int MaxPeaks = (Width / Margin + 1) * (Height / Margin + 1);
  std::vector<Peak> Found(MaxPeaks);
  Peak *Peaks = Found.data();
  int Count = 0;

  // The host never touches these three: they only name the device's copies.
  const std::unique_ptr<Point[]> GradientArray(new Point[Area]);
  const std::unique_ptr<float[]> ScoreArray(new float[Area]), RadiusArray(new float[Area]);
  Point *Gradients = GradientArray.get();
  float *Scores = ScoreArray.get(), *Radii = RadiusArray.get();
#pragma omp target enter data map(alloc : Gradients[0 : Area], Scores[0 : Area], Radii[0 : Area])

#pragma omp target teams distribute parallel for
  for (int Pixel = 0; Pixel < Area; ++Pixel) {
    Gradients[Pixel] = gradientAt(Frame, Width, Height, Pixel % Width, Pixel / Width);
    Scores[Pixel] = 0;
  }

#pragma omp target teams distribute parallel for collapse(2)                                       \
    map(to : Samples[0 : Circles * SamplesPerCircle])
  for (int Y = Margin; Y < Height - Margin; ++Y)
    for (int X = Margin; X < Width - Margin; ++X) {
      const int Pixel = Y * Width + X;
      float Best = 0, Radius = 0;
      for (int C = 0; C < Circles; ++C) {
        const float Score = scoreCircle(Gradients + Pixel, Samples + C * SamplesPerCircle);
        if (Score > Best) {
          Best = Score;
          Radius = SmallestRadius + C;
        }
      }
      Scores[Pixel] = Best;
      Radii[Pixel] = Radius;
    }

#pragma omp target teams distribute parallel for map(from : Peaks[0 : MaxPeaks]) map(tofrom : Count)
  for (int Pixel = 0; Pixel < Area; ++Pixel)
    if (Scores[Pixel] > MinScore && isLocalMaximum(Scores + Pixel, Width)) {
      int Slot;
#pragma omp atomic capture
      Slot = Count++;
      Peaks[Slot] = {Pixel, Radii[Pixel]};
    }
#pragma omp target exit data map(delete : Gradients[0 : Area], Scores[0 : Area], Radii[0 : Area])

  Found.resize(Count);
  std::sort(Found.begin(), Found.end(), [](Peak A, Peak B) { return A.Pixel < B.Pixel; });
  std::vector<Circle> Cells;
  for (const Peak &Cell : Found) {
    const int X = Cell.Pixel % Width, Y = Cell.Pixel / Width;
    Cells.push_back({{float(X), float(Y)}, Cell.Radius});
  }
  return Cells;
}

} // namespace leukocyte
