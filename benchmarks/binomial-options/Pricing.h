// Prices a book of options on the device, each by a binomial tree.
#ifndef APPROX_BENCHMARKS_BINOMIAL_OPTIONS_PRICING_H
#define APPROX_BENCHMARKS_BINOMIAL_OPTIONS_PRICING_H

#include "common/OptionBook.h"

#include <cmath>
#include <vector>

namespace bench {

/// Sizes a team's shared memory.
constexpr int MaxSteps = 1024;

/// Which directive stands on the kernel. With approximation off, all give the same prices.
enum class Technique { Model, Interpolation, OutputMemo, InputMemo };

/// What a call would be worth if the share grew at the interest rate for certain.
inline double intrinsicValue(double Spot, double Strike, double Years, double Rate) {
  return std::fmax(Spot - Strike * std::exp(-Rate * Years), 0.0);
}

/// Writes each option's price, or but for `Model` that less its intrinsic value. The arrays are
/// already on the device.
using Kernel = void(int Count, int Steps, const double *Spot, const double *Strike,
                    const double *Years, const double *Rate, const double *Volatility,
                    double *Value);
Kernel *kernelFor(Technique Kind);

struct Pricing {
  std::vector<double> Prices;
  double SecondsPerLaunch;
};

/// Prices \p Book once to warm up, then \p Launches times against the clock.
Pricing priceBook(const OptionBook &Book, int Steps, Technique Kind, long Launches);

} // namespace bench

#endif
