// A book of call options, laid out as a trading desk lists them, for the pricing benchmarks.
#ifndef APPROX_BENCHMARKS_OPTIONBOOK_H
#define APPROX_BENCHMARKS_OPTIONBOOK_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace bench {

/// One entry for each option. Rates (continuously compounded) and volatilities are annual.
struct OptionBook {
  std::vector<double> Spot, Strike, Years, Rate, Volatility;
};

namespace book {

/// The standard fixes this engine's sequence but not the distributions', so a seed gives the same
/// book everywhere only if none of those is used.
using Random = std::mt19937_64;

inline double uniform(Random &Engine, double Low, double High) {
  return Low + (High - Low) * (double(Engine() >> 11) * 0x1p-53);
}

/// What all options on one share have in common.
struct Underlying {
  double Spot, ShortVolatility, LongVolatility, Skew, Smile;
};

inline Underlying drawUnderlying(Random &Engine) {
  Underlying Share;
  Share.Spot = std::exp(uniform(Engine, std::log(20.0), std::log(500.0)));
  Share.LongVolatility = uniform(Engine, 0.15, 0.45);
  Share.ShortVolatility = Share.LongVolatility * uniform(Engine, 0.8, 1.3);
  Share.Skew = uniform(Engine, -0.12, -0.04);
  Share.Smile = uniform(Engine, 0.015, 0.035);
  return Share;
}

/// Weekly expiries, then monthly, then quarterly out to two years.
constexpr int ExpiryDays[] = {7,   14,  21,  28,  35,  42,  49,  56,  84,  112,
                              140, 168, 196, 224, 252, 280, 364, 455, 546, 728};

/// Appends one expiry's evenly spaced strikes, but no more than \p Room of them. They span two
/// standard deviations of the final share price either way, as listed strikes roughly do.
inline void appendChain(OptionBook &Book, const Underlying &Share, double Years, long Strikes,
                        long Room) {
  const double Rate = 0.035 + 0.01 * std::exp(-Years);
  const double AtTheMoney =
      Share.LongVolatility + (Share.ShortVolatility - Share.LongVolatility) * std::exp(-2 * Years);
  const double Deviation = AtTheMoney * std::sqrt(Years);
  const double Forward = Share.Spot * std::exp(Rate * Years);
  const double Lowest = Forward * std::exp(-2 * Deviation);
  const double Step = (Forward * std::exp(2 * Deviation) - Lowest) / double(Strikes - 1);

  const long Listed = std::min(Strikes, Room);
  Book.Spot.insert(Book.Spot.end(), Listed, Share.Spot);
  Book.Years.insert(Book.Years.end(), Listed, Years);
  Book.Rate.insert(Book.Rate.end(), Listed, Rate);
  for (long I = 0; I < Listed; ++I) {
    const double Strike = Lowest + Step * double(I);
    // Close to log(Strike / Forward) / Deviation, without a logarithm for each option.
    const double Moneyness = 2 * (Strike - Forward) / ((Strike + Forward) * Deviation);
    Book.Strike.push_back(Strike);
    Book.Volatility.push_back(AtTheMoney *
                              (1 + Moneyness * (Share.Skew + Share.Smile * Moneyness)));
  }
}

inline void shuffle(OptionBook &Book, Random &Engine) {
  const long Count = long(Book.Spot.size());
  std::vector<long> Order(Count);
  std::iota(Order.begin(), Order.end(), 0);
  for (long I = Count - 1; I > 0; --I)
    std::swap(Order[I], Order[Engine() % std::uint64_t(I + 1)]);

  std::vector<double> Moved(Count);
  for (auto *Column : {&Book.Spot, &Book.Strike, &Book.Years, &Book.Rate, &Book.Volatility}) {
#pragma omp parallel for
    for (long I = 0; I < Count; ++I)
      Moved[I] = (*Column)[Order[I]];
    Column->swap(Moved);
  }
}

} // namespace book

/// \p Count distinct options, sorted by underlying, then expiry, then strike: 20 expiries for each
/// underlying and 100 to 300 strikes for each expiry. \p Shuffled gives the same options in a
/// random order, in which neighbours have nothing in common.
inline OptionBook makeOptionBook(long Count, long Seed, bool Shuffled) {
  OptionBook Book;
  for (auto *Column : {&Book.Spot, &Book.Strike, &Book.Years, &Book.Rate, &Book.Volatility})
    Column->reserve(Count);

  book::Random Engine(Seed);
  const auto Room = [&] { return Count - long(Book.Spot.size()); };
  while (Room() > 0) {
    const book::Underlying Share = book::drawUnderlying(Engine);
    for (int Days : book::ExpiryDays)
      book::appendChain(Book, Share, Days / 365.0, 100 + long(Engine() % 201), Room());
  }
  if (Shuffled)
    book::shuffle(Book, Engine);
  return Book;
}

/// The Black-Scholes price of a European call on a share that pays no dividend.
inline double europeanCall(double Spot, double Strike, double Years, double Rate,
                           double Volatility) {
  const auto Normal = [](double X) { return 0.5 * std::erfc(-X / std::sqrt(2.0)); };
  const double Deviation = Volatility * std::sqrt(Years);
  const double Centre = (std::log(Spot / Strike) + Rate * Years) / Deviation;
  return Spot * Normal(Centre + Deviation / 2) -
         Strike * std::exp(-Rate * Years) * Normal(Centre - Deviation / 2);
}

} // namespace bench

#endif
