// The wave equation on a square with fixed edges, by leapfrog and the five-point Laplacian.
#include "common/Cuda.h"
#include "common/Options.h"

#include <approx.h>
#include <cmath>
#include <cstdio>
#include <omp.h>
#include <utility>
#include <vector>

namespace {

/// The square of the cells that a wave crosses in a step. The scheme is stable up to 0.5.
constexpr double CourantSquared = 0.25;
constexpr double PulseWidth = 20;
constexpr long Never = 1L << 30;

struct Source {
  int Place;
  double Strength;
};

/// The slope of a Gaussian, which displaces the medium for good.
double pulseAt(long Step) {
  const double Time = double(Step) / PulseWidth - 4;
  return std::abs(Time) < 4 ? -Time * std::exp(-Time * Time) : 0;
}

/// `Other` holds the step before, and gets the next.
void advance(int Side, const double *Now, double *Other, Source First, Source Second) {
  const int Points = Side * Side;
  const int FirstPlace = First.Place, SecondPlace = Second.Place;
  const double FirstStrength = First.Strength, SecondStrength = Second.Strength;
#pragma approx idle(128) label("wave")
#pragma omp target teams distribute parallel for
  for (int I = Side; I < Points - Side; ++I) {
    const double Here = Now[I];
    const double Next =
        2 * Here - Other[I] +
        CourantSquared * (Now[I - 1] + Now[I + 1] + Now[I - Side] + Now[I + Side] - 4 * Here) +
        (I == FirstPlace ? FirstStrength : 0) + (I == SecondPlace ? SecondStrength : 0);
    const int X = int(unsigned(I) % unsigned(Side));
    Other[I] = X == 0 || X == Side - 1 ? 0 : Next;
  }
}

/// Until the wave reaches an edge, the field's sum and its second moment obey the scheme by
/// themselves: the Laplacian of 1 is 0, and that of r^2 is 4.
double errorOfMoment(const double *Field, int Side, int Centre, long Steps) {
  double Sum[2] = {}, Moment[2] = {};
  for (long Step = 0; Step < Steps; ++Step) {
    Moment[0] = 2 * Moment[1] - Moment[0] + 4 * CourantSquared * Sum[1];
    Sum[0] = 2 * Sum[1] - Sum[0] + pulseAt(Step);
    std::swap(Moment[0], Moment[1]);
    std::swap(Sum[0], Sum[1]);
  }
  double Found = 0;
  for (int I = 0; I < Side * Side; ++I) {
    const int X = I % Side - Centre % Side, Y = I / Side - Centre / Side;
    Found += Field[I] * (X * X + Y * Y);
  }
  return std::abs(Found / Moment[1] - 1);
}

/// A mode of the square, which only changes its amplitude.
struct Mode {
  explicit Mode(int Side)
      : Side(Side), Number(7 * M_PI / (Side - 1)),
        Turn(2 * std::asin(std::sqrt(2 * CourantSquared) * std::sin(Number / 2))) {
    for (int X = 0; X < Side; ++X)
      Shape.push_back(X == Side - 1 ? 0 : std::sin(Number * X));
  }

  int Side;
  double Number, Turn;
  std::vector<double> Shape;

  double at(int I, long Step) const {
    return Shape[I % Side] * Shape[I / Side] * std::cos(1 + Turn * double(Step));
  }
};

} // namespace

int main(int Argc, char **Argv) {
  long Size = 8192, Steps = 3000, Late = Never, Standing = 0;
  bench::parseOptions(
      Argc, Argv, "A wave from a pulse near the middle of a square.",
      {{'n', "side", "points along each edge", &Size, 16, 32768},
       {'i', "steps", "time steps", &Steps, 2, 1 << 20},
       {'l', "late", "the step at which a second pulse starts in a corner", &Late, 0, Never},
       {'m', "mode", "a standing wave that fills the square, and no pulse", &Standing}});
  bench::cuda::spinWhileWaiting();
  const int Side = int(Size), Points = Side * Side;
  const int Centre = Side * 9 / 20 * Side + Side * 11 / 20, Corner = Side / 16 * (Side + 1);

  const Mode Whole(Side);
  std::vector<double> Buffers[] = {std::vector<double>(Points), std::vector<double>(Points)};
  double *Now = Buffers[0].data(), *Other = Buffers[1].data();
  for (int I = 0; Standing && I < Points; ++I) {
    Now[I] = Whole.at(I, 0);
    Other[I] = Whole.at(I, -1);
  }

  double Seconds = 0;
#pragma omp target enter data map(to : Now[0 : Points], Other[0 : Points])
  approx_timer_start();
  Seconds -= omp_get_wtime();
  for (long Step = 0; Step < Steps; ++Step) {
    advance(Side, Now, Other, {Centre, Standing ? 0 : pulseAt(Step)},
            {Corner, pulseAt(Step - Late)});
    std::swap(Now, Other);
  }
  Seconds += omp_get_wtime();
  approx_timer_stop();
#pragma omp target exit data map(from : Now[0 : Points]) map(delete : Other[0 : Points])
  approx_output("height", Now, Points);
  std::printf("%.4f ms a step\n", 1e3 * Seconds / double(Steps));

  // A wave moves half a cell in a step, and what runs ahead of it fades within this many.
  constexpr long Ahead = 64;
  double Error = 0;
  if (Late < Steps || (!Standing && Steps / 2 + Ahead > Side * 9 / 20))
    return std::puts("not checked: there are two pulses, or the wave has reached an edge") < 0;
  for (int I = 0; Standing && I < Points; ++I)
    Error = std::fmax(Error, std::abs(Now[I] - Whole.at(I, Steps)));
  if (!Standing)
    Error = errorOfMoment(Now, Side, Centre, Steps);
  std::printf("error against the closed form: %.1e\n", Error);
  return Error < 1e-6 ? 0 : 1;
}
