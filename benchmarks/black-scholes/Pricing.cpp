// The Black-Scholes formula, and one kernel round it for each technique.
#include "Pricing.h"

#include <approx.h>
#include <cmath>
#include <omp.h>

namespace bench {
namespace {

double normalBelow(double X) { return 0.5 * std::erfc(-M_SQRT1_2 * X); }

double callPrice(double Spot, double Strike, double Years, double Rate, double Volatility) {
  const double Deviation = Volatility * std::sqrt(Years);
  const double Growth = Rate * Years;
  const double Upper = (std::log(Spot / Strike) + Growth) / Deviation + 0.5 * Deviation;
  return Spot * normalBelow(Upper) - Strike * std::exp(-Growth) * normalBelow(Upper - Deviation);
}

template <class Kernel> double secondsPerLaunch(long Launches, Kernel Launch) {
  Launch();
  approx_timer_start();
  const double Start = omp_get_wtime();
  for (long I = 0; I < Launches; ++I)
    Launch();
  const double Seconds = omp_get_wtime() - Start;
  approx_timer_stop();
  return Seconds / double(Launches);
}

void priceNarrow(int Count, const double *Spot, const double *Strike, const double *Years,
                 const double *Rate, const double *Volatility, double *Price) {
  // Four options for each thread: up to a tenth faster on an H100 than Clang's default launch.
  constexpr int Threads = 128;
  const int Teams = (Count - 1) / (4 * Threads) + 1;
#pragma omp target teams distribute parallel for num_teams(Teams) thread_limit(Threads)
  for (int I = 0; I < Count; ++I) {
#pragma approx precision(float) math(fast) label("price")
    Price[I] = callPrice(Spot[I], Strike[I], Years[I], Rate[I], Volatility[I]);
  }
}

// The memoized kernels leave the launch to the compiler, which then gives each warp one run of
// neighbouring options.
void priceWithOutputMemo(int Count, const double *Spot, const double *Strike, const double *Years,
                         const double *Rate, const double *Volatility, double *Price) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I) {
#pragma approx memo(out : 2 : 2 : 0.01) label("output-memo")
    Price[I] = callPrice(Spot[I], Strike[I], Years[I], Rate[I], Volatility[I]);
  }
}

void priceWithInputMemo(int Count, const double *Spot, const double *Strike, const double *Years,
                        const double *Rate, const double *Volatility, double *Price) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I) {
#pragma approx memo(in : 2 : 0.001) label("input-memo")
    Price[I] = callPrice(Spot[I], Strike[I], Years[I], Rate[I], Volatility[I]);
  }
}

} // namespace

Pricing priceBook(const OptionBook &Book, Technique Kind, long Launches) {
  const int Count = int(Book.Spot.size());
  Pricing Result{std::vector<double>(Count), 0};
  const double *Spot = Book.Spot.data(), *Strike = Book.Strike.data(), *Years = Book.Years.data(),
               *Rate = Book.Rate.data(), *Volatility = Book.Volatility.data();
  double *Price = Result.Prices.data();

  const auto Kernel = Kind == Technique::OutputMemo  ? priceWithOutputMemo
                      : Kind == Technique::InputMemo ? priceWithInputMemo
                                                     : priceNarrow;
#pragma approx storage(float : Spot, Strike, Years, Rate, Volatility,                              \
                       Price) if (Kind == Technique::Narrow) label("book")
#pragma omp target data map(to : Spot[ : Count], Strike[ : Count], Years[ : Count],                \
                                Rate[ : Count], Volatility[ : Count]) map(from : Price[ : Count])
  Result.SecondsPerLaunch = secondsPerLaunch(
      Launches, [&] { Kernel(Count, Spot, Strike, Years, Rate, Volatility, Price); });
  return Result;
}

} // namespace bench
