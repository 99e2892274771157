// Binomial options: prices a book of European calls by trees, and checks the prices without one.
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

/// What the tree must give, up to rounding: the discounted mean payoff under the binomial law.
double sumOverLeaves(const OptionBook &Book, long I, int Steps) {
  const long double Step = static_cast<long double>(Book.Years[I]) / Steps;
  const long double Up = std::exp(Book.Volatility[I] * std::sqrt(Step));
  const long double Chance = (std::exp(Book.Rate[I] * Step) - 1 / Up) / (Up - 1 / Up);

  long double Sum = 0, Weight = std::pow(1 - Chance, Steps);
  long double Share = Book.Spot[I] * std::pow(Up, -Steps);
  for (int Rises = 0; Rises <= Steps; ++Rises) {
    Sum += Weight * std::max(Share - Book.Strike[I], 0.0L);
    Weight *= Chance / (1 - Chance) * (Steps - Rises) / (Rises + 1);
    Share *= Up * Up;
  }
  return double(Sum) * std::exp(-Book.Rate[I] * Book.Years[I]);
}

void checkAgainstLeaves(const OptionBook &Book, const std::vector<double> &Prices, int Steps) {
  // A share of the spot price, since a short tree can value an option at nothing. It is far too
  // tight for float arithmetic.
  constexpr double Tolerance = 1e-11;
  const long Last = long(Prices.size()) - 1, Samples = std::min(Last + 1, 1000L);
  long Beyond = 0;
  double Worst = 0;
  for (long Sample = 0; Sample < Samples; ++Sample) {
    const long I = Sample * Last / std::max(Samples - 1, 1L);
    const double Error = std::abs(Prices[I] - sumOverLeaves(Book, I, Steps)) / Book.Spot[I];
    Beyond += !(Error <= Tolerance); // Counts NaN too.
    Worst = std::max(Worst, Error);
  }
  std::printf("binomial sum: %ld of %ld prices differ by more than %.0e of spot (worst %.1e)\n",
              Beyond, Samples, Tolerance, Worst);
}

/// The tree tends to the Black-Scholes price, with an error that falls as 1 / steps.
void compareWithClosedForm(const OptionBook &Book, const std::vector<double> &Prices) {
  double Difference = 0, Total = 0;
  for (size_t I = 0; I < Prices.size(); ++I) {
    const double Limit =
        europeanCall(Book.Spot[I], Book.Strike[I], Book.Years[I], Book.Rate[I], Book.Volatility[I]);
    Difference += std::abs(Prices[I] - Limit);
    Total += Limit;
  }
  std::printf("closed form: relative L1 distance %.1e\n", Difference / Total);
}

} // namespace

int main(int Argc, char **Argv) {
  long Count = 1 << 19, MostSteps = MaxSteps, Seed = 1, Launches = 3;
  long Shuffled = 0, Ordered = 0, Interpolates = 0, OutputMemo = 0, InputMemo = 0;
  parseOptions(Argc, Argv, "Prices a book of European calls, each by a binomial tree.",
               {{'n', "options", "options in the book", &Count, 1, 1 << 28},
                {'t', "steps", "time steps in each tree", &MostSteps, 1, MaxSteps},
                {'s', "seed", "which book", &Seed, 0, 1 << 30},
                {'l', "launches", "timed pricings of the whole book", &Launches, 1, 1 << 20},
                {'x', "shuffle", "put the book in a random order (the default)", &Shuffled},
                {'r', "ordered", "list it by share, expiry and strike", &Ordered},
                {'p', "perfo", "approximate by interpolating between neighbours", &Interpolates},
                {'o', "memo-out", "approximate by memo(out) alone", &OutputMemo},
                {'i', "memo-in", "approximate by memo(in) alone", &InputMemo}});
  bench::cuda::spinWhileWaiting();
  if (Interpolates + OutputMemo + InputMemo > 1 || (Shuffled && Ordered)) {
    std::fputs("give one of --perfo, --memo-out and --memo-in, and one order, not both\n", stderr);
    return 2;
  }
  const Technique Kind = OutputMemo     ? Technique::OutputMemo
                         : InputMemo    ? Technique::InputMemo
                         : Interpolates ? Technique::Interpolation
                                        : Technique::Model;
#pragma approx choice(Steps : 16, 32, 48, 64, 96, 128, 192, 256, 512) label("steps")
  const int Steps = int(MostSteps);

  const OptionBook Book = makeOptionBook(Count, Seed, !Ordered);
  const Pricing Result = priceBook(Book, Steps, Kind, Launches);
  approx_output("prices", Result.Prices.data(), Result.Prices.size());

  std::printf("%ld options, %s, %d steps: %.3f ms a launch\n", Count,
              Ordered ? "ordered" : "shuffled", Steps, 1e3 * Result.SecondsPerLaunch);
  std::printf("value of the book: %.9e\n",
              std::accumulate(Result.Prices.begin(), Result.Prices.end(), 0.0));
  checkAgainstLeaves(Book, Result.Prices, Steps);
  compareWithClosedForm(Book, Result.Prices);
}
