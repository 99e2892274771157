// Detection by the gradient inverse coefficient of variation (GICOV). On a circle that lies on a
// cell's rim, the image's gradient points inward everywhere and with much the same strength, so its
// mean over its deviation is high. Cells are the local maxima of that score.
#include "Cells.h"

#include <algorithm>
#include <cmath>

namespace leukocyte {
namespace {

constexpr int Circles = 7;
constexpr int SamplesPerCircle = 150;
constexpr float SmallestRadius = 7;
/// No circle reaches this far, and no two cells are this close.
constexpr int Margin = 14;
constexpr float MinScore = 2;

using Sample = Detector::Sample;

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

template <class T> void copyToDevice(const std::vector<T> &Array) {
  [[maybe_unused]] const T *Values = Array.data();
#pragma omp target enter data map(to : Values[0 : Array.size()])
}

template <class T> void dropFromDevice(const std::vector<T> &Array) {
  [[maybe_unused]] const T *Values = Array.data();
#pragma omp target exit data map(delete : Values[0 : Array.size()])
}

} // namespace

// Maxima lie more than a margin apart, which bounds their number.
Detector::Detector(const Video &Input)
    : Input(Input), Stencil(sampleCircles(Input.Width)),
      GradientImage(std::size_t(Input.Width) * Input.Height), ScoreImage(GradientImage.size()),
      RadiusImage(GradientImage.size()),
      PeakList(std::size_t(Input.Width / Margin + 1) * (Input.Height / Margin + 1)) {
  copyToDevice(Stencil);
  copyToDevice(GradientImage);
  copyToDevice(ScoreImage);
  copyToDevice(RadiusImage);
  copyToDevice(PeakList);
}

Detector::~Detector() {
  dropFromDevice(Stencil);
  dropFromDevice(GradientImage);
  dropFromDevice(ScoreImage);
  dropFromDevice(RadiusImage);
  dropFromDevice(PeakList);
}

std::vector<Circle> Detector::findCells() {
  const int Width = Input.Width, Height = Input.Height, Area = Width * Height;
  const std::uint8_t *Frame = Input.frame(0);
  const Sample *Samples = Stencil.data();
  Point *Gradients = GradientImage.data();
  float *Scores = ScoreImage.data(), *Radii = RadiusImage.data();
  Peak *Peaks = PeakList.data();
  int Count = 0;

#pragma omp target teams distribute parallel for
  for (int Pixel = 0; Pixel < Area; ++Pixel) {
    Gradients[Pixel] = gradientAt(Frame, Width, Height, Pixel % Width, Pixel / Width);
    Scores[Pixel] = 0;
  }

#pragma omp target teams distribute parallel for collapse(2)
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

#pragma omp target teams distribute parallel for map(tofrom : Count)
  for (int Pixel = 0; Pixel < Area; ++Pixel)
    if (Scores[Pixel] > MinScore && isLocalMaximum(Scores + Pixel, Width)) {
      int Slot;
#pragma omp atomic capture
      Slot = Count++;
      Peaks[Slot] = {Pixel, Radii[Pixel]};
    }
#pragma omp target update from(Peaks[0 : Count])

  std::vector<Peak> Found(Peaks, Peaks + Count);
  std::sort(Found.begin(), Found.end(), [](Peak A, Peak B) { return A.Pixel < B.Pixel; });
  std::vector<Circle> Cells;
  for (const Peak &Cell : Found) {
    const int X = Cell.Pixel % Width, Y = Cell.Pixel / Width;
    Cells.push_back({{float(X), float(Y)}, Cell.Radius});
  }
  return Cells;
}

} // namespace leukocyte
