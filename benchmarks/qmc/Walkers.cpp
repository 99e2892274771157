// Keeps the walkers on the device, and times their sweeps and measurements.
#include "Updates.h"

#include <approx.h>
#include <memory>
#include <omp.h>

// Define these on the command line for other formats. With the first alone, memory stays double.
#ifndef QMC_PRECISION
#define QMC_PRECISION float
#define QMC_STORAGE float
#endif

namespace qmc {
namespace {

/// Never filled, so the gigabytes that only the device uses cost the host no more than addresses.
template <class T> std::unique_ptr<T[]> reserve(long Count) {
  return std::unique_ptr<T[]>(new T[Count]);
}

/// Gives every walker the same fields. Their own random numbers part them during the warm-up.
void startWalkers(const Model &M, const Plan &P, double *Green, int *Fields, int *Signs) {
  const int Points = M.points(), Area = Points * Points, Walkers = P.Walkers;
  std::vector<int> Drawn(Points);
  for (long Point = 0; Point < Points; ++Point)
    Drawn[Point] = uniform(~uint64_t(P.Seed), Point) < 0.5 ? -1 : 1;
  const Solution Start = solveDyson(M, Drawn.data());

  const double *Up = Start.Green[0][0], *Down = Start.Green[1][0];
  const int *Field = Drawn.data(), Sign = Start.Sign;
#pragma omp target teams distribute parallel for collapse(2)                                       \
    map(to : Up[ : Area], Down[ : Area], Field[ : Points])
  for (long Walker = 0; Walker < Walkers; ++Walker)
    for (int I = 0; I < Area; ++I) {
      const int Index = indexInGreen(I / Points, I % Points, Points);
      Green[Walker * Spins * Area + Index] = Up[I];
      Green[(Walker * Spins + 1) * Area + Index] = Down[I];
      if (I < Points)
        Fields[Walker * Points + I] = Field[I];
      if (I == 0)
        Signs[Walker] = Sign;
    }
}

/// Adds to one tally for each point, so no threads need to combine their sums. Given the fields,
/// the two spins are independent.
void measure(int Walkers, int Points, const double *Green, const int *Signs, Tally *Sums) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Walkers * Points; ++I) {
    const long Walker = I / Points, Area = long{Points} * Points;
    const double *Diagonal =
        Green + Walker * Spins * Area + indexInGreen(I % Points, I % Points, Points);
    const double Up = 1 - Diagonal[0], Down = 1 - Diagonal[Area], Sign = Signs[Walker];
    Sums[I].Sign += Sign;
    Sums[I].Density += Sign * (Up + Down);
    Sums[I].DoubleOccupancy += Sign * Up * Down;
  }
}

std::vector<Tally> meansOfWalkers(const std::vector<Tally> &Sums, int Points, int Sweeps) {
  const double Terms = double(Points) * Sweeps;
  std::vector<Tally> Means(Sums.size() / Points);
  for (size_t I = 0; I < Sums.size(); ++I) {
    Tally &Mean = Means[I / Points];
    Mean.Sign += Sums[I].Sign / Terms;
    Mean.Density += Sums[I].Density / Terms;
    Mean.DoubleOccupancy += Sums[I].DoubleOccupancy / Terms;
  }
  return Means;
}

} // namespace

Samples sample(const Model &M, const Plan &P) {
  const int Points = M.points();
  const long Walkers = P.Walkers, Area = long{Points} * Points;
  const long AllPoints = Walkers * Points, GreenSize = Walkers * Spins * Area;
  const long Slots = Walkers * Delay, SpinSlots = Spins * Slots;
  const long FactorSize = SpinSlots * Delay, TriangleSize = Sides * FactorSize,
             PanelSize = SpinSlots * Sides * Points;
  const double Raise = std::expm1(2 * M.coupling()), Lower = std::expm1(-2 * M.coupling());

  const auto GreenOwner = reserve<double>(GreenSize), PanelOwner = reserve<double>(PanelSize),
             TriangleOwner = reserve<double>(TriangleSize), ScaleOwner = reserve<double>(SpinSlots),
             DiagonalOwner = reserve<double>(SpinSlots + Slots);
  const auto FactorOwner = reserve<Factor>(FactorSize);
  const auto FieldOwner = reserve<int>(AllPoints), SignOwner = reserve<int>(Walkers),
             FlipOwner = reserve<int>(Slots), CountOwner = reserve<int>(Walkers);
  std::vector<Tally> SumOwner(AllPoints);
  double *Green = GreenOwner.get(), *Panels = PanelOwner.get(), *Triangles = TriangleOwner.get(),
         *Scales = ScaleOwner.get(), *Diagonals = DiagonalOwner.get();
  Factor *Factors = FactorOwner.get();
  int *Fields = FieldOwner.get(), *Signs = SignOwner.get(), *Flips = FlipOwner.get(),
      *FlipCounts = CountOwner.get();
  Tally *Sums = SumOwner.data();

  const auto Sweep = [=](int Number) {
    const uint64_t Stream = scramble(uint64_t(P.Seed) << 32 | Number);
    for (int First = 0; First < Points; First += Delay) {
#pragma approx precision(QMC_PRECISION) math(fast) label("updates")
      {
        decideFlips(P.Walkers, Points, First, Stream, Raise, Lower, Green, Fields, Signs,
                    FlipCounts, Flips, Scales, Diagonals, Factors, Triangles);
        extendFlips(P.Walkers, Points, First, Green, FlipCounts, Flips, Scales, Triangles, Panels);
        applyFlips(P.Walkers, Points, FlipCounts, Panels, Green);
      }
    }
  };

  Samples Result;
  const long LastGreen = GreenSize - Spins * Area, LastField = AllPoints - Points;
#ifdef QMC_STORAGE
#pragma approx storage(QMC_STORAGE : Green, Panels, Factors, Triangles, Scales, Diagonals)         \
    label("matrices")
#endif
#pragma omp target data map(alloc : Green[ : GreenSize], Panels[ : PanelSize],                     \
                                Factors[ : FactorSize], Triangles[ : TriangleSize],                \
                                Scales[ : SpinSlots], Diagonals[ : SpinSlots + Slots],             \
                                Flips[ : Slots], FlipCounts[ : Walkers])                           \
    map(from : Fields[ : AllPoints], Signs[ : Walkers]) map(tofrom : Sums[ : AllPoints])
  {
    startWalkers(M, P, Green, Fields, Signs);
    for (int Number = 0; Number < P.WarmUpSweeps; ++Number)
      Sweep(Number);

    approx_timer_start();
    const double Start = omp_get_wtime();
    for (int Number = 0; Number < P.MeasuredSweeps; ++Number) {
      Sweep(P.WarmUpSweeps + Number);
      measure(P.Walkers, Points, Green, Signs, Sums);
    }
    Result.Seconds = omp_get_wtime() - Start;
    approx_timer_stop();
#pragma omp target update from(Green[LastGreen : Spins * Area])
  }

  Result.Tallies = meansOfWalkers(SumOwner, Points, P.MeasuredSweeps);
  Result.LastFields.assign(Fields + LastField, Fields + AllPoints);
  Result.Last = {{Matrix(Points), Matrix(Points)}, Signs[Walkers - 1]};
  for (int Spin = 0; Spin < Spins; ++Spin)
    for (int I = 0; I < Area; ++I)
      Result.Last.Green[Spin].Values[I] =
          Green[LastGreen + Spin * Area + indexInGreen(I / Points, I % Points, Points)];
  return Result;
}

} // namespace qmc
