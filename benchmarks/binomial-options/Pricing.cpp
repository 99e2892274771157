// Keeps the book on the device, and times the kernels that price it.
#include "Pricing.h"

#include <approx.h>
#include <omp.h>

namespace bench {

Pricing priceBook(const OptionBook &Book, int Steps, Technique Kind, long Launches) {
  const int Count = int(Book.Spot.size());
  Pricing Result{std::vector<double>(Count), 0};
  const double *Spot = Book.Spot.data(), *Strike = Book.Strike.data(), *Years = Book.Years.data(),
               *Rate = Book.Rate.data(), *Volatility = Book.Volatility.data();
  double *Price = Result.Prices.data();

  const auto Launch = [=] {
    kernelFor(Kind)(Count, Steps, Spot, Strike, Years, Rate, Volatility, Price);
    if (Kind == Technique::Model)
      return;
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Price[I] += intrinsicValue(Spot[I], Strike[I], Years[I], Rate[I]);
  };

#pragma omp target data map(to : Spot[ : Count], Strike[ : Count], Years[ : Count],                \
                                Rate[ : Count], Volatility[ : Count]) map(from : Price[ : Count])
  {
    Launch();
    approx_timer_start();
    const double Start = omp_get_wtime();
    for (long I = 0; I < Launches; ++I)
      Launch();
    Result.SecondsPerLaunch = (omp_get_wtime() - Start) / double(Launches);
    approx_timer_stop();
  }
  return Result;
}

} // namespace bench
