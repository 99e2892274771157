// Prices a book of European calls on the device.
#ifndef APPROX_BENCHMARKS_BLACK_SCHOLES_PRICING_H
#define APPROX_BENCHMARKS_BLACK_SCHOLES_PRICING_H

#include "common/OptionBook.h"

#include <vector>

namespace bench {

/// Which directives the kernel carries. With approximation off, all give the same prices.
enum class Technique { Narrow, OutputMemo, InputMemo };

struct Pricing {
  std::vector<double> Prices;
  double SecondsPerLaunch;
};

/// Moves \p Book to the device, prices it once to warm up, and times \p Launches more pricings.
Pricing priceBook(const OptionBook &Book, Technique Kind, long Launches);

} // namespace bench

#endif
