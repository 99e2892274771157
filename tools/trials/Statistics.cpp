#include "Statistics.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace approx {

Spread::Spread(std::vector<double> Values) {
  sort(Values);
  Least = Values.front();
  Most = Values.back();
  Median = (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

Spread gainOf(const std::vector<double> &Off, const std::vector<double> &On) {
  std::vector<double> Ratios;
  for (const auto &[Slow, Fast] : zip(Off, On))
    Ratios.push_back(Slow / Fast);
  Spread Gain(Ratios);
  Gain.Median = Spread(Off).Median / Spread(On).Median;
  return Gain;
}

GainInterval::GainInterval(const std::vector<double> &Off, const std::vector<double> &On)
    : Least(0), Most(HUGE_VAL) {
  // Student's t at 0.9999, from one degree of freedom on. The tuner looks after each pair, and at
  // several candidates.
  constexpr double Quantiles[] = {3183,  70.70, 22.20, 13.03, 9.678, 8.025, 7.063, 6.442,
                                  6.010, 5.694, 5.453, 5.263, 5.111, 4.985, 4.880};
  const size_t Count = On.size();
  if (Count < 2)
    return;
  double Mean = 0, Squares = 0;
  for (const auto &[Slow, Fast] : zip(Off, On))
    Mean += std::log(Slow / Fast) / double(Count);
  for (const auto &[Slow, Fast] : zip(Off, On))
    Squares += std::pow(std::log(Slow / Fast) - Mean, 2);
  const double Margin = Quantiles[std::min(Count - 1, std::size(Quantiles)) - 1] *
                        std::sqrt(Squares / double(Count * (Count - 1)));
  Least = std::exp(Mean - Margin);
  Most = std::exp(Mean + Margin);
}

} // namespace approx
