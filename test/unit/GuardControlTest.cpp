#include "host/GuardControl.h"

#include <gtest/gtest.h>

using namespace approx;

namespace {

Tallies launchWith(double Error, uint64_t Samples) {
  Tallies Launch = {};
  Launch.OfVisits = {Error * double(Samples), double(Samples), Samples};
  Launch.Tolerance = 0.01;
  return Launch;
}

TEST(GuardControlTest, BacksOffWithinThreeLaunchesWhereverTheyFall) {
  for (int Smooth = 1; Smooth < 8; ++Smooth) {
    host::GuardControl Guard;
    int Checked = 0;
    for (int Launch = 0; Launch < Smooth + 3; ++Launch) {
      if (Guard.mayRest()) {
        Guard.rest();
      } else {
        Guard.review(launchWith(Launch < Smooth ? 0.001 : 0.1, 4096));
        Checked += Launch < Smooth;
      }
    }
    EXPECT_EQ(Checked, (Smooth + 2) / 3);
    EXPECT_TRUE(Guard.isBackedOff());
    EXPECT_EQ(Guard.backOffs(), 1U);
  }
}

TEST(GuardControlTest, ReturnsOnlyWellInsideTheBound) {
  host::GuardControl Guard;
  Guard.review(launchWith(0.011, 100));
  Guard.review(launchWith(0.009, 100));
  EXPECT_TRUE(Guard.isBackedOff());
  Guard.review(launchWith(0.007, 100));
  EXPECT_FALSE(Guard.isBackedOff());
  EXPECT_FALSE(Guard.mayRest());
}

TEST(GuardControlTest, WaitsOneLaunchForMoreThanAFewSamples) {
  host::GuardControl Guard;
  Guard.review(launchWith(1, 2));
  EXPECT_FALSE(Guard.isBackedOff());
  Guard.review(launchWith(1, 2));
  EXPECT_TRUE(Guard.isBackedOff());
}

} // namespace
