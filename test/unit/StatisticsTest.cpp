#include "tools/trials/Statistics.h"

#include <gtest/gtest.h>
#include <random>

namespace {

/// How many of 2000 confirmations of up to 15 pairs see a gain above 1%, where times scatter by
/// 20%.
int confirmations(double TrueGain) {
  std::mt19937 Random(1);
  std::lognormal_distribution<double> Noise(0, 0.2);
  int Confirmed = 0;
  for (int Round = 0; Round < 2000; ++Round) {
    std::vector<double> Off, On;
    bool IsSure = false;
    while (Off.size() < 15 && !IsSure) {
      Off.push_back(TrueGain * Noise(Random));
      On.push_back(Noise(Random));
      IsSure = Off.size() >= 5 && approx::GainInterval(Off, On).Least >= 1.01;
    }
    Confirmed += IsSure;
  }
  return Confirmed;
}

TEST(Statistics, NoiseSeldomPassesForAGain) { EXPECT_LE(confirmations(1), 3); }
TEST(Statistics, AGainShowsThroughNoise) { EXPECT_GE(confirmations(2), 1950); }

} // namespace
