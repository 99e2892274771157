// Black-Scholes: prices a book of European calls, and checks the prices without the formula.
#include "Pricing.h"
#include "common/Cuda.h"
#include "common/Options.h"

#include <algorithm>
#include <approx.h>
#include <cmath>
#include <cstdio>
#include <numeric>

using namespace bench;

namespace {

/// The discounted mean payoff over the lognormal final share price, by Simpson's rule. It starts
/// where the payoff does, so the integrand has no kink.
double integratePayoff(const OptionBook &Book, long I) {
  constexpr int Intervals = 4000;
  constexpr double FarTail = 10;
  const double Deviation = Book.Volatility[I] * std::sqrt(Book.Years[I]);
  const double Median =
      Book.Spot[I] * std::exp(Book.Rate[I] * Book.Years[I] - Deviation * Deviation / 2);
  const double First = std::log(Book.Strike[I] / Median) / Deviation;
  const double Step = (FarTail - First) / Intervals;

  double Sum = 0; // The integrand vanishes at both ends.
  for (int Node = 1; Node < Intervals; ++Node) {
    const double Z = First + Step * Node;
    const double Payoff = Median * std::exp(Deviation * Z) - Book.Strike[I];
    Sum += (Node % 2 ? 4 : 2) * Payoff * std::exp(-Z * Z / 2);
  }
  return std::exp(-Book.Rate[I] * Book.Years[I]) * Sum * Step / (3 * std::sqrt(2 * M_PI));
}

/// Prints how far the prices lie from \p Reference, at \p Samples places from first to last.
template <class Function>
void check(const char *Name, const std::vector<double> &Prices, long Samples, Function Reference) {
  // Loose enough for the quadrature, and far too tight for float arithmetic.
  constexpr double Tolerance = 1e-9;
  const long Last = long(Prices.size()) - 1;
  long Beyond = 0;
  double Worst = 0;
#pragma omp parallel for reduction(+ : Beyond) reduction(max : Worst)
  for (long Sample = 0; Sample < Samples; ++Sample) {
    const long I = Sample * Last / std::max(Samples - 1, 1L);
    const double Error = std::abs(Prices[I] / Reference(I) - 1);
    Beyond += !(Error <= Tolerance); // Counts NaN too.
    Worst = std::max(Worst, Error);
  }
  std::printf("%s: %ld of %ld prices differ by more than %.0e (worst %.1e)\n", Name, Beyond,
              Samples, Tolerance, Worst);
}

} // namespace

int main(int Argc, char **Argv) {
  long Count = 1 << 24, Seed = 1, Launches = 100, Shuffled = 0, OutputMemo = 0, InputMemo = 0;
  parseOptions(Argc, Argv, "Prices a book of European calls with the Black-Scholes formula.",
               {{'n', "options", "options in the book", &Count, 1, 1 << 30},
                {'s', "seed", "which book", &Seed, 0, 1 << 30},
                {'l', "launches", "timed pricings of the whole book", &Launches, 1, 1 << 20},
                {'x', "shuffle", "put the book in a random order", &Shuffled},
                {'o', "memo-out", "approximate by memo(out) alone", &OutputMemo},
                {'i', "memo-in", "approximate by memo(in) alone", &InputMemo}});
  bench::cuda::spinWhileWaiting();
  if (OutputMemo && InputMemo) {
    std::fputs("give --memo-out or --memo-in, not both\n", stderr);
    return 2;
  }
  const Technique Kind = OutputMemo  ? Technique::OutputMemo
                         : InputMemo ? Technique::InputMemo
                                     : Technique::Narrow;

  const OptionBook Book = makeOptionBook(Count, Seed, Shuffled);
  const Pricing Result = priceBook(Book, Kind, Launches);
  approx_output("prices", Result.Prices.data(), Result.Prices.size());

  std::printf("%ld options, %s: %.4f ms a launch\n", Count, Shuffled ? "shuffled" : "ordered",
              1e3 * Result.SecondsPerLaunch);
  std::printf("value of the book: %.9e\n",
              std::accumulate(Result.Prices.begin(), Result.Prices.end(), 0.0));
  check("closed form", Result.Prices, Count, [&](long I) {
    return europeanCall(Book.Spot[I], Book.Strike[I], Book.Years[I], Book.Rate[I],
                        Book.Volatility[I]);
  });
  check("quadrature", Result.Prices, std::min(Count, 500L),
        [&](long I) { return integratePayoff(Book, I); });
}
